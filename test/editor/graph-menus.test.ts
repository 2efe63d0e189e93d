import axe from 'axe-core';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import {
  buildSpawnStatement,
  createDelegationScript,
  createGate,
  replyWithProgram,
  startMockApi,
} from '../support/mock-api';
import { openEditor } from './support/editor';
import { GraphPage } from './support/graph-page';
import { waitForRunStatus } from './support/runs';

const MAIN = `from mistralai.agents import agents


@agents.tool
def prune(tree: str) -> str:
    """Prune a tree."""
    return "pruned"


@agents.tool
def graft(tree: str) -> str:
    """Graft a tree."""
    return "grafted"


class Diary(agents.Hook):
    async def post_tool_call(self, ctx, result):
        return result


pruner = agents.Subagent(name="pruner", description="Prunes.", instructions="You prune.", tools=[prune, graft])
picker = agents.Subagent(name="picker", description="Picks.", instructions="You pick.")
packer = agents.Subagent(name="packer", description="Packs.", instructions="You pack.")

agent = agents.Agent(
    name="orchard",
    model="mistral-large-4",
    instructions="You run the orchard.",
    permission_mode="ask",
    harness=agents.Harness(sandbox=agents.BashkitSandbox()),
    subagents=[pruner, picker],
)
`;
const SKILL = '---\nname: ladders\ndescription: How to set a ladder.\n---\nFour up, one out.\n';

let api;
let editor;
let graph;

async function selectCardMenuItem(path, item) {
  await graph.select(path);
  await graph.getCard(path).click({ button: 'right' });
  await graph.frame.locator('.menu button', { hasText: item }).click();
}

