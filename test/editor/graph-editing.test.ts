import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { openEditor } from './support/editor';
import { GraphPage } from './support/graph-page';
import { acceptImportNotice } from './support/runs';
import type { Workbench } from './support/workbench';

const MAIN = `from mistralai import agents

from team import SHARED, coach, medic


agent = agents.Agent(
    name='club',  # the name is on the invoices
    model='mistral-large-4',   # agreed with finance
    instructions="""You run a club.

    Keep  this   spacing, and "these quotes".
    """,
    tools=SHARED,
    future_keyword={'we': 'do not know'},
    subagents=[coach, medic],
)
`;

const TEAM = `import json
import os

from mistralai import agents

SMALL = "mistral-5-nano"


@agents.tool
def fixtures() -> str:
    """List the matches."""
    return ""


@agents.tool
def book_pitch() -> str:
    """Book a pitch."""
    return ""


SHARED = [fixtures]

coach = agents.Subagent(
    name="coach",
    description="Trains.",
    instructions="Train them.",
    model=SMALL,
    temperature=0.9,
)

medic = agents.Subagent(
    name="medic",
    description="Treats.",
    instructions="Treat them.",
    model=SMALL,
    **json.loads(os.environ["MEDIC"]),
)
`;

let editor: Workbench;
let graph: GraphPage;
const viewport = { width: 2200, height: 1100 };
const pollFieldState = (id: string) => expect.poll(() => graph.getField(id).getAttribute('data-state'));

async function saveFiles() {
  await graph.getButton('Save').click();
  await graph.getButton('Save').and(graph.frame.locator(':disabled')).waitFor();
}

