import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openEditor } from './support/editor';
import type { Workbench } from './support/workbench';

const SDK = 'from mistralai import agents\n';
const buildSubagent = (name: string, extraKeywords = '') =>
  `agents.Subagent(name="${name}", description="Helps.", instructions="Help."${extraKeywords})`;

let editor: Workbench;
beforeAll(async () => {
  editor = await openEditor({
    workspaceFile: 'both.code-workspace',
    trusted: false,
    files: {
      'both.code-workspace': JSON.stringify({ folders: [{ path: 'shop' }, { path: 'bank' }] }),
      'shop/README.md': '',
      'bank/README.md': '',
    },
  });
  await editor.openAgentsView();
});
afterAll(() => editor?.close());

const getView = () =>
  editor.page.locator('.pane', { has: editor.page.locator('[aria-label="Agents Section"]') });
const getRow = (name: string) =>
  getView()
    .getByRole('treeitem')
    .filter({ has: editor.page.getByText(name, { exact: true }) });

/** The visible rows, indented by level, each with its description. */
function getRowLabels() {
  return getView()
    .getByRole('treeitem')
    .evaluateAll((rows) =>
      rows
        .sort((a, b) => Number(a.dataset.index) - Number(b.dataset.index))
        .map((item) => {
          const [name, description] = ['name', 'description'].map(
            (part) => item.querySelector(`.label-${part}`)?.textContent,
          );
          return `${'  '.repeat(Number(item.ariaLevel) - 1)}${name}${description ? ` (${description})` : ''}`;
        }),
    );
}

async function expandRow(name: string) {
  if ((await getRow(name).first().getAttribute('aria-expanded')) === 'false') {
    await getRow(name).first().locator('.monaco-tl-twistie').click();
  }
}

/** Replaces the workspace's files with `files`, under a new directory so that no row keeps its state. */
let generation = 0;
async function replaceFiles(files: Record<string, string>) {
  rmSync(join(editor.directory, `shop/v${generation}`), { recursive: true, force: true });
  rmSync(join(editor.directory, `bank/v${generation}`), { recursive: true, force: true });
  await getView().getByRole('button', { name: 'Open an Example' }).waitFor();
  generation++;
  editor.write(
    Object.fromEntries(
      Object.entries(files).map(([name, text]) => [name.replace('/', `/v${generation}/`), text]),
    ),
  );
}

test('an empty workspace offers an example', async () => {
  await getView().getByRole('button', { name: 'Open an Example' }).waitFor();
  await editor.screenshot('agents-view-empty');
});

test('trees of all workspace folders are listed, entry points first, even in Restricted Mode', async () => {
  await replaceFiles({
    'shop/extra.py': `${SDK}spare = ${buildSubagent('spare')}\nother = agents.Agent(model="m", temperature=3)\n`,
    'shop/main.py': `${SDK}def price(item: str):\n    """Price."""\nagent = agents.Agent(name="shop", model="large", tools=[price], subagents=[${buildSubagent('buyer', ', model="nano"')}])\n`,
    'shop/test_shop.py': `${SDK}fake = agents.Agent(model="m")\n`,
    'bank/pyproject.toml': '[tool.mistralai.agents]\nentrypoint = "desk:teller"\n',
    'bank/desk.py': `${SDK}teller = agents.Agent(model="m")\n`,
  });
  await expect
    .poll(async () => (await getRowLabels()).filter((line) => !line.startsWith(' ')))
    .toEqual([
      'teller (bank/v1/desk.py · entry point)',
      'shop (shop/v1/main.py · entry point)',
      'other (1 problem · shop/v1/extra.py)',
      'Unattached',
      'In tests',
    ]);
  expect(await getRowLabels()).toContain('  spare (shop/v1/extra.py)');
});

test('an agent row expands to its problems, its fields and its subagents', async () => {
  for (const name of ['other', 'shop', 'buyer', 'tools']) await expandRow(name);
  await expect
    .poll(getRowLabels)
    .toEqual(
      expect.arrayContaining([
        '  Fields',
        '  buyer (nano)',
        '    model (nano · overridden, was large)',
        '    tools (price · inherited from shop)',
        '      price (Price.)',
        '  temperature must be from 0 to 2, not 3.',
      ]),
    );
  await getRow('price').click();
  await editor.page.locator('.statusbar-item', { hasText: 'Ln 2, Col 5' }).waitFor();
  await editor.screenshot('agents-view');
});

test('scenario 2: a new module adds its subagent to a tree that is not selected', async () => {
  await replaceFiles({
    'shop/main.py': `${SDK}agent = agents.Agent(name="shop", model="m")\n`,
    'bank/main.py': `${SDK}from loans import lender\nagent = agents.Agent(name="bank", model="m", subagents=[lender])\n`,
  });
  await expandRow('bank');
  await getRow('shop').click();
  await editor.getTextEditor('main.py').waitFor();
  editor.write({ [`bank/v${generation}/loans.py`]: `${SDK}lender = ${buildSubagent('loan-officer')}\n` });
  await expect.poll(getRowLabels).toContain('  loan-officer');
});

test('scenario 3: cyclic imports, factories and lists are marked at the cycle', async () => {
  await replaceFiles({
    'shop/main.py': `${SDK}from ping import left\ndef grow():\n    return ${buildSubagent('deep', ', subagents=[grow()]')}\nagent = agents.Agent(name="loops", model="m", subagents=[left, grow()])\n`,
    'shop/ping.py': `${SDK}from pong import right\nleft = ${buildSubagent('left', ', subagents=[right]')}\n`,
    'shop/pong.py': `${SDK}from ping import left\nright = ${buildSubagent('right', ', subagents=[left]')}\n`,
    'bank/main.py': `${SDK}team = []\nowner = ${buildSubagent('owner', ', subagents=team')}\nteam.append(owner)\nagent = agents.Agent(name="copy", model="m", subagents=team)\n`,
  });
  for (const name of ['copy', 'loops', 'left', 'right']) await expandRow(name);
  await expect.poll(getRowLabels).toEqual(
    expect.arrayContaining([
      // The SDK copies list arguments, so `owner` never contains itself.
      '  owner',
      '      left (left was not found in ping)',
      '    grow() (grow() calls itself without end)',
    ]),
  );
});

test('scenario 4: subagents created from files on disk get a placeholder with the reason', async () => {
  await replaceFiles({
    'shop/main.py': `${SDK}import os\nexperts = [agents.Subagent(name=name, description="d", instructions="i") for name in os.listdir("experts")]\nagent = agents.Agent(name="panel", model="m", subagents=[${buildSubagent('chair')}, *experts])\n`,
  });
  await expandRow('panel');
  await expect
    .poll(getRowLabels)
    .toEqual([
      expect.stringMatching(/^panel/),
      '  Fields',
      '  chair',
      '  os.listdir("experts") (it depends on which files are on disk)',
    ]);
  await editor.screenshot('agents-view-placeholder');
});
