import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { GraphPage } from '../editor/support/graph-page';
import type { Workbench } from '../editor/support/workbench';
import { generateTreeSource } from '../support/generated-tree';
import { KEYSTROKE_INTERVAL_MS, withEditor } from './support/editor';
import { formatCountLabel, measureMedian, reportMetric } from './support/report';
import {
  getRenderTimestamp,
  measureRenderTime,
  prepareClick,
  waitForRender,
  watchNewFrames,
} from './support/stopwatch';

/** A hidden webview is unloaded, so revealing it measures a full load. */
function measureLoad(editor: Workbench) {
  return measureMedian(3, async () => {
    const hiddenGraph = await GraphPage.find(editor);
    await editor.runCommand('File: New Untitled Text File');
    await expect.poll(() => hiddenGraph.frame.isDetached()).toBe(true);
    await editor.runCommand('View: Close Editor');
    const { frame } = await GraphPage.find(editor);
    return (await getRenderTimestamp(frame)) - (await frame.evaluate(() => performance.timeOrigin));
  });
}

async function measureTyping(editor: Workbench, { frame }: GraphPage, source: string) {
  await editor.getTextEditor('main.py').click();
  await editor.goTo('main.py', source.split('\n').indexOf('    model="mistral-large-4",') + 1, 12);
  await editor.page.evaluate(() =>
    addEventListener(
      'keydown',
      ({ timeStamp }) => (window.pressedAt = performance.timeOrigin + timeStamp),
      true,
    ),
  );
  return measureMedian(31, async (run) => {
    const card = { selector: '.card[data-path=""]', text: run % 2 === 0 ? 'zmistral' : '(?<!z)mistral' };
    await setTimeout(KEYSTROKE_INTERVAL_MS);
    const renderedAt = await waitForRender(frame, card, () =>
      editor.page.keyboard.press(run % 2 === 0 ? 'z' : 'Backspace'),
    );
    return renderedAt - (await editor.page.evaluate(() => window.pressedAt));
  });
}

function measureClick(graph: GraphPage) {
  return measureMedian(11, async (run) => {
    const label = run % 2 ? 'On' : 'Off';
    const value = {
      selector: '.field[data-field="builtins.skills"] .field-value',
      text: label.toLowerCase(),
    };
    const button = graph.getField('builtins.skills').getByRole('button', { name: label, exact: true });
    return measureRenderTime(graph.frame, value, await prepareClick(button));
  });
}

function measureTableRender(graph: GraphPage) {
  return measureMedian(5, async () => {
    const elapsedMs = await measureRenderTime(
      graph.frame,
      { selector: 'tr[data-path]' },
      await prepareClick(graph.getButton('Table')),
    );
    await graph.getButton('Table').click();
    await graph.frame.locator('.card').first().waitFor();
    return elapsedMs;
  });
}

/** Returns the mean frame time, in ms, with one wheel event per frame. */
function measurePanning(graph: GraphPage) {
  return graph.frame.evaluate(async () => {
    const pane = document.querySelector('.react-flow__pane')!;
    const frames = [];
    for (let step = 0; step <= 180; step++) {
      frames.push(await new Promise(requestAnimationFrame));
      pane.dispatchEvent(
        new WheelEvent('wheel', { deltaY: step < 120 ? 20 : -20, bubbles: true, cancelable: true }),
      );
    }
    return (frames.at(-1) - frames[0]) / 180;
  });
}

test.each([
  { agents: 10, keystroke: 50, click: 100, open: 500 },
  { agents: 100, keystroke: 50, click: 100, open: 500 },
  { agents: 2000, keystroke: 200, click: undefined, open: 500 },
])('the graph of $agents agents', ({ agents, ...targets }) => {
  const source = generateTreeSource(agents);
  const size = formatCountLabel(agents, 'agents');
  return withEditor({ files: { 'main.py': source } }, async (editor) => {
    await watchNewFrames(editor.page, { selector: '.card' });
    await editor.openFile('main.py');
    const collapsedGraph = await GraphPage.open(editor);
    for (const item of ['Left to Right', 'Fold All', 'Unfold All'])
      await collapsedGraph.selectMenuItem('More Actions', item);
    reportMetric(`Graph: webview loading to first cards, ${size}`, await measureLoad(editor), targets.open);

    const graph = await GraphPage.find(editor);
    reportMetric(
      `Graph: keystroke to updated card, ${size}`,
      await measureTyping(editor, graph, source),
      targets.keystroke,
    );

    // Selects a leaf: the viewport centres on the selection, and card density is highest at the leaves.
    await graph.canvas.focus();
    for (let level = 0; level < 6; level++) await editor.page.keyboard.press('ArrowRight');
    if (agents > 10) {
      await graph.selectMenuItem('More Actions', 'Fit to View');
      reportMetric(`Graph: frame while panning, zoomed out, ${size}`, await measurePanning(graph), 17);
      await graph.selectMenuItem('More Actions', 'Left to Right');
      reportMetric(`Graph: frame while panning, ${size}`, await measurePanning(graph), 17);
      expect((await graph.getCardPaths()).length).toBeGreaterThan(4);
    }

    await graph.selectMenuItem('More Actions', 'Left to Right');
    reportMetric(`Graph: click to edit on screen, ${size}`, await measureClick(graph), targets.click);
    reportMetric(`Table: click to its rows, ${size}`, await measureTableRender(graph));
  });
});
