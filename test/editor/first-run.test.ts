import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import {
  buildSpawnStatement,
  createDelegationScript,
  createGate,
  MOCK_API_KEY,
  replyWithProgram,
  startMockApi,
} from '../support/mock-api';
import { releasedPython } from '../support/tools';
import { openEditor } from './support/editor';
import { GraphPage } from './support/graph-page';
import { startRehearsalInEditor, startRunInEditor, waitForRunStatus } from './support/runs';

let api;
let editor;

beforeAll(async () => {
  api = await startMockApi();
  editor = await openEditor({ env: { MISTRAL_API_URL: api.url } });
});
afterEach(({ task }) => task.result?.state === 'fail' && editor.screenshot(`failed ${task.name}`));
afterAll(async () => {
  await editor?.close();
  api.close();
});

test('the empty Agents view leads to an example, whose graph shows what is inherited', async () => {
  const sidebar = await editor.openAgentsView();
  await sidebar.getByRole('button', { name: /Example/ }).click();
  await editor.getQuickPickRow('Trip planner').click();
  const graph = await GraphPage.find(editor);
  await graph.select('coordinator/researcher');
  expect(await graph.getField('model').getAttribute('data-state')).toBe('overridden');
  expect(await graph.getField('model').innerText()).toMatch(/mistral-5-nano.*mistral-large-4/s);
  expect(await graph.getField('temperature').getAttribute('data-state')).toBe('inherited');
  expect(await graph.getField('temperature').innerText()).toMatch(/0\.2.*coordinator/s);
  await sidebar
    .getByRole('treeitem', { name: /trip_planner/ })
    .first()
    .waitFor();
});

test('a rehearsal needs no key, starts every agent and sends no request', async () => {
  const trace = await startRehearsalInEditor(editor);
  await waitForRunStatus(trace, 'completed');
  expect(await trace.locator('.mode-label').innerText()).toMatch(/rehearsal/i);
  expect(await trace.locator('.totals').innerText()).toMatch(/3 agents.*1 tool call/s);
  expect(api.paths).toEqual([]);
});

test("a subagent added on the graph is saved and run, and a grandchild's text streams in", async () => {
  const graph = await GraphPage.find(editor);
  await graph.addSubagent('', 'packer');
  expect(editor.read('trip-planner/main.py')).not.toContain('packer');
  await graph.getButton('Close Inspector').click();

  const responseGate = createGate();
  Object.assign(api.agents, {
    'Have the coordinator': createDelegationScript(
      buildSpawnStatement('c1', 'coordinator') + buildSpawnStatement('p1', 'packer'),
      'Go to Tallinn.',
    ),
    'Start a researcher': createDelegationScript(
      buildSpawnStatement('tallinn', 'researcher'),
      'Tallinn is cheapest.',
    ),
    'Look up the city': [
      replyWithProgram('return await tools.client.hotel_price({name: "Tallinn"});'),
      { text: ['A night in Tallinn', responseGate, ' costs 70 euros.'], usage: { input: 321, output: 45 } },
    ],
    'You are the packer': ['Take a coat.'],
  });
  editor.write({ 'trip-planner/.env': `MISTRAL_API_KEY=${MOCK_API_KEY}\n` });
  const trace = await startRunInEditor(editor, 'Where should I go?');
  await trace.locator('.result.streaming', { hasText: 'A night in Tallinn' }).first().waitFor();
  expect(await trace.locator('.trace').getAttribute('data-standing')).toBe('running');
  await graph.frame.locator('[data-path="coordinator"][data-status="waiting"]').waitFor();
  expect(editor.read('trip-planner/main.py')).toContain('packer');

  responseGate.open();
  await waitForRunStatus(trace, 'idle');
  const totals = trace.locator('.totals');
  expect(Number(await totals.getAttribute('data-tokens'))).toBe(api.served.input + api.served.output);
  expect(await totals.innerText()).toMatch(
    new RegExp(`4 agents.*${api.requests.length} model calls.*1 tool call`, 's'),
  );
  await trace.getByRole('button', { name: 'Finish' }).click();
  await waitForRunStatus(trace, 'completed');
});

const DOCUMENTED_API_SOURCE = `from mistralai import agents


def shout(text: str) -> str:
    """Say it loudly."""
    return text.upper()


agent = agents.Agent(name="crier", model="mistral-large-4", instructions="Cry the news.", tools=[shout])
`;

test('a file that uses the documented API runs on the test double of the released SDK', async () => {
  api.agents['Cry the news'] = [
    replyWithProgram('return await tools.client.shout({text: "rain"});'),
    'It will rain.',
  ];
  editor.write({
    'crier/main.py': DOCUMENTED_API_SOURCE,
    'crier/pyproject.toml': '[project]\nname = "crier"\n',
    'crier/.env': `MISTRAL_API_KEY=${MOCK_API_KEY}\n`,
    '.vscode/settings.json': JSON.stringify({ 'agentTree.python': releasedPython }),
  });
  await editor.page.getByRole('treeitem', { name: /crier/ }).first().waitFor();
  await editor.openFile('crier/main.py');
  const trace = await startRunInEditor(editor, 'What is the news?');
  await waitForRunStatus(trace, 'idle');
  expect(await trace.locator('.row[data-kind="tool"]').innerText()).toMatch(/shout.*RAIN/s);
  editor.write({ '.vscode/settings.json': '{}' });
});

const SESSION_INPUT_SOURCE = `import typing

from mistralai.agents import agents


class Guest(agents.SessionInput):
    input_id = "guest"
    name: str


@agents.tool
def who(guest: typing.Annotated[Guest, agents.Depends()]) -> str:
    """Name the guest."""
    return guest.name


agent = agents.Agent(name="hotel", model="m", instructions="Greet the guest.", harness=agents.Harness(tools=[who]))
`;

test('session inputs are sent with the message', async () => {
  api.agents['Greet the guest'] = [replyWithProgram('return await tools.client.who({});'), 'Welcome.'];
  editor.write({
    'hotel/main.py': SESSION_INPUT_SOURCE,
    'hotel/pyproject.toml': '[project]\nname = "hotel"\n',
    'hotel/.env': `MISTRAL_API_KEY=${MOCK_API_KEY}\n`,
  });
  await editor.openFile('hotel/main.py');
  await editor.runCommand('Agent Tree: Run…');
  await editor.page.locator('.quick-input-widget [aria-label^="Session Inputs"]').first().click();
  await editor.page.locator('.quick-input-title', { hasText: 'Session Inputs' }).waitFor();
  await editor.submitInput('{"guest": {"name": "Room 12"}}');
  await editor.page.locator('.quick-input-widget input[placeholder^="Your message"]').waitFor();
  await editor.submitInput('Who am I?');
  const trace = await editor.waitForWebview('trace');
  await trace.locator('.row[data-kind="tool"]', { hasText: 'Room 12' }).waitFor();
  await waitForRunStatus(trace, 'idle');
});

test('a rehearsal reports the MCP server that it skipped', async () => {
  const servers = `mcps={"docs": agents.RemoteMCP(url="${api.url}/mcp")}`;
  editor.write({ 'hotel/main.py': SESSION_INPUT_SOURCE.replace('tools=[who]', servers) });
  const trace = await startRehearsalInEditor(editor);
  await trace.locator('.remark', { hasText: 'The MCP server docs was not contacted' }).waitFor();
  await waitForRunStatus(trace, 'completed');
  expect(api.paths).not.toContain('/mcp');
});
