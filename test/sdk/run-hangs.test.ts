/** Runs and replays that used to hang, or to end with a wrong result. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildSpawnStatement, createDelegationScript, replyWithProgram } from '../support/mock-api';
import { recordRun } from '../support/replays';
import { createMockApi, launchRun, runCli, SDK_IMPORT, startCli, waitUntil } from '../support/runs';
import { createTempDirectory } from '../support/temp-directory';
import { releasedPython, sdkPython } from '../support/tools';

/** A tree that runs on every release, whose subagent has a tool that executes `statement`. */
const buildProgram = (statement: string) => `${SDK_IMPORT}
import asyncio, os, sys, threading, time
from pydantic import BaseModel
class Item(BaseModel):
    name: str = "lamp"
@agents.tool(name="price", description="d", input_schema=Item)
async def price(args: Item) -> dict:
    ${statement}
    return {"total": 5}
clerk = agents.Subagent(name="clerk", description="d", instructions="You look up", tools=[price])
agent = agents.Agent(model="m", instructions="You lead", subagents=[clerk])`;
const STATEMENT_LINE = 7;
const SCRIPT_MAIN = '\nasyncio.run(agent.run("Go."))';

const startApi = () =>
  createMockApi({
    'You lead': createDelegationScript(buildSpawnStatement('c', 'clerk'), 'Led.'),
    'You look up': [replyWithProgram('return tools.client.price({});'), 'Found.'],
  });

test.for([
  ['0.1.10', sdkPython],
  ['0.1.56', releasedPython],
])('on runtime %s, a run whose connection was reset replays to the same failure', async ([, python]) => {
  const api = await createMockApi({ 'You lead': [{ text: 'The refund is appro', reset: true }] });
  const { run, directory, recordTo } = launchRun({ 'main.py': buildProgram('pass') }, api, { python });
  const { failure } = await run.ended;
  expect(failure?.message).toMatch(/^The agent failed: .*model/);
  expect(await runCli(directory, ['replay', '--python', python!, recordTo, '--check'], api)).toMatchObject({
    code: 0,
  });
});

test('a replay in which no agent can proceed says what each waits for, and a re-run goes live', async () => {
  const api = await startApi();
  const main = buildProgram('pass');
  const live = await recordRun(main, api, { python: releasedPython });
  // The root's recording now expects a result from an agent that nothing starts.
  const lines = readFileSync(live.recordTo, 'utf8').split('\n');
  const index = lines.findIndex((line) => /^{"type":"commit".*"kind":"result"/.test(line));
  lines.splice(index, 0, lines[index]!.replace('/root/c', '/root/absent'));
  writeFileSync(live.recordTo, lines.join('\n'));
  const args = ['replay', '--python', releasedPython, live.recordTo];
  const [check, rerun] = await Promise.all([
    runCli(live.directory, [...args, '--check'], api),
    runCli(live.directory, [...args, '--live-on-change'], api),
  ]);
  expect(check.code).toBe(2);
  expect(check.stdout).toContain('no agent can proceed: /root waits for the result from /root/absent.');
  expect(rerun).toMatchObject({ code: 0, stdout: expect.stringContaining('cannot proceed in the recorded') });
});

test('sys.exit(0) in a tool fails the run, and --record-again keeps the test', async () => {
  const api = await startApi();
  const live = await recordRun(buildProgram('pass'), api);
  const recorded = readFileSync(live.recordTo, 'utf8');
  writeFileSync(join(live.directory, 'main.py'), buildProgram('sys.exit(0)'));
  const repeatedRun = await runCli(live.directory, ['replay', live.recordTo, '--record-again'], api);
  expect(repeatedRun.code).toBe(1);
  expect(repeatedRun.stderr).toContain('the tool price in /root/c raised SystemExit(0)');
  expect(readFileSync(live.recordTo, 'utf8')).toBe(recorded);
});

test.for([
  ['sys.exit()', releasedPython, SCRIPT_MAIN, 'raised SystemExit.'],
  ['raise asyncio.CancelledError()', sdkPython, '', 'raised CancelledError.'],
])('%s in a tool fails the run at its line', async ([statement, python, suffix, expected]) => {
  const target = suffix ? { kind: 'script' as const, args: [] } : {};
  const { run } = launchRun({ 'main.py': buildProgram(statement!) + suffix }, await startApi(), {
    python,
    target,
  });
  expect(await run.ended).toMatchObject({
    status: 'failed',
    failure: { message: expect.stringContaining(expected!), source: { line: STATEMENT_LINE } },
  });
});

test("os._exit(0) in a tool fails the user's own program", async () => {
  const { run } = launchRun({ 'main.py': buildProgram('os._exit(0)') + SCRIPT_MAIN }, await startApi(), {
    python: releasedPython,
    target: { kind: 'script', args: [] },
  });
  expect((await run.ended).failure?.message).toBe(
    'The program exited with code 0 during the tool price in /root/c.',
  );
});

test.for([
  ['time.sleep(500)', 'the tool price in /root/c'],
  ['threading.Thread(target=time.sleep, args=(500,), name="poller").start()', 'the non-daemon thread poller'],
])('a run that hangs after %s says what it waits for', async ([statement, expected]) => {
  const directory = createTempDirectory({ 'main.py': buildProgram(statement!) });
  const args = ['run', '--python', releasedPython, 'main.py:agent', '-m', 'Go.'];
  const { output } = startCli(directory, args, await startApi());
  await waitUntil(() => output.stderr.includes(`agent-tree: Still waiting for ${expected}.`));
});

test('--timeout ends a run and a replay', async () => {
  const api = await startApi();
  const live = await recordRun(buildProgram('pass'), api, { python: releasedPython });
  writeFileSync(join(live.directory, 'main.py'), 'import time\ntime.sleep(500)');
  const options = ['--python', releasedPython, '--timeout', '0.5'];
  const run = await runCli(live.directory, ['run', 'main.py:agent', '-m', 'Go.', ...options], api);
  const check = await runCli(live.directory, ['replay', live.recordTo, '--check', ...options], api);
  expect([run.code, check.code]).toEqual([1, 2]);
  for (const text of [run.stderr, check.stdout])
    expect(text).toContain('Timed out after 0.5 s, waiting for Python to import the program');
});

test.for([
  ['0.1.10', sdkPython],
  ['0.1.56', releasedPython],
])("on runtime %s, only a 401 from the model's API is a rejected key", async ([, python]) => {
  const api = await createMockApi();
  const env = { MISTRAL_API_KEY: 'wrong' };
  const isPrerelease = python === sdkPython;
  const rejected = launchRun({ 'main.py': buildProgram('pass') + (isPrerelease ? SCRIPT_MAIN : '') }, api, {
    python,
    env,
    target: isPrerelease ? { kind: 'script', args: [] } : {},
  });
  const unrelated = launchRun({ 'main.py': 'raise RuntimeError("The CRM answered HTTP 401")' }, api, {
    python,
  });
  expect((await rejected.run.ended).failure?.kind).toBe('keyRejected');
  expect((await unrelated.run.ended).failure?.kind).toBe('userException');
});
