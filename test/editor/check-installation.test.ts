import { afterAll, expect, test } from 'vitest';
import { releasedPython } from '../support/tools';
import { openEditor } from './support/editor';
import { startRehearsalInEditor, waitForRunStatus } from './support/runs';

const editor = await openEditor({
  files: { 'main.py': 'from mistralai import agents\n\nagent = agents.Agent(model="mistral-large-4")\n' },
  settings: { 'agentTree.python': releasedPython },
});
afterAll(() => editor.close());

test('the first run on an untested release offers Check Installation, which shows its report', async () => {
  await editor.openFile('main.py');
  await waitForRunStatus(await startRehearsalInEditor(editor), 'completed');
  const offer = editor.getNotification('was not tested with mistralai-agents 1.2.1');
  await offer.getByRole('button', { name: 'Check Installation' }).click();
  const result = editor.getNotification('All 8 checks passed.');
  await result.waitFor({ timeout: 120_000 });
  await editor.screenshot('check-installation');
  await result.getByRole('button', { name: 'Copy Report' }).click();
  await expect
    .poll(() => editor.page.evaluate(() => navigator.clipboard.readText()))
    .toMatch(/mistralai-vibe-harness +0\.1\.56.*pass {2}replay/s);
});
