/** Soak test of one editor session. Only `npm run bench -- soak` runs it. */
import { expect, test } from 'vitest';
import { GraphPage } from '../editor/support/graph-page';
import { startRehearsalInEditor } from '../editor/support/runs';
import { TracePage } from '../editor/support/trace-page';
import type { Workbench } from '../editor/support/workbench';
import { createGate } from '../support/mock-api';
import { createRefundScripts, findRefundTreeLine, REFUND_TREE } from '../support/refund-tree';
import { createMockApi } from '../support/runs';
import { getNextTraceSelector, prepareRunSubmit, withEditor } from './support/editor';
import { measureHostMemory, measurePageHeap } from './support/memory';
import { computeMedian, reportMetric } from './support/report';

/** Each round is ten edits and one run. */
const ROUNDS = 200;
const SAMPLE_EVERY = 10;
/**
 * Samples to discard: JIT compilation is in progress, and the number of retained rehearsals is still growing.
 */
const WARM_UP_SAMPLES = 3;

/** Allowed growth of each metric before it counts as a leak. */
const GAUGES = {
  heap: { name: "Extension host's heap", unit: 'MB', slack: 3 },
  rss: { name: 'Its resident memory', unit: 'MB', slack: 40 },
  workerRss: { name: "The analysis process's resident memory", unit: 'MB', slack: 20 },
  window: { name: "Window's heap, pages included", unit: 'MB', slack: 8 },
  processes: { name: 'Processes below the host', unit: 'processes', slack: 0 },
  descriptors: { name: "Host's open file descriptors", unit: 'descriptors', slack: 0 },
};

/** Runs in the extension host. */
function countHandles({ require }) {
  const psResult = require('node:child_process').spawnSync('ps', ['-A', '-o', 'pid=,ppid='], {
    encoding: 'utf8',
  });
  const pairs = psResult.stdout
    .trim()
    .split('\n')
    .map((line) => line.match(/\d+/g).map(Number));
  const listDescendants = (parent) =>
    pairs
      .filter(([pid, parentPid]) => parentPid === parent && pid !== psResult.pid)
      .flatMap(([pid]) => [pid, ...listDescendants(pid)]);
  return {
    processes: listDescendants(process.pid).length,
    descriptors: require('node:fs').readdirSync('/dev/fd').length,
  };
}

/** Six keystrokes and four edits on the graph, which leave the source as it was. */
async function applyEdits(editor: Workbench, graph: GraphPage) {
  await editor.getTextEditor('main.py').click();
  await editor.goTo('main.py', findRefundTreeLine('model="mistral-large-4"'), 12);
  for (const [index, typedPrefix] of ['z', 'zz', 'zzz', 'zz', 'z', ''].entries()) {
    await editor.page.keyboard.press(index < 3 ? 'z' : 'Backspace');
    await graph
      .getCard('')
      .getByText(new RegExp(`^${typedPrefix}mistral-large-4`))
      .waitFor();
  }
  await graph.addSubagent('', 'auditor');
  await graph.getButton('Undo').first().click();
  await graph.getCard('auditor').waitFor({ state: 'detached' });

  await graph.select('manager/clerk');
  const field = graph.getField('builtins.skills');
  for (const label of ['Off', 'Inherit']) {
    await field.getByRole('button', { name: label, exact: true }).click();
    await field.getByRole('button', { name: label, exact: true, pressed: true }).waitFor();
  }
}

const RUNS: ((
  editor: Workbench,
  graph: GraphPage,
  trace: TracePage,
  nextTraceSelector: string,
) => Promise<unknown>)[] = [
  async function runRehearsal(_, graph, trace, nextTraceSelector) {
    await graph.getButton('Rehearse').click();
    await trace.frame.locator(`${nextTraceSelector}[data-standing="completed"]`).waitFor();
  },
  async function runToCompletion(editor, graph, trace, nextTraceSelector) {
    await (await prepareRunSubmit(editor, graph, 'Refund me.'))();
    await trace.frame.locator(`${nextTraceSelector}[data-standing="idle"]`).waitFor();
    await trace.getButton('Finish').click();
    await trace.waitForStatus('completed');
  },
  async function runAndStop(editor, graph, trace, nextTraceSelector) {
    await (await prepareRunSubmit(editor, graph, 'Hold on.'))();
    await trace.frame.locator(`${nextTraceSelector} .result.streaming`).first().waitFor();
    await trace.getButton('Stop').click();
    await trace.waitForStatus('stopped');
  },
  async function runToBreakpoint(editor, graph, trace, nextTraceSelector) {
    await graph.getButton('Debug').click();
    await editor.getQuickPickRow('Rehearse').click();
    await trace.frame.locator(`${nextTraceSelector}[data-standing="paused"]`).waitFor();
    await editor.page.locator('.debug-top-stack-frame-line').first().waitFor({ state: 'attached' });
    await trace.getButton('Resume').click();
    await trace.waitForStatus('completed');
    await editor.page.locator('.debug-toolbar').waitFor({ state: 'hidden' });
  },
];

test('200 runs and 2,000 edits', { timeout: 3_600_000 }, async () => {
  const scripts = createRefundScripts([1, 2]);
  const api = await createMockApi({
    ...scripts,
    'You are the desk': (request) =>
      request.text.includes('Hold on.')
        ? { text: ['Holding', createGate()] }
        : scripts['You are the desk'](request),
  });
  const settings = { 'workbench.editor.revealIfOpen': true, 'debug.internalConsoleOptions': 'neverOpen' };
  const options = { files: { 'main.py': REFUND_TREE }, env: api.env, settings };
  const samples = [];

  await withEditor({ ...options, viewport: { width: 2200, height: 1300 } }, async (editor, probe) => {
    await editor.goTo('main.py', findRefundTreeLine('clerk = '));
    await editor.page.keyboard.press('F9');
    await editor.openAgentsView();
    const graph = await GraphPage.open(editor);
    const trace = new TracePage(await startRehearsalInEditor(editor));
    await trace.waitForStatus('completed');

    for (let round = 1; round <= ROUNDS; round++) {
      await applyEdits(editor, graph);
      await RUNS[round % RUNS.length](editor, graph, trace, await getNextTraceSelector(trace));
      if (round % SAMPLE_EVERY > 0) continue;
      const memory = { ...(await measureHostMemory(probe)), window: await measurePageHeap(editor.page) };
      samples.push({ ...memory, ...(await probe.evaluate(countHandles)) });
      console.log(
        `After ${round} runs:`,
        JSON.stringify(samples.at(-1), (_, element) => element.toFixed?.(1) ?? element),
      );
    }
  });

  for (const [gauge, { name, unit, slack }] of Object.entries(GAUGES)) {
    const values = samples.slice(WARM_UP_SAMPLES).map((sample) => sample[gauge]);
    const [early, late] = [computeMedian(values.slice(0, 3)), computeMedian(values.slice(-3))];
    reportMetric(`${name}, early`, early, undefined, unit);
    reportMetric(`${name}, late`, late, early + slack, unit);
    expect.soft(late, name).toBeLessThanOrEqual(early + slack);
  }
});
