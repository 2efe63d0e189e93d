import { setTimeout } from 'node:timers/promises';
import { onTestFinished, test } from 'vitest';
import { openEditor } from '../editor/support/editor';
import { GraphPage } from '../editor/support/graph-page';
import { startRehearsalInEditor, waitForRunStatus } from '../editor/support/runs';

const SETTLE_MS = 1500;

test("the README's screenshots", async () => {
  const editor = await openEditor({
    copy: 'media/examples/support-desk',
    directoryName: 'support-desk',
    viewport: { width: 1760, height: 1080 },
    settings: {
      'breadcrumbs.enabled': false,
      'editor.fontSize': 13,
      'editor.stickyScroll.enabled': false,
      'workbench.editor.revealIfOpen': true,
    },
  });
  onTestFinished(editor.close);
  const takeScreenshot = async (name: string) => {
    await setTimeout(SETTLE_MS);
    await editor.page.screenshot({ path: `docs/images/${name}.png` });
  };
  await editor.openFile('main.py');
  await editor.openAgentsView();
  const graph = await GraphPage.open(editor);
  await graph.getCard('orders').waitFor();
  const trace = await startRehearsalInEditor(editor);
  await waitForRunStatus(trace, 'completed');
  await trace.locator('.row').last().click();
  await editor.page.keyboard.press('Home');
  await trace.locator('.row[data-kind="agent"] .title', { hasText: 'orders' }).first().click();
  await takeScreenshot('overview');

  await editor.runCommand('View: Toggle Panel Visibility');
  await editor.runCommand('View: Toggle Primary Side Bar Visibility');
  await graph.select('orders/refunder');
  await editor.runCommand('View: Toggle Maximize Editor Group');
  await takeScreenshot('inspector');
});
