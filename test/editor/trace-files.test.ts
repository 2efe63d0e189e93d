import { existsSync, readdirSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import axe from 'axe-core';
import type { Frame } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createWideRun, ScriptedRun } from '../support/scripted-run';
import { openEditor } from './support/editor';
import { acceptImportNotice } from './support/runs';
import { TracePage } from './support/trace-page';
import type { Workbench } from './support/workbench';

let editor: Workbench;

beforeAll(async () => {
  editor = await openEditor({
    copy: 'media/examples/support-desk',
    files: { 'newer.agentrun': '{"agentrun":99}\n' },
  });
  // Until the extension is registered, a run file would open as text.
  await editor.openAgentsView();
});
afterAll(() => editor?.close());

async function openRunFile(name: string) {
  await editor.runCommand('View: Close All Editors');
  await editor.page.keyboard.press('F1');
  await editor.quickInput.fill(join(editor.directory, name));
  await editor.getQuickPickRow(name).click();
}

const listStoredRuns = () =>
  readdirSync(join(editor.profile, 'user'), { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('.agentrun'),
  );

const THEME_KINDS = { dark: 'vscode-dark', light: 'vscode-light', contrast: 'vscode-high-contrast' };

async function findViolations(frame: Frame, theme: keyof typeof THEME_KINDS) {
  await frame.locator(`body.${THEME_KINDS[theme]}`).waitFor();
  await frame.evaluate(axe.source);
  const { violations, passes } = await frame.evaluate(() => {
    // A page is transparent, and axe cannot see the editor behind it.
    document.body.style.background = 'var(--vscode-editor-background)';
    return window.axe.run('#root', { runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'], iframes: false });
  });
  expect(passes.find(({ id }) => id === 'color-contrast').nodes.length).toBeGreaterThan(20);
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${theme}, ${id}: ${html.slice(0, 100)} ${failureSummary}`),
  );
}

async function findViolationsInEachTheme(frame: Frame) {
  const results = [];
  for (const theme of ['light', 'contrast', 'dark'] as const) {
    await editor.setTheme(theme);
    results.push(...(await findViolations(frame, theme)));
  }
  return results;
}

test('10,000 tool calls keep their count, and both errors are found after a reload', async () => {
  const run = new ScriptedRun().startAgent('/root', '');
  for (let call = 1; call <= 10_000; call++) {
    const shouldFail = call === 1001 || call === 10_000;
    run.addToolCall(
      '/root',
      'check',
      { call },
      shouldFail ? { error: { message: `Call ${call} failed` } } : { output: 'fine' },
    );
  }
  run.endAgent('/root').end().write(join(editor.directory, 'long.agentrun'));
  await openRunFile('long.agentrun');
  await TracePage.find(editor);
  await editor.reload();

  const trace = await TracePage.find(editor);
  expect(await trace.getText('.totals')).toContain('10,000 tool calls · 2 errors');
  await trace.frame.locator('.rows').press('e');
  await expect.poll(() => trace.getText('.row[aria-selected="true"]')).toContain('Call 1001 failed');
  await trace.frame.locator('.rows').press('Home');
  await expect.poll(() => trace.getText('.row[aria-selected="true"] .title')).toBe('root');
  await trace.frame.locator('.rows').evaluate((rows) => rows.scrollTo(0, rows.scrollHeight));
  await trace.frame.getByText('Call 10000 failed').waitFor();
  await trace.getButton('Errors Only: 2').click();
  await expect
    .poll(() => trace.frame.locator('.row:not(.context) .result').allInnerTexts())
    .toEqual(['Call 1001 failed', 'Call 10000 failed']);
});

test('an integer beyond 2^53 is exact in its row and in the details', async () => {
  const run = new ScriptedRun().startAgent('/root', '');
  run.addToolCall('/root', 'find', { id: 9007199254740993n }, { output: { id: 1234567890123456789n } });
  run.endAgent('/root').end().write(join(editor.directory, 'ids.agentrun'));
  await openRunFile('ids.agentrun');
  const trace = await TracePage.find(editor);
  await trace.selectRow('tool', 'find');
  expect(await trace.getRow('tool', 'find').innerText()).toMatch(/9007199254740993.*1234567890123456789/s);
  await trace.frame.getByText('"id": 1234567890123456789').waitFor();
  await editor.screenshot('large-integer');
});

test('a truncated file opens as unfinished, and can be folded, filtered and zoomed', async () => {
  const path = createWideRun(200).write(join(editor.directory, 'torn.agentrun'));
  truncateSync(path, Math.floor(statSync(path).size * 0.9));
  await openRunFile('torn.agentrun');
  const trace = await TracePage.find(editor);
  await trace.waitForStatus('unfinished');

  await trace.getButton('Fold All').click();
  await expect.poll(() => trace.getRowTitles()).toEqual(['root', 'worker', 'worker', 'worker', 'worker']);
  const getBarWidth = async () =>
    (await trace.getRow('agent', 'worker').nth(1).locator('.bar').boundingBox())!.width;
  const before = await getBarWidth();
  await trace.selectRow('agent', 'worker', 1);
  await editor.page.keyboard.press('z');
  await expect.poll(getBarWidth).toBeGreaterThan(before * 2);
  await editor.page.keyboard.press('0');
  await expect.poll(getBarWidth).toBe(before);
  await trace.getRow('agent', 'worker').nth(1).locator('.bar').hover();
  await editor.page.keyboard.down('Control');
  await editor.page.mouse.wheel(0, -120);
  await editor.page.keyboard.up('Control');
  await expect.poll(getBarWidth).toBeGreaterThan(before * 1.5);

  await trace.frame.getByLabel('Kind').selectOption('tool');
  await trace.search('Record 120 of');
  await expect
    .poll(() => trace.frame.locator('.row:not(.context) .input').allInnerTexts())
    .toEqual(['record: 120']);
});

test('axe finds no violations in a trace or a comparison, in any theme', async () => {
  const recorded = readFileSync('test/fixtures/run-v1/harbour.agentrun', 'utf8');
  editor.write({ 'harbour.agentrun': recorded, 'pounds.agentrun': recorded.replaceAll('12 kg', '26 lb') });
  await openRunFile('harbour.agentrun');
  const trace = await TracePage.find(editor);
  await trace.search('crate 13');
  await trace.selectRow('tool', 'weigh');
  await trace.expandSection('Error');
  const traceViolations = await findViolationsInEachTheme(trace.frame);

  await editor.runCommand('Agent Tree: Compare Runs…');
  await editor.getQuickPickRow('Open a Run File…').click();
  await editor.getQuickPickRow('pounds.agentrun').click();
  const comparison = await editor.waitForWebview('compare');
  await comparison.getByRole('button', { name: 'weigher (scale)' }).click();
  await comparison.locator('.changes ins').first().waitFor();
  expect([...traceViolations, ...(await findViolationsInEachTheme(comparison))]).toEqual([]);
});

test('a file from a newer version is rejected with its name and version', async () => {
  await openRunFile('newer.agentrun');
  const trace = await TracePage.find(editor);
  expect(await trace.getText('[role="alert"]')).toContain('newer.agentrun is a run file of version 99');
});

test('a rehearsal links to its source and graph, and is reopened, renamed, saved and deleted', async () => {
  await editor.runCommand('View: Close All Editors');
  await editor.runCommand('Focus on Agent Trace View');
  let trace = await TracePage.find(editor);
  await editor.screenshot('trace-empty');
  await trace.getButton('Rehearse').click();
  await acceptImportNotice(editor);
  await trace.waitForStatus('completed');
  expect(await trace.getText('.mode-label')).toBe('Rehearsal');

  await trace.search('find_order');
  await trace.frame.getByLabel('Kind').selectOption('tool');
  await trace.getRow('tool', 'find_order').first().dblclick();
  await editor.getTextEditor('tools.py').waitFor();
  await trace.selectRow('agent', 'tracker');
  await trace.getButton('Show in Graph (G)').click();
  const graph = await editor.waitForWebview('graph');
  await graph.locator('.selected[data-path="orders/tracker"]').waitFor();

  await editor.runCommand('View: Close All Editors');
  await editor.reload();
  trace = await TracePage.find(editor);
  await trace.waitForStatus('completed');
  const sidebar = await editor.openAgentsView();
  await editor.runCommand('Agent Tree: Close Run');
  await trace.getButton('Rehearse').waitFor();
  await sidebar.getByRole('treeitem', { name: /Rehearsal, Completed/ }).click();
  await trace.waitForStatus('completed');

  await editor.runCommand('Agent Tree: Rename Run…');
  await editor.page.locator('.quick-input-title', { hasText: 'Rename Run' }).waitFor();
  await editor.submitInput('First try');
  await expect.poll(() => trace.getText('.run-title')).toBe('First try');
  await editor.runCommand('Agent Tree: Save Run As…');
  await expect.poll(() => editor.quickInput.inputValue()).toContain('first-try.agentrun');
  await editor.quickInput.press('Enter');
  const savedPath = join(editor.directory, 'first-try.agentrun');
  await expect.poll(() => existsSync(savedPath) && readFileSync(savedPath, 'utf8')).toContain('"runEnd"');

  expect(listStoredRuns()).toHaveLength(1);
  await sidebar.getByRole('treeitem', { name: /First try/ }).click();
  await editor.page.keyboard.press('Delete');
  await editor.dialog.getByRole('button', { name: 'Delete' }).click();
  await trace.getButton('Rehearse').waitFor();
  expect(listStoredRuns()).toEqual([]);
});
