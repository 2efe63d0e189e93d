import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import {
  buildSpawnStatement,
  type ChatRequest,
  createDelegationScript,
  getChatMessageText,
  type MockApi,
  replyWithProgram,
  startMockApi,
} from '../support/mock-api';
import { SDK_IMPORT } from '../support/runs';
import { ScriptedRun } from '../support/scripted-run';
import { openEditor } from './support/editor';
import { acceptImportNotice, startRunInEditor } from './support/runs';
import { TracePage } from './support/trace-page';
import type { Workbench } from './support/workbench';

const TREE = `${SDK_IMPORT}

@agents.tool
def weigh(crate: int) -> int:
    """Weighs a crate."""
    with open("calls.txt", "a") as file:
        file.write(f"{crate};")
    return crate + 5

scale = agents.Subagent(name="scale", description="Weighs", instructions="You weigh crates.", tools=[weigh])
clerk = agents.Subagent(name="clerk", description="Files", instructions="You file papers on 2027-01-02.")
agent = agents.Agent(
    name="dock", model="mistral-large-4", temperature=0.25, instructions="You lead.", subagents=[scale, clerk]
)
`;
const POUNDS_SOURCE = TREE.replace('crates.', 'crates in pounds.');
const WAIT_OPTIONS = { timeout: 120_000 };

let editor: Workbench;
let api: MockApi;

const buildWeighCall = (crate: number) => `return await tools.client.weigh({crate: ${crate}});`;
const getInstructions = ({ body }: ChatRequest) => getChatMessageText(body.messages[0]!);
const takeRequestingAgents = () => [...new Set(api.requests.splice(0).map(({ agent }) => agent))].sort();
const readCalls = () => (existsSync(join(editor.directory, 'calls.txt')) ? editor.read('calls.txt') : '');
const clickDialogButton = (name: string) =>
  editor.dialog.getByRole('button', { name, exact: true }).click(WAIT_OPTIONS);
const selectQuickPickRow = (text: string | RegExp) => editor.getQuickPickRow(text).click();
const waitForPrompt = (text: string) =>
  editor.page.locator('.quick-input-message', { hasText: text }).waitFor();
const getRunRows = () => editor.page.locator('.pane:has([aria-label^="Runs"]) .monaco-list-row');

/** Shows the recorded run, which is the oldest. */
async function showRecordedRun() {
  await editor.openAgentsView();
  await getRunRows().last().locator('.label-name').click();
  await editor.page.locator('.pane:has([aria-label^="Runs"]) .monaco-list-row.selected').waitFor();
  const trace = await TracePage.find(editor);
  await trace.getRow('agent', 'clerk').waitFor();
  return trace;
}

/** Waits until the run that `action` starts ends with `status`. */
async function waitForNewRun(status: string, action: () => Promise<unknown>) {
  const before = await getRunRows().count();
  await action();
  await expect.poll(() => getRunRows().count(), WAIT_OPTIONS).toBeGreaterThan(before);
  await expect
    .poll(() => getRunRows().first().innerText(), WAIT_OPTIONS)
    .not.toMatch(/Starting|Running|Paused/);
  const trace = await TracePage.find(editor);
  await trace.waitForStatus(status);
  return trace;
}

beforeAll(async () => {
  api = await startMockApi({
    'You lead': createDelegationScript(
      buildSpawnStatement('s', 'scale', 'Weigh crate 7.') +
        buildSpawnStatement('c', 'clerk', 'File the papers.'),
      ({ text }) => `The crate weighs ${/\d+ (?:kg|lb)/.exec(text)}.`,
    ),
    'You file': ['Filed.'],
    'You weigh': (request) => {
      const shouldWeighTwice = getInstructions(request).includes('twice');
      if (request.step === 0) return replyWithProgram(buildWeighCall(7));
      if (request.step === 1 && shouldWeighTwice) return replyWithProgram(buildWeighCall(8));
      return getInstructions(request).includes('pounds')
        ? '26 lb'
        : `${getChatMessageText(request.body.messages.at(-1)!)} kg`;
    },
  });
  editor = await openEditor({
    files: { 'main.py': TREE },
    env: api.env,
    viewport: { width: 1600, height: 1100 },
  });
  await editor.openAgentsView();
  await new TracePage(await startRunInEditor(editor, 'Weigh and file crate 7')).waitForStatus('idle');
  expect(takeRequestingAgents()).toEqual(['You file', 'You lead', 'You weigh']);
  rmSync(join(editor.directory, 'calls.txt'));
}, 300_000);

