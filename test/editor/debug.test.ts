import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { buildSpawnStatement, replyWithProgram, replyWithWait, startMockApi } from '../support/mock-api';
import { isProcessAlive } from '../support/processes';
import {
  createRefundScripts,
  findRefundTreeLine,
  parsePaidAmounts,
  REFUND_TREE,
} from '../support/refund-tree';
import { openEditor } from './support/editor';
import { GraphPage } from './support/graph-page';
import { acceptImportNotice, waitForRunStatus } from './support/runs';

let api;
let editor;

const getFrames = () => editor.page.locator('.debug-call-stack .stack-frame .label');
const waitForStopAt = (name) =>
  editor.page
    .locator('.debug-call-stack .stack-frame .label', { hasText: name })
    .first()
    .waitFor({ timeout: 90_000 });
const getVariable = (name) =>
  editor.page
    .locator('.debug-variables .monaco-list-row', {
      has: editor.page.locator('.name', { hasText: new RegExp(`^${name}\\b`) }),
    })
    .first();
const clickToolbarButton = (label) =>
  editor.page.locator(`.debug-toolbar [aria-label^="${label}"]`).first().click();
const waitForSessionEnd = () =>
  editor.page.locator('.debug-toolbar').waitFor({ state: 'hidden', timeout: 90_000 });

async function setBreakpoint(text) {
  await editor.goTo('main.py', findRefundTreeLine(text));
  await editor.page.keyboard.press('F9');
  await editor.getTextEditor('main.py').locator('[class*="codicon-debug-breakpoint"]').first().waitFor();
}

async function startLiveDebug(scripts) {
  Object.assign(api.agents, scripts);
  await editor.runCommand('Agent Tree: Debug…');
  await editor.getQuickPickRow('Run…').click();
  await editor.page.locator('.quick-input-widget input[placeholder^="Your message"]').waitFor();
  await editor.submitInput('Refund me.');
}

beforeAll(async () => {
  api = await startMockApi();
  editor = await openEditor({
    files: { 'main.py': REFUND_TREE },
    settings: { 'workbench.editor.revealIfOpen': true },
    viewport: { width: 1600, height: 1300 },
    env: api.env,
    extensions: [resolve('test/fixtures/debugpy-extension')],
  });
});
let failedTest: string | undefined;
// Fails fast: a session left paused would make every later test time out.
beforeEach(() => expect(failedTest, 'an earlier test failed').toBeUndefined());
afterEach(async ({ task }) => {
  if (task.result?.state === 'fail') {
    failedTest ??= task.name;
    await editor.screenshot(`failed ${task.name}`);
  }
  if (editor.page.isClosed()) return;
  await editor.runCommand('Remove All Breakpoints');
  rmSync(join(editor.directory, 'ledger.txt'), { force: true });
});
afterAll(async () => {
  await editor?.close();
  api.close();
});

test('F5 needs no launch.json, and stops a rehearsal at a breakpoint set on the graph', async () => {
  await editor.openFile('main.py');
  const graph = await GraphPage.open(editor);
  await graph.select('manager');
  await editor.page.keyboard.press('F9');
  await graph.getCard('manager').getByLabel('Breakpoint').waitFor();
  await editor.goTo('main.py', findRefundTreeLine('manager = '));
  await editor.getTextEditor('main.py').locator('.codicon-debug-breakpoint').waitFor();

  await editor.page.keyboard.press('F5');
  await editor.page
    .locator('.quick-input-list .focused', { hasText: 'Free, with no key. The model' })
    .waitFor();
  await editor.page.keyboard.press('Enter');
  await acceptImportNotice(editor);
  await waitForStopAt('start manager');
  await editor.page.locator('.pane-header', { hasText: 'Watch' }).click();
  // VS Code may not focus the next stop while it is still processing this one.
  await editor.page.locator('.debug-variables .monaco-list-row .name').first().waitFor();
  await clickToolbarButton('Step Into');
  await waitForStopAt('model mistral-large-4');
  expect(await getFrames().allInnerTexts()).toContain('manager (/root/manager)');
  const trace = await editor.waitForWebview('trace');
  await trace.getByRole('button', { name: 'Resume' }).click();
  await waitForRunStatus(trace, 'completed');
  await waitForSessionEnd();
  expect(api.paths).toEqual([]);
});

