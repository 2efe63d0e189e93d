import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { importRun } from '../../../src/otlp/import-run';
import { encodeRequest } from '../../../src/otlp/protobuf';
import { readSpans } from '../../../src/otlp/read-spans';
import { SpanSet } from '../../../src/otlp/span-set';
import { storeImport } from '../../../src/otlp/store-import';
import { createExportRequest, readRecordedSpans } from '../../support/spans';
import { createTempDirectory } from '../../support/temp-directory';
import { FUZZ_TIMEOUT_MS, getFuzzParameters, mutateList, renderAllViews } from '../trace/fuzzing';

const spans = readRecordedSpans('with-content');
const EXPECTED_ERRORS = /^The data is not (OTLP: |valid protobuf)|their own ancestors|no spans of agents/;

/** Expects that the request is rejected with a reason, or imported with all of its steps. */
async function expectImportOrRejection(bytes: Buffer, encoding, path: string) {
  const spanSet = new SpanSet();
  try {
    spanSet.add(readSpans(bytes, encoding));
    await storeImport(path, importRun(spanSet, { source: 'a test' }).events, []);
  } catch (error) {
    expect(error.message).toMatch(EXPECTED_ERRORS);
    return;
  }
  const { file, index } = await renderAllViews(path);
  const steps = [...spanSet.operations.values()].filter(({ type }) => type === 'step');
  expect([file.damagedLines, index.steps.size]).toEqual([0, steps.length]);
}

const indexArbitrary = fc.noBias(fc.nat(spans.length - 1));
/** Duplicate or cyclic ids, and boundary timestamps. */
const fieldEdit = fc.oneof(
  fc.tuple(
    indexArbitrary,
    fc.constantFrom('spanId', 'parentSpanId'),
    indexArbitrary.map((index) => spans[index].spanId),
  ),
  fc.tuple(
    indexArbitrary,
    fc.constantFrom('startTimeUnixNano', 'endTimeUnixNano'),
    fc.constantFrom('0', '1', '18446744073709551615', undefined),
  ),
);
const applyFieldEdits = (list: object[], edits: [number, string, unknown][]) =>
  edits.reduce(
    (editedSpans, [index, key, value]) =>
      editedSpans.map((span, spanIndex) => (spanIndex === index ? { ...span, [key]: value } : span)),
    list,
  );

test(
  'damaged spans in JSON',
  async () => {
    const path = join(createTempDirectory(), 'imported.agentrun');
    const lists = fc.oneof(mutateList(spans), fc.shuffledSubarray(spans));
    await fc.assert(
      fc.asyncProperty(lists, fc.array(fieldEdit, { maxLength: 5 }), (list, edits) =>
        expectImportOrRejection(
          Buffer.from(JSON.stringify(createExportRequest(applyFieldEdits(list, edits)))),
          'json',
          path,
        ),
      ),
      getFuzzParameters(6, 80),
    );
  },
  FUZZ_TIMEOUT_MS,
);

test(
  'damaged spans in protobuf',
  async () => {
    const path = join(createTempDirectory(), 'imported.agentrun');
    const flips = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.nat(255)), { maxLength: 8 });
    await fc.assert(
      fc.asyncProperty(fc.array(fieldEdit, { maxLength: 3 }), flips, (edits, flips) => {
        const bytes = Buffer.from(encodeRequest(applyFieldEdits(spans, edits)));
        for (const [index, value] of flips) bytes[index % bytes.length] = value;
        return expectImportOrRejection(bytes, 'protobuf', path);
      }),
      getFuzzParameters(7, 50),
    );
  },
  FUZZ_TIMEOUT_MS,
);