afterEach(async ({ task }) => {
  if (task.result?.state === 'fail') await editor.screenshot('replay-failure');
  editor.write({ 'main.py': TREE });
  rmSync(join(editor.directory, 'calls.txt'), { force: true });
  api.requests.length = 0;
  await editor.runCommand('Notifications: Clear All Notifications');
});

afterAll(async () => {
  await editor?.close();
  api?.close();
});

test('a replay calls no model and no tool, and an edit opens as a difference of its agent', async () => {
  const trace = await waitForNewRun('completed', () => editor.runCommand('Agent Tree: Replay'));
  expect(await trace.getText('.mode-label')).toBe('Replay');
  expect(await trace.getRow('agent', 'dock').innerText()).toContain('The crate weighs 12 kg.');

  editor.write({ 'main.py': POUNDS_SOURCE });
  await waitForNewRun('failed', () => trace.getButton('Replay').click());
  await editor.page.locator('.tab', { hasText: 'scale: Recorded ↔ Now' }).waitFor();
  await editor.page.locator('.monaco-diff-editor .modified .view-line', { hasText: /in\spounds/ }).waitFor();
  expect([takeRequestingAgents(), readCalls()]).toEqual([[], '']);
  await editor.screenshot('replay-difference');
});

test('a re-run asks first, executes only what changed, and is compared with its origin', async () => {
  editor.write({ 'main.py': POUNDS_SOURCE });
  await waitForNewRun('completed', async () => {
    await editor.runCommand('Agent Tree: Re-run What Changed…');
    expect(await editor.dialog.innerText()).toContain('may spend tokens and call tools');
    await clickDialogButton('Re-run');
  });
  expect([takeRequestingAgents(), readCalls()]).toEqual([['You lead', 'You weigh'], '']);
  const savings = editor.getNotification('From the recording:');
  expect(await savings.innerText()).toMatch(/Live: \d+ model calls, 0 tool calls.*\/root\/s/);
  await editor.screenshot('replay-savings');

  await savings.getByRole('button', { name: 'Compare' }).click();
  const page = await editor.waitForWebview('compare');
  expect(await page.locator('h1').innerText()).toBe('2 of 3 agents differ.');
  expect(await page.locator('.first h3').innerText()).toBe('scale (s): instructions');
  expect(await page.locator('.agent .summary').allInnerTexts()).toEqual(['answer', 'prompt, answer', 'same']);
  expect(await page.locator('.agent [data-figure="Tokens"]').nth(1).innerText()).toBe('220');
  await page.getByRole('button', { name: 'scale (s)' }).click();
  await page.locator('.changes [data-aspect="answer"] ins', { hasText: 'lb' }).waitFor();
  await editor.screenshot('compare');
  await page.locator('.changes [data-aspect="answer"]').getByLabel('Open in the Diff Editor').click();
  await editor.page.locator('.tab', { hasText: 'scale (s): answer' }).waitFor();
});

test('replayed calls are listed before a live tool runs, and can be executed again', async () => {
  editor.write({ 'main.py': TREE.replace('crates.', 'crates twice.') });
  await showRecordedRun();
  await waitForNewRun('completed', async () => {
    await editor.runCommand('Agent Tree: Re-run What Changed…');
    await clickDialogButton('Re-run');
    await editor.dialog.getByText('/root/s: weigh({"crate":7})').waitFor(WAIT_OPTIONS);
    expect(readCalls()).toBe('');
    await editor.screenshot('replay-stale');
    await clickDialogButton('Execute Them Again');
  });
  expect(readCalls()).toBe('7;8;');
});

