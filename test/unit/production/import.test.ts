import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseJson, stringifyJson } from '../../../src/common/exact-json';
import { runEventSchema } from '../../../src/trace/events';
import { summarizeRun } from '../../../src/trace/summary';
import {
  expandRecordedSpans,
  getRecordedAttribute,
  otlpFixtures,
  readRecordedSpans,
} from '../../support/spans';
import { analyzeProjectFiles, buildRunIndex, importRawSpans } from './support';

const spansWithContent = readRecordedSpans('with-content');
const spansWithoutContent = readRecordedSpans('without-content');
const source = readFileSync(`${otlpFixtures}/main.py`, 'utf8');
const filterByType = (events, type) => events.filter((event) => event.type === type);
const listInstanceNodes = (events) =>
  filterByType(events, 'instanceStart').map(({ instance, node }) => [instance, node]);
const joinNotices = (events) =>
  filterByType(events, 'notice')
    .map(({ text }) => text)
    .join('\n');

function createSpan(
  id: number,
  parent: number | undefined,
  attributes: Record<string, unknown> = {},
  fields = {},
) {
  return {
    traceId: 'ab'.repeat(16),
    spanId: id.toString(16).padStart(16, '0'),
    parentSpanId: parent?.toString(16).padStart(16, '0'),
    startTimeUnixNano: String(id * 1e6),
    endTimeUnixNano: String(1e10),
    attributes: Object.entries(attributes).map(([key, value]) => ({
      key: `gen_ai.${key}`,
      value: typeof value === 'object' ? value : { stringValue: value },
    })),
    ...fields,
  };
}
const createAgentSpan = (id, parent, name, extraAttributes = {}) =>
  createSpan(id, parent, { 'operation.name': 'invoke_agent', 'agent.name': name, ...extraAttributes });

