/** Both products receive identical spans, recorded with content from the SDK's runtime. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { afterAll, test } from 'vitest';
import { TracePage } from '../editor/support/trace-page';
import { createTempDirectory } from '../support/temp-directory';
import { withPhoenix } from './peers/phoenix';
import { withEditor } from './support/editor';
import { measureReplyToRow } from './support/live-run';
import { measureHostMemory, measurePageHeap } from './support/memory';
import { formatCountLabel, measureMedian, reportComparison } from './support/report';
import { measureRenderTime, prepareClick } from './support/stopwatch';
import { generateTrace, LAST_STEP, RECEIVER_SETTINGS, sendTrace, startListening } from './support/traces';

const SPAN_COUNT = 10_000;
const sizeLabel = formatCountLabel(SPAN_COUNT, 'spans');
const peer = 'Phoenix';
const workspace = { settings: RECEIVER_SETTINGS };
const largeTrace = generateTrace(SPAN_COUNT, 0);

const databaseDirectory = mkdtempSync(join(tmpdir(), 'agent-tree-phoenix-'));
afterAll(() => rmSync(databaseDirectory, { recursive: true, force: true }));

let ingestionMs: Promise<number> | undefined;
/** Phoenix ingests slowly, so both tests share one ingestion. */
function populatePhoenix() {
  ingestionMs ??= withPhoenix(databaseDirectory, (phoenix) => phoenix.measureIngestion(largeTrace));
  return ingestionMs;
}

test('span ingestion', async () => {
  const ourValue = await withEditor(workspace, async (editor) => {
    const { receive } = await startListening(editor);
    return measureMedian(3, (run) => receive(run === 0 ? largeTrace : generateTrace(SPAN_COUNT, run)));
  });
  reportComparison({
    job: `Take in ${sizeLabel}`,
    ours: ourValue,
    peer,
    theirs: await populatePhoenix(),
    timesFaster: 30,
    differences:
      'Phoenix is timed once, until SQLite holds them all, with no page open. We mask them, write a run file and show the rows.',
  });
});

test('open a trace', async () => {
  const ourValue = await withEditor(workspace, async (editor, probe) => {
    await (await startListening(editor)).receive(largeTrace);
    // After a reload with the panel hidden, the run exists only on disk.
    await editor.runCommand('Agent Tree: Close Run');
    await editor.runCommand('View: Toggle Panel Visibility');
    await editor.openAgentsView();
    await editor.reload();
    const runLabels = editor.page.locator('.pane:has([aria-label^="Runs"]) .monaco-list-row .label-name');
    await runLabels.waitFor();
    await setTimeout(3000);

    const measureHeap = async () =>
      (await measurePageHeap(editor.page)) + (await measureHostMemory(probe)).heap;
    const heapBefore = await measureHeap();
    await runLabels.click();
    const { frame } = await TracePage.find(editor);
    await frame.locator('.row').first().waitFor();
    const retainedHeap = (await measureHeap()) - heapBefore;

    const elapsedMs = await measureMedian(5, async () => {
      await editor.runCommand('Agent Tree: Close Run');
      await frame.locator('.totals').waitFor({ state: 'detached' });
      return measureRenderTime(
        frame,
        { selector: '.row', text: LAST_STEP, scrolled: '.rows' },
        await prepareClick(runLabels),
      );
    });
    return { took: elapsedMs, heap: retainedHeap };
  });
  await populatePhoenix();
  const peerValue = await withPhoenix(databaseDirectory, (phoenix) => phoenix.open(largeTrace, 3));
  reportComparison({
    job: `Open a trace of ${sizeLabel}`,
    ours: ourValue.took,
    peer,
    theirs: peerValue.took,
    timesFaster: 10,
    differences:
      'From a click, with the page loaded. Phoenix is timed to its first row, and loads 1,000 spans; we read them all, and scroll to the last.',
  });
  reportComparison({
    job: `Heap on opening ${sizeLabel}`,
    ours: ourValue.heap,
    peer,
    theirs: peerValue.heap,
    unit: 'MB',
    atMost: 0.25,
    differences:
      "After garbage collection. Phoenix: its whole page, without its server. We: what the window and the extension host gain when the trace's page loads and shows the run.",
  });
});

test('step render latency', async () => {
  // Phoenix's table stays quick below 1,000 spans.
  const trace = generateTrace(900, 0);
  const receivedMs = await withEditor(workspace, async (editor) => {
    const { url, frame, receive } = await startListening(editor);
    await receive(trace);
    return measureMedian(9, async (run) => {
      await setTimeout(500);
      const step = trace.extra(run);
      return measureRenderTime(frame, { selector: '.row', text: step.name, scrolled: '.rows' }, () =>
        sendTrace(url, step),
      );
    });
  });
  const localMs = await measureReplyToRow();
  const peerValue = await withPhoenix(createTempDirectory(), async (phoenix) => {
    await phoenix.measureIngestion(trace);
    return phoenix.measureStepLatency(trace, 9);
  });
  const commonFields = { peer, theirs: peerValue, timesFaster: 20 };
  reportComparison({
    ...commonFields,
    job: 'A step shows on screen, received as a span',
    ours: receivedMs,
    differences:
      'One more span in a trace of 900. Phoenix polls, for its flat table; we update the open tree.',
  });
  reportComparison({
    ...commonFields,
    job: 'A step shows on screen, in a local run',
    ours: localMs,
    differences: "Ours starts at the model's reply, and includes the SDK's time, in a short run.",
  });
});