test('the stale result of an edited tool prompts the user, who can choose a full run', async () => {
  editor.write({ 'main.py': TREE.replace('+ 5', '+ 6') });
  await showRecordedRun();
  await editor.runCommand('Agent Tree: Re-run What Changed…');
  await clickDialogButton('Re-run');
  await editor.dialog.getByText('The code of weigh has changed').waitFor(WAIT_OPTIONS);
  expect(await editor.dialog.innerText()).toMatch(
    /“Execute from Here On” runs.*“Run in Full” starts.*“Use the Recording” serves.*“Stop” ends/s,
  );
  await editor.screenshot('replay-edited-tool');
  const trace = await waitForNewRun('completed', () => clickDialogButton('Run in Full'));
  expect(await trace.getRow('agent', 'dock').innerText()).toContain('The crate weighs 13 kg.');
  expect([takeRequestingAgents(), readCalls()]).toEqual([['You file', 'You lead', 'You weigh'], '7;']);
});

test('a re-run from a step continues with a changed result', async () => {
  const recorded = await showRecordedRun();
  const trace = await waitForNewRun('completed', async () => {
    await recorded.selectRow('tool', 'weigh');
    await recorded.getButton('Re-run from Here…').click();
    await selectQuickPickRow('Change Its Result');
    await waitForPrompt('The result, as JSON');
    expect(await editor.quickInput.inputValue()).toBe('12');
    await editor.submitInput('99');
    await clickDialogButton('Re-run');
  });
  expect(await trace.getRow('agent', 'dock').innerText()).toContain('The crate weighs 99 kg.');
  expect(readCalls()).toBe('');
});

test('a subagent runs in isolation on an entered task, with its inherited settings', async () => {
  await editor.openFile('main.py');
  await waitForNewRun('completed', async () => {
    await editor.page.locator('.codelens-decoration a', { hasText: 'Run alone' }).first().click();
    await editor.getQuickPickRow('Weigh crate 7.').waitFor();
    await editor.screenshot('run-alone');
    await selectQuickPickRow('Run…');
    await editor.page.locator('.quick-input-widget input[placeholder^="Its task"]').waitFor();
    await editor.submitInput('Weigh the big crate.');
  });
  expect(api.requests[0]).toMatchObject({
    body: { model: 'mistral-large-4', temperature: 0.25 },
    text: expect.stringContaining('Weigh the big crate.'),
  });
  expect(takeRequestingAgents()).toEqual(['You weigh']);
});

test('a recorded task is tried several times, or with another model, side by side', async () => {
  const trace = await showRecordedRun();
  await trace.selectRow('agent', 'scale');
  await trace.getButton('Run Alone…').click();
  await selectQuickPickRow('Try Several Times');
  await waitForPrompt('How many times?');
  await editor.submitInput('2');
  const attemptsPage = await editor.waitForWebview('compare');
  await expect
    .poll(() => attemptsPage.locator('.try .answer').allInnerTexts(), WAIT_OPTIONS)
    .toEqual(Array(3).fill('12 kg'));
  expect(await attemptsPage.locator('[data-figure="Tokens"]').allInnerTexts()).toEqual(Array(3).fill('220'));
  expect([takeRequestingAgents(), readCalls()]).toEqual([['You weigh'], '']);
  await editor.screenshot('tries');
  await editor.runCommand('View: Close All Editors');

  await (await showRecordedRun()).getRow('agent', 'scale').click({ button: 'right' });
  await editor.page.getByRole('menuitem', { name: 'Run Alone…' }).click({ delay: 200 });
  await selectQuickPickRow('Try Another Model');
  await selectQuickPickRow('mistral-5-nano');
  const modelsPage = await editor.waitForWebview('compare');
  await modelsPage
    .locator('.try[data-standing="completed"]', { hasText: 'mistral-5-nano' })
    .waitFor(WAIT_OPTIONS);
  expect(api.requests.map(({ body }) => body.model)).toEqual(['mistral-5-nano', 'mistral-5-nano']);
  await editor.runCommand('View: Close All Editors');
});