test("a stop on a grandchild's tool shows the call stack; a changed argument reaches the root", async () => {
  await setBreakpoint('async def refund');
  await startLiveDebug(createRefundScripts([40]));
  await waitForStopAt('refund');
  expect(await getFrames().allInnerTexts()).toEqual([
    'refund',
    'clerk (/root/m/c1)',
    'manager (/root/m)',
    'desk (/root)',
  ]);
  await expect.poll(async () => (await GraphPage.find(editor)).getSelectedPath()).toBe('manager/clerk');

  await getVariable('args').locator('.monaco-tl-twistie').click();
  await getVariable('amount').locator('.value').dblclick();
  await editor.page.locator('.debug-variables input').fill('25');
  await editor.page.keyboard.press('Enter');
  await getVariable('amount').getByText('25').waitFor();
  await editor.screenshot('debugger');
  await clickToolbarButton('Step Out');
  await waitForStopAt('answer to /root/m');
  await clickToolbarButton('Continue');
  await waitForSessionEnd();
  expect(api.requests.at(-1).text).toContain('paid-25');
  expect(parsePaidAmounts(editor.read('ledger.txt'))).toEqual([25]);
  const trace = await editor.waitForWebview('trace');
  await trace.getByLabel('Search the run').fill('amount');
  await trace.locator('.row[data-kind="tool"]', { hasText: 'changed' }).waitFor();
});

test('three parallel instances each stop at one breakpoint', async () => {
  await setBreakpoint('async def refund');
  await startLiveDebug(createRefundScripts([1, 2, 3]));
  const argsValue = getVariable('args').locator('.value');
  const seenValues = new Set();
  while (seenValues.size < 3) {
    await waitForStopAt('refund');
    await expect.poll(async () => seenValues.has(await argsValue.innerText())).toBe(false);
    seenValues.add(await argsValue.innerText());
    await clickToolbarButton('Continue');
  }
  await waitForSessionEnd();
  expect([...seenValues].sort()).toEqual(['{"amount":1}', '{"amount":2}', '{"amount":3}']);
});

test("debugpy stops inside a tool's body, and the pause does not time out a wait", async () => {
  await setBreakpoint('return {"receipt"');
  const WAIT_MS = 8000;
  const requestsBefore = api.requests.length;
  await startLiveDebug({
    ...createRefundScripts([40]),
    'You are the desk': [
      replyWithProgram(buildSpawnStatement('m', 'manager')),
      replyWithWait(WAIT_MS),
      'Done.',
    ],
    'You are the manager': [replyWithProgram('await tools.client.refund({amount: 4});'), 'Refunded.'],
  });
  await waitForStopAt('refund');
  await getVariable('ledger').waitFor();
  const stoppedAt = Date.now();
  await expect.poll(() => Date.now() - stoppedAt).toBeGreaterThan(WAIT_MS);
  await clickToolbarButton('Continue');
  await waitForSessionEnd();
  const lastRequest = api.requests
    .slice(requestsBefore)
    .findLast(({ agent }) => agent === 'You are the desk');
  expect(lastRequest.text).toContain('Refunded.');
  expect(lastRequest.text).not.toContain('"timeout"');
});

test('Restart, Stop and closing the window each end the stopped process', async () => {
  const readPids = () => editor.read('ledger.txt').match(/\d+$/gm).map(Number);
  await setBreakpoint('clerk = ');
  await startLiveDebug(createRefundScripts([5], 'await tools.client.refund({amount: 9});'));
  await waitForStopAt('start clerk');
  await clickToolbarButton('Restart');
  await expect.poll(() => readPids().length, { timeout: 90_000 }).toBe(2);
  await waitForStopAt('start clerk');
  expect(readPids().map(isProcessAlive)).toEqual([false, true]);
  await clickToolbarButton('Stop');
  await waitForSessionEnd();
  await expect.poll(() => readPids().some(isProcessAlive)).toBe(false);

  await startLiveDebug({});
  await waitForStopAt('start clerk');
  await editor.page.goto('about:blank');
  await editor.page.close();
  await expect.poll(() => readPids().map(isProcessAlive)).toEqual([false, false, false]);
});
