/** Benchmarks for stored runs: list, open, scroll, compare, export and import. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Frame } from 'playwright-core';
import { expect, test, vi } from 'vitest';
import { encodeRequest } from '../../src/otlp/protobuf';
import { RunLibrary } from '../../src/trace/store/run-library';
import { TracePage } from '../editor/support/trace-page';
import type { Workbench } from '../editor/support/workbench';
import { createWideRun } from '../support/scripted-run';
import { createExportRequest } from '../support/spans';
import { getNextTraceSelector, prepareCommand, withEditor } from './support/editor';
import { measureHostMemory, measurePageHeap } from './support/memory';
import { computeMedian, formatCountLabel, measureMedian, reportMetric } from './support/report';
import { getRenderTimestamp, measureRenderTime, prepareClick, watchNewFrames } from './support/stopwatch';
import { generateTrace, RECEIVER_SETTINGS, startListening } from './support/traces';
import { createChangedRun, SIZES } from './support/workloads';

const RUN_ROW = '.pane:has([aria-label^="Runs"]) .monaco-list-row';
const OPEN_TARGETS = { 10000: 300, 100000: 2000 };
const STALL_TARGET_MS = 50;
const getRepeatCount = (steps: number) => (steps > 10_000 ? 1 : 3);

/**
 * Writes `runs` to the workspace storage. Call it before activation, because the extension scans the storage
 * only once.
 */
async function storeRuns({ profile }: Workbench, runs: [string, ReturnType<typeof createWideRun>][]) {
  const storage = join(profile, 'user/User/workspaceStorage');
  const directory = join(
    storage,
    await vi.waitFor(() => readdirSync(storage)[0] ?? expect.fail(), 30_000),
    'agent-tree.agent-tree/runs',
  );
  const library = new RunLibrary(directory);
  for (const [name, run] of runs) {
    const path = run.write(join(directory, `${name}.agentrun`));
    library.save(path, { name, title: '', startedAt: 0, status: 'completed' });
  }
}

/** Types `answer` in the open input box, and returns a function that submits it. */
async function prepareInputSubmit(editor: Workbench, answer: string) {
  await editor.quickInput.fill(answer);
  return () => editor.page.keyboard.press('Enter');
}

function measureScrolling(frame: Frame) {
  return frame.evaluate(async () => {
    const rows = document.querySelector('.rows')!;
    const intervals = [];
    let blank = 0;
    for (let frame = 0, last = performance.now(); frame < 240; frame++) {
      rows.scrollTop -= 66;
      const timestamp = await new Promise<number>(requestAnimationFrame);
      const { left, top } = rows.getBoundingClientRect();
      if (!document.elementFromPoint(left + 50, top + 5)?.closest('.row')) blank++;
      intervals.push(timestamp - last);
      last = timestamp;
    }
    return { intervals, blank };
  });
}

test('opening, scrolling, exporting and comparing', () =>
  withEditor({}, async (editor, probe) => {
    const { page } = editor;
    await storeRuns(
      editor,
      SIZES.steps.flatMap((steps) => [
        [`Of ${steps} steps`, createWideRun(steps)],
        [`Changed ${steps} steps`, createChangedRun(steps)],
      ]),
    );
    await editor.openAgentsView();
    const getRunRow = (steps: number) =>
      page.locator(RUN_ROW, { hasText: `Of ${steps} steps` }).locator('.label-name');
    await getRunRow(100).click();
    const { frame } = await TracePage.find(editor);
    await watchNewFrames(page, { selector: 'body[data-page="compare"] .agent' });

    for (const steps of SIZES.steps) {
      const size = formatCountLabel(steps, 'steps');
      const lastRow = { selector: '.row', text: `record: ${steps - 2}\\b`, scrolled: '.rows' };
      const openMs = await measureMedian(3, async () => {
        await editor.runCommand('Agent Tree: Close Run');
        await frame.locator('.totals').waitFor({ state: 'detached' });
        return measureRenderTime(frame, lastRow, await prepareClick(getRunRow(steps)));
      });
      reportMetric(`Open a run in the panel, to its last row, ${size}`, openMs, OPEN_TARGETS[steps]);
      reportMetric(
        `Extension host's heap with a run open, ${size}`,
        (await measureHostMemory(probe)).heap,
        200,
        'MB',
      );
      reportMetric(`Window's heap with a run open, ${size}`, await measurePageHeap(page), 200, 'MB');
      if (steps === SIZES.steps.at(-1)) {
        const { intervals, blank } = await measureScrolling(frame);
        reportMetric(`Time between frames while scrolling, ${size}`, computeMedian(intervals), 17);
        reportMetric(`Frames of 240 with rows missing while scrolling, ${size}`, blank, 0, 'frames');
      }

      await editor.runCommand('Agent Tree: Export Run as OTLP');
      await page.locator('.quick-input-title', { hasText: 'Export Run as OTLP' }).waitFor();
      await editor.getQuickPickRow('..').waitFor();
      const save = await prepareInputSubmit(editor, join(editor.directory, `${steps}.json`));
      const exportNotification = { selector: '.notification-list-item', text: `exported to ${steps}\\.json` };
      reportMetric(`Export Run as OTLP, ${size}`, await measureRenderTime(page, exportNotification, save));

      await editor.runCommand('Agent Tree: Compare Runs');
      const compare = await prepareClick(editor.getQuickPickRow(`Changed ${steps} steps`));
      const start = Date.now();
      await compare();
      reportMetric(
        `Compare Runs, ${size}`,
        (await getRenderTimestamp(await editor.waitForWebview('compare'))) - start,
      );
      await editor.runCommand('View: Close All Editors');
    }
  }));