test('a replay stops at a breakpoint, and so does a subagent that is rehearsed in isolation', async () => {
  const expectStopAtWeigh = async () => {
    await editor.page
      .locator('.debug-call-stack .stack-frame .label', { hasText: 'weigh' })
      .waitFor(WAIT_OPTIONS);
    await editor.page.locator('.debug-toolbar [aria-label^="Continue"]').click();
    await editor.page.locator('.debug-toolbar').waitFor({ state: 'hidden', ...WAIT_OPTIONS });
  };
  await showRecordedRun();
  await editor.goTo('main.py', 4);
  await editor.page.keyboard.press('F9');
  await editor.runCommand('Agent Tree: Replay in the Debugger');
  await expectStopAtWeigh();
  expect(await (await TracePage.find(editor)).getText('.mode-label')).toBe('Replay');

  await editor.runCommand('Agent Tree: Run Alone…');
  await selectQuickPickRow('scale');
  await selectQuickPickRow('Debug a Rehearsal');
  await acceptImportNotice(editor);
  await expectStopAtWeigh();
  const trace = await TracePage.find(editor);
  await trace.waitForStatus('completed');
  expect(await trace.getRow('agent', 'clerk').count()).toBe(0);
  expect([takeRequestingAgents(), readCalls()]).toEqual([[], '']);
  await editor.runCommand('Remove All Breakpoints');
});

test('a subagent of an imported run runs in isolation on its recorded task', async () => {
  const program = { root: editor.directory, file: 'main.py', variable: 'agent' };
  const file = new ScriptedRun({ mode: 'imported', program })
    .startAgent('/root', '')
    .startAgent('/root/deployed', 'clerk', { task: 'File the deployed papers.' })
    .endAgent('/root/deployed', 'Lost them.')
    .endAgent('/root')
    .end()
    .write(join(editor.profile, 'imported.agentrun'));
  await editor.runCommand('View: Toggle Panel Visibility');
  await editor.page.keyboard.press('F1');
  await editor.quickInput.fill(file);
  await selectQuickPickRow('imported.agentrun');
  await editor.page.locator('.tab', { hasText: 'imported.agentrun' }).waitFor();
  const trace = await TracePage.find(editor);
  await trace.selectRow('agent', 'clerk');
  await trace.getButton('Run Alone…').click();
  await selectQuickPickRow('Try Once');
  const attemptsPage = await editor.waitForWebview('compare');
  await expect
    .poll(() => attemptsPage.locator('.answer').allInnerTexts(), WAIT_OPTIONS)
    .toEqual(['Lost them.', 'Filed.']);
  expect(api.requests).toMatchObject([{ text: expect.stringContaining('File the deployed papers.') }]);
  await editor.runCommand('View: Close All Editors');
});

