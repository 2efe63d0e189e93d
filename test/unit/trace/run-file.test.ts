import { appendFileSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { collectFindings } from '../../../src/trace/findings';
import { EventMasker } from '../../../src/trace/masking/event-masker';
import { renderTree } from '../../../src/trace/render-tree';
import { openRunFile, RunFile } from '../../../src/trace/store/run-file';
import { RunLibrary } from '../../../src/trace/store/run-library';
import { RunMeter } from '../../../src/trace/store/run-meter';
import { RunWriter } from '../../../src/trace/store/run-writer';
import { summarizeRun } from '../../../src/trace/summary';
import { createWideRun, ScriptedRun } from '../../support/scripted-run';
import { createTempDirectory } from '../../support/temp-directory';

const createRunPath = () => join(createTempDirectory(), "l'été", 'a run.agentrun');
const failTest = (error: Error) => expect.fail(error.message);

describe('a run file', () => {
  test('returns every event unabridged, and the same rows as the live run, for any values', async () => {
    const value = fc.tuple(fc.jsonValue({ stringUnit: 'binary' }), fc.constantFrom(1, 700));
    await fc.assert(
      fc.asyncProperty(fc.array(value, { maxLength: 5 }), async (values) => {
        const run = new ScriptedRun().startAgent('/root', '');
        for (const [item, copies] of values) {
          const data = copies === 1 ? item : { items: Array(copies).fill(item) };
          run.addToolCall('/root', 'echo', data, { output: data });
          run.endModelCall(run.startModelCall('/root', JSON.stringify(data)), JSON.stringify(data));
        }
        const { file, index } = await openRunFile(run.end().write(createRunPath()));
        expect(JSON.stringify(run.events.map((_, ordinal) => file.getEvent(ordinal)).map(sortEntries))).toBe(
          JSON.stringify(run.events.map(sortEntries)),
        );
        expect(renderTree(index)).toEqual(renderTree(run.buildIndex()));
      }),
      { seed: 3, numRuns: 40 },
    );
  });

  test('opens as unfinished, with all earlier events, when truncated at any offset', async () => {
    const run = new ScriptedRun()
      .startAgent('/root', '')
      .addToolCall('/root', 'a', 'é')
      .addToolCall('/root', 'b', '€'.repeat(3000));
    const path = run.endAgent('/root').end().write(createRunPath());
    const bytes = readFileSync(path);
    await fc.assert(
      fc.asyncProperty(fc.integer({ min: bytes.indexOf('\n'), max: bytes.length - 2 }), async (length) => {
        writeFileSync(path, bytes.subarray(0, length));
        const { file, index } = await openRunFile(path);
        const startedCount = `${bytes.subarray(0, length)}`.match(/^\{"type":"stepStart".*\n/gm)?.length ?? 0;
        expect([index.status, file.damagedLines]).toEqual(['unfinished', 0]);
        expect(index.totals.toolCalls).toBeGreaterThanOrEqual(startedCount);
        expect(index.spans.filter(({ status }) => status === 'running')).toEqual([]);
      }),
      { seed: 5, numRuns: 150 },
    );
  });

  test('reads the same with a BOM, CRLF and no last line end', async () => {
    const path = createWideRun(4).addToolCall('/root', 'big', 'x'.repeat(5000)).write(createRunPath());
    const clean = await openRunFile(path);
    const largeEvent = clean.file.getEvent(clean.index.spans.at(-1)!.startOrdinal);
    writeFileSync(path, `\ufeff${readFileSync(path, 'utf8').trimEnd().replaceAll('\n', '\r\n')}`);
    const { file, index } = await openRunFile(path);
    expect(summarizeRun(index)).toEqual(summarizeRun(clean.index));
    expect(file.getEvent(index.spans.at(-1)!.startOrdinal)).toEqual(largeEvent);
  });

  test('skips and counts a damaged line, and still shows the steps of its agent', async () => {
    const path = createWideRun(4).write(createRunPath());
    writeFileSync(path, readFileSync(path, 'utf8').replace('"instance":"/root/w0","parent"', '"inst'));
    const { file, index } = await openRunFile(path);
    expect([file.damagedLines, index.totals.toolCalls, index.roots.length]).toEqual([1, 2, 1]);
  });

  test.each([
    ['{"agentrun":2}\n', /a\.agentrun is a run file of version 2.*Update Agent Tree/],
    ['print("hello")\n', /a\.agentrun is not an Agent Tree run file/],
    ['', /a\.agentrun is not an Agent Tree run file/],
  ])('is rejected with its path when it starts with %j', async (text, message) => {
    await expect(
      openRunFile(join(createTempDirectory({ 'a.agentrun': text }), 'a.agentrun')),
    ).rejects.toThrow(message);
  });

  test('is followed as it grows, also when a line is half written', async () => {
    const path = new ScriptedRun().write(createRunPath());
    const file = new RunFile(path);
    const eventTypes: string[] = [];
    for (const chunk of [
      '{"type":"pause","at":1,',
      '"reason":"user"}',
      '\n{"type":"resume","at":1,"pausedMs":5}\n',
    ]) {
      appendFileSync(path, chunk);
      await file.readNewEvents(({ type }) => eventTypes.push(type));
    }
    expect([eventTypes, file.damagedLines]).toEqual([['run', 'pause', 'resume'], 0]);
  });

  test('distinguishes large arguments that share a prefix', async () => {
    const run = new ScriptedRun().startAgent('/root', '');
    for (const last of 'abcddd') run.addToolCall('/root', 'save', 'x'.repeat(9000) + last);
    const { index } = await openRunFile(run.write(createRunPath()));
    expect(collectFindings(index).map(({ text }) => text)).toEqual([
      'root called save 3 times with the same arguments.',
    ]);
  });
});

describe('the writer', () => {
  test('joins 100,000 chunks, and has an answer on disk before it is complete', async () => {
    const run = new ScriptedRun().startAgent('/root', '');
    const step = run.startModelCall('/root');
    for (let chunk = 0; chunk < 100_000; chunk++) run.emit('delta', { step, channel: 'text', text: 'ab' });
    const path = createRunPath();
    const writer = new RunWriter(path, failTest);
    onTestFinished(() => writer.close());
    const masker = new EventMasker([{ name: 'KEY', value: 'secret-value' }]);
    for (const event of run.events) writer.append(masker.maskEvent(event));
    await vi.waitFor(
      async () =>
        expect((await openRunFile(path)).index.steps.get(step)?.model?.streamed?.text).toHaveLength(200_000),
      { timeout: 20_000 },
    );
    expect(statSync(path).size).toBeLessThan(202_000);
  });

  test.each([
    ['A value is larger than 64 MB.', () => 'x'.repeat(64 * 2 ** 20)],
    ['A value is nested more than 500 deep.', () => JSON.parse('['.repeat(50_000) + ']'.repeat(50_000))],
  ])('stops at a limit, and the file keeps what came before and says: %s', async (reason, value) => {
    const run = new ScriptedRun().startAgent('/root', '').addToolCall('/root', 'before', 1);
    run.addToolCall('/root', 'too much', 2, { output: value() }).addToolCall('/root', 'after', 3).end();
    const [path, onFailure, masker] = [createRunPath(), vi.fn(), new EventMasker([])];
    const writer = new RunWriter(path, onFailure);
    writer.append(run.events.flatMap((event) => masker.maskEvent(event)));
    writer.close();
    const { index } = await openRunFile(path);
    expect(index.spans.map(({ name, status }) => `${name} ${status}`)).toEqual([
      'root unfinished',
      'before completed',
      'too much unfinished',
    ]);
    expect(index.notices).toMatchObject([{ text: `Recording stopped here. ${reason}` }]);
    expect(onFailure.mock.calls).toMatchObject([[{ message: reason }]]);
  });

  test('counts events up to their limit', () => {
    const [meter, event] = [new RunMeter(), { type: 'pause', at: 0, reason: 'user' } as const];
    for (let count = 0; count < 5_000_000; count++) meter.add(event);
    expect(() => meter.add(event)).toThrow('more than 5 million events');
  });

  test('overwrites no file', () => {
    const directory = createTempDirectory({ 'main.py': 'agent = 1\n' });
    expect(() => new RunWriter(join(directory, 'main.py'), failTest)).toThrow(
      /main\.py exists, so the run was not written/,
    );
    expect(readFileSync(join(directory, 'main.py'), 'utf8')).toBe('agent = 1\n');
    const path = createWideRun(100).write(join(directory, 'run'));
    const recorded = readFileSync(path, 'utf8');
    expect(() => new ScriptedRun().write(path)).toThrow('exists');
    expect(readFileSync(path, 'utf8')).toBe(recorded);
  });
});

test('a secret split over chunks is masked, and enum values survive a password that equals one', () => {
  const masker = new EventMasker([
    { name: 'KEY', value: 'abcdef123456' },
    { name: 'PASSWORD', value: 'completed' },
  ]);
  const run = new ScriptedRun().startAgent('/root', '');
  const [firstStep, secondStep] = [run.startModelCall('/root'), run.startModelCall('/root')];
  for (const text of ['is abc', 'def12', '3456 ab']) {
    for (const step of [firstStep, secondStep]) run.emit('delta', { step, channel: 'text', text });
    run.emit('output', { stream: 'stderr', text });
  }
  run.endStep(firstStep, { error: { message: 'abcdef123456', traceback: 'abcdef123456' } });
  run.addToolCall('/root', 'x', { type: 'abcdef123456', abcdef123456: 1 }).end();
  const events = run.events.flatMap((event) => masker.maskEvent(event));
  const joinChunks = (key: string) =>
    events
      .flatMap((event) => (Object.values(event).includes(key) && 'text' in event ? [event.text] : []))
      .join('');
  expect([firstStep, secondStep, 'stderr'].map(joinChunks)).toEqual(Array(3).fill('is [masked:KEY] ab'));
  expect(JSON.stringify(events)).not.toContain('abcdef');
  expect(events.at(-1)).toMatchObject({ type: 'runEnd', status: 'completed' });
});

test('the library keeps live, named and open runs, and the last 20 other rehearsals', () => {
  const directory = createTempDirectory();
  const library = new RunLibrary(directory);
  const paths = Array.from({ length: 26 }, (_, startedAt) => {
    const path = new ScriptedRun().write(library.createRunPath());
    const mode = startedAt === 0 ? 'live' : 'rehearsal';
    library.save(path, {
      title: 't',
      mode,
      startedAt,
      status: 'completed',
      ...(startedAt === 1 && { name: 'Keep' }),
    });
    return path;
  });
  const unlabelled = new ScriptedRun().write(library.createRunPath());
  library.save(paths[1]!, { title: 't', mode: 'rehearsal', startedAt: 1, status: 'failed' });
  new RunLibrary(directory).prune((path) => path === paths[2]);
  expect([...paths, unlabelled].flatMap((path, index) => (existsSync(path) ? [] : [index]))).toEqual([
    3, 4, 5,
  ]);
  expect(new RunLibrary(directory).list()).toHaveLength(24);
});

/** The schema puts an event's keys in its own order. */
function sortEntries(event: object | undefined) {
  return Object.entries(event ?? {})
    .filter(([, value]) => value !== undefined)
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([key, value]) => (key === 'usage' ? Object.entries(value).sort() : [key, value]));
}
