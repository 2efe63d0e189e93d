import { afterAll, beforeAll, expect, test } from 'vitest';
import { openEditor } from './support/editor';
import { GraphPage } from './support/graph-page';
import type { Workbench } from './support/workbench';

const MAIN = `import os

from mistralai import agents

from team import planner

reviewer = agents.Subagent(
    name="reviewer",
    description="Checks <b>the</b> plan.",
    instructions="Review it.",
    model=os.environ.get("REVIEW_MODEL", "mistral-5-flash"),
    subagents=[agents.Subagent(name=n, description="d", instructions="i") for n in os.listdir("checks")],
)

agent = agents.Agent(
    name="lead",
    model="mistral-large-4",
    instructions="Delegate.",
    temperature=0.3,
    connectors=[agents.connector("github")],
    subagents=[planner, reviewer],
)
`;

const TEAM = `from mistralai import agents

deep = agents.Subagent(name="deep", description="Too deep.", instructions="Dig.")
scout = agents.Subagent(name="scout", description="Looks around.", instructions="Look.", subagents=[deep])
writer = agents.Subagent(name="writer", description="Writes.", instructions="Write.", max_iterations=3)

planner = agents.Subagent(
    name="planner",
    description="Plans.",
    instructions="Plan it.",
    model="mistral-5-nano",
    connectors=[],
    subagents=[scout, writer],
)
`;

let editor: Workbench;
let graph: GraphPage;
const getCursorPosition = () => editor.page.locator('#status\\.editor\\.selection').innerText();
const getViewportStyle = () => graph.frame.locator('.react-flow__viewport').getAttribute('style');

beforeAll(async () => {
  editor = await openEditor({
    files: { 'main.py': MAIN, 'team.py': TEAM },
    viewport: { width: 2200, height: 1100 },
  });
  await editor.openFile('main.py');
  await editor.page.locator('.editor-actions [aria-label^="Open Graph"]').click();
  graph = await GraphPage.find(editor);
});
afterAll(() => editor.close());

test('the inspector shows the defining agent of each field, and links to that line', async () => {
  await graph.select('planner');
  expect(await graph.getField('model').innerText()).toMatch(
    /mistral-5-nano.*overridden, was mistral-large-4/s,
  );
  expect(await graph.getField('connectors').innerText()).toMatch(/cleared.*github\s+− lost/s);
  expect(await graph.getField('max_iterations').getAttribute('data-state')).toBe('default');
  expect(await graph.getField('temperature').innerText()).toMatch(/0\.3.*inherited from lead/s);

  await graph.getField('model').getByRole('button', { name: 'line 11' }).click();
  await editor.getTextEditor('team.py').waitFor();
  await expect.poll(getCursorPosition).toContain('Ln 11');
  await graph.select('planner');
  await graph.getField('temperature').getByRole('button', { name: 'main.py:19' }).click();
  await expect.poll(getCursorPosition).toContain('Ln 19');
});

test('unknown values, unreachable agents and user identity are marked, and HTML is escaped', async () => {
  expect(await graph.frame.locator('.card.placeholder').innerText()).toContain('More agents');
  expect(await graph.getCard('planner/scout/deep').innerText()).toMatch(/1 problem.*out of reach/s);
  expect(await graph.getCard('reviewer').textContent()).toMatch(/Checks <b>the<\/b> plan.*acts as the user/s);
  await graph.select('reviewer');
  expect(await graph.getField('model').innerText()).toMatch(/os\.environ\.get.*Unknown.*mistral-5-flash/s);
});

test('a selected agent shows the other agents that it can start', async () => {
  await graph.select('planner/writer');
  await graph.frame
    .locator('.route[data-from="planner/writer"][data-to="planner/scout"]')
    .waitFor({ state: 'attached' });
  expect(await graph.getField('subagents').innerText()).toMatch(/scout\s+past max_depth.*writer\s+itself/s);
});

test('the graph follows unsaved typing without moving, and keeps the last valid tree on a syntax error', async () => {
  const before = await getViewportStyle();
  // A file opens in the group that has the focus, and there it would cover the graph.
  await editor.runCommand('View: Focus First Editor Group');
  await editor.goTo('main.py', 17, 27);
  await editor.page.keyboard.type('-beta');
  await expect.poll(() => graph.getCard('').innerText()).toContain('mistral-large-4-beta');

  await editor.page.keyboard.type('"(');
  await graph.frame.locator('.stale').waitFor();
  expect(await graph.getCardPaths()).toContain('planner/scout');
  await editor.runCommand('File: Revert File');
  await graph.frame.locator('.stale').waitFor({ state: 'detached' });
  expect(await getViewportStyle()).toBe(before);
});

