import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { SKILL_ID, startMockAccountApi, VALID_API_KEY } from '../support/mock-account-api';
import { otlpFixtures, postSpans, readRecordedSpans } from '../support/spans';
import { sdkPython } from '../support/tools';
import { runWorker } from '../support/worker';
import { openEditor } from './support/editor';
import { GraphPage } from './support/graph-page';
import { TracePage } from './support/trace-page';
import type { Workbench } from './support/workbench';

const source = readFileSync(`${otlpFixtures}/main.py`, 'utf8');
const SHARED_MEMORY = `from mistralai.agents import agents
from pydantic import BaseModel

seen = []


class Note(BaseModel):
    text: str


@agents.tool(name="remember", description="Keeps a note.", input_schema=Note)
async def remember(args: Note) -> int:
    seen.append(args.text)
    return 1


@agents.tool(name="recall", description="Counts the notes.", input_schema=Note)
async def recall(args: Note) -> int:
    return len(seen)


writer = agents.Subagent(name="writer", description="d", instructions="i", tools=[remember])
reader = agents.Subagent(name="reader", description="d", instructions="i", tools=[recall])
agent = agents.Agent(name="clerk", model="mistral-large-4", instructions="i", subagents=[writer, reader])
`;

let editor: Workbench;
let studio: Awaited<ReturnType<typeof startMockAccountApi>>;
let workspaceServer: typeof studio;

beforeAll(async () => {
  [studio, workspaceServer] = await Promise.all([startMockAccountApi(), startMockAccountApi()]);
  editor = await openEditor({
    files: {
      'main.py': source
        .replace('mistral-large-4', 'mistral-small-2409')
        .replace('[foreman]', '[foreman], harness=agents.Harness(sandbox=agents.BashkitSandbox())'),
      'bare.otlp.json': readFileSync(`${otlpFixtures}/without-content.json`),
      '.vscode/tasks.json': JSON.stringify({
        version: '2.0.0',
        tasks: [
          {
            label: 'Ship it',
            type: 'agent-tree',
            command: 'deploy',
            args: ['--name', 'staging'],
            problemMatcher: [],
          },
        ],
      }),
      '.env': 'CARGO_TOKEN=the ships\n',
      '.vscode/settings.json': JSON.stringify({
        'agentTree.apiUrl': workspaceServer.url,
        'agentTree.python': sdkPython,
      }),
    },
    settings: {
      'agentTree.apiUrl': studio.url,
      'agentTree.tracePort': 0,
      'terminal.integrated.gpuAcceleration': 'off',
    },
    env: {
      MISTRAL_API_URL: studio.url,
      SERVER_URL: studio.url,
      AGENTS_SDK_DEPLOY_CONTROL_PLANE_URL: studio.url,
    },
  });
});
afterAll(async () => {
  await editor?.close();
  studio.close();
  workspaceServer.close();
});

const pollValue = <Value>(read: () => Value) => expect.poll(read, { timeout: 60_000 });
const clickNotificationButton = (notification: string | RegExp, button: string) =>
  editor.getNotification(notification).getByRole('button', { name: button, exact: true }).click();
const clearNotifications = () => editor.runCommand('Notifications: Clear All Notifications');
const getSourceText = async () =>
  (await editor.getTextEditor('main.py').locator('.view-lines').innerText()).replaceAll('\u00a0', ' ');
const getTokenCount = (trace: TracePage) => trace.frame.locator('.totals').getAttribute('data-tokens');

async function getAgentCount(trace: TracePage) {
  await trace.frame.getByLabel('Search the run').waitFor();
  return /(\d+) agents?/.exec(await trace.getText('.totals'))?.[1];
}

