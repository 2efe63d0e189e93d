import { existsSync, rmSync, symlinkSync, unlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { MOCK_API_KEY, startMockApi } from '../support/mock-api';
import { runtimePython, sdkPython } from '../support/tools';
import { openEditor } from './support/editor';
import { GraphPage } from './support/graph-page';
import { startRehearsalInEditor, startRunInEditor, waitForRunStatus } from './support/runs';

const IMPORT = 'from mistralai.agents import agents';
const MAIN = `${IMPORT}

agent = agents.Agent(name="greeter", model="mistral-large-4", instructions="Greet the visitor.")
`;

describe('in a trusted workspace', () => {
  let api;
  let editor;
  const clickNotificationButton = (message, button) =>
    editor.getNotification(message).getByRole('button', { name: button }).click();
  const getStatusItem = () => editor.page.locator('.statusbar-item[id$="agent-tree.interpreter"] a');

  beforeAll(async () => {
    api = await startMockApi({ 'Greet the visitor': ['Welcome.'] });
    editor = await openEditor({
      files: { 'main.py': MAIN },
      settings: { 'agentTree.python': '' },
      env: {
        PATH: dirname(runtimePython) + delimiter + process.env.PATH,
        MISTRAL_API_URL: api.url,
        // Keeps VS Code from taking PATH from a login shell.
        VSCODE_CLI: '1',
      },
    });
    await editor.openFile('main.py');
  });
  afterEach(async ({ task }) => {
    if (task.result?.state === 'fail') await editor.screenshot(`failed ${task.name}`);
    await editor.runCommand('Notifications: Clear All Notifications');
  });
  afterAll(async () => {
    await editor?.close();
    api.close();
  });

  test('a Python without the SDK is reported, with buttons to fix it', async () => {
    await startRehearsalInEditor(editor);
    const message = editor.getNotification(/mistralai-agents/);
    expect(await message.innerText()).toMatch(/Create \.venv.*Select Interpreter.*from PATH/s);
  });

  test("scenario 13: the project's .venv takes precedence over PATH, and is shown in the status bar", async () => {
    const venv = join(editor.directory, '.venv');
    // Retries, because VS Code's file watcher misses events in a window's first seconds.
    await vi.waitFor(async () => {
      if (existsSync(venv)) unlinkSync(venv);
      symlinkSync(dirname(dirname(sdkPython)), venv);
      await expect
        .poll(() => getStatusItem().getAttribute('aria-label'), { timeout: 3000 })
        .toMatch(/\.venv.bin.python, from the project's \.venv/);
    }, 30_000);
    await waitForRunStatus(await startRehearsalInEditor(editor), 'completed');
  });

  test('a missing or rejected API key prompts for a key, and a valid key starts the run', async () => {
    const setKey = async (message, key) => {
      await clickNotificationButton(message, 'Set API Key');
      await editor.page.locator('.quick-input-widget input[type="password"]').waitFor();
      await editor.submitInput(key);
    };
    const trace = await startRunInEditor(editor, 'Hello');
    await setKey(/MISTRAL_API_KEY/, 'a-wrong-key-0123456789');
    await setKey(/rejected/, MOCK_API_KEY);
    await waitForRunStatus(trace, 'idle');
    expect(api.requests.at(-1).key).toBe(MOCK_API_KEY);
  });

  test('the stored key is not sent when .env overrides the API URL', async () => {
    const otherApi = await startMockApi();
    editor.write({ '.env': `MISTRAL_PROVIDER_API_BASE=${otherApi.url}\n` });
    await startRunInEditor(editor, 'Hello');
    await editor.getNotification(/stored key is never used here.*MISTRAL_PROVIDER_API_BASE/).waitFor();
    expect(otherApi.paths).toEqual([]);
    otherApi.close();
    rmSync(join(editor.directory, '.env'));
  });

  test("an SDK older than the file's API variant offers a compatible import", async () => {
    editor.write({ 'main.py': MAIN.replace(IMPORT, 'from mistralai import agents') });
    await editor
      .getTextEditor('main.py')
      .getByText(/mistralai\simport/)
      .waitFor();
    await startRehearsalInEditor(editor);
    await clickNotificationButton(/import/, 'Change the Import');
    await editor
      .getTextEditor('main.py')
      .getByText(/mistralai\.agents/)
      .waitFor();
    await waitForRunStatus(await startRehearsalInEditor(editor), 'completed');
    expect(editor.read('main.py')).toBe(MAIN);
  });

  test('an exception in the file links to its line', async () => {
    editor.write({ 'main.py': `${MAIN}\n\nint("seven")\n` });
    await editor.getTextEditor('main.py').getByText(/seven/).waitFor();
    await startRehearsalInEditor(editor);
    await clickNotificationButton(/ValueError.*seven/, 'Go to Line 6');
    await editor.page.locator('.statusbar-item', { hasText: 'Ln 6,' }).waitFor();
  });

  test('nothing starts when a file cannot be saved', async () => {
    const marker = join(editor.directory, 'ran');
    await editor.goTo('main.py', 2);
    await editor.page.keyboard.type('# unsaved');
    await editor.page.locator('.tab.dirty').waitFor();
    // The file on disk is now newer than the buffer, so the save fails with a conflict.
    editor.write({ 'main.py': `open("ran", "w").close()\n${MAIN}` });
    await editor.runCommand('Agent Tree: Rehearse');
    await editor.getNotification(/Nothing was run, because main.py could not be saved/).waitFor();
    expect(existsSync(marker)).toBe(false);
  });
});

test('in Restricted Mode, the graph opens and no code is executed', async () => {
  const editor = await openEditor({
    files: { 'main.py': `open("ran", "w").close()\n${MAIN}` },
    trusted: false,
  });
  try {
    await editor.openFile('main.py');
    const graph = await GraphPage.open(editor);
    expect(await graph.getCard('').innerText()).toContain('greeter');
    await graph.getButton('Rehearse').click();
    await editor.getNotification(/Nothing runs in Restricted Mode/).waitFor();
    expect(existsSync(join(editor.directory, 'ran'))).toBe(false);
  } finally {
    await editor.close();
  }
});
