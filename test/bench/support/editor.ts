import { basename } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { openEditor } from '../../editor/support/editor';
import type { GraphPage } from '../../editor/support/graph-page';
import { createHostProbe } from '../../editor/support/host-probe';
import type { TracePage } from '../../editor/support/trace-page';
import type { Workbench } from '../../editor/support/workbench';

/** VS Code's own extensions start in the same host during the first seconds. */
const BUILT_INS_START_MS = 3000;
/** Pause between runs, during which the warm process imports the SDK. */
export const RUN_INTERVAL_MS = 3000;
/** The keystroke interval of a fast typist. */
export const KEYSTROKE_INTERVAL_MS = 130;
export const VIEWPORT = { width: 1920, height: 1080 };

/**
 * Runs `callback` in a fully started editor, then closes the editor so that it cannot affect other
 * measurements.
 */
export async function withEditor<Result>(
  options: Parameters<typeof openEditor>[0],
  callback: (editor: Workbench, probe: ReturnType<typeof createHostProbe>) => Promise<Result>,
) {
  const probe = createHostProbe();
  const editor = await openEditor({ viewport: VIEWPORT, ...options, extensions: [probe.extension] });
  try {
    await setTimeout(BUILT_INS_START_MS);
    return await callback(editor, probe);
  } catch (error) {
    await editor.screenshot('failed benchmark');
    throw error;
  } finally {
    await editor.close().finally(probe.remove);
  }
}

/** Selects the command `title` in the palette, and returns a function that runs it. */
export async function prepareCommand(editor: Workbench, title: string) {
  await editor.page.keyboard.press('F1');
  await editor.quickInput.fill(`>${title}`);
  await editor.getQuickPickRow(title).and(editor.page.locator('.focused')).waitFor();
  return () => editor.page.keyboard.press('Enter');
}

/** Clicks Run on the graph and types `message`. Returns a function that submits it. */
export async function prepareRunSubmit(editor: Workbench, graph: GraphPage, message: string) {
  await graph.getButton('Run').click();
  await editor.page.locator('.quick-input-widget input[placeholder^="Your message"]').fill(message);
  return () => editor.page.keyboard.press('Enter');
}

/** Returns a selector for the trace of any run except the displayed one. */
export async function getNextTraceSelector({ frame }: TracePage) {
  const currentContext = await frame.evaluate(() => document.querySelector('.trace')?.dataset.vscodeContext);
  return currentContext
    ? `.trace:not([data-vscode-context*="${basename(JSON.parse(currentContext).run)}"])`
    : '.trace';
}
