import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { StreamMessageReader, StreamMessageWriter } from 'vscode-jsonrpc/node';
import { createRealToolsResponder } from '../../src/debug/real-tools';
import { ProcessPool } from '../../src/run/process-pool';
import { listSideEffects } from '../../src/run/side-effect-guard';
import { createMockApi, launchRun, runCli, SDK_IMPORT } from '../support/runs';
import { createTempDirectory, writeFiles } from '../support/temp-directory';
import { releasedPython, sdkPython } from '../support/tools';

const ATTEMPTS = readFileSync('test/fixtures/side-effects/attempts.py', 'utf8');
const RELEASED_IMPORT = 'from mistralai import agents';

type LaunchedRun = ReturnType<typeof launchRun>;
const getOutput = ({ getEvents }: LaunchedRun) =>
  getEvents('output')
    .map(({ text }) => text)
    .join('');
const readText = (directory: string, file: string) => readFileSync(join(directory, file), 'utf8');

test.each([
  ['rc11', sdkPython, SDK_IMPORT],
  ['the released SDK', releasedPython, RELEASED_IMPORT],
])('on %s, every kind of side effect is blocked and reported with its line', async (_, python, sdkImport) => {
  const api = await createMockApi();
  const main = `import asyncio, atexit, attempts
${sdkImport}
agent = agents.Agent(model="m", instructions="Lead.")
asyncio.run(agent.run("Start on import."))
print("unexpected:", attempts.find_unexpected_outcomes(), len(attempts.REJECTED))
atexit.register(lambda: open("new", "w"))`;
  const files = { 'main.py': main, 'attempts.py': ATTEMPTS, 'report.md': 'real', 'data/a.txt': 'real' };
  const launchedRun = launchRun(files, api, { mode: 'rehearsal', python });

  expect(await launchedRun.run.ended).toMatchObject({ status: 'completed' });
  const [, names, attemptCount] = /unexpected: (.*) (\d+)/.exec(getOutput(launchedRun)) ?? [];
  expect(names).toBe('[]');
  expect(getOutput(launchedRun)).not.toContain('Traceback');
  expect(api.paths).toEqual([]);
  const texts = ['report.md', 'data/a.txt', 'open.log'].map((file) =>
    readText(launchedRun.directory, file).trim(),
  );
  expect(texts).toEqual(['real', 'real', 'x']);
  expect(readdirSync(launchedRun.directory).filter((name) => /^(new|tmp)/.test(name))).toEqual([]);

  const notices = listSideEffects(launchedRun.events);
  const lines = ATTEMPTS.split('\n');
  const findLocation = (text: string) =>
    `at attempts.py:${lines.findIndex((line) => line.includes(text)) + 1},`;
  expect(notices.length).toBeGreaterThan(Number(attemptCount));
  expect(notices.filter((text) => !/ at \w+\.py:\d+,/.test(text))).toEqual([]);
  for (const expected of [
    `write report.md ${findLocation('"overwrite"')}`,
    `write notes.db ${findLocation('"sqlite_insert"')}`,
    `start a process ${findLocation('"system"')}`,
    findLocation('await client.get'),
    findLocation('pool.submit'),
    'write new at main.py:6,',
  ]) {
    expect(notices.join('\n')).toContain(expected);
  }
});

test("a rehearsal of the user's own program stops at a blocked side effect after its agent, and has no provider's key", async () => {
  const api = await createMockApi();
  const main = `import asyncio, atexit, os, urllib.request
from dotenv import load_dotenv
${SDK_IMPORT}
def send(name):
    try: urllib.request.urlopen(os.environ["MISTRAL_API_URL"] + "/" + name)
    except Exception: pass
load_dotenv(override=True)
print("keys:", *(os.environ[name + "_API_KEY"] == "unused" for name in ("MISTRAL", "OPENAI", "STRIPE")))
atexit.register(send, "atexit")
async def main():
    await asyncio.to_thread(send, "before")
    result = await agents.Agent(model="m").run("Hello")
    await asyncio.to_thread(send, "after")
    open("report.md", "w").write(result.text)
asyncio.run(main())`;
  const directory = createTempDirectory({
    'main.py': main,
    'report.md': 'real',
    '.env': ['MISTRAL', 'OPENAI', 'STRIPE']
      .map((name) => `${name}_API_KEY=made-up-${name}-123456`)
      .join('\n'),
  });

  const guarded = await runCli(directory, ['run', 'main.py', '--rehearse'], api);
  expect(guarded).toMatchObject({ code: 0, stdout: expect.stringContaining('keys: True True False') });
  expect(guarded.stderr).toMatch(/Refused to connect to 127\.0\.0\.1:\d+ at main\.py:5,.*was stopped/);
  expect([api.paths.splice(0), readText(directory, 'report.md')]).toEqual([['/before'], 'real']);

  const allowed = await runCli(directory, ['run', 'main.py', '--rehearse', '--allow-side-effects'], api);
  expect(allowed).toMatchObject({ code: 0, stdout: expect.stringContaining('keys: True True False') });
  expect(api.paths).toEqual(['/before', '/after', '/atexit']);
  expect(readText(directory, 'report.md')).toContain('Rehearsal');
});

