import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareRuns, loadRun } from '../../../src/trace/compare/compare-runs';
import { formatChangeExcerpt } from '../../../src/trace/compare/excerpt';
import { formatChangeSubject } from '../../../src/trace/compare/report';
import { ScriptedRun } from '../../support/scripted-run';
import { createTempDirectory } from '../../support/temp-directory';

interface Worker {
  name: string;
  task: string;
  node?: string;
  settings?: object;
  calls?: [input: unknown, output: unknown][];
  answer?: string;
}

/** Starts `workers` in order, and finishes them in reverse order. */
function createTeamRun(workers: Worker[], answer = 'All done', header = {}) {
  const run = new ScriptedRun(header).startAgent('/root', '');
  for (const { name, task, node = 'worker', settings = {} } of workers) {
    run.startAgent(`/root/${name}`, node, { task, settings });
  }
  for (const { name, calls = [], answer = 'Done' } of [...workers].reverse()) {
    for (const [input, output] of calls) run.addToolCall(`/root/${name}`, 'weigh', input, { output });
    run.endAgent(`/root/${name}`, answer);
    run.endModelCall(run.startModelCall('/root', `Agent result from /root/${name}:\n\n${answer}`), '');
  }
  return run.endAgent('/root', answer).end();
}

const toLoadedRun = (run: ScriptedRun) => ({ path: 'run', index: run.buildIndex(), events: run.events });
const compareScriptedRuns = (before: ScriptedRun, after: ScriptedRun) =>
  compareRuns(toLoadedRun(before), toLoadedRun(after));
const listChanges = (before: ScriptedRun, after: ScriptedRun) =>
  compareScriptedRuns(before, after).instances.flatMap(({ changes }) => changes.map(formatChangeSubject));
const createSingleWorkerRun = (worker: Partial<Worker>, answer?: string) =>
  createTeamRun([{ name: 'a', task: 'Weigh', ...worker }], answer);

test('neither the order of arrival nor the names of instances make a difference', () => {
  const workers = fc.array(fc.record({ task: fc.string(), node: fc.constantFrom('x', 'y') }), {
    minLength: 1,
  });
  const withOrder = workers.chain((workerList) =>
    fc.tuple(fc.constant(workerList), fc.shuffledSubarray(workerList, { minLength: workerList.length })),
  );
  const createNamedRun = (workerList: { task: string; node: string }[]) =>
    createTeamRun(
      workerList.map((worker, index) => ({ ...worker, name: `w${index}`, answer: `Did ${worker.task}` })),
    );
  fc.assert(
    fc.property(withOrder, ([workerList, shuffled]) => {
      const { same, instances } = compareScriptedRuns(createNamedRun(workerList), createNamedRun(shuffled));
      expect([same, instances.length]).toEqual([true, workerList.length + 1]);
    }),
    { seed: 8 },
  );
});

test('the first difference is the cause, not its effect on the root', () => {
  const before = createSingleWorkerRun(
    { settings: { instructions: 'In kg.', temperature: 0 }, answer: '12 kg' },
    'It is 12 kg',
  );
  const after = createSingleWorkerRun(
    { settings: { instructions: 'In lb.', temperature: 1 }, answer: '26 lb' },
    'It is 26 lb',
  );
  expect(listChanges(before, after)).toEqual(['answer', 'instructions', 'temperature', 'answer']);
  expect(compareScriptedRuns(before, after).first).toEqual({
    instance: 1,
    text: 'worker (a): instructions',
    change: { aspect: 'prompt', subject: 'instructions', before: 'In kg.', after: 'In lb.' },
  });
});

test.each<[Worker['calls'], string[]]>([
  [
    [
      [1, 'a'],
      [2, 'b'],
    ],
    [],
  ],
  [
    [
      [1, 'a'],
      [2, 'c'],
    ],
    ['result of weigh'],
  ],
  [
    [
      [1, 'a'],
      [3, 'b'],
    ],
    ['call of weigh'],
  ],
  [[[2, 'b']], ['call of weigh, only in the first run']],
  [
    [
      [0, 'z'],
      [1, 'a'],
      [2, 'b'],
    ],
    ['call of weigh, only in the second run'],
  ],
  [
    [
      [2, 'b'],
      [1, 'a'],
    ],
    ['order of calls'],
  ],
])('calls %j', (calls, expected) => {
  expect(
    listChanges(
      createSingleWorkerRun({
        calls: [
          [1, 'a'],
          [2, 'b'],
        ],
      }),
      createSingleWorkerRun({ calls }),
    ),
  ).toEqual(expected);
});

