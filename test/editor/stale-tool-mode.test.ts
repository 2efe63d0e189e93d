import { afterAll, beforeAll, expect, test } from 'vitest';
import { replyWithProgram, startMockApi } from '../support/mock-api';
import { releasedPython } from '../support/tools';
import { openEditor } from './support/editor';
import { GraphPage } from './support/graph-page';
import { startRunInEditor, waitForRunStatus } from './support/runs';

const MAIN = `from mistralai import agents


@agents.tool(namespace="bank")
def pay() -> str:
    """Pay."""
    return "paid"


agent = agents.Agent(name="cashier", model="m", instructions="You pay.", tools=[pay])
`;

let api;
let editor;

beforeAll(async () => {
  api = await startMockApi({
    'You pay.': [replyWithProgram('return await tools.bank.transfer({});'), 'Done.'],
  });
  const settings = { 'agentTree.python': releasedPython };
  editor = await openEditor({ files: { 'main.py': MAIN }, env: api.env, settings });
});
afterAll(async () => {
  await editor?.close();
  api.close();
});

test('the mode of a renamed tool stops the run before any request, until it is removed', async () => {
  await editor.openFile('main.py');
  const graph = await GraphPage.open(editor);
  await graph.select('');
  await graph.selectMenuItem('In a live run, bank.pay: Real', 'Ask First');
  editor.write({ 'main.py': MAIN.replace('def pay', 'def transfer').replace('[pay]', '[transfer]') });
  await graph.getButton('In a live run, bank.transfer: Real').waitFor();

  await startRunInEditor(editor, 'Pay.');
  const notification = editor.getNotification('The run has no tool named bank.pay');
  await notification.waitFor();
  expect(api.requests).toEqual([]);
  await editor.screenshot('stale-tool-mode');
  await notification.getByRole('button', { name: 'Remove the Mode of bank.pay' }).click();

  const trace = await startRunInEditor(editor, 'Pay.');
  await waitForRunStatus(trace, 'idle');
  expect(await trace.locator('.row[data-kind="tool"]').innerText()).toMatch(/bank\.transfer.*paid/s);
});