describe('editing a project', () => {
  beforeAll(async () => {
    editor = await openEditor({ files: { 'main.py': MAIN, 'team.py': TEAM }, viewport });
    await editor.openFile('main.py');
    graph = await GraphPage.open(editor);
  });
  afterAll(() => editor.close());

  /** Undoes all edits, and asserts that both files are byte-identical to the originals. */
  async function undoAll() {
    await graph.canvas.focus();
    while (await graph.getButton('Undo').first().isEnabled()) {
      const step = await graph.getButton('Undo').first().getAttribute('title');
      await editor.page.keyboard.press('Control+z');
      await expect.poll(() => graph.getButton('Undo').first().getAttribute('title')).not.toBe(step);
    }
    await editor.page.keyboard.press('Control+s');
    await expect.poll(() => [editor.read('main.py'), editor.read('team.py')]).toEqual([MAIN, TEAM]);
  }

  test('opening changes no byte, an edit changes one value, and one undo restores the file', async () => {
    await graph.select('');
    await editor.runCommand('View: Close Editor');
    graph = await GraphPage.open(editor);
    expect(await editor.page.locator('.tab.dirty').count()).toBe(0);

    await graph.getButton('Edit model').click();
    await graph.getField('model').getByRole('textbox').fill('my-own-model');
    await editor.page.keyboard.press('Enter');
    await saveFiles();
    expect(editor.read('main.py')).toBe(MAIN.replace('mistral-large-4', 'my-own-model'));
    await undoAll();
  });

  test('Ctrl+Z on the graph reverts an override and a reset that changed only another file', async () => {
    await graph.select('coach');
    await graph.getButton('Set max_iterations').click();
    await graph.getField('max_iterations').getByRole('textbox').fill('0');
    await editor.page.keyboard.press('Enter');
    expect(await graph.getField('max_iterations').getByRole('alert').innerText()).toContain('1 or more');
    await graph.getField('max_iterations').getByRole('textbox').fill('4');
    await editor.page.keyboard.press('Enter');
    await pollFieldState('max_iterations').toBe('overridden');
    await graph.getButton('Reset model').click();
    await pollFieldState('model').toBe('inherited');

    await editor.page.keyboard.press('Control+z');
    await pollFieldState('model').toBe('overridden');
    await editor.page.keyboard.press('Control+Shift+z');
    await pollFieldState('model').toBe('inherited');
    await saveFiles();
    expect(editor.read('team.py')).toBe(
      TEAM.replace(
        '    model=SMALL,\n    temperature=0.9,\n',
        '    temperature=0.9,\n    max_iterations=4,\n',
      ),
    );
    await undoAll();
  });

  test('a value in a shared constant asks whether to change it for all', async () => {
    await graph.select('coach');
    await graph.getButton('Edit model').click();
    await graph.getButton('mistral-5-flash').click();
    await graph.dialog.getByLabel(/Only/).check();
    await graph.dialog.getByRole('button', { name: 'Apply' }).click();
    await expect.poll(() => graph.getCard('coach').innerText()).toContain('mistral-5-flash');
    expect(await graph.getCard('medic').innerText()).toContain('mistral-5-nano');
    await undoAll();
  });

  test('tools, built-ins, instructions and expressions each have their control', async () => {
    await graph.select('coach');
    await graph.getButton('Add to tools').click();
    await graph.getField('tools').getByRole('button', { name: 'book_pitch' }).click();
    await expect.poll(() => graph.getField('tools').innerText()).toMatch(/fixtures.*book_pitch\s+\+ gained/s);
    await graph.getField('builtins.skills').getByRole('button', { name: 'Off' }).click();
    await pollFieldState('builtins.skills').toBe('overridden');
    await graph.selectMenuItem('More for temperature', 'Write as Python');
    await graph.frame.getByLabel('temperature as Python').fill('1 / 4');
    await editor.page.keyboard.press('Enter');
    await expect.poll(() => graph.getCard('coach').getByTitle('temperature: 0.25').count()).toBe(1);
    await graph.getField('instructions').getByRole('textbox').fill('One "line".\nTwo \\ lines.');
    await editor.page.keyboard.press('Control+Enter');
    await graph
      .getField('instructions')
      .getByRole('button', { name: 'Apply' })
      .waitFor({ state: 'detached' });
    expect(await graph.getField('instructions').getByRole('textbox').inputValue()).toBe(
      'One "line".\nTwo \\ lines.',
    );
    await undoAll();
  });

  test('a duplicate name is rejected with the reason, and the input stays editable', async () => {
    await graph.select('coach');
    await editor.page.keyboard.press('F2');
    await graph.getField('name').locator('input:focus').fill('medic');
    await editor.page.keyboard.press('Enter');
    expect(await graph.getField('name').getByRole('alert').innerText()).toContain('medic');
    await graph.getField('name').getByRole('textbox').fill('trainer');
    await editor.page.keyboard.press('Enter');
    await expect.poll(() => graph.getSelectedPath()).toBe('trainer');
    await undoAll();
  });

  test('dragging to another parent first shows what would change', async () => {
    await graph.addSubagent('', 'scout');
    await graph.getButton('Fit to View').click();
    const [from, to] = await Promise.all(['scout', 'coach'].map((path) => graph.getCard(path).boundingBox()));
    await editor.page.mouse.move(from!.x + 30, from!.y + 12);
    await editor.page.mouse.down();
    await editor.page.mouse.move(to!.x + to!.width / 2, to!.y + to!.height / 2, { steps: 6 });
    await graph.frame.getByText('Move under coach').waitFor();
    await editor.page.mouse.up();
    expect(await graph.dialog.innerText()).toMatch(/model\s+mistral-large-4\s+mistral-5-nano/);
    await graph.dialog.getByLabel(/keep/).check();
    await graph.dialog.getByRole('button', { name: 'Apply' }).click();
    await expect.poll(() => graph.getCard('coach/scout').innerText()).toContain('mistral-large-4');
    await undoAll();
  });

  test('dragging past a sibling reorders them', async () => {
    await graph.selectMenuItem('More Actions', 'Top to Bottom');
    const [from, to] = await Promise.all(['coach', 'medic'].map((path) => graph.getCard(path).boundingBox()));
    await editor.page.mouse.move(from!.x + 30, from!.y + 12);
    await editor.page.mouse.down();
    await editor.page.mouse.move(to!.x + to!.width + 6, to!.y + 20, { steps: 6 });
    await graph.frame.getByText('Place after medic').waitFor();
    await editor.page.mouse.up();
    await expect.poll(() => graph.getCardPaths()).toEqual(['', 'medic', 'medic/?', 'coach']);
    await undoAll();
  });

  test("connectors, MCP servers and the root's own settings can be chosen", async () => {
    await graph.select('coach');
    await graph.getButton('Add to connectors').click();
    await graph.getField('connectors').getByLabel('Connector', { exact: true }).fill('github');
    await editor.page.keyboard.press('Enter');
    await expect.poll(() => graph.getCard('coach').textContent()).toContain('acts as the user');
    await graph.getButton('Add to mcps').click();
    await graph.frame.getByLabel('Server name').fill('docs');
    await graph.frame.getByLabel('Server address').fill('https://docs.example/mcp');
    await editor.page.keyboard.press('Enter');
    await graph.getField('mcps').locator('[data-item="docs"]').waitFor();
    expect(await graph.getButton('Set permission_mode').count()).toBe(0);

    await graph.select('');
    await graph.getButton('Set permission_mode').click();
    await graph.getButton('ask').click();
    await pollFieldState('permission_mode').toBe('set');
    await graph.getButton('Set environment').click();
    await graph.getButton('BashkitSandbox').click();
    await graph.getButton('Apply').click();
    await graph.dialog.locator('[type="submit"]').click();
    await expect.poll(() => graph.getField('sandbox_access').innerText()).toContain('full');
    await undoAll();
  });

  test('arrow keys move between fields, and a reset keeps the focus on its field', async () => {
    await graph.select('coach');
    await editor.page.keyboard.press('Enter');
    await graph.frame.locator('.inspector:focus').waitFor();
    for (const key of ['ArrowDown', 'ArrowDown', 'Tab', 'Enter']) await editor.page.keyboard.press(key);
    await pollFieldState('model').toBe('inherited');
    await graph.getButton('Override model').and(graph.frame.locator(':focus')).waitFor();
    await undoAll();
  });

  test('keys duplicate, reorder and delete', async () => {
    await graph.selectMenuItem('More Actions', 'Left to Right');
    await graph.select('coach');
    await editor.page.keyboard.press('d');
    await expect.poll(() => graph.getSelectedPath()).not.toBe('coach');
    const copy = await graph.getSelectedPath();
    await editor.page.keyboard.press('Alt+ArrowUp');
    const getCardOrder = async () => (await graph.getCardPaths()).slice(0, 3);
    await expect.poll(getCardOrder).toEqual(['', copy, 'coach']);
    await editor.page.keyboard.press('Delete');
    await expect.poll(getCardOrder).toEqual(['', 'coach', 'medic']);
    await undoAll();
  });

  test('a field with no safe edit is read-only, with the reason and a link to the line', async () => {
    await graph.select('medic');
    await graph.getField('temperature').getByRole('button', { name: 'temperature is read-only' }).waitFor();
    expect([
      await graph.getButton('Set temperature').count(),
      await graph.getButton('Edit model').count(),
    ]).toEqual([0, 1]);
    await graph
      .getField('provider')
      .locator('.note.locked')
      .getByRole('button', { name: 'Go to line 36' })
      .click();
    await expect
      .poll(() => editor.page.locator('#status\\.editor\\.selection').innerText())
      .toContain('Ln 36');
  });

  test("a tool's mode shows on the cards that have the tool", async () => {
    await graph.select('');
    await graph.selectMenuItem('In a live run, fixtures: Real', 'Ask First');
    await expect.poll(() => graph.getCard('coach').innerText()).toContain('fixtures asks');
    await graph.selectMenuItem('In a live run, fixtures: Ask First', 'Return This Value');
    await graph.frame.getByLabel('Value that fixtures returns').fill('[9007199254740993]');
    await graph.getButton('Apply').click();
    await expect.poll(() => graph.getCard('coach').innerText()).toContain('fixtures stubbed');
    await graph.selectMenuItem('In a live run, fixtures: Return This Value', 'Return This Value');
    expect(await graph.frame.getByLabel('Value that fixtures returns').inputValue()).toContain(
      '9007199254740993',
    );
  });
});

