import { describe, expect, onTestFinished, test } from 'vitest';
import { calculateCost, DEFAULT_PRICES } from '../../../src/trace/cost';
import { buildTraceDetails } from '../../../src/trace/details/describe';
import { collectFindings } from '../../../src/trace/findings';
import { formatCost, formatDuration, formatTokens } from '../../../src/trace/format';
import { RUN_LIMITS } from '../../../src/trace/limits';
import { renderTotals, renderTree } from '../../../src/trace/render-tree';
import { summarizeRun } from '../../../src/trace/summary';
import { ScriptedRun } from '../../support/scripted-run';

function createThreeLevelRun() {
  const run = new ScriptedRun()
    .startAgent('/root', '')
    .startAgent('/root/c', 'chief')
    .startAgent('/root/c/x', null);
  run.endModelCall(run.startModelCall('/root'), 'a', { input: 1000, cached: 400, output: 100 });
  run.endModelCall(run.startModelCall('/root/c/x', 'm', 'home-made'), 'b');
  return run.addToolCall('/root/c', 'weigh', { crate: 7 });
}

describe('totals', () => {
  test('add up the tree, while the summary gives each instance its own', () => {
    const index = createThreeLevelRun()
      .endAgent('/root/c/x')
      .endAgent('/root/c')
      .endAgent('/root', 'Bye')
      .end()
      .buildIndex();
    expect([...index.instances.values()].map((agent) => index.getInstanceSpan(agent).tokens)).toEqual([
      1210, 110, 110,
    ]);
    expect(summarizeRun(index)).toMatchObject({
      status: 'completed',
      text: 'Bye',
      instances: [
        { path: '/root', node: '', modelCalls: 1, toolCalls: 0, inputTokens: 1000, outputTokens: 100 },
        { path: '/root/c', node: 'chief', status: 'completed', modelCalls: 0, toolCalls: 1, inputTokens: 0 },
        { path: '/root/c/x', node: null, modelCalls: 1, inputTokens: 100, outputTokens: 10 },
      ],
      totals: { costUsd: null },
    });
  });

  test('charge cached input at its own price, and never guess a missing one', () => {
    const tokens = { input: 1e6, cached: 4e5, output: 1e5 };
    expect(calculateCost('mistral-large-4', tokens, DEFAULT_PRICES)).toBeCloseTo(0.42 + 0.028 + 0.21);
    expect(calculateCost('mine', tokens, { mine: { input: 1, output: 2 } })).toBeCloseTo(1.2);
    expect(calculateCost('constructor', tokens, DEFAULT_PRICES)).toBeUndefined();

    const index = createThreeLevelRun().buildIndex();
    expect(formatCost(index.totals)).toBe('$0.0007 + unknown');
    expect(formatCost(index.getInstanceSpan(index.instances.get('/root/c')!))).toBe('cost unknown');
    index.setPrices({ ...DEFAULT_PRICES, 'home-made': { input: 1e4, output: 0 } });
    expect([formatCost(index.totals), index.totals.tokens]).toEqual(['$1.00', 1210]);
  });

  test('charge nothing for an answer from a recording', () => {
    const run = new ScriptedRun().startAgent('/root', '');
    run.endStep(run.startModelCall('/root'), {
      usage: { input: 900, cached: 0, output: 100 },
      served: 'recording',
    });
    expect(renderTotals(run.buildIndex())).toContain('1k tokens (1k recorded) · $0 ·');
  });

  test('count an error once, though the program around it fails too', () => {
    const run = new ScriptedRun().startAgent('/root', '');
    const parent = run.startStep('/root', 'program', 'run_typescript');
    run.endStep(run.startStep('/root', 'tool', 'pay', { parent }), { error: { message: 'no' } });
    expect(run.endStep(parent, { error: { message: 'no' } }).buildIndex().totals.errors).toBe(1);
  });

  test.each([
    [formatDuration(999.6), '1.0 s'],
    [formatDuration(59_990), '1 min'],
    [formatTokens(999_990), '1M'],
    [formatTokens(9420), '9.4k'],
  ])('are rounded correctly at unit boundaries: %s', (actual, expected) => expect(actual).toBe(expected));
});

