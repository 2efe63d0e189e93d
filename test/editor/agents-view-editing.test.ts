import { afterAll, beforeAll, expect, onTestFailed, test } from 'vitest';
import { openEditor } from './support/editor';
import type { Workbench } from './support/workbench';

const MAIN = `from mistralai import agents

from team import packer

courier = agents.Subagent(
    name="courier",
    description="Delivers.",
    instructions="Deliver.",
    model="mistral-5-nano",
)

agent = agents.Agent(
    name="shop",
    model="mistral-large-4",
    instructions="Sell.",
    subagents=[packer, courier],
)
`;
const TEAM = `\ufefffrom mistralai import agents

packer = agents.Subagent(
    name="packer",  # packs by hand
    description="Packs.",
    instructions="Pack.",
)

spare = agents.Subagent(name="spare", description="Waits.", instructions="Wait.")
`.replaceAll('\n', '\r\n');
const TOOLS = 'def weigh(parcel: str) -> int:\n    """Weigh a parcel."""\n    return 1\n';

let editor: Workbench;
beforeAll(async () => {
  editor = await openEditor({ files: { 'main.py': MAIN, 'team.py': TEAM, 'tools.py': TOOLS } });
  await editor.openAgentsView();
  await getRow('courier').waitFor();
});
afterAll(() => editor?.close());

const getRow = (name: string) =>
  editor.page
    .locator('.pane', { has: editor.page.locator('[aria-label="Agents Section"]') })
    .getByRole('treeitem')
    .filter({ has: editor.page.locator('.label-name').getByText(name, { exact: true }) })
    .first();

/** VS Code re-renders the view shortly after a change, which can move the row under the pointer. */
async function waitForStableRows() {
  await editor.page.mouse.move(900, 20);
  let before: string | undefined;
  const isUnchanged = async () => {
    const [previousText, currentText] = [before, await editor.page.locator('.part.sidebar').innerText()];
    before = currentText;
    return previousText === currentText;
  };
  await expect.poll(isUnchanged, { interval: 1200 }).toBe(true);
}

async function selectMenuItem(name: string, item: string) {
  onTestFailed(() => editor.screenshot(`failed-${name}-${item}`));
  await waitForStableRows();
  await getRow(name).click({ button: 'right' });
  await editor.page.getByRole('menuitem', { name: item }).hover();
  await editor.page.keyboard.press('Enter');
}

async function submitInput(title: string | RegExp, text: string) {
  await editor.page.locator('.quick-input-title', { hasText: title }).waitFor();
  await editor.submitInput(text);
}

const waitForDirtyTab = (name: string) =>
  editor.page.locator('.tab.dirty', { hasText: name }).first().waitFor();

/** Saves once each of `names` has been edited. */
async function saveFiles(...names: string[]) {
  for (const name of names) await waitForDirtyTab(name);
  await editor.runCommand('File: Save All Files');
  await expect.poll(() => editor.page.locator('.tab.dirty').count()).toBe(0);
}

async function undoAndExpectOriginals(...names: string[]) {
  await editor.runCommand('Agent Tree: Undo Tree Edit');
  await saveFiles(...names);
  expect([editor.read('main.py'), editor.read('team.py')]).toEqual([MAIN, TEAM]);
}

test('Add Subagent edits the other file without saving it, and preserves its line endings', async () => {
  await selectMenuItem('packer', 'Add Subagent');
  await submitInput('1/3', 'taper');
  await submitInput('2/3', 'Tapes boxes.');
  await submitInput('3/3', 'Tape.');
  await waitForDirtyTab('team.py');
  expect(editor.read('team.py')).toBe(TEAM);
  await saveFiles('team.py');
  expect(editor.read('team.py')).toContain('    instructions="Pack.",\r\n    subagents=[taper],\r\n)');
  await undoAndExpectOriginals('team.py');
});