test('a three-level tree with a tool is built from an empty workspace on the graph, and rehearsed', async ({
  onTestFinished,
}) => {
  editor = await openEditor({ viewport });
  onTestFinished(() => editor.close());
  const openWalkthrough = async () => {
    await editor.runCommand('Welcome: Open Walkthrough');
    await editor.getQuickPickRow('Get Started with Agent Tree').click();
    await editor.page.locator('.getting-started-step').first().waitFor();
  };
  await openWalkthrough();
  await editor.openAgentsView();
  graph = await GraphPage.open(editor);
  await graph.getButton('New Tree').click();
  await editor.submitInput('main.py');
  graph = await GraphPage.find(editor);
  await graph.addSubagent('', 'planner');
  await graph.addSubagent('planner', 'finder');
  await graph.getButton('Add to tools').click();
  await graph.getField('tools').getByLabel('Tool', { exact: true }).fill('look_up');
  await graph.getButton('New Tool').click();
  await expect.poll(() => graph.getCard('planner/finder').innerText()).toContain('1 tool');

  await graph.getButton('Rehearse').click();
  await acceptImportNotice(editor);
  for (const path of ['', 'planner', 'planner/finder']) {
    await expect
      .poll(() => graph.getCard(path).getAttribute('data-status'), { timeout: 90_000 })
      .toBe('completed');
  }
  expect(editor.read('main.py')).toContain('def look_up(');

  // Actions on the graph complete walkthrough steps.
  await editor.runCommand('View: Focus First Editor Group');
  await openWalkthrough();
  const pollCompletedSteps = () =>
    expect.poll(() => editor.page.locator('.getting-started-step .complete').count());
  await pollCompletedSteps().toBe(3);
  // The walkthrough can take the focus back while it opens.
  await vi.waitFor(async () => {
    await graph.select('planner');
    await editor.page.keyboard.press('F9');
    await graph.getCard('planner').locator('.codicon-debug-breakpoint').waitFor({ timeout: 3000 });
  }, 30_000);
  await graph.getButton('Debug').click();
  await editor.getQuickPickRow('Rehearse').click();
  // The debugger stop opens the source file over the walkthrough tab.
  await editor.page.locator('.debug-top-stack-frame-line').first().waitFor({ state: 'attached' });
  await editor.page.getByRole('tab', { name: /^Welcome/ }).click();
  await pollCompletedSteps().toBe(4);
});