test('a saved run is a test: it fails with the difference, ignores text, and is recorded again', async () => {
  const row = editor.page.locator('.test-explorer .monaco-list-row', { hasText: 'weigh-and-file-crate-7' });
  const waitForOutcome = (outcome: string) =>
    row.and(editor.page.locator(`[aria-label*="${outcome}"]`)).waitFor(WAIT_OPTIONS);
  const runTest = async (outcome: string) => {
    await editor.runCommand('Test: Run All Tests');
    await waitForOutcome(outcome);
  };
  await showRecordedRun();
  await editor.runCommand('Agent Tree: Save as Test…');
  await waitForPrompt('Where in the project?');
  await editor.quickInput.press('Enter');
  await editor.getNotification('Saved tests/runs/').getByRole('button', { name: 'Show in Testing' }).click();
  await row.waitFor();

  const savedPath = 'tests/runs/weigh-and-file-crate-7.agentrun';
  const savedInode = statSync(join(editor.directory, savedPath)).ino;
  await editor.runCommand('Agent Tree: Save as Test…');
  await waitForPrompt('Where in the project?');
  expect(await editor.quickInput.inputValue()).toBe(savedPath.replace('-7', '-7-2'));
  await editor.submitInput(savedPath);
  await editor.dialog.getByText(`Replace ${savedPath}?`).waitFor();
  await editor.screenshot('save-as-test-replace');
  await clickDialogButton('Cancel');
  expect(statSync(join(editor.directory, savedPath)).ino).toBe(savedInode);

  await editor.runCommand('Test: Debug All Tests');
  // A debug session may put its own view in the side bar as it starts.
  await expect
    .poll(
      async () => (await editor.waitForWebview('trace')).locator('.mode-label').allInnerTexts(),
      WAIT_OPTIONS,
    )
    .toEqual(['Replay']);
  await editor.runCommand('Testing: Focus on Test Explorer View');
  await waitForOutcome('Passed');

  const nextDaySource = TREE.replace('01-02', '01-03');
  editor.write({ 'main.py': nextDaySource });
  await runTest('Failed');
  await row.locator('.label').click();
  await editor.page.locator('.monaco-diff-editor .view-line', { hasText: '2027-01-03' }).first().waitFor();
  await editor.screenshot('saved-test');

  await editor.runCommand('Agent Tree: Edit Test Options…');
  await selectQuickPickRow('weigh-and-file');
  await selectQuickPickRow('Ignore Text');
  await waitForPrompt('A regular expression');
  await editor.submitInput(String.raw`\d{4}-\d\d-\d\d`);
  await editor.page.locator('.statusbar-item', { hasText: "Saved the test's options" }).waitFor();
  await runTest('Passed');
  expect([takeRequestingAgents(), readCalls()]).toEqual([[], '']);

  editor.write({ 'main.py': nextDaySource.replace('+ 5', '+ 2 + 3') });
  await runTest('Failed');
  await row.locator('.label').click();
  await editor.page.getByText('The code of weigh has changed').first().waitFor();
  await editor.screenshot('saved-test-edited-tool');
  await editor.page.keyboard.press('Escape');
  await row.click({ button: 'right' });
  await editor.page.getByRole('menuitem', { name: 'Execute Using Profile' }).click({ delay: 200 });
  await selectQuickPickRow('Replay with Real Tools');
  await waitForOutcome('Passed');
  expect([takeRequestingAgents(), readCalls()]).toEqual([[], '7;']);
  rmSync(join(editor.directory, 'calls.txt'));

  editor.write({ 'main.py': nextDaySource.replace('+ 5', '+ 6') });
  await editor.runCommand('Agent Tree: Edit Test Options…');
  await selectQuickPickRow('weigh-and-file');
  await selectQuickPickRow('Always Run the Real Tools');
  await expect
    .poll(() => editor.read('tests/runs/weigh-and-file-crate-7.agentrun'))
    .toContain('"realTools":true');
  await runTest('Failed');
  expect([takeRequestingAgents(), readCalls()]).toEqual([[], '7;']);

  await row.locator('.label').click();
  await editor.page.locator('.zone-widget').getByText('Record Test Again…').click();
  await clickDialogButton('Record Again');
  await editor.getNotification('Recorded weigh-and-file-crate-7.agentrun again.').waitFor(WAIT_OPTIONS);
  await runTest('Passed');
}, 400_000);

test('an invalid run file, and a recording whose program is missing, get a clear message', async () => {
  editor.write({ 'notes.agentrun': 'Not a run.\n' });
  await editor.runCommand('Agent Tree: Edit Test Options…');
  await selectQuickPickRow('notes');
  await editor.getNotification(/notes\.agentrun is not/).waitFor();

  await showRecordedRun();
  rmSync(join(editor.directory, 'main.py'));
  await editor.runCommand('Agent Tree: Replay');
  await editor.getNotification('Cannot find the program of this recording').waitFor();
});