test('the keyboard navigates, folds, searches and opens the menu', async () => {
  await graph.select('');
  const pressKey = async (key: string) => {
    await editor.page.keyboard.press(key);
    return graph.getSelectedPath();
  };
  expect([await pressKey('ArrowDown'), await pressKey('ArrowRight'), await pressKey('ArrowLeft')]).toEqual([
    'planner',
    'reviewer',
    'planner',
  ]);
  expect(await graph.canvas.getAttribute('aria-activedescendant')).toBe(
    await graph.getCard('planner').getAttribute('id'),
  );
  await pressKey('Space');
  expect(await graph.getCardPaths()).not.toContain('planner/writer');
  expect(await graph.getCard('planner').getAttribute('aria-label')).toContain('2 subagents, folded');

  await pressKey('Control+f');
  await graph.frame.locator('.find input:focus').fill('writes');
  expect(await pressKey('Enter')).toBe('planner/writer');
  await pressKey('Escape');
  await graph.canvas.and(graph.frame.locator(':focus')).waitFor();
  await pressKey('Shift+F10');
  expect(await graph.frame.getByRole('menuitem').allInnerTexts()).toContainEqual(
    expect.stringContaining('Rename'),
  );
  await pressKey('Escape');
});

test('F9 sets a breakpoint that the gutter shows too', async () => {
  await graph.select('reviewer');
  await editor.page.keyboard.press('F9');
  await graph.getCard('reviewer').getByRole('img', { name: 'Breakpoint' }).waitFor();
  await editor.getTextEditor('main.py').locator('.codicon-debug-breakpoint').waitFor();
  await editor.page.keyboard.press('F9');
  await expect.poll(() => graph.frame.locator('.breakpoint').count()).toBe(0);
});

test('the table lists agents by fields, and find filters it', async () => {
  await graph.getButton('Table').click();
  const cell = graph.frame.locator('tr[data-path="planner/scout"] [data-field="model"]');
  expect([await cell.innerText(), await cell.getAttribute('data-state')]).toEqual([
    '↓ mistral-5-nano',
    'inherited',
  ]);
  await graph.getButton('Find').click();
  await graph.frame.getByLabel('Find agents').fill('github');
  await expect.poll(() => graph.frame.locator('tbody th').allInnerTexts()).not.toContain('planner');
  expect(await graph.frame.locator('tbody th').allInnerTexts()).toContain('reviewer');
  await graph.getButton('Close Find').click();
  await graph.getButton('Table').click();
});

test('Copy as Mermaid puts the tree on the clipboard', async () => {
  await graph.selectMenuItem('More Actions', 'Copy as Mermaid');
  await expect
    .poll(() => editor.page.evaluate(() => navigator.clipboard.readText()))
    .toContain('a0 --> a1["planner<br>mistral-5-nano"]');
});

test('colour by field groups agents by the defining agent', async () => {
  await graph.selectMenuItem('Colour by Field', 'model');
  const [lead, planner, scout] = await Promise.all(
    ['', 'planner', 'planner/scout'].map((path) => graph.getCard(path).getAttribute('data-hue')),
  );
  expect(scout).toBe(planner);
  expect(scout).not.toBe(lead);
  expect(await graph.getCard('planner/scout').innerText()).toContain('inherited from planner');
});

test('reopening the graph keeps visible a file that was opened in its editor group', async () => {
  await graph.select('');
  await editor.openFile('team.py');
  await expect.poll(() => graph.frame.isDetached()).toBe(true);
  graph = await GraphPage.open(editor);
  await editor.getTextEditor('team.py').waitFor();
  expect(await editor.page.locator('.editor-group-container').count()).toBe(2);
});

test('the view survives a reload of the window', async () => {
  await graph.selectMenuItem('More Actions', 'Left to Right');
  await graph.select('planner/scout');
  await editor.page.keyboard.press('Space');
  await graph.getButton('Zoom Out').click();
  const getViewState = async () => [
    await graph.getCardPaths(),
    await graph.getSelectedPath(),
    await getViewportStyle(),
    await graph.frame.locator('.legend').innerText(),
  ];
  const before = await getViewState();
  await editor.runCommand('Developer: Reload Window');
  await expect.poll(() => graph.frame.isDetached()).toBe(true);
  graph = await GraphPage.find(editor);
  await expect.poll(getViewState).toEqual(before);
});
