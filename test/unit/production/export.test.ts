import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RunExporter } from '../../../src/otlp/export-run';
import { importRun } from '../../../src/otlp/import-run';
import { exportRunFile, readOtlpFile } from '../../../src/otlp/otlp-file';
import { storeImport } from '../../../src/otlp/store-import';
import { type RunEvent, stepKindSchema } from '../../../src/trace/events';
import { summarizeRun } from '../../../src/trace/summary';
import { createExportRequest, otlpFixtures, readRecordedSpans } from '../../support/spans';
import { createTempDirectory } from '../../support/temp-directory';
import { analyzeProjectFiles, buildRunIndex, importRawSpans } from './support';

const spansWithContent = readRecordedSpans('with-content');

function snapshotRun(events: readonly RunEvent[]) {
  const index = buildRunIndex(events);
  index.seal();
  const { status, instances, totals } = summarizeRun(index);
  const rows = index.spans.map((row) =>
    JSON.stringify([
      row.instance.path,
      row.parent?.name,
      row.kind,
      row.name,
      row.status,
      row.startTime,
      row.endTime,
      row.input,
      row.result,
      row.tokens,
    ]),
  );
  return {
    status,
    totals,
    instances: instances.toSorted((a, b) => a.path.localeCompare(b.path)),
    rows: rows.sort(),
  };
}

function exportSpans(events: readonly RunEvent[]) {
  const run = new RunExporter();
  for (const event of events) run.add(event);
  return JSON.parse(JSON.stringify([...run.generateSpans()]));
}

test.each([
  ['json', 'run.json'],
  ['protobuf', 'run.binpb'],
])('a run exported as %s opens as the same run, with the same messages', async (encoding, name) => {
  const directory = createTempDirectory();
  const { events } = importRawSpans(spansWithContent);
  await storeImport(join(directory, 'a.agentrun'), events, []);
  writeFileSync(join(directory, name), await buffer(exportRunFile(join(directory, 'a.agentrun'), encoding)));
  const reimported = importRun(await readOtlpFile(join(directory, name)), { source: name }).events;
  const clearTimes = (run) => run.map((event) => ({ ...event, at: 0 }));
  expect(snapshotRun(clearTimes(reimported))).toEqual(snapshotRun(clearTimes(events)));
  const listContents = (run) =>
    run.filter(({ type }) => type === 'content').map(({ message, tools }) => message ?? tools);
  expect(listContents(reimported)).toEqual(listContents(events));
});

test('any run keeps its instances, steps, times and tokens, also when it was cut off', () => {
  const step = fc.record({
    kind: fc.constantFrom(...stepKindSchema.options),
    name: fc.string(),
    status: fc.constantFrom('ok', 'error', 'cancelled', undefined),
    tokens: fc.nat(1000),
  });
  const agent = fc.record({
    parent: fc.nat(),
    config: fc.option(fc.constantFrom('a', 'b'), { nil: undefined }),
    steps: fc.array(step, { maxLength: 4 }),
    status: fc.constantFrom('completed', 'failed', 'cancelled', undefined),
    wakes: fc.boolean(),
  });
  const ending = fc.constantFrom('completed', 'failed', 'stopped', undefined);
  fc.assert(
    fc.property(fc.array(agent, { minLength: 1, maxLength: 6 }), ending, (agents, status) => {
      const events: RunEvent[] = [];
      const addEvent = (type, fields) => events.push({ type, at: Math.max(0, events.length - 1), ...fields });
      addEvent('run', { id: 'r', mode: 'live', startedAt: 1.8e12 });
      const paths: string[] = [];
      for (const [agentIndex, { config, steps, wakes, ...agent }] of agents.entries()) {
        const parent = paths[agent.parent % agentIndex];
        const instance = parent ? `${parent}/i${agentIndex}` : '/root';
        paths.push(instance);
        addEvent('instanceStart', {
          instance,
          parent,
          config,
          node: parent ? (config ?? null) : '',
          task: 'Go',
          settings: {},
        });
        addEvent('turn', { instance, text: 'Go', from: parent, at: events.at(-1)!.at });
        if (wakes) {
          addEvent('instanceEnd', { instance, status: 'completed', text: 'First' });
          addEvent('turn', { instance, text: 'Again', from: parent });
        }
        for (const [stepIndex, { kind, name, status, tokens }] of steps.entries()) {
          const usage = kind === 'model' ? { input: tokens, output: 1, cached: 0 } : undefined;
          const error = status === 'error' ? { message: 'Broke' } : undefined;
          addEvent('stepStart', {
            step: `${agentIndex}.${stepIndex}`,
            instance,
            kind,
            name,
            input: kind === 'model' ? undefined : { k: stepIndex },
          });
          if (status) addEvent('stepEnd', { step: `${agentIndex}.${stepIndex}`, status, usage, error });
        }
        const error = agent.status === 'failed' ? { message: 'Gave up' } : undefined;
        if (agent.status) addEvent('instanceEnd', { instance, status: agent.status, text: 'Done', error });
      }
      if (status) addEvent('runEnd', { status });
      expect(snapshotRun(importRawSpans(exportSpans(events)).events)).toEqual(snapshotRun(events));
    }),
    { seed: 9, numRuns: 300 },
  );
});

