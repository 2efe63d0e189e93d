import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { generateTreeSource } from '../support/generated-tree';
import { openEditor } from './support/editor';
import { createHostProbe } from './support/host-probe';
import { acceptImportNotice } from './support/runs';
import type { Workbench } from './support/workbench';

const MAIN = `from mistralai import agents

from toolbox import lookup_order, search

researcher = agents.Subagent(
    name="researcher",
    description="Prices one product. [Press](command:workbench.action.quit) **now**",
    instructions="Answer with the price.",
    model="mistral-5-nano",
    connectors=[],
)

coordinator = agents.Subagent(
    name="coordinator",
    description="Splits a question across researchers.",
    instructions="Start one researcher per product.",
    temperature=0.2,
    tools=[search],
    subagents=[researcher],
)

agent = agents.Agent(
    name="support_desk",
    model="mistral-large-4",
    tools=[lookup_order, search],
    connectors=[agents.connector("zendesk")],
    subagents=[coordinator, researcher],
)
`;

const FILES = {
  'main.py': MAIN,
  'toolbox.py':
    'def lookup_order(number: int) -> str:\n    """Find an order."""\n\n\ndef search(text: str) -> str:\n    """Search."""\n',
  'faulty.py': `from mistralai import agents

helper = agents.Subagent(
    name="helper",
    description="Helps.",
    instructions="Help.",
    temprature=0.1,
    reasoning_effort="lots",
    builtins=agents.Builtins.none(),
)
faulty = agents.Agent(model="m", connectors=[agents.connector("gmail")], subagents=[helper], top_p=1)
`,
  'dynamic.py': `import os
from mistralai.agents import agents

writer = agents.Subagent(name="writer", description="Writes.", instructions="Write.")
dynamic = agents.Agent(model=os.environ["DESK_MODEL"], subagents=[writer])
`,
  '.vscode/settings.json': '{}',
  '.env': 'DESK_MODEL=mistral-5-flash\n',
};

const probe = createHostProbe();
let editor: Workbench;
beforeAll(async () => {
  editor = await openEditor({ files: FILES, extensions: [probe.extension] });
  // The probe must be active before the worker starts, or `killWorkers` cannot find it.
  await probe.getMaxStallMs();
  await editor.openAgentsView();
});
afterAll(() => editor?.close().finally(probe.remove));
afterEach(() => editor.page.keyboard.press('Escape'));

/** The editor draws spaces as non-breaking ones, and pads hints with hair spaces. */
const normalizeWhitespace = (text: string) => text.replace(/\s+/g, ' ').trim();
const getLines = async (file: string) =>
  (await editor.getTextEditor(file).locator('.view-line').allTextContents()).map(normalizeWhitespace);
const getLenses = async (file: string) =>
  (await editor.getTextEditor(file).locator('.codelens-decoration').allTextContents()).map(
    normalizeWhitespace,
  );
const getRow = (name: RegExp) => editor.page.locator('.part.sidebar').getByRole('treeitem', { name });
const getHover = () => editor.page.locator('.monaco-editor .monaco-hover:visible');

async function showHover(file: string, line: number, column: number) {
  await editor.goTo(file, line, column);
  await editor.runCommand('Show or Focus Hover');
}

async function applyQuickFix(line: number, title: string) {
  const action = editor.page.locator('.action-widget .monaco-list-row', { hasText: title });
  // Retries, because the fix is not listed until the diagnostics of the last edit arrive.
  const box = await vi.waitFor(async () => {
    await editor.goTo('faulty.py', line, 6);
    await editor.page.keyboard.press('ControlOrMeta+.');
    return (await action.boundingBox({ timeout: 4000 }))!;
  }, 60_000);
  // The list ignores the pointer until it has moved.
  await editor.page.mouse.move(box.x + 40, box.y + box.height / 2, { steps: 3 });
  await action.click();
}

test('inlay hints say what is replaced, cleared and inherited, for each placement', async () => {
  await editor.openFile('main.py');
  await expect
    .poll(() => getLines('main.py'))
    .toEqual(
      expect.arrayContaining([
        'model="mistral-5-nano", was mistral-large-4',
        'connectors=[], clears zendesk',
        ') ↓ temperature 0.2, 1 tool | 2 tools',
        'tools=[search], replaces lookup_order, search',
        ') ↓ mistral-large-4, zendesk',
      ]),
    );
});

