import { execFile } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { GraphPage } from '../editor/support/graph-page';
import { startRehearsalInEditor, startRunInEditor } from '../editor/support/runs';
import { TracePage } from '../editor/support/trace-page';
import { generateTreeSource } from '../support/generated-tree';
import {
  buildSpawnStatement,
  createDelegationScript,
  type MockApi,
  replyWithProgram,
} from '../support/mock-api';
import { createMockApi, launchRun, SDK_IMPORT } from '../support/runs';
import { createTempDirectory } from '../support/temp-directory';
import { cli, sdkPython } from '../support/tools';
import { getNextTraceSelector, prepareRunSubmit, RUN_INTERVAL_MS, withEditor } from './support/editor';
import {
  computeMedian,
  measureMedian,
  measureMedianTime,
  reportComparison,
  reportMetric,
} from './support/report';
import { measureRenderTime, prepareClick } from './support/stopwatch';

const createRange = (length: number) => Array.from({ length }, (_, index) => index);

const runProgram = (program: string, args: string[], cwd: string, api: MockApi) =>
  promisify(execFile)(program, args, { cwd, env: { ...process.env, ...api.env }, maxBuffer: 2 ** 28 });

/** The program measures and prints the run time of its agents. */
const PROGRAM = `import asyncio, time
${SDK_IMPORT}
@agents.tool
async def weigh(crate: int) -> dict:
    """d"""
    return {"kg": crate}
worker = agents.Subagent(name="worker", description="d", instructions="You weigh", tools=[weigh])
agent = agents.Agent(model="m", instructions="You lead", subagents=[worker])
if __name__ == "__main__":
    start = time.perf_counter()
    asyncio.run(agent.run("Go."))
    print("took", (time.perf_counter() - start) * 1000)`;
const parseElapsedTime = (outputText: string) => Number(/took\s+([\d.]+)/.exec(outputText)![1]);

test('inspect', async () => {
  const api = await createMockApi();
  const cwd = createTempDirectory({ 'main.py': generateTreeSource(2000) });
  reportComparison({
    job: '`inspect` of 2,000 agents',
    ours: await measureMedianTime(5, () => runProgram(process.execPath, [cli, 'inspect'], cwd, api)),
    peer: 'Importing the file',
    theirs: await measureMedianTime(3, () => runProgram(sdkPython, ['-c', 'import main'], cwd, api)),
    timesFaster: 5,
    differences:
      "Python's time is mostly the SDK's own import. We work out inheritance, and print every agent.",
  });
});

test('click to first step', async () => {
  let requestedAt = 0;
  const api = await createMockApi({
    'You lead': () => {
      requestedAt = Date.now();
      return 'Done.';
    },
  });
  const files = { 'main.py': PROGRAM };
  const ourValue = await withEditor({ files, env: api.env }, async (editor) => {
    await editor.openFile('main.py');
    const graph = await GraphPage.open(editor);
    const trace = new TracePage(await startRehearsalInEditor(editor));
    const measureWarmRuns = (status: string, prepareAction: () => Promise<() => unknown>) =>
      measureMedian(5, async () => {
        await trace.waitForStatus(status);
        await setTimeout(RUN_INTERVAL_MS);
        const selector = `${await getNextTraceSelector(trace)} .row[data-kind="model"]`;
        return measureRenderTime(trace.frame, { selector }, await prepareAction());
      });
    const Rehearse = await measureWarmRuns('completed', () => prepareClick(graph.getButton('Rehearse')));
    await startRunInEditor(editor, 'Go.');
    return { Rehearse, Run: await measureWarmRuns('idle', () => prepareRunSubmit(editor, graph, 'Go.')) };
  });

  const cwd = createTempDirectory(files);
  const peerValue = await measureMedian(3, async () => {
    const start = Date.now();
    await runProgram(sdkPython, ['main.py'], cwd, api);
    return requestedAt - start;
  });
  for (const [button, value] of Object.entries(ourValue)) {
    reportComparison({
      job: `${button}, click to first step, from the second run on`,
      ours: value,
      peer: '`python main.py`',
      theirs: peerValue,
      timesFaster: 5,
      differences: `Python is timed to its first model call, and imports the SDK; our spare has done so. We draw that call's row${button === 'Run' ? ', and start at the Enter that sends the message' : ''}.`,
    });
  }
});

test('a traced run', async () => {
  const weigh = replyWithProgram('return await tools.client.weigh({crate: 7});');
  const spawns = createRange(8).map((index) => buildSpawnStatement(`w${index}`, 'worker'));
  const api = await createMockApi({
    'You lead': createDelegationScript(spawns.join(''), 'Done.'),
    'You weigh': [...createRange(9).map(() => weigh), { text: createRange(50).map(() => 'word ') }],
  });
  const files = { 'main.py': PROGRAM };
  const cwd = createTempDirectory(files);
  const pairs = [];
  for (const _ of createRange(7)) {
    const start = performance.now();
    const baseline = await runProgram(sdkPython, ['main.py'], cwd, api);
    const baselineEnd = performance.now();
    const { run, getEvents } = launchRun(files, api, { target: { kind: 'script', args: [] } });
    expect((await run.ended).status).toBe('completed');
    const outputText = getEvents('output').map(({ text }) => text);
    const afterImport = parseElapsedTime(outputText.join('')) / parseElapsedTime(baseline.stdout);
    pairs.push({ ours: performance.now() - baselineEnd, theirs: baselineEnd - start, afterImport });
  }
  const { ours: ourValue, theirs: peerValue } = pairs.toSorted(
    (a, b) => a.ours / a.theirs - b.ours / b.theirs,
  )[pairs.length >> 1];
  reportComparison({
    job: 'A traced run with an instant model',
    ours: ourValue,
    peer: 'Untraced',
    theirs: peerValue,
    atMost: 1.05,
    differences:
      'The median of seven pairs of whole processes, in which 8 children make 80 model calls. Ours writes a run file.',
  });
  const afterImport = computeMedian(pairs.map((pair) => pair.afterImport));
  reportMetric("A traced run over the same run untraced, after the SDK's import", afterImport, 1.05, '×');
});