test('two runs share no span id, and one run always gets the same', () => {
  const { events } = importRawSpans(spansWithContent);
  const listSpanIds = (run) => exportSpans(run).map(({ spanId }) => spanId);
  const other = [{ ...events[0], id: 'another' }, ...events.slice(1)];
  expect(listSpanIds(events)).toEqual(listSpanIds(events));
  expect(new Set([...listSpanIds(events), ...listSpanIds(other)]).size).toBe(2 * spansWithContent.length);
});

test('an import is masked before it is stored', async () => {
  const path = join(createTempDirectory(), 'a.agentrun');
  const events = [];
  const secrets = [{ name: 'CARGO_TOKEN', value: 'the ships' }];
  await storeImport(path, importRawSpans(spansWithContent).events, secrets, (chunk) => events.push(...chunk));
  for (const text of [readFileSync(path, 'utf8'), JSON.stringify(events)]) {
    expect(text).toContain('Count [masked:CARGO_TOKEN]');
    expect(text).not.toContain('the ships');
  }
});

test('a file may have a BOM and CRLF, or a request on each line with a truncated last line', async () => {
  const lines = spansWithContent.map((span) => JSON.stringify(createExportRequest([span])));
  const directory = createTempDirectory({
    'pretty.json': `\ufeff${JSON.stringify(createExportRequest(spansWithContent), null, '\t').replaceAll('\n', '\r\n')}`,
    'lines.jsonl': `${lines.join('\r\n')}\r\n{"resourceSp`,
    'damaged.jsonl': [lines[0], '{"resourceSp', lines[1]].join('\n'),
  });
  for (const name of ['pretty.json', 'lines.jsonl']) {
    expect((await readOtlpFile(join(directory, name))).operations.size).toBe(spansWithContent.length);
  }
  await expect(readOtlpFile(join(directory, 'damaged.jsonl'))).rejects.toThrow('not valid JSON');
});

test('a Python tool in a namespace keeps its id and its origin through import and export', async () => {
  const spans = JSON.parse(JSON.stringify(spansWithContent).replaceAll('client.weigh', 'dock.weigh'));
  const source = readFileSync(`${otlpFixtures}/main.py`, 'utf8');
  const trees = await analyzeProjectFiles({
    'main.py': source.replace('name="weigh",', 'name="weigh", namespace="dock",'),
  });
  const listTools = (events) =>
    events.flatMap((event) =>
      event.type === 'stepStart' && event.kind === 'tool' ? [[event.name, event.origin]] : [],
    );
  const { events } = importRawSpans(spans, trees);
  const expected = Array(2).fill(['dock.weigh', 'python']);
  expect(listTools(events)).toEqual(expected);
  expect(listTools(importRawSpans(exportSpans(events)).events)).toEqual(expected);
  const flagged = events.map((event) => (event.kind === 'tool' ? { ...event, readOnly: true } : event));
  expect(importRawSpans(exportSpans(flagged)).events.filter((event) => event.readOnly)).toHaveLength(2);
  expect(listTools(importRawSpans(spans).events)).toEqual(Array(2).fill(['dock.weigh', undefined]));
});