test('CodeLens offers the root to run, and each placement in the graph', async () => {
  await editor.openFile('main.py');
  await expect
    .poll(async () => (await getLenses('main.py')).sort())
    .toEqual([
      'Rehearse | Run | Debug | Show in graph',
      'Run alone | Show in graph',
      'Run alone | Show under coordinator | Show under support_desk',
    ]);
});

test('a hover has every resolved field, links to its origin, and escapes Markdown', async () => {
  await showHover('main.py', 5, 24);
  await expect
    .poll(async () => normalizeWhitespace(await getHover().innerText()))
    .toMatch(
      /support_desk › coordinator › researcher .*\[Press]\(command:workbench.action.quit\) \*\*now\*\*.*temperature 0.2 ↓ inherited from coordinator.*support_desk › researcher.*By default.*no limit max_iterations/,
    );
  expect(await getHover().locator('a[data-href^="command:workbench"]').count()).toBe(0);
  await editor.screenshot('python-editor-hover');
  await getHover().getByText('main.py:17').click();
  await editor.page.locator('.statusbar-item', { hasText: 'Ln 17, Col 5' }).waitFor();
});

test('the cursor and the Agents view select the same agent', async () => {
  await editor.goTo('main.py', 14);
  await editor.page.keyboard.press('ArrowDown');
  await expect.poll(() => getRow(/^coordinator/).getAttribute('aria-selected')).toBe('true');
  await getRow(/^researcher/)
    .first()
    .locator('.label-name')
    .click();
  await editor.page.locator('.statusbar-item', { hasText: 'Ln 5, Col 14' }).waitFor();
});

test('hints follow unsaved typing, and a syntax error keeps the last valid tree', async () => {
  await editor.goTo('main.py', 17, 20);
  await editor.page.keyboard.type('5');
  const inheritedHint = ') ↓ temperature 0.25, 1 tool | 2 tools';
  await expect.poll(() => getLines('main.py')).toContain(inheritedHint);

  await editor.goTo('main.py', 4);
  await editor.page.keyboard.type('extra = agents.Subagent(name=\n\n');
  await getRow(/^support_desk/)
    .getByText(/last valid tree/)
    .waitFor();
  await expect.poll(async () => (await getLenses('main.py')).join()).toContain('last valid tree');
  expect(await getLines('main.py')).toEqual(
    expect.arrayContaining([inheritedHint, 'connectors=[], clears zendesk']),
  );
  await editor.screenshot('python-editor-half-typed');

  await editor.runCommand('File: Revert File');
  await getRow(/^support_desk/)
    .getByText(/last valid tree/)
    .waitFor({ state: 'detached' });
});

test('problems are listed with their rule, and quick fixes correct or suppress them', async () => {
  await editor.runCommand('View: Focus Problems');
  const getProblems = async () =>
    (await editor.page.locator('.markers-panel .marker-code').allTextContents())
      .map((code) => code.replace(/[()]/g, ''))
      .sort();
  await expect
    .poll(getProblems)
    .toEqual([
      'connectors-without-programmatic',
      'unknown-keyword',
      'unknown-keyword',
      'unknown-reasoning-effort',
    ]);
  await editor.page.getByText('Agent has no keyword "top_p" in the installed SDK, 1.1.0rc11.').waitFor();

  await applyQuickFix(7, 'Change to temperature');
  await expect.poll(async () => (await getLines('faulty.py')).join('\n')).toContain('temperature=0.1,');
  expect(await getLines('faulty.py')).toContain('builtins=agents.Builtins.none(), drops 1 subagent');
  await editor.screenshot('python-editor-problems');
  await applyQuickFix(8, 'Silence unknown-reasoning-effort on this line');
  await applyQuickFix(9, 'Add connectors=[]');
  await expect.poll(getProblems).toEqual(['unknown-keyword']);

  editor.write({ '.vscode/settings.json': '{"agentTree.ignoredRules": ["unknown-keyword"]}' });
  await expect.poll(getProblems).toEqual([]);

  editor.write({ 'treeless.py': 'from main import make\n\nagent = make()\n' });
  await expect.poll(getProblems).toEqual(['import-fails']);
  editor.write({ 'treeless.py': '' });
  await expect.poll(getProblems).toEqual([]);
  await editor.runCommand('View: Toggle Panel Visibility');
});

