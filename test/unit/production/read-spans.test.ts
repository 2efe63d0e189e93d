import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readRequest } from '../../../src/otlp/otlp-span';
import { encodeRequest } from '../../../src/otlp/protobuf';
import { readSpans } from '../../../src/otlp/read-spans';
import { storeImport } from '../../../src/otlp/store-import';
import { createExportRequest, expandRecordedSpans } from '../../support/spans';
import { createTempDirectory } from '../../support/temp-directory';
import { importRawSpans } from './support';

const specialCharacterString = fc.string({ unit: fc.constantFrom(...'"\\,[]{}:\n é😀a') });
const attributes = fc.array(
  fc.record({ key: specialCharacterString, value: fc.record({ stringValue: specialCharacterString }) }),
  {
    maxLength: 2,
  },
);
const createShortArray = (item) => fc.array(item, { maxLength: 3 });
const span = fc.record({
  traceId: fc.constant('a'),
  spanId: fc.nat().map(String),
  name: specialCharacterString,
  attributes,
});
const scope = fc.record({
  scope: fc.record({ name: specialCharacterString }),
  spans: createShortArray(span),
  unknown: fc.jsonValue(),
});
const request = fc.record({
  resourceSpans: createShortArray(
    fc.record({ resource: fc.record({ attributes }), scopeSpans: createShortArray(scope) }),
  ),
});
const parseSpans = (text: string) => readSpans(Buffer.from(text), 'json');

test('consecutive JSON requests are all read, and one is rejected when its end is missing', () => {
  fc.assert(
    fc.property(request, fc.constantFrom('', '\t'), fc.nat(), (fullRequest, indent, end) => {
      const text = JSON.stringify(fullRequest, null, indent);
      const spans = readRequest(fullRequest);
      expect(parseSpans(`\ufeff${text}\r\n${text}\n`)).toEqual([...spans, ...spans]);
      expect(() => parseSpans(text.slice(0, end % text.length))).toThrow('not valid JSON');
    }),
    { seed: 11, numRuns: 200 },
  );
});

const manySpans = expandRecordedSpans('without-content', 3000, 'a'.repeat(32));

test.each([
  ['json', Buffer.from(JSON.stringify(createExportRequest(manySpans)))],
  ['protobuf', Buffer.from(encodeRequest(manySpans))],
])('a large request in %s is read completely', (encoding, bytes) => {
  expect(readSpans(bytes, encoding)).toEqual(readRequest(createExportRequest(manySpans)));
});

test('an invalid span is reported with its index in the whole request', () => {
  expect(() => parseSpans(JSON.stringify(createExportRequest([...manySpans, {}])))).toThrow(
    'at spans.3000.traceId',
  );
});

test('a large import is masked and written in many chunks', async () => {
  const { events } = importRawSpans(manySpans);
  const chunks = [];
  await storeImport(join(createTempDirectory(), 'a.agentrun'), events, [], (chunk) => chunks.push(chunk));
  expect(chunks.flat()).toHaveLength(events.length);
  expect(chunks.length).toBeGreaterThan(5);
});