describe("the runtime's spans", () => {
  test('give each instance its own counts, its task and its answer', () => {
    const { events } = importRawSpans(spansWithContent);
    const { status, text, instances } = summarizeRun(buildRunIndex(events));
    expect([status, text]).toEqual(['completed', 'Crate 7 weighs 12 kg.']);
    expect(instances.map(Object.values)).toEqual([
      ['/root', '', 'completed', 5, 0, 500, 50],
      ['/root/f1', 'foreman', 'completed', 3, 0, 300, 30],
      ['/root/f1/w1', 'foreman/weigher', 'completed', 3, 2, 300, 30],
      ['/root/helper', null, 'completed', 1, 0, 100, 10],
    ]);
    expect(filterByType(events, 'instanceStart').map(({ task }) => task)).toEqual([
      'How heavy is crate 7?',
      'Have crate 7 weighed',
      'Weigh crate 7',
      'Count the ships',
    ]);
    expect(joinNotices(events)).toContain('Imported runs cannot be replayed');
    expect(joinNotices(events)).not.toContain('not recorded');
  });

  test('nest a tool in its program, and count its failure once', () => {
    const index = buildRunIndex(importRawSpans(spansWithContent).events);
    const calls = index.spans.filter(({ kind }) => kind === 'tool');
    expect(calls.map((call) => [call.name, call.parent!.kind, call.status, call.input, call.result])).toEqual(
      [
        ['weigh', 'program', 'failed', 'crate: 13', 'capability_execution_failed'],
        ['weigh', 'program', 'completed', 'crate: 7', 'kg: 12'],
      ],
    );
    expect(index.totals.errors).toBe(1);
  });

  test('store each message once', () => {
    const contents = filterByType(importRawSpans(spansWithContent).events, 'content').map(
      ({ message, tools }) => JSON.stringify(message ?? tools),
    );
    expect(contents.length).toBeGreaterThan(20);
    expect(new Set(contents).size).toBe(contents.length);
  });

  test('without content, keep the tree and the tokens and say what is missing', () => {
    const { events } = importRawSpans(spansWithoutContent);
    expect(listInstanceNodes(events)).toEqual([
      ['/root', ''],
      ['/root/foreman', 'foreman'],
      ['/root/foreman/weigher', 'foreman/weigher'],
      ['/root/copy', null],
    ]);
    expect(buildRunIndex(events).totals.tokens).toBe(1320);
    expect(joinNotices(events)).toContain('AGENTS_SDK_STUDIO_TRACING_INCLUDE_CONTENT');
  });

  test('give the same run in any order, with any repeats', () => {
    const expected = importRawSpans(spansWithContent).events;
    const shuffledSpans = fc.shuffledSubarray(spansWithContent, { minLength: spansWithContent.length });
    fc.assert(
      fc.property(shuffledSpans, fc.subarray(spansWithContent), (spans, duplicates) => {
        expect(importRawSpans([...duplicates, ...spans]).events).toEqual(expected);
      }),
      { seed: 9, numRuns: 15 },
    );
  });

  test('lose no step or token, whichever of them have come so far', () => {
    fc.assert(
      fc.property(fc.shuffledSubarray(spansWithoutContent, { minLength: 1 }), (spans) => {
        const { events } = importRawSpans(spans);
        for (const event of events) runEventSchema.parse(event);
        const index = buildRunIndex(events);
        const countByPrefix = (prefix) => spans.filter(({ name }) => name.startsWith(prefix)).length;
        expect(index.totals.tokens).toBe(countByPrefix('chat') * 110);
        expect(index.steps.size).toBe(spans.length - countByPrefix('invoke_agent'));
        expect(index.status === 'running').toBe(!spans.some((span) => !span.parentSpanId));
      }),
      { seed: 9, numRuns: 200 },
    );
  });

  test('show running children under their names, before they have sent a span of their own', () => {
    const early = spansWithContent.slice(
      0,
      spansWithContent.findIndex(({ name }) => name === 'invoke_agent weigher'),
    );
    const index = buildRunIndex(importRawSpans(early).events);
    expect(summarizeRun(index).instances.map(({ path, node, status }) => [path, node, status])).toEqual([
      ['/root', '', 'running'],
      ['/root/f1', 'foreman', 'running'],
      ['/root/f1/w1', 'foreman/weigher', 'running'],
    ]);
  });

  test('join the turns of one conversation, though each is a trace', () => {
    const addOneMinute = (nanos) => String(BigInt(nanos) + 60_000_000_000n);
    const second = spansWithContent
      .filter((span) => !getRecordedAttribute(span, 'mistral.conversation.parent.id'))
      .map((span) => ({
        ...span,
        traceId: 'cd'.repeat(16),
        startTimeUnixNano: addOneMinute(span.startTimeUnixNano),
        endTimeUnixNano: addOneMinute(span.endTimeUnixNano),
      }));
    const index = buildRunIndex(importRawSpans([...second, ...spansWithContent]).events);
    expect(index.roots.length).toBe(1);
    expect(index.instances.get('/root')).toMatchObject({ modelCalls: 10 });
    expect(index.spans.filter(({ kind }) => kind === 'turn').length).toBe(1);
  });

  test('keep apart thousands of children of one name', () => {
    const index = buildRunIndex(
      importRawSpans(expandRecordedSpans('without-content', 28 * 1000 + 1, 'ef'.repeat(16))).events,
    );
    expect([index.instances.size, index.roots.length]).toEqual([3001, 1]);
  });
});

describe('the current source', () => {
  test('is the tree that holds the agents, and a moved agent is found where it is now', async () => {
    const moved = source.replace(', subagents=[weigher])', ')').replace('[foreman]', '[foreman, weigher]');
    const other = 'from mistralai import agents\nagent = agents.Agent(model="m", name="other")';
    const { events, tree } = importRawSpans(
      spansWithContent,
      await analyzeProjectFiles({ 'main.py': other, 'dock/tree.py': moved }),
    );
    expect(tree!.root.name).toBe('harbour');
    expect(events[0].program).toMatchObject({ file: 'dock/tree.py', variable: 'agent' });
    expect(listInstanceNodes(events).map(([, node]) => node)).toEqual(['', 'foreman', 'weigher', null]);
  });

  test('may lack an agent, which is reported', async () => {
    const { events } = importRawSpans(
      spansWithContent,
      await analyzeProjectFiles({ 'main.py': source.replace('name="weigher"', 'name="scales"') }),
    );
    expect(listInstanceNodes(events)[2]).toEqual(['/root/f1/w1', null]);
    expect(joinNotices(events)).toContain('no node for weigher');
  });

  test('is not guessed when nothing matches', async () => {
    const trees = await analyzeProjectFiles({
      'main.py': 'from mistralai import agents\nagent = agents.Agent(model="m")',
    });
    expect(importRawSpans(spansWithContent, trees).tree).toBeUndefined();
  });

  test('distinguishes agents of the same name by their parent', async () => {
    const duplicateNameSource = source.replace(
      '[foreman]',
      '[agents.Subagent(name="weigher", description="d", instructions="i"), foreman]',
    );
    expect(
      listInstanceNodes(
        importRawSpans(spansWithContent, await analyzeProjectFiles({ 'main.py': duplicateNameSource }))
          .events,
      )[2][1],
    ).toBe('foreman/weigher');
  });
});

