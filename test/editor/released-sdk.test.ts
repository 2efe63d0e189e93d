/** A tree that uses the documented API, on runtime 0.1.56 with the SDK test double. */
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import {
  buildSpawnStatement,
  createDelegationScript,
  createGate,
  type MockApi,
  replyWithProgram,
  startMockApi,
} from '../support/mock-api';
import { releasedPython } from '../support/tools';
import { openEditor } from './support/editor';
import { startRunInEditor } from './support/runs';
import { TracePage } from './support/trace-page';
import type { Workbench } from './support/workbench';

const MAIN = `from mistralai import agents


@agents.tool(name="search", namespace="billing")
def find_invoice(ctx: agents.ToolCallbackContext, /, query: str) -> dict:
    """Finds an invoice."""
    with open("calls.txt", "a") as file:
        file.write(f"{query};")
    return {"total": 42, "has_session": bool(ctx.session.id)}


clerk = agents.Subagent(
    name="clerk", description="Finds invoices.", instructions="You find invoices.", tools=[find_invoice]
)
billing = agents.Subagent(
    name="billing", description="Handles billing.", instructions="You handle billing.", subagents=[clerk]
)
agent = agents.Agent(name="desk", model="mistral-large-4", instructions="You run the desk.", subagents=[billing])
`;
const UNAWAITED_CHILD_NOTICE = 'desk ended its turn without waiting for billing (b).';

const clerkGate = createGate();
let api: MockApi;
let editor: Workbench;

beforeAll(async () => {
  api = await startMockApi({
    'You run the desk.': ({ step, text }) => {
      if (text.includes('Write an essay')) return { text: 'Once upon a', finishReason: 'length' };
      if (step === 0) return replyWithProgram(buildSpawnStatement('b', 'billing', 'Find invoice 7.'));
      return step === 1 ? 'Billing is on it.' : `Billing says: ${/Invoice 7 is \d+ EUR\./.exec(text)}`;
    },
    'You handle billing.': createDelegationScript(
      buildSpawnStatement('c', 'clerk', 'Look up invoice 7.'),
      'Invoice 7 is 42 EUR.',
    ),
    'You find invoices.': [
      replyWithProgram('return tools.billing.search({query: "invoice 7"});'),
      { text: ['The total is', clerkGate, ' 42 EUR.'] },
    ],
  });
  editor = await openEditor({
    files: { 'main.py': MAIN },
    env: api.env,
    settings: { 'agentTree.python': releasedPython },
  });
}, 300_000);
afterEach(async ({ task }) => {
  if (task.result?.state === 'fail') await editor.screenshot('released-sdk-failure');
});
afterAll(async () => {
  await editor?.close();
  api?.close();
});

test('the tree opens with three levels and no problem', async () => {
  await editor.page.locator('.explorer-folders-view .label-name', { hasText: 'main.py' }).dblclick();
  const sidebar = await editor.openAgentsView();
  await sidebar.locator('.monaco-list-row', { hasText: 'clerk' }).waitFor();
  await editor.runCommand('View: Focus Problems');
  const problems = editor.page.locator('.markers-panel');
  await problems.getByText('No problems have been detected').waitFor();
  await editor.screenshot('released-sdk-tree');
});

test("a child outlives its parent's turn, streams, and is replayed with both turns", async () => {
  const trace = new TracePage(await startRunInEditor(editor, 'What is invoice 7?'));
  await editor.runCommand('View: Toggle Maximized Panel');
  await trace.waitForStatus('idle');
  const clerk = trace.getRow('agent', 'clerk');
  await clerk.locator('.streaming', { hasText: 'The total' }).waitFor();
  expect(await clerk.getAttribute('aria-level')).toBe('3');
  expect(await trace.getRow('tool', 'billing.search').innerText()).toMatch(/has_session\W+true/);
  await trace.frame
    .locator('.remark', { hasText: /Still waiting for the model call.* \/root\/b\/c/ })
    .waitFor();
  await editor.screenshot('released-sdk-streaming');

  clerkGate.open();
  await expect.poll(() => trace.getNotices(), { timeout: 60_000 }).toEqual([UNAWAITED_CHILD_NOTICE]);
  await trace.frame.getByLabel('Message to the root agent').fill('And the total?');
  await trace.getButton('Send').click();
  const answer = trace.getRow('agent', 'desk').filter({ hasText: 'Billing says: Invoice 7 is 42 EUR.' });
  await answer.waitFor();
  await trace.getButton('Finish').click();
  await trace.waitForStatus('completed');

  api.paths.length = 0;
  await trace.getButton('Replay').click();
  await trace.frame.locator('.mode-label', { hasText: 'Replay' }).waitFor();
  await trace.waitForStatus('completed');
  await answer.waitFor();
  expect(await trace.getNotices()).toEqual([UNAWAITED_CHILD_NOTICE]);
  expect([api.paths, editor.read('calls.txt')]).toEqual([[], 'invoice 7;']);
  // By now every delayed check has reported too.
  expect(await editor.page.locator('[id="status.problems"]').innerText()).toMatch(/^\D*0\D+0\D*$/);
  await editor.screenshot('released-sdk-replay');
});

test('a turn that reaches the output limit fails, with its stop reason', async () => {
  const trace = new TracePage(await startRunInEditor(editor, 'Write an essay'));
  await trace.frame.locator('.remark', { hasText: 'stop reason output_limit' }).waitFor({ timeout: 90_000 });
  await trace.getButton('Finish').click();
  await trace.waitForStatus('failed');
  await editor.screenshot('released-sdk-stop-reason');
});