test('an agent is blocked, waiting or running by its open steps, and wakes for another turn', () => {
  const run = new ScriptedRun().startAgent('/root', '');
  const getStatus = () => run.buildIndex().roots[0]!.status;
  const wait = run.startStep('/root', 'wait', 'wait');
  expect(getStatus()).toBe('waiting');
  const approval = run.startStep('/root', 'approval', 'pay');
  expect(getStatus()).toBe('blocked');
  run.endStep(approval).endStep(wait).endAgent('/root');
  expect(getStatus()).toBe('completed');
  run.emit('turn', { instance: '/root', text: 'More' });
  expect(getStatus()).toBe('running');
  run.end('stopped');
  expect(getStatus()).toBe('stopped');
});

test('a streamed answer is held only until it is complete', () => {
  const run = new ScriptedRun().startAgent('/root', '');
  const step = run.startModelCall('/root');
  for (let chunk = 0; chunk < 100_000; chunk++) run.emit('delta', { step, channel: 'text', text: 'ab' });
  expect(run.buildIndex().steps.get(step)?.model?.streamed?.text).toHaveLength(200_000);
  const { spans } = run.endModelCall(step, 'ab'.repeat(100_000)).buildIndex();
  expect([spans.length, spans[1]!.model?.streamed, spans[1]!.result.length]).toEqual([2, undefined, 160]);
});

describe('findings', () => {
  const getFindingTexts = (run: ScriptedRun) => collectFindings(run.buildIndex()).map(({ text }) => text);

  test('are reported for five kinds of problem', () => {
    const run = new ScriptedRun().startAgent('/root', '', {
      config: 'desk',
      declares: { nodes: ['clerk', 'idler', 'idler/below'], tools: [] },
    });
    run.endStep(run.startStep('/root', 'spawn', 'deep'), { error: { message: 'too deep' } });
    run.startAgent('/root/a', 'clerk', { settings: { max_iterations: 3 } });
    for (const order of [1, 1, 2, 1]) run.addToolCall('/root/a', 'look', { order });
    run.endAgent('/root').endAgent('/root/a', '', { stopReason: 'iterationLimit' });
    run.emit('delivery', { instance: '/root', from: '/root/a', kind: 'result', text: '', idle: true });
    expect(getFindingTexts(run.end())).toEqual([
      'desk could not start deep: too deep',
      'clerk (a) reached its iteration limit of 3.',
      'desk ended its turn without waiting for clerk (a).',
      'clerk (a) called look 3 times with the same arguments.',
      'The subagent idler was never used.',
    ]);
  });

  test('are empty for a run that is in progress or was stopped', () => {
    const run = new ScriptedRun()
      .startAgent('/root', '', { declares: { nodes: ['a', 'b'], tools: [] } })
      .startAgent('/root/a', 'a');
    expect(getFindingTexts(run)).toEqual([]);
    expect(getFindingTexts(run.end('stopped'))).toEqual([]);
  });

  test('do not take the same call by different instances for a repeat', () => {
    const run = new ScriptedRun().startAgent('/root', '');
    for (const name of 'abc') run.startAgent(`/root/${name}`, 'w').addToolCall(`/root/${name}`, 'look', {});
    expect(getFindingTexts(run)).toEqual([]);
  });
});