test('an agent that only one run has is placed under its parent, and comes before what it caused', () => {
  const workers = [{ name: 'a', task: 'Weigh' }];
  const extendedRun = createTeamRun([{ name: 'b', task: 'Count', node: 'counter' }, ...workers], 'More');
  const { instances, first } = compareScriptedRuns(createTeamRun(workers), extendedRun);
  expect(instances.map(({ label, depth, before }) => [label, depth, before?.path])).toEqual([
    ['root', 0, '/root'],
    ['worker (a)', 1, '/root/a'],
    ['counter (b)', 1, undefined],
  ]);
  expect(first?.text).toBe('counter (b): started, only in the second run');
  expect(formatChangeExcerpt(first!.change)).toBe('+ Count');
  expect(compareScriptedRuns(extendedRun, createTeamRun(workers)).first?.text).toBe(
    'counter (b): started, only in the first run',
  );
});

test('an id that the SDK made is no difference, and any other id is one', () => {
  const ids = ['0b2f6c1e-1111-4222-8333-444455556666', '9a9a9a9a-1111-4222-8333-444455556666'];
  const listChangesAcrossIds = (createRun: (id: string) => ScriptedRun) =>
    listChanges(createRun(ids[0]), createRun(ids[1]));
  const createRunWithResultFile = (id: string) => {
    const run = new ScriptedRun().startAgent('/root', '');
    const path = `/harness-files/${id}/result.txt`;
    run.endStep(run.startStep('/root', 'builtin', 'filesystem'), { output: { model_path: path } });
    return run
      .addToolCall('/root', 'file_system.read_file', { path })
      .endAgent('/root', `It is in ${id}`)
      .end();
  };
  const createRunWithSkills = (id: string) => {
    const run = new ScriptedRun().startAgent('/root', '');
    const messages = [run.addContent('system', `Read /subagent-skills/${id}/SKILL.md`)];
    return run.endModelCall(run.startStep('/root', 'model', 'm', { request: { messages } }), '').end();
  };
  expect([listChangesAcrossIds(createRunWithResultFile), listChangesAcrossIds(createRunWithSkills)]).toEqual([
    [],
    [],
  ]);
  expect(listChangesAcrossIds((id) => createSingleWorkerRun({ calls: [[{ order: id }, 'ok']] }))).toEqual([
    'call of weigh',
  ]);
  expect(listChangesAcrossIds((id) => createSingleWorkerRun({ calls: [[{}, `/orders/${id}`]] }))).toEqual([
    'result of weigh',
  ]);
  expect(
    listChangesAcrossIds((id) => createSingleWorkerRun({ settings: { instructions: `Serve ${id}` } })),
  ).toEqual(['instructions']);
});

test('masks on either side and ignored text are no difference', () => {
  const createRunWithAnswer = (answer: string, header = {}) =>
    createTeamRun([{ name: 'a', task: answer, answer }], answer, header);
  expect(
    listChanges(createRunWithAnswer('Use [masked:TOKEN] now'), createRunWithAnswer('Use abc123 now')),
  ).toEqual([]);
  expect(
    listChanges(createRunWithAnswer('Use abc123 now'), createRunWithAnswer('Use [masked:TOKEN] now')),
  ).toEqual([]);
  expect(
    listChanges(
      createRunWithAnswer('On day 1', { test: { ignore: ['day \\d'] } }),
      createRunWithAnswer('On day 2'),
    ),
  ).toEqual([]);
  expect(listChanges(createRunWithAnswer('On day 1'), createRunWithAnswer('On day 2'))).toEqual([
    'answer',
    'task',
    'answer',
  ]);
});

test("each agent's tokens and cost are its own, and are no difference", () => {
  const createRunWithTokens = (input: number) => {
    const run = new ScriptedRun().startAgent('/root', '').startAgent('/root/a', 'worker');
    run.endModelCall(run.startModelCall('/root/a'), 'Done', { input, cached: 0, output: 0 });
    return run.endAgent('/root/a').endAgent('/root').end();
  };
  const { same, instances, after } = compareScriptedRuns(
    createRunWithTokens(100),
    createRunWithTokens(1_000_000),
  );
  expect(same).toBe(true);
  expect(instances).toMatchObject([
    { after: { tokens: 0, cost: 0 } },
    { before: { tokens: 100 }, after: { tokens: 1_000_000, cost: 0.7, modelCalls: 1 } },
  ]);
  expect(after.tokens).toBe(1_000_000);
});

test('runs that start no agent still differ in how they end', () => {
  const createFailedRun = (message: string) =>
    new ScriptedRun().end('failed', { failure: { kind: 'crashed', message } });
  expect(compareScriptedRuns(createFailedRun('No SDK.'), createFailedRun('No key.')).first?.text).toBe(
    'how the run ends',
  );
  expect(compareScriptedRuns(createFailedRun('No SDK.'), createFailedRun('No SDK.')).same).toBe(true);
});

test('run files differ however far into a long value the change is', async () => {
  const loadRunWithSuffix = (suffix: string) =>
    loadRun(
      createSingleWorkerRun({ calls: [[{}, 'x'.repeat(50_000) + suffix]] }).write(
        join(createTempDirectory(), 'run.agentrun'),
      ),
    );
  expect(compareRuns(await loadRunWithSuffix('a'), await loadRunWithSuffix('b')).first?.text).toContain(
    'result of weigh',
  );
});