describe('spans from elsewhere', () => {
  test('nest through spans that are not GenAI, also within one conversation', () => {
    const shared = { 'conversation.id': 'one' };
    const { events } = importRawSpans([
      createSpan(1, undefined),
      createAgentSpan(2, 1, 'outer', shared),
      createSpan(3, 2),
      createAgentSpan(4, 3, 'inner', shared),
      createSpan(5, 4, {
        'operation.name': 'generate_content',
        'usage.input_tokens': { intValue: 7 },
        ...shared,
      }),
    ]);
    expect(
      summarizeRun(buildRunIndex(events)).instances.map(({ path, inputTokens }) => [path, inputTokens]),
    ).toEqual([
      ['/root', 0],
      ['/root/inner', 7],
    ]);
  });

  test('may be a lone model call, with structured or cut-off messages', () => {
    const createStringAttribute = (key, stringValue) => ({ key, value: { stringValue } });
    const messages = {
      arrayValue: {
        values: [
          {
            kvlistValue: {
              values: [createStringAttribute('role', 'user'), createStringAttribute('content', 'Hi')],
            },
          },
        ],
      },
    };
    const { events } = importRawSpans([
      createSpan(1, undefined, {
        'operation.name': 'chat',
        'input.messages': messages,
        'output.messages': '[{"role":"assi',
      }),
    ]);
    expect(events[0].message).toBe('Hi');
    expect(events.at(-1)).toMatchObject({ status: 'completed', text: '[{"role":"assi' });
  });

  test('make no agent of a parent conversation that the spans themselves contradict', () => {
    const call = createSpan(3, 2, { 'operation.name': 'chat' });
    call.attributes.push({ key: 'mistral.conversation.parent.id', value: { stringValue: 'elsewhere' } });
    const early = { ...call, startTimeUnixNano: '1' };
    const { events } = importRawSpans([
      createAgentSpan(1, undefined, 'a'),
      createAgentSpan(2, 1, 'b'),
      early,
    ]);
    expect([...buildRunIndex(events).instances.keys()]).toEqual(['/root', '/root/b']);
  });

  test('fail the run when the root failed', () => {
    const { events } = importRawSpans([
      { ...createAgentSpan(1, undefined, 'a'), status: { code: 2, message: 'No credit' } },
    ]);
    expect(events.at(-1)).toMatchObject({ status: 'failed', failure: { message: 'No credit' } });
  });

  test('are rejected when they are not GenAI, not OTLP, circular or too deep', () => {
    const tool = { 'operation.name': 'execute_tool' };
    expect(() => importRawSpans([createSpan(1, undefined)])).toThrow('no spans of agents');
    expect(() => importRawSpans([{ spanId: 'ab' }])).toThrow('spans.0.traceId');
    expect(() => importRawSpans([createSpan(1, 2, tool), createSpan(2, 1, tool)])).toThrow(
      'their own ancestors',
    );
    expect(() =>
      importRawSpans(
        Array.from({ length: 5000 }, (_, index) => createSpan(index + 1, index || undefined, tool)),
      ),
    ).toThrow('500 deep');
  });

  test('give valid events whatever their attributes hold', () => {
    const names =
      'agent.name conversation.id input.messages output.messages system_instructions tool.definitions tool.name tool.call.arguments tool.call.result usage.input_tokens response.finish_reasons';
    const attributes = fc.dictionary(fc.constantFrom(...names.split(' ')), fc.oneof(fc.json(), fc.string()));
    const operations = fc.array(
      fc.tuple(fc.constantFrom('chat', 'invoke_agent', 'execute_tool'), attributes),
      { minLength: 1 },
    );
    fc.assert(
      fc.property(operations, (list) => {
        const spans = list.map(([name, extraAttributes], index) =>
          createSpan(index + 1, index >> 1 || undefined, { ...extraAttributes, 'operation.name': name }),
        );
        for (const event of importRawSpans(spans).events)
          runEventSchema.parse(parseJson(stringifyJson(event)));
      }),
      { seed: 9, numRuns: 300 },
    );
  });
});