describe('the account', () => {
  test('is not contacted without a key, and accepts only a valid key', async () => {
    await editor.openFile('main.py');
    await editor.getTextEditor('main.py').locator('.codelens-decoration').first().waitFor();
    expect(studio.requests).toEqual([]);

    await editor.runCommand('Agent Tree: Set API Key');
    await editor.submitInput('a-wrong-key');
    await editor.page.locator('.quick-input-message', { hasText: 'Mistral rejected this key' }).waitFor();
    await editor.submitInput(VALID_API_KEY);
    await editor.getNotification('The key works. Its account has 5 models.').waitFor();
    expect(workspaceServer.requests).toEqual([]);
  });

  test('warns of a deprecated model, and its fix writes the replacement', async () => {
    await editor.getTextEditor('main.py').locator('.squiggly-warning').waitFor();
    await editor.goTo('main.py', 18, 50);
    await editor.page.keyboard.press('Control+.');
    await editor.page.locator('.action-widget', { hasText: 'Change model to "mistral-5-flash"' }).waitFor();
    await editor.screenshot('production-deprecated');
    await editor.page.keyboard.press('Enter');
    await pollValue(getSourceText).toContain('model="mistral-5-flash"');
    await editor.getTextEditor('main.py').locator('.squiggly-warning').waitFor({ state: 'detached' });
  });

  test('completes a model with its context size', async () => {
    await editor.goTo('main.py', 18, 45);
    await editor.page.keyboard.press('Control+Space');
    const rows = editor.page.locator('.suggest-widget .monaco-list-row');
    await rows.filter({ hasText: 'mistral-large-latest' }).filter({ hasText: '256k context' }).waitFor();
    await editor.screenshot('production-completion');
    expect(await rows.filter({ hasText: 'mistral-embed' }).count()).toBe(0);
    await rows.filter({ hasText: 'mistral-large-latest' }).click();
    await pollValue(getSourceText).toContain('model="mistral-large-latest", instructions');
  });

  test("offers the account's models, connectors and skills in the inspector", async () => {
    const graph = await GraphPage.open(editor);
    await graph.select('foreman');
    await graph.getField('model').hover();
    await graph.getButton('Override model').click();
    const getPickerButton = (name: string) => graph.frame.getByRole('button', { name }).first();
    await getPickerButton('plain-talker').waitFor();
    await editor.screenshot('production-picker');
    await getPickerButton('plain-talker').click();
    await graph.dialog.getByRole('button', { name: 'Apply' }).click();
    await pollValue(() => graph.getField('model').locator('.field-value').innerText()).toContain(
      'plain-talker',
    );
    await graph.frame.getByText('cannot call tools').first().waitFor();

    await graph.select('foreman/weigher');
    for (const [field, name] of [
      ['connectors', 'tide_tables'],
      ['skills', 'knots'],
    ]) {
      await graph.getField(field).hover();
      await graph.getButton(`Add to ${field}`).click();
      await graph.frame.locator('input:focus').fill(name.slice(0, 4));
      await getPickerButton(name).click();
      await pollValue(() => graph.getField(field).getAttribute('data-state')).not.toMatch(
        /default|inherited/,
      );
    }
    await editor.runCommand('File: Save All');
    await pollValue(() => editor.read('main.py')).toContain(
      `agents.RegistrySkill(id="${SKILL_ID}", version=3)`,
    );
    expect(editor.read('main.py')).toContain('"tide_tables"');
    editor.write({ 'main.py': source });
    await editor.runCommand('View: Close All Editors');
  });
});

describe('a deployed run', () => {
  const openRunSearch = () => editor.runCommand('Agent Tree: Open Deployed Run');
  const selectQuickPickRow = (text: string | RegExp) => editor.getQuickPickRow(text).click();

  /**
   * The quick pick recycles its rows, so this waits for the run list to disappear before it clicks `name`.
   */
  async function selectOption(name: string) {
    await editor.getQuickPickRow('Time: ').waitFor({ state: 'detached' });
    await editor.page.locator('.quick-input-list').getByText(name, { exact: true }).click();
  }

  test('is found on a later page, and opens in the trace and on the graph', async () => {
    await openRunSearch();
    await editor.getQuickPickRow('Question 1').waitFor();
    await editor.screenshot('production-search');
    await editor.quickInput.fill('Question 14');
    await selectQuickPickRow('Load More');
    studio.faults.push({ on: '/spans', status: 429, headers: { 'retry-after': '0' } });
    await selectQuickPickRow('Question 14');

    const trace = await TracePage.find(editor);
    await trace.waitForStatus('completed');
    expect(studio.requests.filter(({ path }) => path.endsWith('ae/spans')).length).toBe(4);
    expect([await getAgentCount(trace), await getTokenCount(trace)]).toEqual(['4', '1320']);
    expect((await trace.getNotices()).join()).toContain('Imported runs cannot be replayed');
    const graph = await GraphPage.find(editor);
    await pollValue(() => graph.getCard('foreman/weigher').getAttribute('data-status')).toBe('completed');
    await trace.selectRow('agent', 'weigher');
    expect(await (await trace.expandSection('Task')).innerText()).toContain('Weigh crate 7');
    await editor.screenshot('production-deployed');

    await trace.search('masked:CARGO_TOKEN');
    await trace
      .getRow('agent', 'helper')
      .locator('.input', { hasText: 'Count [masked:CARGO_TOKEN]' })
      .waitFor();
    await trace.search('');
  });

  test('is filtered by status, time and agent, including an empty result', async () => {
    await openRunSearch();
    await editor.getQuickPickRow('Question 1').waitFor();
    await selectQuickPickRow('Status: any');
    await selectOption('failed');
    await editor.getQuickPickRow('Question 20').waitFor();
    await selectQuickPickRow('Agent: any');
    await selectOption("pilot's mate");
    await editor.getQuickPickRow('Question 15').filter({ hasText: '1 run' }).waitFor();
    await selectQuickPickRow('Time: last 24 hours');
    await selectOption('last hour');
    await editor.getQuickPickRow('No run matches').waitFor();
    await selectQuickPickRow('Time: last hour');
    await selectOption('last 7 days');
    await editor.getQuickPickRow('Question 15').waitFor();
    await editor.page.keyboard.press('Escape');
  });

  test('names the role required to read traces, and a download can be cancelled', async () => {
    await clearNotifications();
    studio.faults.push({ on: 'search', status: 403 });
    await openRunSearch();
    await editor
      .getNotification(/not allowed.*Observability Viewer/)
      .getByRole('button', { name: 'Set API Key' })
      .waitFor();

    studio.faults.push({ on: '/spans' });
    await openRunSearch();
    await selectQuickPickRow('Question 15');
    await clickNotificationButton('Reading the trace', 'Cancel');
    await editor.getNotification('Reading the trace').waitFor({ state: 'detached' });
    expect(await editor.getNotification('cannot be opened').count()).toBe(0);
  });
});