test('Resolve by Running resolves an unknown value until the source changes', async () => {
  await editor.openFile('dynamic.py');
  const getHint = async () =>
    (await getLines('dynamic.py')).find((line) => line.startsWith('writer'))?.split('↓ ')[1];
  await expect.poll(getHint).toBe('os.environ["DESK_MODEL"]');
  await editor.getTextEditor('dynamic.py').getByText('Resolve by running').click();
  await expect.poll(getHint, { timeout: 120_000 }).toBe('mistral-5-flash');
  await showHover('dynamic.py', 4, 20);
  await getHover().getByText('found by running').waitFor();

  await editor.goTo('dynamic.py', 3);
  await editor.page.keyboard.type('# Changed.');
  await expect.poll(getHint).toBe('os.environ["DESK_MODEL"]');
});

test('a killed worker is restarted with the unsaved text', async () => {
  await editor.goTo('toolbox.py', 1);
  await editor.page.keyboard.type('from mistralai import agents\nunsaved = agents.Agent(model="m")\n');
  await getRow(/^unsaved/).waitFor();
  expect(await probe.killWorkers()).toBe(1);
  await editor.goTo('main.py', 17, 20);
  await editor.page.keyboard.type('7');
  await expect.poll(() => getLines('main.py')).toContain(') ↓ temperature 0.27, 1 tool | 2 tools');
  expect(await getRow(/^unsaved/).count()).toBe(1);
});

test('scenario 2: a tree gets a child from a new module while another is in the graph, and so does its next run', async () => {
  const sdk = 'from mistralai.agents import agents\n';
  editor.write({
    'bank/desk.py': `${sdk}from bank.loans import lender\nbank = agents.Agent(model="m", subagents=[lender])\n`,
  });
  await editor.openFile('main.py');
  // Retries, because a CodeLens ignores clicks while it is being replaced.
  await vi.waitFor(async () => {
    await editor.getTextEditor('main.py').getByText('Show under coordinator').click();
    await editor.page.getByRole('tab', { name: /^Graph/ }).waitFor({ timeout: 3000 });
  }, 30_000);
  await (await editor.waitForWebview('graph'))
    .locator('.card.selected[data-path="coordinator/researcher"]')
    .waitFor();

  editor.write({
    'bank/loans.py': `${sdk}lender = agents.Subagent(name="lender", description="Lends.", instructions="Lend.")\n`,
  });
  await getRow(/^bank/).locator('.monaco-tl-twistie').click();
  await getRow(/^lender/).waitFor();
  // Retries, because a click on a row that is being re-rendered is rejected.
  await vi.waitFor(async () => {
    await getRow(/^bank/).hover({ timeout: 1000 });
    await getRow(/^bank/).getByRole('button', { name: 'Rehearse' }).click({ timeout: 1000 });
    await editor.dialog.waitFor({ timeout: 15_000 });
  }, 60_000);
  await acceptImportNotice(editor);
  await (await editor.waitForWebview('trace'))
    .getByText('lender')
    .filter({ visible: true })
    .first()
    .waitFor({ timeout: 90_000 });
});

test("a factory's call shows its own subagent, whatever a test does with it", async () => {
  editor.write({
    'crew.py': `from mistralai import agents
def hire(name, temperature=None):
    return agents.Subagent(name=name, description="Works.", instructions="Work.", temperature=temperature)
cook = hire("cook", temperature=0.7)
crew = agents.Agent(model="real", temperature=0.1, subagents=[cook, hire("guard")])
`,
    'test_crew.py':
      'from mistralai import agents\nfrom crew import cook\ntried = agents.Agent(model="fake", subagents=[cook])\n',
  });
  await getRow(/^In tests/).waitFor();
  await editor.openFile('crew.py');
  await expect
    .poll(() => getLines('crew.py'))
    .toContain('cook = hire("cook", temperature=0.7 was 0.1) ↓ real');
  await showHover('crew.py', 4, 2);
  await expect.poll(() => getHover().innerText()).toMatch(/^crew › cook(?!.*› guard)/s);
  await editor.screenshot('factory call');
});

test('in a long file, CodeLens is shown at any scroll position', async () => {
  editor.write({ 'long.py': generateTreeSource(400) });
  await editor.openFile('long.py');
  await expect.poll(() => getLenses('long.py')).toContain('Run alone | Show in graph');
  await editor.page.keyboard.press('ControlOrMeta+End');
  await expect.poll(() => getLenses('long.py')).toContain('Rehearse | Run | Debug | Show in graph');
});
