import { expect, onTestFinished, test } from 'vitest';
import { releasedPython } from '../support/tools';
import { openEditor } from './support/editor';
import { GraphPage } from './support/graph-page';

const MAIN = `from mistralai import agents


@agents.tool(name="search", namespace="billing", annotations=agents.ToolAnnotations(read_only_hint=True))
def search_invoices(ctx: agents.ToolCallbackContext, /, query: str) -> str:
    """Search the invoices."""


@agents.tool(name="search", namespace="docs")
def search_docs(query: str) -> str:
    """Search the manual."""


@agents.tool(annotations=agents.ToolAnnotations(destructive_hint=True))
def refund(order: str) -> str:
    """Refund an order."""


agent = agents.Agent(
    model="mistral-large-4",
    tools=[search_invoices, search_docs, refund],
    connectors=[agents.pattern.connector.WebSearch()],
    environment=agents.MistralSandbox(
        network=agents.Network.all(),
        header_bindings=[agents.GitHubBinding(repos=("acme/shop",))],
    ),
)
`;

test('the inspector and New Tree follow the released SDK', async () => {
  const editor = await openEditor({
    files: { 'main.py': MAIN },
    settings: { 'agentTree.python': releasedPython },
    viewport: { width: 1400, height: 1400 },
  });
  onTestFinished(() => editor.close());
  await editor.openAgentsView();
  const graph = await GraphPage.open(editor);
  await graph.select('');
  const getTool = (name: string) => graph.getField('tools').locator(`[data-item="${name}"]`);
  expect(await getTool('billing.search').innerText()).toContain('read-only');
  expect(await getTool('refund').innerText()).toContain('destructive');
  expect(await graph.getField('connectors').innerText()).toContain('web_search');
  expect(await graph.getField('environment').innerText()).toMatch(
    /MistralSandbox.*network Network\.all\(\).*header_bindings .*acme\/shop/s,
  );

  await graph.selectMenuItem('In a live run, billing.search: Real', 'Ask');
  const getMode = (name: string) => getTool(name).locator('.tool-mode').getAttribute('data-mode');
  await expect.poll(() => getMode('billing.search')).toBe('ask');
  expect(await getMode('docs.search')).toBe('real');
  await editor.screenshot('inspector-released');

  await editor.runCommand('Agent Tree: New Tree');
  await editor.page.getByText('The file to create').first().waitFor();
  await editor.submitInput('desk.py');
  await expect.poll(() => editor.read('desk.py')).toMatch(/^from mistralai import agents\n/);
});