describe('OTLP', () => {
  test('a run is exported and opened again, and a file without content says so', async () => {
    await editor.runCommand('Agent Tree: Export Run as OTLP');
    await pollValue(() => editor.quickInput.inputValue()).toContain('run.otlp.json');
    await editor.quickInput.press('Enter');
    await editor.getNotification('exported to run.otlp.json').waitFor();

    for (const [name, notice] of [
      ['bare.otlp.json', 'were not recorded'],
      ['run.otlp.json', 'Imported from run.otlp.json'],
    ]) {
      const trace = await TracePage.find(editor);
      const getDisplayedRun = () => trace.frame.locator('.trace').getAttribute('data-vscode-context');
      const before = await getDisplayedRun();
      await editor.runCommand('Agent Tree: Open OTLP File');
      await editor.getQuickPickRow(name).click();
      await pollValue(getDisplayedRun).not.toBe(before);
      await pollValue(async () => (await trace.getNotices()).join()).toContain(notice);
      expect([await getAgentCount(trace), await getTokenCount(trace)]).toEqual(['4', '1320']);
    }
  });

  test('spans from two Python processes join into one live tree', async () => {
    await clearNotifications();
    await editor.runCommand('Agent Tree: Close Run');
    await editor.runCommand('Agent Tree: Listen for Traces');
    await clickNotificationButton('Listening for traces at', 'Copy Worker Settings');
    const clipboardText = await vi.waitUntil(
      () => editor.page.evaluate(() => navigator.clipboard.readText()),
      30_000,
    );
    const settings = Object.fromEntries(
      clipboardText
        .trim()
        .split('\n')
        .map((line) => line.split('=')),
    );

    const picklePath = join(editor.profile, 'spans.pickle');
    await runWorker(settings, '--hand-over', picklePath);
    const trace = await TracePage.find(editor);
    await trace.waitForStatus('completed');
    expect(await getAgentCount(trace)).toBe('1');
    await runWorker(settings, '--take-over', picklePath);
    await pollValue(() => getAgentCount(trace)).toBe('4');
    await trace.search('It is 12 kg');
    expect(await trace.getRow('agent', 'weigher').getAttribute('aria-level')).toBe('3');
    await trace.search('');
    await editor.page.locator('.statusbar-item', { hasText: '1 trace' }).waitFor();

    await postSpans(settings.OTEL_TRACES_ENDPOINT, readRecordedSpans('without-content').slice(0, 14));
    await trace.waitForStatus('running');
    await editor.screenshot('production-live');
    await editor.runCommand('Agent Tree: Stop Listening for Traces');
    await trace.waitForStatus('unfinished');
  });
});

describe('tasks', () => {
  const getTerminalText = async () =>
    (await editor.page.locator('.terminal-wrapper.active .xterm-rows').innerText()).replace(/\s+/g, ' ');

  beforeAll(async () => {
    // Without a key, the SDK's commands stop before they contact anything.
    await editor.runCommand('Agent Tree: Forget API Key');
    editor.write({ 'main.py': SHARED_MEMORY });
    await editor.openFile('main.py');
    await editor.getTextEditor('main.py').locator('.squiggly-warning').first().waitFor();
  });

  test("Serve shows state shared through memory, then runs the SDK's command", async () => {
    await editor.runCommand('Agent Tree: Serve');
    await pollValue(() => editor.dialog.innerText()).toMatch(/clerk has 1 problem.*main\.py:\d+: .*seen/s);
    await editor.screenshot('production-serve');
    await editor.dialog.getByRole('button', { name: 'Serve Anyway' }).click();
    await pollValue(getTerminalText).toContain('Cannot start `agents serve`');
  });

  test('Deploy starts nothing until it is confirmed, and takes arguments from tasks.json', async () => {
    await editor.runCommand('Agent Tree: Deploy');
    await editor.dialog.getByRole('button', { name: 'Cancel' }).click();
    await pollValue(getTerminalText).toContain('Nothing was started.');

    await editor.runCommand('Tasks: Run Task');
    await editor.getQuickPickRow('Ship it').click();
    await editor.dialog.getByRole('button', { name: 'Deploy Anyway' }).click();
    await pollValue(getTerminalText).toMatch(/deploy --name staging.*Cannot deploy:/);
  });
});
