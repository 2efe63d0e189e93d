import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import {
  buildSpawnStatement,
  createDelegationScript,
  createGate,
  type MockApi,
  replyWithProgram,
  type Script,
  startMockApi,
} from '../support/mock-api';
import { releasedPython } from '../support/tools';
import { openEditor } from './support/editor';
import { startRunInEditor as startRun } from './support/runs';
import { TracePage } from './support/trace-page';
import type { Workbench } from './support/workbench';

const SECRET = 'till-secret-93f1c07be2';
const MAIN = `import os

from mistralai import agents
from pydantic import BaseModel


def price(plan: str) -> dict:
    """Prices one plan."""
    return {"plan": plan, "eur": 9}


def charge(order: int) -> dict:
    """Charges a card."""
    raise RuntimeError(f"The till refused the key {os.environ['TILL_API_KEY']}")


def export(size: int) -> dict:
    """Exports the ledger."""
    return {"ledger": "row of data\\n" * (size // 12) + "THE LAST ROW"}


class Colour(BaseModel):
    colour: str


@agents.client_tool
def pick(item: str) -> Colour:
    """Asks for a colour."""


researcher = agents.Subagent(name="researcher", description="Prices a plan.", instructions="You research.", model="mistral-5-nano")
coordinator = agents.Subagent(name="coordinator", description="Splits work.", instructions="You coordinate.", subagents=[researcher])
refunder = agents.Subagent(name="refunder", description="Refunds.", instructions="You refund.", temperature=0.9)
auditor = agents.Subagent(name="auditor", description="Audits.", instructions="You audit.")
translator = agents.Subagent(name="translator", description="Translates.", instructions="You translate.")

agent = agents.Agent(
    name="support_desk",
    model=os.environ["DESK_MODEL"],
    instructions="You run the desk.",
    temperature=0.2,
    tool_errors="show",
    tools=[price, charge, export, pick],
    subagents=[coordinator, refunder, auditor, translator],
    permission_mode=os.environ.get("DESK_PERMISSIONS", "auto"),
)
print("desk is open")
`;
const DOT_ENV = `TILL_API_KEY=${SECRET}\nDESK_MODEL=mistral-large-4\n`;

let api: MockApi;
let editor: Workbench;

beforeAll(async () => {
  api = await startMockApi();
  editor = await openEditor({
    files: { 'main.py': MAIN, '.env': DOT_ENV },
    env: api.env,
    settings: { 'agentTree.python': releasedPython },
  });
  await editor.openFile('main.py');
  await editor.openAgentsView();
});
afterAll(async () => {
  await editor?.close();
  api?.close();
});

async function startScriptedRun(message: string, scripts: Record<string, Script>) {
  Object.assign(api.agents, scripts);
  const trace = new TracePage(await startRun(editor, message));
  await trace.frame.locator('.run-title', { hasText: new RegExp(`^${message}`) }).waitFor();
  return trace;
}

const toggleMaximized = () => editor.runCommand('View: Toggle Maximized Panel');

