import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildSpawnStatement, createDelegationScript } from '../support/mock-api';
import { createMockApi, runCli, SDK_IMPORT } from '../support/runs';
import { createTempDirectory, writeFiles } from '../support/temp-directory';

const MAIN = `import asyncio, os
${SDK_IMPORT}
child = agents.Subagent(name="child", description="d", instructions="You work briefly.")
agent = agents.Agent(model="m", instructions=f"You lead in {os.getcwd()}.", subagents=[child])
if __name__ == "__main__":
    asyncio.run(agent.run("One."))
    asyncio.run(agent.run("Two."))`;
const NO_KEY = { MISTRAL_API_KEY: undefined };

test('saved runs pass in a copy of their project, fail with a diff, and can be re-recorded', async () => {
  const api = await createMockApi({
    'You lead': createDelegationScript(buildSpawnStatement('c', 'child'), 'Done.'),
  });
  const original = createTempDirectory({ 'main.py': MAIN });
  await runCli(original, ['run', 'main.py', '-m', 'Go.', '--record', 'tests/agent.agentrun'], api);
  await runCli(original, ['run', 'main.py', '--record', 'tests/program.agentrun'], api);
  const clone = createTempDirectory();
  cpSync(original, clone, { recursive: true });
  api.requests.length = 0;

  expect(await runCli(clone, ['replay', 'tests', '--check'], api, NO_KEY)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('2 of 2 recordings passed'),
  });
  writeFiles(clone, { 'main.py': MAIN.replace('briefly', 'at length') });
  const failed = await runCli(clone, ['replay', 'tests/agent.agentrun', '--check'], api, NO_KEY);
  expect(failed).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/- You work briefly\.\s+\+ You work at length\./),
  });
  expect(api.requests).toEqual([]);

  const rerun = await runCli(clone, ['replay', 'tests/agent.agentrun', '--live-on-change', '--json'], api);
  expect(JSON.parse(rerun.stdout)).toMatchObject({
    status: 'completed',
    live: { modelCalls: 1, instances: ['/root/c'] },
  });
  expect(rerun.stderr).toContain('may spend tokens');

  expect((await runCli(clone, ['replay', 'tests/agent.agentrun', '--record-again'], api)).code).toBe(0);
  const replay = await runCli(clone, ['replay', 'tests/agent.agentrun', '--json'], api, NO_KEY);
  expect([replay.code, JSON.parse(replay.stdout).text]).toEqual([0, 'Done.']);
});

test('a truncated or invalid file, or a recording whose program is missing, gets a clear message', async () => {
  const api = await createMockApi();
  const directory = createTempDirectory({ 'main.py': MAIN, 'notes.agentrun': 'not a run\n' });
  await runCli(
    directory,
    ['run', 'main.py', '-m', 'Go.', '--only', 'child', '--record', 'whole.agentrun'],
    api,
  );
  expect(api.requests).toHaveLength(1);
  const completeText = readFileSync(join(directory, 'whole.agentrun'), 'utf8');
  writeFileSync(join(directory, 'torn.agentrun'), completeText.slice(0, completeText.length / 2));
  const getReplayError = async (...args: string[]) => {
    const { code, stderr } = await runCli(directory, ['replay', ...args], api);
    expect(code).toBe(2);
    return stderr;
  };

  expect(await getReplayError('notes.agentrun')).toContain('not an Agent Tree run file');
  expect(await getReplayError('torn.agentrun')).toContain('ends in the middle');
  expect(await getReplayError('whole.agentrun', '--record', 'whole.agentrun')).toContain('would overwrite');
  expect(await getReplayError('whole.agentrun', '--ignore', '(')).toContain('not a regular expression');
  expect((await runCli(directory, ['replay', 'torn.agentrun', '--live-on-change'], api)).code).toBe(0);
  rmSync(join(directory, 'main.py'));
  expect(await getReplayError('whole.agentrun')).toContain('there is no main.py');
  expect(existsSync(join(directory, 'whole.agentrun'))).toBe(true);
});
