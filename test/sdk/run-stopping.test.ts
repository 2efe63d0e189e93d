import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replyWithProgram } from '../support/mock-api';
import { isProcessAlive } from '../support/processes';
import { createMockApi, launchRun, SDK_IMPORT, startCli, waitUntil } from '../support/runs';
import { createTempDirectory } from '../support/temp-directory';

/**
 * The tool starts two sleeping subprocesses, one outside its process group, and then blocks the event loop.
 */
const BLOCKING_SOURCE = `import os, pathlib, subprocess, sys, time
${SDK_IMPORT}
@agents.tool
async def linger() -> str:
    """d"""
    command = [sys.executable, "-c", "import time; time.sleep(300)"]
    started = [subprocess.Popen(command, start_new_session=alone).pid for alone in (False, True)]
    pathlib.Path("pids.tmp").write_text(" ".join(map(str, [os.getpid(), *started])))
    os.rename("pids.tmp", "pids.txt")
    time.sleep(300)
agent = agents.Agent(model="m", instructions="You linger", harness=agents.Harness(tools=[linger]))`;
const startBlockingToolApi = () =>
  createMockApi({ 'You linger': [replyWithProgram('await tools.client.linger({});')] });

async function waitForPids(directory: string) {
  await waitUntil(() => existsSync(join(directory, 'pids.txt')));
  const pids = readFileSync(join(directory, 'pids.txt'), 'utf8').split(' ').map(Number);
  expect(pids.filter(isProcessAlive)).toHaveLength(3);
  return pids;
}

test('Stop ends every process, also during a pause', async () => {
  const { run, directory } = launchRun({ 'main.py': BLOCKING_SOURCE }, await startBlockingToolApi());
  const pids = await waitForPids(directory);
  run.pause();
  run.stop();
  expect(await run.ended).toMatchObject({ status: 'stopped' });
  await expect.poll(() => pids.filter(isProcessAlive)).toEqual([]);
});

test('every process ends when Agent Tree itself is killed', async () => {
  const directory = createTempDirectory({ 'main.py': BLOCKING_SOURCE });
  const { child } = startCli(directory, ['run', 'main.py', '-m', 'Go.'], await startBlockingToolApi());
  const pids = await waitForPids(directory);
  child.kill('SIGKILL');
  await expect.poll(() => pids.filter(isProcessAlive)).toEqual([]);
});

test('Stop lets the SDK delete its sandbox', async () => {
  const main = `import pathlib
${SDK_IMPORT}
class Tidy(agents.SandboxHook):
    async def on_destroy(self, ctx):
        pathlib.Path("deleted").touch()
agent = agents.Agent(model="m", instructions="You hang", harness=agents.Harness(sandbox=agents.BashkitSandbox(hooks=[Tidy()])))`;
  const api = await createMockApi({ 'You hang': [{ text: [new Promise(() => {})] }] });
  const { run, directory } = launchRun({ 'main.py': main }, api);
  await waitUntil(() => api.requests.length > 0);
  run.stop();
  expect((await run.ended).status).toBe('stopped');
  expect(existsSync(join(directory, 'deleted'))).toBe(true);
});

test('a run can be stopped before Python has started', async () => {
  const { run, events } = launchRun({ 'main.py': BLOCKING_SOURCE }, await startBlockingToolApi());
  run.stop();
  expect((await run.ended).status).toBe('stopped');
  expect(events.map(({ type }) => type)).toEqual(['run', 'runEnd']);
});