describe('the text tree', () => {
  test('draws connectors', () => {
    const lines = renderTree(createThreeLevelRun().buildIndex()).map((line) => line.split('  [')[0]);
    expect(lines).toEqual([
      '… root  Go',
      '├─ … chief (c)  Go',
      '│  ├─ … x (ad hoc)  Go',
      '│  │  └─ ✓ home-made  b',
      '│  └─ ✓ weigh  crate: 7 → ok',
      '└─ ✓ mistral-large-4  a',
    ]);
  });

  test('lets no control character through', () => {
    const hostile = '\x1b]0;title\x07\x1b[2J\r\x9b1m\u202e\nnext';
    const run = new ScriptedRun()
      .startAgent('/root', '')
      .addToolCall('/root', hostile, hostile, { output: hostile });
    const lines = renderTree(run.buildIndex(), { width: 400 });
    expect(lines).toHaveLength(2);
    expect(lines.join('')).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(lines[1]).toContain('1m\\u202e next');
  });
});

test('a model call that is interrupted keeps its last streamed text', () => {
  const run = new ScriptedRun().startAgent('/root', '');
  const [cancelled, open] = [run.startModelCall('/root'), run.startModelCall('/root')];
  for (const step of [cancelled, open]) run.emit('delta', { step, channel: 'text', text: 'The plan co' });
  const { steps } = run.endStep(cancelled, { status: 'cancelled' }).end('stopped').buildIndex();
  const rows = [...steps.values()].map(({ status, result }) => [status, result]);
  expect(rows).toEqual(Array(2).fill(['stopped', 'The plan co']));
});

describe('a live run that exceeds a limit', () => {
  function createOverflowingRun(limit: 'steps' | 'events', maxCount: number) {
    const originalLimit = RUN_LIMITS[limit];
    onTestFinished(() => void Object.assign(RUN_LIMITS, { [limit]: originalLimit }));
    RUN_LIMITS[limit] = maxCount;
    const run = new ScriptedRun().startAgent('/root', '');
    const slow = run.startStep('/root', 'tool', 'slow');
    for (let iteration = 0; iteration < 100; iteration++) {
      run
        .endAgent('/root')
        .emit('turn', { instance: '/root', text: 'More' })
        .startAgent(`/root/${iteration}`, null);
      run
        .endModelCall(run.startModelCall(`/root/${iteration}`), 'Yes')
        .addToolCall(`/root/${iteration}`, 'weigh', iteration)
        .endAgent(`/root/${iteration}`);
      run.emit('output', { stream: 'stdout', text: 'x' });
    }
    return run.endStep(slow, { output: 'At last' });
  }

  test.each([
    ['steps', 11, 'more than 500,000 steps'],
    ['events', 41, 'more than 5 million events'],
  ])('of %s stops growing, says so, and still counts and ends', (limit, maxCount, reason) => {
    const index = createOverflowingRun(limit, maxCount).endAgent('/root', 'Bye').end().buildIndex();
    expect([index.instances.size, index.steps.size, index.output.length]).toEqual([4, 7, 3]);
    expect(index.spans.length).toBeLessThan(16);
    expect(index.notices).toMatchObject([{ text: expect.stringContaining(reason), cutShort: true }]);
    expect(index.steps.get('s0')).toMatchObject({ status: 'completed', result: 'At last' });
    expect([index.status, index.text]).toEqual(['completed', 'Bye']);
    const totals = { modelCalls: 100, toolCalls: 101, tokens: 11_000, cost: expect.closeTo(0.0091, 6) };
    expect(index.totals).toMatchObject(totals);
    index.setPrices(DEFAULT_PRICES);
    expect(index.totals).toMatchObject(totals);
  });

  test('shows the full arguments of an input request that has no row', () => {
    const run = createOverflowingRun('steps', 11);
    const input = 'long '.repeat(100);
    const questions = [{ step: run.startStep('/root', 'approval', 'pay', { input }), tool: 'pay', input }];
    const record = { index: run.buildIndex(), store: { getEvent: () => undefined }, questions };
    expect(buildTraceDetails(record, undefined, { open: {}, pages: {} }).sections[0]).toMatchObject({
      title: 'Waits for your answer',
      blocks: [{ label: 'pay', text: input }],
    });
  });
});
