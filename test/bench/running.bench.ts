/** End-to-end runs in the editor, including the time spent in the SDK. */
import { setTimeout } from 'node:timers/promises';
import { test } from 'vitest';
import { GraphPage } from '../editor/support/graph-page';
import { startRehearsalInEditor, startRunInEditor } from '../editor/support/runs';
import { TracePage } from '../editor/support/trace-page';
import { generateTreeSource } from '../support/generated-tree';
import { createMockApi } from '../support/runs';
import { getNextTraceSelector, prepareRunSubmit, RUN_INTERVAL_MS, withEditor } from './support/editor';
import { measureReplyToRow } from './support/live-run';
import { reportMetric } from './support/report';
import { measureRenderTime, prepareClick } from './support/stopwatch';
import { SIZES, WEIGHER, WEIGHER_SCRIPTS } from './support/workloads';

const TEST_ROW = '.test-explorer .monaco-list-row';

async function measureTimeToEnd(
  trace: TracePage,
  status: string,
  prepareAction: () => Promise<() => unknown>,
) {
  await setTimeout(RUN_INTERVAL_MS);
  const selector = `${await getNextTraceSelector(trace)}[data-standing="${status}"]`;
  return measureRenderTime(trace.frame, { selector }, await prepareAction());
}

test('a step of a live run', async () => {
  reportMetric("From the model's reply to its row in the trace", await measureReplyToRow(), 50);
});

test('rehearsing and debugging', () =>
  withEditor(
    { files: { 'main.py': generateTreeSource(2) }, settings: { 'workbench.editor.revealIfOpen': true } },
    async (editor) => {
      const { page } = editor;
      await editor.openFile('main.py');
      const graph = await GraphPage.open(editor);
      const trace = new TracePage(await startRehearsalInEditor(editor));
      await trace.waitForStatus('completed');

      for (const agentCount of SIZES.rehearsed) {
        const source = generateTreeSource(agentCount);
        editor.write({ 'main.py': source });
        const rehearsalMs = await measureTimeToEnd(trace, 'completed', () =>
          prepareClick(graph.getButton('Rehearse')),
        );
        reportMetric(`Rehearse, click to the end, ${agentCount} agents`, rehearsalMs);

        await editor.getTextEditor('main.py').click();
        await editor.goTo('main.py', source.split('\n').indexOf('agent_1 = agents.Subagent(') + 1);
        await page.keyboard.press('F9');
        await setTimeout(RUN_INTERVAL_MS);
        await graph.getButton('Debug').click();
        const variableRow = { selector: '.debug-variables .monaco-list-row' };
        const debug = await prepareClick(editor.getQuickPickRow('Rehearse'));
        reportMetric(
          `Debug, click to the variables at a breakpoint, ${agentCount} agents`,
          await measureRenderTime(page, variableRow, debug),
        );
        const step = await prepareClick(page.locator('.debug-toolbar [aria-label^="Step Into"]'));
        const modelFrame = { selector: '.debug-call-stack .stack-frame .label', text: '^model ' };
        reportMetric(
          `Step Into, to the next stack, ${agentCount} agents`,
          await measureRenderTime(page, modelFrame, step),
        );
        await trace.getButton('Stop').click();
        await page.locator('.debug-toolbar').waitFor({ state: 'hidden' });
        await editor.runCommand('Remove All Breakpoints');
      }
    },
  ));

test('running, replaying and testing', async () => {
  const { env } = await createMockApi(WEIGHER_SCRIPTS);
  const settings = { 'testing.automaticallyOpenTestResults': 'neverOpen' };
  await withEditor({ files: { 'main.py': WEIGHER }, env, settings }, async (editor) => {
    const graph = await GraphPage.open(editor);
    const trace = new TracePage(await startRunInEditor(editor, 'Weigh 1'));
    await trace.waitForStatus('idle');

    for (const calls of SIZES.calls) {
      const size = `${calls} tool calls`;
      const runMs = await measureTimeToEnd(trace, 'idle', () =>
        prepareRunSubmit(editor, graph, `Weigh ${calls}`),
      );
      reportMetric(`Run, Enter to the answer, ${size}`, runMs);
      await trace.getButton('Finish').click();
      await trace.waitForStatus('completed');

      await editor.runCommand('Agent Tree: Save as Test…');
      await editor.page.locator('.quick-input-message', { hasText: 'Where in the project?' }).waitFor();
      await editor.submitInput(`tests/of-${calls}-calls.agentrun`);
      await editor
        .getNotification(`of-${calls}-calls`)
        .getByRole('button', { name: 'Show in Testing' })
        .click();
      const row = editor.page.locator(TEST_ROW, { hasText: `of-${calls}-calls` });
      await row.hover();
      const runTest = await prepareClick(row.locator('[aria-label^="Run Test"]').first());
      const passedRow = { selector: `${TEST_ROW}[aria-label*="Passed"]`, text: `of-${calls}-calls` };
      reportMetric(
        `Testing view, click to Passed, ${size}`,
        await measureRenderTime(editor.page, passedRow, runTest),
      );

      const replayMs = await measureTimeToEnd(trace, 'completed', () =>
        prepareClick(trace.getButton('Replay')),
      );
      reportMetric(`Replay, click to the end, ${size}`, replayMs);
    }
  });
});