/** Landmarks and headings belong to the window around the page, so only WCAG's own rules apply. */
async function findViolations(frame, theme) {
  const kind = theme === 'contrast' ? 'high-contrast' : theme;
  await frame.locator(`body[data-vscode-theme-kind="vscode-${kind}"]`).waitFor();
  if (!(await frame.evaluate(() => 'axe' in window))) await frame.evaluate(axe.source);
  // The trace background is transparent, and axe would assume white.
  await frame.evaluate(() =>
    document.documentElement.style.setProperty('background', 'var(--vscode-panel-background)'),
  );
  const options = { runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'], iframes: false };
  const results = await frame.evaluate((axeOptions) => window.axe.run('#root', axeOptions), options);
  return results.violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${theme}, ${id}: ${html.slice(0, 200)} ${failureSummary}`),
  );
}

beforeAll(async () => {
  api = await startMockApi();
  editor = await openEditor({
    files: { 'main.py': MAIN, 'skills/ladders/SKILL.md': SKILL },
    env: api.env,
    viewport: { width: 2400, height: 1300 },
  });
  await editor.openFile('main.py');
  graph = await GraphPage.open(editor);
});
afterEach(({ task }) => task.result?.state === 'fail' && editor.screenshot(`failed ${task.name}`));
afterAll(async () => {
  await editor?.close();
  api.close();
});

test('hooks and skills are added, a tool is removed and a list is cleared', async () => {
  await graph.select('picker');
  await graph.getButton('Add to hooks').click();
  await graph.getField('hooks').getByRole('button', { name: 'Diary' }).click();
  await graph.getField('hooks').locator('[data-item="Diary"]').waitFor();
  await graph.getButton('Add to skills').click();
  await graph.frame.getByLabel('Skill folder').fill('skills/ladders');
  await editor.page.keyboard.press('Enter');
  await graph.getField('skills').locator('[data-item="ladders"]').waitFor();
  await graph.selectMenuItem('More for connectors', 'Clear');
  await expect.poll(() => graph.getField('connectors').getAttribute('data-state')).toBe('cleared');

  await graph.select('pruner');
  await graph
    .getField('tools')
    .locator('[data-item="graft"]')
    .getByRole('button', { name: /^Remove/ })
    .click();
  await expect.poll(() => graph.getCard('pruner').innerText()).toContain('1 tool');
});

test("a card's menu attaches a subagent, and moves it", async () => {
  await selectCardMenuItem('', 'Attach a Subagent');
  await editor.getQuickPickRow('packer').click();
  await selectCardMenuItem('packer', 'Move to Another Parent');
  await editor.getQuickPickRow('picker').click();
  await editor.dialog.getByRole('button', { name: 'Move', exact: true }).click();
  await graph.getCard('picker/packer').waitFor();
});

test('the edited tree runs from the toolbar; a denied tool does not run, and Run Again requests approval again', async () => {
  api.agents['You run the orchard'] = createDelegationScript(buildSpawnStatement('p', 'pruner'), 'Done.');
  api.agents['You prune'] = [replyWithProgram('return await tools.client.prune({tree: "pear"});'), 'Tried.'];
  await graph.getButton('Run').click();
  await editor.page.locator('.quick-input-widget input[placeholder^="Your message"]').waitFor();
  await editor.submitInput('Prune the pear.');
  const trace = await editor.waitForWebview('trace');
  const answerRequest = async (promptText, choice) => {
    await trace
      .locator('.question', { hasText: promptText })
      .getByRole('button', { name: choice })
      .click({ timeout: 90_000 });
  };
  const getLastRequestText = () => api.requests.findLast(({ agent }) => agent === 'You prune').text;
  await answerRequest('agents.spawn', 'Allow Once');
  await answerRequest('call prune', 'Deny');
  await waitForRunStatus(trace, 'idle');
  expect(getLastRequestText()).not.toContain('pruned');

  await trace.getByRole('button', { name: 'Run Again' }).click();
  await answerRequest('agents.spawn', 'Allow Once');
  await answerRequest('call prune', 'Allow Once');
  await waitForRunStatus(trace, 'idle');
  expect(getLastRequestText()).toContain('pruned');
});

test('a folded branch shows the status of the agents that it hides', async () => {
  await graph.select('');
  await editor.page.keyboard.press('Space');
  const fold = graph.getCard('').locator('.outlet .folded');
  expect(await fold.getAttribute('data-status')).toBe('completed');
  expect(await graph.getCard('').getAttribute('aria-label')).toContain('folded: 3 hidden, done');
  await fold.click();
});

test('axe finds no violations in the graph, its menu, the table or the trace, in any theme', async () => {
  const trace = await editor.waitForWebview('trace');
  await trace.locator('.row[data-kind="model"]').last().click();
  await graph.select('pruner');
  const results = [];
  for (const theme of ['light', 'contrast', 'dark']) {
    await editor.setTheme(theme);
    const collectViolations = async (frame) => results.push(...(await findViolations(frame, theme)));
    await collectViolations(trace);
    await graph.getButton('Agent Actions').click();
    await collectViolations(graph.frame);
    await editor.page.keyboard.press('Escape');
    await graph.getButton('Table').click();
    await graph.frame.getByRole('grid').waitFor();
    await collectViolations(graph.frame);
    await graph.getButton('Table').click();
  }
  expect(results).toEqual([]);
});

test('Debug on the toolbar stops where an agent fails', async () => {
  await graph.getButton('Debug').click();
  await editor.getQuickPickRow('Run…').click();
  await editor.page.locator('.quick-input-widget input[placeholder^="Your message"]').waitFor();
  const responseGate = createGate();
  api.agents['You run the orchard'] = () => responseGate.then(() => ({ status: 400 }));
  await editor.submitInput('Prune the pear.');
  await editor.page.locator('.debug-toolbar').waitFor();
  await editor.runCommand('View: Show Run and Debug');
  await editor.page
    .locator('.debug-breakpoints .monaco-list-row', { hasText: 'Any failed agent' })
    .getByRole('checkbox')
    .click();
  responseGate.open();
  await editor.page.locator('.exception-widget', { hasText: '400' }).waitFor();
  await editor.page.locator('.debug-toolbar [aria-label^="Continue"]').click();
  await waitForRunStatus(await editor.waitForWebview('trace'), 'failed');
});