describe('a run with three levels, a sibling start and a failing tool', () => {
  const responseGate = createGate();
  let trace: TracePage;

  beforeAll(async () => {
    const plans = ['basic', 'team']
      .map((plan) => buildSpawnStatement(plan, 'researcher', `Price the ${plan} plan`))
      .join('');
    trace = await startScriptedRun('Price two plans and refund order 88', {
      'You run the desk.': (request) =>
        request.text.includes('And in dollars?')
          ? 'About ten dollars.'
          : createDelegationScript(
              buildSpawnStatement('c1', 'coordinator', 'Price Basic and Team') +
                buildSpawnStatement('r1', 'refunder', 'Refund order 88'),
              {
                text: '## Prices\n\n| Plan | EUR |\n|---|---|\n| Basic | **9** |\n\n<b id="live">raw</b> ![x](https://example.invalid/x.png) [run](command:workbench.action.quit)',
              },
            )(request),
      'You coordinate.': createDelegationScript(plans, 'Basic and Team cost €9 a month.'),
      'You research.': (request) =>
        request.step === 0
          ? replyWithProgram('return await tools.client.price({plan: "basic"})')
          : { reasoning: 'The tool said nine.', text: ['The plan co', responseGate, 'sts €9 a month.'] },
      'You refund.': createDelegationScript(
        `${buildSpawnStatement('a1', 'auditor', 'Check order 88')} await tools.client.charge({order: 88});`,
        {
          text: [`The till named ${SECRET.slice(0, 9)}`, `${SECRET.slice(9)}.`],
        },
      ),
      'You audit.': ['Order 88 is in order.'],
    });
    await toggleMaximized();
  });
  afterAll(toggleMaximized);

  test('streams a grandchild, and sends no request while paused', async () => {
    const streaming = trace.getRow('agent', 'researcher').last();
    await streaming.locator('.streaming', { hasText: 'The plan co' }).waitFor();
    expect(await streaming.getAttribute('aria-level')).toBe('3');
    await editor.screenshot('trace-streaming');

    await trace.getButton('Pause').click();
    await trace.waitForStatus('paused');
    const requests = api.requests.length;
    responseGate.open();
    await trace.frame.locator('.row', { hasText: 'costs €9 a month' }).first().waitFor();
    expect(api.requests.length).toBe(requests);
    await trace.getButton('Resume').click();
    await trace.waitForStatus('idle');
    const tokens = await trace.frame.locator('.totals').getAttribute('data-tokens');
    expect(Number(tokens)).toBe(api.served.input + api.served.output);
  });

  test('renders the answer as sanitized Markdown, and shows the program output', async () => {
    const answer = await trace.expandSection('Answer');
    expect(await answer.locator('td strong').innerText()).toBe('9');
    expect(await answer.locator('img, a, #live').count()).toBe(0);
    expect(await answer.innerText()).toContain('<b id="live">raw</b>');
    expect(await (await trace.expandSection('Program output')).innerText()).toContain('desk is open');
    await editor.screenshot('trace-answer');

    await answer.getByRole('button', { name: 'Copy' }).click();
    await trace.getButton('Copied').waitFor();
    expect(await editor.page.evaluate(() => navigator.clipboard.readText())).toContain('| Basic | **9** |');
    await trace.getButton('Show as Plain Text').click();
    await expect.poll(() => answer.innerText()).toContain('## Prices');
    await trace.getButton('Show as Markdown').click();
  });

  test("shows a model call's full request", async () => {
    await trace.selectRow('model', 'mistral-5-nano', 1);
    expect(await (await trace.expandSection('Reasoning')).innerText()).toContain('The tool said nine.');
    expect(await trace.getText('.facts')).toMatch(/First token\s+\d/);
    expect(await (await trace.expandSection('Messages')).innerText()).toMatch(
      /Price the basic plan[\s\S]*tools\.client\.price/,
    );
    await editor.screenshot('trace-model-call');
    expect(await (await trace.expandSection('System prompt')).innerText()).toContain('You research.');
    expect(await (await trace.expandSection('Tools')).innerText()).toContain('Prices one plan.');
  });

  test('links a spawn to the declaration that it starts', async () => {
    await trace.selectRow('spawn', 'c1');
    const line = MAIN.split('\n').findIndex((text) => text.startsWith('coordinator =')) + 1;
    expect(await trace.frame.getByTitle('Go to Source').innerText()).toBe(`main.py:${line}`);
  });

  test('flags settings that differ from the source, and shows runtime values for unknown ones', async () => {
    await expect
      .poll(() => trace.getNotices())
      .toEqual([
        'The subagent translator was never used.',
        'auditor (a1) ran with temperature 0.9, where the source shows 0.2.',
      ]);
    await trace.frame.locator('.remark').last().click();
    await trace.frame.locator('.details h2', { hasText: 'auditor' }).waitFor();
    expect(await trace.getText('[data-verdict="differs"]')).toContain(
      'inherits from refunder (r1), which started it',
    );
    expect(await trace.getText('[data-field="model"][data-verdict="filled"]')).toContain('mistral-large-4');
    await editor.screenshot('trace-settings');
  });

  test('accepts a follow-up message', async () => {
    await trace.frame.getByLabel('Message to the root agent').fill('And in dollars?');
    await editor.page.keyboard.press('Enter');
    await trace.getRow('turn', 'You').waitFor();
    await expect.poll(() => trace.getText('[data-section="Answer"]')).toContain('About ten dollars.');
    await trace.getButton('Finish').click();
    await trace.waitForStatus('completed');
  });

  test('links a traceback to its line, and masks its secret in every view, file and log', async () => {
    await trace.getButton('Errors Only: 1').click();
    await trace.selectRow('tool', 'charge');
    const error = await trace.expandSection('Error');
    expect(await error.innerText()).toContain('The till refused the key [masked:TILL_API_KEY]');
    await editor.screenshot('trace-error');
    await trace.getButton('Errors Only: 1').click();
    await trace.search('The till named [masked:TILL_API_KEY].');
    await expect.poll(() => trace.getRowTitles()).toContain('refunder');
    await trace.search('');

    const storedFiles = readdirSync(editor.profile, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && entry.name !== '.env')
      .map((entry) => join(entry.parentPath, entry.name));
    expect(storedFiles.some((path) => path.endsWith('.agentrun'))).toBe(true);
    expect(storedFiles.filter((path) => readFileSync(path).includes(SECRET.slice(9)))).toEqual([]);
    expect(api.requests.some(({ text }) => text.includes(SECRET))).toBe(true);

    await error.getByRole('button', { name: 'File "main.py", line 14' }).click();
    await editor.page.locator('.statusbar-item', { hasText: 'Ln 14,' }).waitFor();
    await toggleMaximized();
  });
});

