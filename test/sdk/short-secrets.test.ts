import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findSecrets } from '../../src/trace/masking/secrets';
import { replyWithProgram } from '../support/mock-api';
import { recordRun } from '../support/replays';
import { createMockApi, SDK_IMPORT } from '../support/runs';

const MAIN = `import os
${SDK_IMPORT}
@agents.tool
def unlock(pin: int) -> dict:
    """d"""
    return {"pin": pin, "note": "Use " + os.environ["DB_PASSWORD"], "password": os.environ["ADMIN_PASSWORD"]}
agent = agents.Agent(model="m", instructions="You unlock.", harness=agents.Harness(tools=[unlock]))`;

test('short secrets stay out of a run file, which still replays and goes live with them', async () => {
  const api = await createMockApi({
    'You unlock': [replyWithProgram('return await tools.client.unlock({pin: 48213});'), 'Open.'],
  });
  const env = { DB_PASSWORD: 'xyz12', DOOR_PIN: '48213', ADMIN_PASSWORD: 'root' };
  const secretOptions = { env, secrets: findSecrets(env) };
  const recorded = await recordRun(MAIN, api, secretOptions);
  const file = readFileSync(recorded.recordTo, 'utf8');
  expect(file).not.toMatch(/xyz12|(?<![\w.])48213\b|password\W+root/);
  expect(file).toContain('"instance":"/root"');

  expect((await recorded.replay(MAIN, secretOptions)).end.failure).toBeUndefined();
  expect((await recorded.rerun(MAIN.replace('unlock."', 'unlock it."'), {}, secretOptions)).end.status).toBe(
    'completed',
  );
  const getLastResult = ({ body }) => body.messages.at(-1).content;
  expect(getLastResult(api.requests.at(-1))).toEqual(getLastResult(recorded.requests.at(-1)));
});
