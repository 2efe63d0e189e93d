import { expect, test } from 'vitest';
import type { Responder } from '../../src/run/responder';
import { createMockApi, launchRun } from '../support/runs';

test('a command that the tap rejects fails the run with the reason', async () => {
  // NaN is serialized as null.
  const sender: Responder = {
    attach: (control) => control.setNextCommit('/root', { clock: Number.NaN, seed: 0 }),
  };
  const { run } = launchRun({ 'main.py': 'import time\ntime.sleep(60)' }, await createMockApi(), {
    responders: [sender],
  });
  expect((await run.ended).failure).toMatchObject({
    kind: 'crashed',
    message: expect.stringContaining('Field "clock" of the command "nextCommit": expected int or float'),
  });
});