test('a drag asks about the settings, edits two files, and is one undo step', async () => {
  await waitForStableRows();
  await getRow('packer').dragTo(getRow('courier'));
  await editor.dialog.getByText('courier/packer: model mistral-large-4 → mistral-5-nano').waitFor();
  await editor.screenshot('agents-view-move');
  await editor.dialog.getByRole('button', { name: 'Move and keep its settings' }).click();
  await saveFiles('main.py', 'team.py');
  expect(editor.read('main.py')).toContain('    subagents=[packer],\n)\n\nagent');
  expect(editor.read('team.py')).toContain('model="mistral-large-4"');
  await undoAndExpectOriginals('main.py', 'team.py');
});

test('a duplicate name is rejected with the reason', async () => {
  await selectMenuItem('courier', 'Rename Agent');
  await submitInput('Rename courier', 'packer');
  await editor.getNotification(/That would add an error.*packer/).waitFor();
  expect(await editor.page.locator('.tab.dirty').count()).toBe(0);
  await editor.runCommand('Notifications: Clear All Notifications');
});

test('a command on a removed row is not applied to the selected agent', async () => {
  onTestFailed(() => editor.screenshot('failed-gone-row'));
  await waitForStableRows();
  await getRow('courier').click();
  await getRow('packer').click({ button: 'right' });
  editor.write({ 'team.py': TEAM.replace('"packer"', '"boxer"') });
  await getRow('boxer').waitFor();
  await editor.page.getByRole('menuitem', { name: 'Delete Subagent' }).hover();
  await editor.page.keyboard.press('Enter');
  await editor.getNotification('That row has just changed').waitFor();
  expect(await editor.page.locator('.tab.dirty').count()).toBe(0);
  await editor.runCommand('Notifications: Clear All Notifications');
  editor.write({ 'team.py': TEAM });
  await getRow('packer').waitFor();
});

test('a tool of the project is chosen from a list, and imported', async () => {
  await selectMenuItem('courier', 'Add Tool');
  await editor.getQuickPickRow('weigh').click();
  await saveFiles('main.py');
  expect(editor.read('main.py')).toContain('from team import packer\nfrom tools import weigh\n');
  expect(editor.read('main.py')).toContain('    tools=[weigh],\n');
  await undoAndExpectOriginals('main.py');
});

test('the model picker accepts free text, and undo preserves later manual edits', async () => {
  await selectMenuItem('courier', 'Edit Field');
  await submitInput('Which field', 'model');
  await editor.page.locator('.quick-input-title', { hasText: 'model of courier' }).waitFor();
  await editor.quickInput.fill('own-model');
  await editor.getQuickPickRow('as typed').click();
  await saveFiles('main.py');
  expect(editor.read('main.py')).toBe(MAIN.replace('mistral-5-nano', 'own-model'));

  await editor.goTo('main.py', 2);
  await editor.page.keyboard.type('# mine');
  await saveFiles('main.py');
  await editor.runCommand('Agent Tree: Undo Tree Edit');
  await saveFiles('main.py');
  expect(editor.read('main.py')).toBe(MAIN.replace('\n\n', '\n# mine\n'));
});

test('undo in the text editor reverts an edit, and Redo Tree Edit reapplies it', async () => {
  await selectMenuItem('courier', 'Delete Subagent');
  await getRow('courier').waitFor({ state: 'detached' });
  await editor.goTo('main.py', 1);
  await editor.page.keyboard.press('ControlOrMeta+z');
  await getRow('courier').waitFor();
  await editor.runCommand('Agent Tree: Redo Tree Edit');
  await getRow('courier').waitFor({ state: 'detached' });
  await saveFiles('main.py');
  expect(editor.read('main.py')).not.toContain('courier');
});

test('an unattached subagent is attached', async () => {
  await selectMenuItem('shop', 'Attach Subagent');
  await editor.getQuickPickRow('spare').click();
  await saveFiles('main.py');
  expect(editor.read('main.py')).toContain('from team import packer, spare\n');
  expect(editor.read('main.py')).toContain('subagents=[packer, spare]');
});

test('New Tree rejects an existing file, creates a new one and opens its graph', async () => {
  await editor.runCommand('Agent Tree: New Tree');
  await submitInput('New Tree', 'main.py');
  await editor.page.getByText('That file exists already.').first().waitFor();
  await editor.submitInput('desk.py');
  await editor.waitForWebview('graph');
  expect(editor.read('desk.py')).toContain('agent = agents.Agent(');
});
