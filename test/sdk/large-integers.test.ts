import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DapClient } from '../support/dap-client';
import { replyWithProgram } from '../support/mock-api';
import { createMockApi, runCli, SDK_IMPORT } from '../support/runs';
import { createTempDirectory, writeFiles } from '../support/temp-directory';
import { cli } from '../support/tools';

/** All three ids round to the same double. */
const [ID, NEXT_ID, STUBBED_ID] = ['1234567890123456789', '1234567890123456790', '1234567890123456791'];
const MAIN = `from typing import Annotated
from pydantic import Field
${SDK_IMPORT}
@agents.tool
async def find(id: Annotated[int, Field(le=2**63 - 1)]) -> dict[str, int]:
    """d"""
    return {"id": ${ID}, "echo": id}
@agents.tool
async def pay() -> dict[str, int]:
    """d"""
    return {"receipt": 1}
agent = agents.Agent(name="shop", model="m", instructions="You find", harness=agents.Harness(tools=[find, pay]))
`;
const startApi = () =>
  createMockApi({
    'You find': [replyWithProgram('await tools.client.find({id: 7}); await tools.client.pay({});'), 'Found.'],
  });

test('results and stubs stay exact in the trace, show, diff and replay', async () => {
  const [api, cwd] = [await startApi(), createTempDirectory({ 'main.py': MAIN })];
  const runCommand = (command: string) => runCli(cwd, command.split(' '), api);
  const readOutput = (...args: string[]) =>
    spawnSync(process.execPath, [cli, ...args], { cwd, encoding: 'utf8' }).stdout;
  const { stdout } = await runCommand(
    `run main.py -m Go --record a.agentrun --stub pay={"receipt":${STUBBED_ID}}`,
  );
  for (const output of [stdout, readOutput('show', 'a.agentrun')]) {
    expect(output).toContain(`id: ${ID}`);
    expect(output).toContain(`receipt: ${STUBBED_ID}`);
  }
  const recorded = readFileSync(join(cwd, 'a.agentrun'), 'utf8');
  expect(recorded).toMatch(/^{"agentrun":1}\n/);
  expect(recorded).toContain(`"id":${ID}`);

  writeFileSync(join(cwd, 'b.agentrun'), recorded.replaceAll(ID, NEXT_ID));
  for (const flags of [[], ['--json']])
    expect(readOutput('diff', 'a.agentrun', 'b.agentrun', ...flags)).toMatch(
      new RegExp(`${ID}.*${NEXT_ID}`, 's'),
    );

  expect(await runCommand('replay a.agentrun')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(ID),
  });
  // Simulates a run file from 0.1.1, which rounded the tool's `maximum`.
  const roundedLines = recorded
    .trim()
    .split('\n')
    .map((line) => JSON.stringify(JSON.parse(line)));
  writeFileSync(join(cwd, 'old.agentrun'), roundedLines.join('\n').replace(',"exactIntegers":true', ''));
  expect((await runCommand('replay old.agentrun --check')).code).toBe(0);

  writeFiles(cwd, { 'main.py': MAIN.replace(ID, NEXT_ID) });
  expect(await runCommand('replay a.agentrun --check --real-tools')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(NEXT_ID),
  });
});

test('the debugger shows, compares and sends exact integers', async () => {
  const [api, directory] = [await startApi(), createTempDirectory({ 'main.py': MAIN })];
  const dap = new DapClient(directory, api.env);
  const source = { path: join(directory, 'main.py') };
  await dap.launch({ message: 'Go.' }, () =>
    dap.request('setBreakpoints', { source, breakpoints: [{ line: 5 }] }),
  );
  const beforeCall = await dap.waitForStop();
  await dap.evaluate(`args.id = ${NEXT_ID}`);
  const afterCall = await dap.resumeUntilStop('stepIn', beforeCall);
  expect(await dap.evaluate('result')).toMatch(new RegExp(`"echo":${NEXT_ID}`));
  expect(await dap.evaluate('result.id')).toBe(ID);
  expect(await dap.evaluate(`result.id == ${ID} and result.echo > result.id`)).toBe('True');
  await dap.evaluate('result.id = result.id + 2');
  expect(await dap.evaluate('result.id')).toBe(STUBBED_ID);
  expect(await dap.continueToExit(afterCall)).toBe(0);
});
