import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { AccountCache } from '../../../src/mistral/account-cache';
import { isSafeForKey } from '../../../src/mistral/connection';
import { readTrace, searchTraces } from '../../../src/mistral/deployed-traces';
import { RESOURCE_FETCHERS } from '../../../src/mistral/fetch-resources';
import { iteratePages } from '../../../src/mistral/request';
import { importRun } from '../../../src/otlp/import-run';
import { SpanSet } from '../../../src/otlp/span-set';
import { summarizeRun } from '../../../src/trace/summary';
import { checkTree } from '../../../src/tree/rules/check';
import { SKILL_ID, startMockAccountApi, VALID_API_KEY } from '../../support/mock-account-api';
import { readRecordedSpans } from '../../support/spans';
import { analyzeProjectFiles, buildRunIndex, importRawSpans } from './support';

let server: Awaited<ReturnType<typeof startMockAccountApi>>;
let connection: { key: string; url: string };
beforeEach(async () => {
  server = await startMockAccountApi();
  connection = { key: VALID_API_KEY, url: server.url };
});
afterEach(() => server.close());

const getRecentRange = (hours: number) => ({
  from: new Date(Date.now() - hours * 3_600_000),
  to: new Date(),
});

test('lists connectors and skills from every page, and only skills that can be written as Python', async () => {
  expect((await RESOURCE_FETCHERS.connector(connection)).slice(11)).toEqual([
    { name: 'tide_tables', description: 'High and low water' },
  ]);
  expect(await RESOURCE_FETCHERS.skill(connection)).toEqual([
    { id: SKILL_ID, name: 'knots', description: 'Ties knots', version: 3 },
  ]);
});

test('a key is sent only over TLS or loopback', () => {
  const urls = [
    'https://api.example',
    'http://127.0.0.1:1',
    'http://api.example',
    'http://127.0.0.1.example',
    '',
    'file:///x',
  ];
  expect(urls.map(isSafeForKey)).toEqual([true, true, false, false, false, false]);
});

describe('traces', () => {
  test('are searched by agent, time and status, a page at a time', async () => {
    const first = await searchTraces(connection, getRecentRange(15));
    const second = await searchTraces(connection, getRecentRange(15), first.cursor);
    expect([first.items.length, second.items.length, second.cursor]).toEqual([10, 5, undefined]);
    const failed = await searchTraces(connection, {
      ...getRecentRange(24),
      agent: "pilot's mate",
      status: 'failed',
    });
    expect(failed.items).toMatchObject([{ message: 'Question 15', failed: true, tokens: 1430 }]);
    expect(await searchTraces(connection, { ...getRecentRange(24), agent: 'nobody' })).toEqual({ items: [] });
  });

  test('read from Studio are the run that the worker sent', async () => {
    const [trace] = (await searchTraces(connection, getRecentRange(1))).items;
    const counts = [];
    const spans = new SpanSet();
    await readTrace(connection, trace, (page) => {
      spans.add(page);
      counts.push(spans.operations.size);
    });
    const { events } = importRun(spans, { source: 'Studio' });
    expect(counts).toEqual([10, 20, 29]);
    const { instances, text, totals } = summarizeRun(
      buildRunIndex(importRawSpans(readRecordedSpans('with-content')).events),
    );
    expect(summarizeRun(buildRunIndex(events))).toMatchObject({ instances, text, totals });
  });

  test('stop paging when a cursor repeats', async () => {
    const fetchPage = vi.fn(async () => ({ items: [1], cursor: 'same' }));
    for await (const _ of iteratePages(fetchPage));
    expect(fetchPage).toHaveBeenCalledTimes(2);
  });
});

