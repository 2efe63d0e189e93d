import type { Frame } from 'playwright-core';
import type { Workbench } from './workbench';

const notifiedEditors = new WeakSet<Workbench>();

/** Accepts the notice, shown before an editor's first rehearsal, that the file will be imported. */
export async function acceptImportNotice(editor: Workbench) {
  if (notifiedEditors.has(editor)) return;
  notifiedEditors.add(editor);
  await editor.dialog.getByRole('button', { name: 'Rehearse' }).click();
}

export async function startRehearsalInEditor(editor: Workbench) {
  await editor.runCommand('Agent Tree: Rehearse');
  await acceptImportNotice(editor);
  return editor.waitForWebview('trace');
}

export async function startRunInEditor(editor: Workbench, message: string) {
  await editor.runCommand('Agent Tree: Run…');
  await editor.page.locator('.quick-input-widget input[placeholder^="Your message"]').waitFor();
  await editor.submitInput(message);
  return editor.waitForWebview('trace');
}

export function waitForRunStatus(trace: Frame, status: 'completed' | 'idle' | 'failed' | 'stopped') {
  return trace.locator(`.trace[data-standing="${status}"]`).waitFor({ timeout: 90_000 });
}