test("a grandchild's approval is announced while the trace is hidden, and its input requests can be answered", async () => {
  editor.write({ '.env': `${DOT_ENV}DESK_PERMISSIONS=ask\n` });
  const hiddenGate = createGate();
  const calls = ['basic', 'team', 'scale']
    .map((plan) => `await tools.client.price({plan: "${plan}"});`)
    .join('');
  onTestFinished(() => editor.write({ '.env': DOT_ENV }));
  const initialTrace = await startScriptedRun('Ask before pricing', {
    'You run the desk.': createDelegationScript(buildSpawnStatement('c1', 'coordinator'), 'Priced.'),
    'You coordinate.': createDelegationScript(buildSpawnStatement('r1', 'researcher'), 'Priced.'),
    'You research.': async ({ step }) =>
      step === 0
        ? hiddenGate.then(() => replyWithProgram(`${calls} return await tools.client.pick({item: "lamp"})`))
        : 'Priced.',
  });
  await initialTrace.frame
    .locator('.question', { hasText: 'support_desk asks to call agents.spawn' })
    .waitFor({ timeout: 90_000 });
  await initialTrace.getButton('Allow for This Run').click();
  await editor.runCommand('View: Toggle Panel Visibility');
  await editor.page.locator('.part.panel').waitFor({ state: 'hidden' });
  hiddenGate.open();
  const notice = editor.getNotification(/r1.* waits for your approval to call price/);
  await notice.getByRole('button', { name: /Show/ }).click();

  const trace = await TracePage.find(editor);
  await expect
    .poll(() => trace.getText('.question'))
    .toMatch(/researcher \(r1\) asks to call price plan: basic/);
  await editor.screenshot('trace-approval');
  await expect.poll(() => trace.frame.evaluate(() => document.hasFocus())).toBe(true);
  await editor.page.keyboard.press('a');
  await editor.page.keyboard.press('Enter');
  await expect.poll(() => trace.getText('.question')).toContain('plan: team');
  for (const key of ['a', 'Tab', 'Enter']) await editor.page.keyboard.press(key);
  await expect.poll(() => trace.getText('.question')).toContain('asks to call pick');
  await trace.getButton('Allow Once').click();
  await trace.frame.getByLabel('Result', { exact: true }).fill('{"colour": "teal"}');
  await trace.getButton('Return').click();
  await trace.waitForStatus('idle');
  expect(await trace.getText('.totals')).toContain('4 tool calls');
  expect(api.requests.findLast(({ agent }) => agent === 'You research.')?.text).toContain('teal');
});

// The SDK takes over a millisecond for each chunk, so 100,000 of them are left to a unit test.
test('after many chunks and a 5 MB result, with a concurrent run, Stop responds and the full result opens', async () => {
  const blockedGate = createGate();
  const trace = await startScriptedRun('Export the ledger', {
    'You run the desk.': [
      {
        ...(replyWithProgram('await tools.client.export({size: 5000000}); return "done"') as object),
        text: Array(2000).fill('ab '),
      },
      { text: ['Still going', blockedGate] },
    ],
  });
  await trace.frame.locator('.streaming', { hasText: 'Still going' }).first().waitFor();

  const secondTrace = await startScriptedRun('Meanwhile', { 'You run the desk.': ['Nothing new.'] });
  await secondTrace.waitForStatus('idle');
  await secondTrace.frame.getByLabel('Run', { exact: true }).selectOption({ label: 'Export the ledger' });
  await trace.waitForStatus('running');
  await trace.getButton('Stop').click();
  await trace.waitForStatus('stopped');
  expect(await trace.frame.evaluate(() => document.body.textContent!.length)).toBeLessThan(50_000);

  await trace.search('the last row');
  await expect.poll(() => trace.getRowTitles()).toEqual(['export']);
  await trace.selectRow('tool', 'export');
  await trace.getButton(/^Open all 5,\d{3},\d{3} characters$/).click();
  await editor.page.locator('.tab.active', { hasText: 'Result.json' }).waitFor();
  await editor.page.keyboard.press('Control+End');
  await editor.page.locator('.statusbar-item', { hasText: 'Ln 3,' }).waitFor();
});
