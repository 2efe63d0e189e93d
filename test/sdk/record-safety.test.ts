import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replyWithProgram } from '../support/mock-api';
import { isProcessAlive } from '../support/processes';
import { createMockApi, runCli, SDK_IMPORT, startCli, waitUntil } from '../support/runs';
import { createTempDirectory, writeFiles } from '../support/temp-directory';
import { cli } from '../support/tools';

const MAIN = `import ctypes, os, pathlib, re, subprocess
${SDK_IMPORT}
def start_sleepers():
    pids = [subprocess.Popen(["sleep", "300"], start_new_session=detached).pid for detached in (False, True)]
    pathlib.Path("pids.tmp").write_text(" ".join(map(str, [os.getpid(), *pids])))
    os.rename("pids.tmp", "pids.txt")
@agents.tool
async def price() -> int:
    """d"""
    return 100
agent = agents.Agent(name="shop", model="m", instructions="You sell", harness=agents.Harness(tools=[price]))
`;
const RECORD = ['run', 'main.py', '-m', 'Go.', '--record', 't.agentrun'];
const startApi = () =>
  createMockApi({ 'You sell': [replyWithProgram('return await tools.client.price({});'), 'Sold.'] });
const editTool = (directory: string, body: string) =>
  writeFiles(directory, { 'main.py': MAIN.replace('return 100', body) });
const readPids = (directory: string) =>
  readFileSync(join(directory, 'pids.txt'), 'utf8').split(' ').map(Number);

test('an edit that does not fit on the disk leaves the file untouched', () => {
  const source = MAIN + '# padding\n'.repeat(500);
  const cwd = createTempDirectory({ 'main.py': source });
  const command = [process.execPath, cli, 'edit', 'main.py', '', 'set', 'model', 'big'];
  const { status, stderr } = spawnSync('sh', ['-c', 'ulimit -f 2; exec "$@"', 'sh', ...command], {
    cwd,
    encoding: 'utf8',
  });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/Cannot write .*main\.py: EFBIG/)]);
  expect(readdirSync(cwd)).toEqual(['main.py']);
  expect(readFileSync(join(cwd, 'main.py'), 'utf8')).toBe(source);
});

test('a recording survives a failure, a crash, a second writer and a kill, and no process leaks', async () => {
  const [api, directory] = [await startApi(), createTempDirectory({ 'main.py': MAIN })];
  const readRecording = () => readFileSync(join(directory, 't.agentrun'), 'utf8');
  expect((await runCli(directory, RECORD, api)).code).toBe(0);
  const recorded = readRecording();

  editTool(directory, 'raise KeyError("lamp")');
  const failed = await runCli(directory, ['replay', 't.agentrun', '--record-again'], api);
  expect(failed).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('the tool price of the root agent failed'),
  });
  expect(readFileSync(/The new run is at (.*)/.exec(failed.stderr)![1]!, 'utf8')).toContain('KeyError');

  editTool(directory, 'start_sleepers(); re.match(r"(a+)+$", "a" * 60 + "b")');
  const { child } = startCli(directory, RECORD, api);
  await waitUntil(() => existsSync(join(directory, 'pids.txt')));
  expect(await runCli(directory, RECORD, api)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Another run is writing'),
  });
  expect(readPids(directory).filter(isProcessAlive)).toHaveLength(3);
  child.kill('SIGKILL');
  await waitUntil(() => !readPids(directory).some(isProcessAlive));

  editTool(directory, 'start_sleepers(); ctypes.string_at(0)');
  const crashed = await runCli(directory, RECORD, api);
  expect(crashed).toMatchObject({ code: 1, stderr: expect.stringMatching(/SIGSEGV.*was left as it was/s) });
  expect(readPids(directory).filter(isProcessAlive)).toEqual([]);
  expect(readRecording()).toBe(recorded);

  editTool(directory, 'return 424242');
  expect((await runCli(directory, RECORD, api)).code).toBe(0);
  expect(readRecording()).toContain('424242');
});

test('the recording of a program that starts no agent fails its check', async () => {
  const [api, directory] = [
    await startApi(),
    createTempDirectory({ 'main.py': 'import not_installed_yet\n' }),
  ];
  await runCli(directory, RECORD, api);
  expect(await runCli(directory, ['replay', 't.agentrun', '--check'], api)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('started no agent'),
  });
});
