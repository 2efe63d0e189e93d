import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  buildSpawnStatement,
  createDelegationScript,
  getChatMessageText,
  replyWithProgram,
} from '../support/mock-api';
import { createMockApi, runCli, SDK_IMPORT } from '../support/runs';
import { createTempDirectory, writeFiles } from '../support/temp-directory';

const ORDER = '11111111-1111-4111-8111-111111111111';
const OTHER_ORDER = '22222222-2222-4222-8222-222222222222';
const MAIN = `${SDK_IMPORT}
@agents.tool
def refund(order: str) -> str:
    """d"""
    with open("refunds.txt", "a") as file:
        file.write(order)
    return "refunded"
@agents.tool
def balance() -> int:
    """d"""
    return int(open("refunds.txt").read()[0])
clerk = agents.Subagent(name="clerk", description="d", instructions="You refund the oldest.", tools=[refund, balance])
agent = agents.Agent(
    model="m", instructions="You lead.", subagents=[clerk],
    permission_policy=agents.PermissionPolicy(default="allow", rules=[agents.PermissionRule(tools=["client.refund"], decision="ask")]),
)`;

test('a tool with side effects executes only when its call is new or explicitly requested', async () => {
  const api = await createMockApi({
    'You lead': createDelegationScript(
      buildSpawnStatement('c', 'clerk'),
      ({ text }) => /Refunded [\w-]+ of \d+/.exec(text)![0],
    ),
    'You refund': ({ step, body }) => {
      const order = getChatMessageText(body.messages[0]!).includes('the oldest') ? ORDER : OTHER_ORDER;
      return step === 0
        ? replyWithProgram(
            `await tools.client.refund({order: '${order}'}); return await tools.client.balance({});`,
          )
        : `Refunded ${order} of ${getChatMessageText(body.messages.at(-1)!)}`;
    },
  });
  const directory = createTempDirectory({ 'main.py': MAIN });
  const runCommand = async (command: string) => {
    writeFiles(directory, { 'refunds.txt': '' });
    const result = await runCli(directory, command.split(' '), api);
    return { ...result, refunds: readFileSync(join(directory, 'refunds.txt'), 'utf8') };
  };
  await runCommand('run main.py -m Go. --approve all --record a.agentrun');

  const realToolsRun = await runCommand('replay a.agentrun --real-tools --record real.agentrun');
  expect(realToolsRun).toMatchObject({
    code: 0,
    refunds: ORDER,
    stderr: expect.stringContaining('for real'),
  });
  expect(await runCommand('replay real.agentrun')).toMatchObject({ code: 0, refunds: '' });

  for (const [command, cause] of [
    ['replay a.agentrun --record-again', 'allowed refund'],
    ['replay a.agentrun --only nobody', 'Choose from: /root/c'],
    ['replay .', 'Add --check'],
  ] as const) {
    expect(await runCommand(command)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  }
  expect(await runCommand('replay a.agentrun --only clerk --approve all')).toMatchObject({
    code: 0,
    refunds: '',
  });

  writeFiles(directory, { 'main.py': MAIN.replace('oldest', 'newest') });
  // The recorded `balance` result is stale, because it followed a refund of a different order.
  const rerun = 'replay a.agentrun --live-on-change --approve all --json';
  expect(await runCommand(rerun)).toMatchObject({
    code: 2,
    refunds: OTHER_ORDER,
    stderr: expect.stringMatching(/has called refund live.*\n {2}\/root\/c: balance/),
  });
  const repeatedRun = await runCommand(`${rerun} --stale again`);
  expect([repeatedRun.refunds, JSON.parse(repeatedRun.stdout).text]).toEqual([
    OTHER_ORDER,
    `Refunded ${OTHER_ORDER} of 2`,
  ]);
});
