import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LiveTraces } from '../../../src/editor/otlp/live-traces';
import { readRequest } from '../../../src/otlp/otlp-span';
import { encodeRequest } from '../../../src/otlp/protobuf';
import { startReceiver } from '../../../src/otlp/receiver';
import { createExportRequest, readRecordedSpans } from '../../support/spans';

const spans = readRecordedSpans('without-content');
const json = JSON.stringify(createExportRequest(spans));
const JSON_TYPE = { 'content-type': 'application/json; charset=utf-8' };
const PROTOBUF = { 'content-type': 'application/x-protobuf' };
const GZIP = { 'content-encoding': 'gzip' };

async function startTestReceiver() {
  const received = [];
  const receiver = await startReceiver({
    port: 0,
    onSpans: (batch) => received.push(...batch),
    onRejected: () => {},
  });
  onTestFinished(receiver.close);
  async function sendRequest(body, headers, { path = '/v1/traces', method = 'POST' } = {}) {
    const [response] = await once(
      request(receiver.url + path, { method, headers, agent: false }).end(body),
      'response',
    );
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }
  return { url: receiver.url, received, sendRequest };
}

test.each([
  ['JSON', json, JSON_TYPE, '{}'],
  ['gzipped JSON', gzipSync(json), { ...JSON_TYPE, ...GZIP }, '{}'],
  ['protobuf', encodeRequest(spans), PROTOBUF, ''],
  ['gzipped protobuf', gzipSync(encodeRequest(spans)), { ...PROTOBUF, ...GZIP }, ''],
])('accepts %s', async (_, body, headers, reply) => {
  const { sendRequest, received, url } = await startTestReceiver();
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect(await sendRequest(body, headers)).toMatchObject({ status: 200, body: reply });
  expect(received).toEqual(readRequest(createExportRequest(spans)));
});

test.each([
  ['a page', 403, json, { ...JSON_TYPE, origin: 'https://page.example' }],
  ['a page without an origin', 403, json, { ...JSON_TYPE, 'sec-fetch-site': 'cross-site' }],
  ['a page whose domain points here', 403, json, { ...JSON_TYPE, host: 'page.example' }],
  ['a form', 415, json, { 'content-type': 'text/plain' }],
  ['an unsupported encoding', 415, json, { ...JSON_TYPE, 'content-encoding': 'br' }],
  ['logs', 404, json, JSON_TYPE, { path: '/v1/logs' }],
  ['a GET', 405, undefined, JSON_TYPE, { method: 'GET' }],
  ['broken JSON', 400, json.slice(0, 99), JSON_TYPE],
  ['broken protobuf', 400, encodeRequest(spans).subarray(0, 99), PROTOBUF],
  ['broken gzip', 400, json, { ...JSON_TYPE, ...GZIP }],
  ['a span without an id', 400, JSON.stringify(createExportRequest([{}])), JSON_TYPE],
  ['an oversized Content-Length', 413, '', { ...JSON_TYPE, 'content-length': 65 * 2 ** 20 }],
  [
    'an oversized body after decompression',
    413,
    gzipSync(Buffer.alloc(65 * 2 ** 20)),
    { ...JSON_TYPE, ...GZIP },
  ],
])('rejects %s with %i, and keeps serving', async (_, status, body, headers, options = undefined) => {
  const { sendRequest, received } = await startTestReceiver();
  const errorResponse = await sendRequest(body, headers, options?.path || options?.method ? options : {});
  expect(errorResponse.status).toBe(status);
  expect(errorResponse.body).not.toBe('');
  expect(errorResponse.headers['access-control-allow-origin']).toBeUndefined();
  expect(received).toEqual([]);
  expect((await sendRequest(json, JSON_TYPE)).status).toBe(200);
});

test('accepts a request of exactly 64 MB', async () => {
  const { sendRequest, received } = await startTestReceiver();
  const body = Buffer.alloc(64 * 2 ** 20, ' ');
  body.write(json);
  expect((await sendRequest(body, JSON_TYPE)).status).toBe(200);
  expect(received).toHaveLength(spans.length);
});

test('a trace whose 250,001st span is rejected keeps the others', async () => {
  const sizes = [];
  const traces = new LiveTraces((set) => sizes.push(set.operations.size));
  const [first] = readRequest(createExportRequest(spans));
  const others = Array.from({ length: 249_999 }, (_, index) => ({
    ...first,
    spanId: `${index}`,
    attributes: {},
  }));
  await traces.add([
    ...others,
    ...readRequest(createExportRequest(spans.filter(({ name }) => name.startsWith('chat')).slice(0, 1))),
  ]);
  await expect(traces.add([{ ...first, spanId: 'one more' }])).rejects.toThrow('at most 250,000 spans');
  await traces.flush();
  expect(sizes).toEqual([250_000]);
});

test('a burst is shown once, a repeat not at all, and a trace without agents never', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const sizes = [];
  const traces = new LiveTraces((set) => sizes.push(set.operations.size));
  const [lateSpan, ...rest] = readRequest(createExportRequest(spans));
  for (const span of rest) await traces.add([span]);
  await traces.add([{ ...lateSpan, traceId: 'other', attributes: {} }]);
  for (const batch of [[], rest, [lateSpan]]) {
    await traces.add(batch);
    await vi.runAllTimersAsync();
  }
  expect(sizes).toEqual([spans.length - 1, spans.length]);
});