describe('a request', () => {
  const searchLastHour = (overrides = {}) => searchTraces({ ...connection, ...overrides }, getRecentRange(1));
  const RETRY_IMMEDIATELY = { 'retry-after': '0' };

  test.each([
    [{ status: 401 }, 'keyRejected', 'rejected'],
    [{ status: 403 }, 'forbidden', 'not allowed'],
    [{ status: 429, headers: { 'retry-after': '600' } }, 'rateLimited', 'rate limit'],
    [{ status: 408, body: { detail: { message: 'slow', error_code: null } } }, 'timeout', 'in time'],
    [
      { status: 400, body: { detail: { message: `Bad ${VALID_API_KEY}`, error_code: null } } },
      'other',
      '400: Bad [masked:',
    ],
    [{ status: 200, body: { traces: 1 } }, 'other', 'cannot read'],
  ])('explains %j', async (fault, kind, expectedMessage) => {
    server.faults.push({ on: 'search', ...fault });
    await expect(searchLastHour()).rejects.toMatchObject({
      kind,
      message: expect.stringContaining(expectedMessage),
    });
    expect(server.requests.length).toBe(1);
  });

  test('retries after a rate limit, a limited number of times', async () => {
    const onWait = vi.fn();
    server.faults.push({ on: 'search', status: 429, headers: RETRY_IMMEDIATELY });
    expect((await searchLastHour({ onWait })).items.length).toBe(1);
    expect(onWait).toHaveBeenCalledOnce();
    server.faults.push(...Array(5).fill({ on: 'search', status: 429, headers: RETRY_IMMEDIATELY }));
    await expect(searchLastHour()).rejects.toMatchObject({ kind: 'rateLimited' });
  });

  test('times out, can be cancelled, and follows no redirect', async () => {
    server.faults.push({ on: 'search' });
    const cancel = new AbortController();
    const cancelled = searchLastHour({ signal: cancel.signal });
    await vi.waitFor(() => expect(server.faults).toEqual([]), 20_000);
    cancel.abort();
    await expect(cancelled).rejects.toMatchObject({ name: 'AbortError' });

    server.faults.push({ on: 'search', status: 307, headers: { location: `${server.url}/elsewhere` } });
    await expect(searchLastHour()).rejects.toMatchObject({ kind: 'unreachable' });
    expect(server.requests.length).toBe(2);

    server.faults.push({ on: 'search' });
    await expect(
      searchLastHour({ timeoutMs: 50, signal: new AbortController().signal }),
    ).rejects.toMatchObject({
      kind: 'timeout',
    });
  });
});

test('the cache returns immediately, sends one request, works offline and is specific to one key', async () => {
  let saved: unknown;
  const onError = vi.fn();
  const createCache = (key = VALID_API_KEY) =>
    new AccountCache(
      { ...connection, key },
      {
        saved,
        save: (value) => {
          saved = JSON.parse(JSON.stringify(value));
        },
        onChange: () => {},
        onError,
      },
    );
  const cache = createCache();
  expect([cache.get('model'), cache.get('model')]).toEqual([undefined, undefined]);
  await cache.waitForRefresh('model');
  expect(cache.get('model')!.length).toBe(5);
  expect(server.requests.length).toBe(1);
  expect(JSON.stringify(saved)).not.toContain(VALID_API_KEY);

  server.faults.push({ on: 'models', status: 500 });
  const offline = createCache();
  expect(offline.get('model')!.length).toBe(5);
  await offline.waitForRefresh('model');
  expect(offline.get('model')!.length).toBe(5);
  expect([onError.mock.calls.length, server.requests.length]).toEqual([1, 2]);

  const otherKeyCache = createCache('another key');
  expect(otherKeyCache.get('model')).toBeUndefined();
  await otherKeyCache.waitForRefresh('model');
});

test('warns of deprecated, missing and toolless models, once where each is written', async () => {
  const formatSubagent = (name, overrides) =>
    `agents.Subagent(name="${name}", description="d", instructions="i", ${overrides})`;
  const [tree] = await analyzeProjectFiles({
    'main.py': `import os
from mistralai import agents
def look(): ...
agent = agents.Agent(model="mistral-small-2409", subagents=[
  ${formatSubagent('heir', '')},
  ${formatSubagent('alias', 'model="mistral-large-latest"')},
  ${formatSubagent('typo', 'model="mistral-larg-4"')},
  ${formatSubagent('other', 'model="gpt-x", provider="openai"')},
  ${formatSubagent('unknown', 'model=os.environ["M"]')},
  ${formatSubagent('talker', 'model="plain-talker", subagents=[]')},
  ${formatSubagent('worker', 'model="plain-talker", subagents=[], tools=[look]')},
])`,
  });
  const getModelDiagnostics = (models) =>
    checkTree(tree, undefined, models).filter(({ rule }) => rule.startsWith('model-'));
  const diagnostics = getModelDiagnostics(await RESOURCE_FETCHERS.model(connection));
  expect(diagnostics.map(({ rule, path }) => [rule, path])).toEqual([
    ['model-deprecated', ''],
    ['model-not-in-account', 'typo'],
    ['model-cannot-call-tools', 'worker'],
  ]);
  expect(diagnostics[0].fixes[0].intent).toEqual({
    kind: 'set',
    path: '',
    field: 'model',
    value: 'mistral-5-flash',
  });
  expect(getModelDiagnostics([])).toEqual([]);
});
