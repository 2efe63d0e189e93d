import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { getMessageIds } from '../../../src/trace/details/conversation';
import { buildTraceDetails, getFullBlock } from '../../../src/trace/details/describe';
import { createTextBlock } from '../../../src/trace/details/section';
import { openRunFile } from '../../../src/trace/store/run-file';
import { RowBrowser } from '../../../src/trace/view/row-browser';
import { clampRange, computeTicks, zoomRange } from '../../../webview/trace/rows/time-range';
import { createWideRun, ScriptedRun } from '../../support/scripted-run';
import { createTempDirectory } from '../../support/temp-directory';

async function openBrowser(run: ScriptedRun) {
  const { file, index } = await openRunFile(run.write(join(createTempDirectory(), 'a.agentrun')));
  const browser = new RowBrowser(index, file);
  const getTitles = () =>
    browser.getRowList().rows.map((row) => `${row.guides}${row.title}${row.context ? '?' : ''}`);
  const searchTitles = async (text: string) => {
    browser.setFilter({ text });
    await browser.search?.scanNewEvents();
    browser.invalidate();
    return getTitles().flatMap((title) => (title.endsWith('?') ? [] : [title.replace(/^[| ]*/, '')]));
  };
  return { browser, index, record: { index, store: file }, getTitles, searchTitles };
}

function createSampleRun() {
  const run = new ScriptedRun()
    .startAgent('/root', '')
    .startAgent('/root/a', 'clerk', { task: 'Find it', context: 'forked' });
  run.endModelCall(run.startModelCall('/root/a', 'Mind the "gap"\nplease'), 'First');
  run.addToolCall('/root/a', 'read', { file: 'x' }, { output: `${'filler '.repeat(9000)}NÉEDLE` });
  run.addToolCall('/root', 'pay', {}, { error: { message: 'refused', traceback: 'File "/p/t.py", line 3' } });
  return run.endAgent('/root/a', 'Found').end();
}

describe('rows', () => {
  test('fold, and a filter looks inside folds without losing them', async () => {
    const { browser, index, getTitles } = await openBrowser(createSampleRun());
    expect(getTitles()).toEqual(['root', '|clerk', '||mistral-large-4', '| read', ' pay']);
    browser.toggleFold(index.spans[1]!);
    browser.setFilter({ kind: 'tool', agent: 'clerk' });
    expect(getTitles()).toEqual(['root?', ' clerk?', '  read']);
    browser.setFilter({ kind: null, agent: '' });
    expect(getTitles()).toEqual(['root', '|clerk', ' pay']);
    browser.setFilter({ errors: true });
    expect(getTitles()).toEqual(['root?', ' pay']);
    browser.select(index.spans[3]);
    expect(browser.getRowList()).toMatchObject({ count: 5, reveal: 3, matches: undefined });
  });

  test('support tree keyboard navigation', async () => {
    const { browser } = await openBrowser(createSampleRun());
    const moves = [1, 'in', 'in', 'out', 'out', 1, 'first', 'nextError', 50] as const;
    const visited = moves.map((move) => {
      browser.moveSelection(move);
      return browser.selected?.name;
    });
    expect(visited).toEqual([
      'root',
      'clerk',
      'mistral-large-4',
      'clerk',
      'clerk',
      'pay',
      'root',
      'pay',
      'pay',
    ]);
  });

  test('are sent a window at a time, which goes to the selection', async () => {
    const { browser } = await openBrowser(createWideRun(5000));
    browser.moveSelection('last');
    const { count, first, rows, reveal } = browser.getRowList();
    expect([count, first + rows.length, reveal, rows.length]).toEqual([5101, 5101, 5100, 120]);
    expect(browser.getRowList().reveal).toBeUndefined();
  });

  test('match a search by content, but not by run-file keywords', async () => {
    const { searchTitles } = await openBrowser(createSampleRun());
    expect(await searchTitles('néedle')).toEqual(['read']);
    expect(await searchTitles('"gap"\nplease')).toEqual(['mistral-large-4']);
    expect(await searchTitles('You are /root/a')).toEqual(['mistral-large-4']);
    expect(await searchTitles('t.py')).toEqual(['pay']);
    expect(await searchTitles('stepEnd')).toEqual([]);
    expect(await searchTitles('.*')).toEqual([]);
  });
});

describe('details', () => {
  const expansionState = { open: { Transcript: true, 'System prompt': true }, pages: {} };

  test('of an agent hold its task, result, transcript and prompt', async () => {
    const { record, index } = await openBrowser(createSampleRun());
    const { sections } = buildTraceDetails(record, index.spans[1], expansionState);
    expect(
      Object.fromEntries(sections.map(({ title, blocks }) => [title, blocks.map(({ text }) => text)])),
    ).toEqual({
      Task: ['Find it'],
      Returned: ['Found'],
      Transcript: ['Mind the "gap"\nplease', 'First'],
      'System prompt': ['You are /root/a.'],
    });
    expect(sections[0]!.hint).toBe("it began with its parent's conversation");
  });

  test('truncate a long value, report its length, and provide the full text', async () => {
    const { record, index } = await openBrowser(createSampleRun());
    const [block] = buildTraceDetails(record, index.spans[3], expansionState).sections.at(-1)!.blocks;
    expect([block!.text.length, block!.length]).toEqual([12_000, 63_006]);
    expect(getFullBlock(record, index.spans[3], 'Result', 0)?.text.endsWith('NÉEDLE')).toBe(true);
  });

  test('show the arguments that really ran, and keep the original', async () => {
    const run = new ScriptedRun().startAgent('/root', '');
    const step = run.startStep('/root', 'tool', 'pay', { input: 150 });
    const { record, index } = await openBrowser(
      run.emit('change', { step, what: 'input', original: 150, value: 7 }),
    );
    const { sections } = buildTraceDetails(record, index.spans[1], expansionState);
    expect(index.spans[1]!.input).toBe('7');
    expect(sections.map(({ blocks }) => blocks.map(({ text }) => text))).toEqual([['7'], ['150', '7']]);
  });

  test('rebuild a request that keeps only part of an earlier one', () => {
    const run = new ScriptedRun().startAgent('/root', '');
    const addModelCall = (messages: string[], step?: string, count?: number) =>
      run.startStep('/root', 'model', 'm', { request: { messages, prefix: step && { step, count } } });
    const last = addModelCall(['z'], addModelCall(['d', 'e'], addModelCall(['a', 'b', 'c']), 3), 2);
    const index = run.buildIndex();
    expect(getMessageIds(index, index.steps.get(last)!)).toEqual(['a', 'b', 'z']);
  });

  test('format JSON without rounding an id', () => {
    expect(createTextBlock('{"a":1}').text).toBe('{\n  "a": 1\n}');
    expect(createTextBlock('{"id":12345678901234567891}').text).toContain('12345678901234567891');
  });
});

test('the time axis zooms about a point, stays inside the run, and has round ticks', () => {
  expect(zoomRange({ from: 0, to: 1000 }, 2, 1)).toEqual({ from: 500, to: 1000 });
  expect(clampRange({ from: 900, to: 1200 }, 1000)).toEqual({ from: 700, to: 1000 });
  expect(clampRange({ from: -5, to: 1200 }, 1000)).toBeUndefined();
  expect(computeTicks({ from: 0, to: 6100 }, 4).map(({ label }) => label)).toEqual([
    '0',
    '2 s',
    '4 s',
    '6 s',
  ]);
});