test.each([10, 200, 2000])('the Runs view with %i runs', (count) =>
  withEditor({}, async (editor) => {
    await storeRuns(
      editor,
      Array.from({ length: count }, (_, index) => [`Run ${index}`, createWideRun(10)]),
    );
    const show = await prepareCommand(editor, 'Agent Tree: Focus on Runs View');
    reportMetric(
      `Activation to the Runs view, ${formatCountLabel(count, 'runs')}`,
      await measureRenderTime(editor.page, { selector: RUN_ROW }, show),
    );
  }),
);

test('spans received, and read from a file', () =>
  withEditor({ settings: RECEIVER_SETTINGS }, async (editor) => {
    const { frame, receive } = await startListening(editor);
    let sequenceNumber = 0;
    for (const count of SIZES.steps) {
      const size = formatCountLabel(count, 'spans');
      const generateNextTrace = () => generateTrace(count, sequenceNumber++, 'without-content');
      const receiveMs = await measureMedian(getRepeatCount(count), () => receive(generateNextTrace()));
      reportMetric(
        `Receive OTLP, to rows on screen, ${size}`,
        receiveMs,
        count === 10_000 ? 1000 : undefined,
      );

      editor.write({ [`${count}.json`]: JSON.stringify(createExportRequest(generateNextTrace().spans)) });
      const selector = `${await getNextTraceSelector(new TracePage(frame))} .row`;
      await editor.runCommand('Agent Tree: Open OTLP File');
      const open = await prepareClick(editor.getQuickPickRow(`${count}.json`));
      reportMetric(
        `Open OTLP File, to rows on screen, ${size}`,
        await measureRenderTime(frame, { selector }, open),
      );
    }
  }));

test('the largest request, and a file as large', () =>
  withEditor({ settings: RECEIVER_SETTINGS }, async (editor, probe) => {
    const { url, frame } = await startListening(editor);
    async function measureIngestion(job: string, action: () => unknown) {
      const selector = `${await getNextTraceSelector(new TracePage(frame))}[data-standing="completed"] .row`;
      await probe.getMaxStallMs();
      reportMetric(`${job}, to rows on screen`, await measureRenderTime(frame, { selector }, action));
      reportMetric(`${job}, longest host stall`, await probe.getMaxStallMs(), STALL_TARGET_MS);
    }
    const encodings = {
      'x-protobuf': encodeRequest,
      json: (spans) => Buffer.from(JSON.stringify(createExportRequest(spans))),
    };
    let sequenceNumber = 0;
    for (const [type, encode] of Object.entries(encodings)) {
      const encodeBody = (count: number) =>
        encode(generateTrace(count, sequenceNumber++, 'without-content').spans);
      const count = Math.floor((63 * 2 ** 20 * 1000) / encodeBody(1000).length);
      const request = {
        method: 'POST',
        headers: { 'content-type': `application/${type}` },
        body: encodeBody(count),
      };
      await measureIngestion(`A request of 63 MB in ${type}, ${formatCountLabel(count, 'spans')}`, async () =>
        expect((await fetch(`${url}/v1/traces`, request)).status).toBe(200),
      );
      if (type !== 'json') continue;
      editor.write({ 'large.json': request.body.toString() });
      await editor.runCommand('Agent Tree: Open OTLP File');
      await measureIngestion(
        'Open an OTLP file of 63 MB',
        await prepareClick(editor.getQuickPickRow('large.json')),
      );
    }
  }));