test('a check repeats no side effect: it passes after the last agent, and fails before it', async () => {
  const api = await createMockApi();
  const main = `import asyncio, os, urllib.request
${SDK_IMPORT}
agent = agents.Agent(model="m")
asyncio.run(agent.run("One"))
try: open("progress.txt", "w").write("1")
except OSError: pass
text = asyncio.run(agent.run("Two")).text
try: open("report.md", "w").write(text)
finally: print("cleaned up")
urllib.request.urlopen(os.environ["MISTRAL_API_URL"] + "/send-email")`;
  api.pages['/send-email'] = {};
  const directory = createTempDirectory({ 'main.py': main });
  expect(await runCli(directory, ['run', 'main.py', '--record', 't.agentrun'], api)).toMatchObject({
    code: 0,
  });
  expect(api.paths.splice(0)).toContain('/send-email');
  writeFiles(directory, { 'report.md': 'edited' });

  const passed = await runCli(directory, ['replay', 't.agentrun', '--check'], api);
  expect(passed.code).toBe(0);
  expect(passed.stdout).toMatch(/progress\.txt at main\.py:5,.*\n.*report\.md at main\.py:8,.*was stopped/);

  writeFiles(directory, { 'main.py': main.replace('except OSError', 'except KeyError') });
  const failed = await runCli(directory, ['replay', 't.agentrun', '--check'], api);
  expect(failed).toMatchObject({ code: 1, stdout: expect.stringContaining('main.py:5: SideEffectError') });
  expect([api.paths, readText(directory, 'report.md')]).toEqual([[], 'edited']);
});

test('a warm process is guarded, and a real tool is exempt together with its threads', async () => {
  const api = await createMockApi();
  const processPool = new ProcessPool();
  onTestFinished(() => processPool.release());
  const main = `${SDK_IMPORT}
import asyncio, atexit, os, pathlib, sys, threading
print("warm:", "spare" in sys.orig_argv)
@agents.tool
async def save():
    """d"""
    await asyncio.get_running_loop().run_in_executor(None, pathlib.Path("pool.txt").touch)
    thread = threading.Thread(target=pathlib.Path("thread.txt").touch)
    thread.start(), thread.join()
agent = agents.Agent(model="m", harness=agents.Harness(tools=[save]))
atexit.register(lambda: os.mkdir("new"))`;
  const options = { mode: 'rehearsal', processPool } as const;
  const cold = launchRun({ 'main.py': main }, api, options);
  await cold.run.ended;
  const { directory } = cold;
  const listCreatedFiles = () =>
    ['pool.txt', 'thread.txt', 'new'].filter((name) => existsSync(join(directory, name)));
  expect(listCreatedFiles()).toEqual([]);

  const warm = launchRun({}, api, {
    ...options,
    projectRoot: directory,
    responders: [createRealToolsResponder([])],
  });
  expect(await warm.run.ended).toMatchObject({ status: 'completed' });
  expect(getOutput(warm)).toContain('warm: True');
  expect(listCreatedFiles()).toEqual(['pool.txt', 'thread.txt']);
  expect(listSideEffects(warm.events)).toEqual([expect.stringContaining('create new at main.py:11')]);
});

test("under debugpy the guard stays active, and does not block the debugger's connection", async () => {
  const main = `${RELEASED_IMPORT}
import asyncio
agent = agents.Agent(model="m")
asyncio.run(agent.run("Start on import."))
try: open("new", "w")
except PermissionError: breakpoint()`;
  const stopReasons: string[] = [];
  function attachClient(port: number) {
    const socket = connect(port, '127.0.0.1').on('error', () => {});
    onTestFinished(() => void socket.destroy());
    const writer = new StreamMessageWriter(socket);
    let seq = 0;
    const send = (command: string, args: object = { adapterID: 'test' }) =>
      writer.write({ type: 'request', seq: ++seq, command, arguments: args });
    new StreamMessageReader(socket).listen(({ event, command, body }) => {
      if (command === 'initialize') send('attach');
      if (event === 'initialized') send('configurationDone');
      if (event !== 'stopped') return;
      stopReasons.push(body.reason);
      send('continue', { threadId: body.threadId });
    });
    send('initialize');
  }
  const launchedRun = launchRun({ 'main.py': main }, await createMockApi(), {
    mode: 'rehearsal',
    python: releasedPython,
    pythonDebugger: { onListening: attachClient },
  });

  expect(await launchedRun.run.ended).toMatchObject({ status: 'completed' });
  expect(stopReasons).toHaveLength(1);
  expect(listSideEffects(launchedRun.events)).toEqual([expect.stringContaining('write new at main.py:5')]);
});
