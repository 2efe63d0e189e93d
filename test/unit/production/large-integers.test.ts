import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { getOtlpEncoding } from '../../../src/otlp/encoding';
import { importRun } from '../../../src/otlp/import-run';
import { exportRunFile, readOtlpFile } from '../../../src/otlp/otlp-file';
import { encodeRequest } from '../../../src/otlp/protobuf';
import { readSpans } from '../../../src/otlp/read-spans';
import { createExportRequest } from '../../../src/otlp/write-span';
import { ScriptedRun } from '../../support/scripted-run';
import { createTempDirectory } from '../../support/temp-directory';

test.each([
  ['json', 'a.json'],
  ['protobuf', 'a.binpb'],
] as const)('a large integer survives an export as %s and its import', async (encoding, name) => {
  const [input, output] = [{ id: 9007199254740993n }, { ids: [-1234567890123456789n, 10n ** 30n + 1n] }];
  const directory = createTempDirectory();
  const run = new ScriptedRun()
    .startAgent('/root', '')
    .addToolCall('/root', 'find', input, { output })
    .endAgent('/root')
    .end();
  const path = join(directory, name);
  writeFileSync(path, await buffer(exportRunFile(run.write(join(directory, 'a.agentrun')), encoding)));
  const { events } = importRun(await readOtlpFile(path), { source: 'a test', trees: [] });
  expect(events).toContainEqual(expect.objectContaining({ type: 'stepStart', input }));
  expect(events).toContainEqual(expect.objectContaining({ type: 'stepEnd', output }));
});

test('an int64 attribute is exact, as text, as a JSON number and in protobuf', async () => {
  const span = {
    traceId: 'a'.repeat(32),
    spanId: 'b'.repeat(16),
    endTimeUnixNano: '1800000000000000001',
    attributes: [{ key: 'id', value: { intValue: '-9007199254740993' } }],
  };
  const text = JSON.stringify(createExportRequest([span]));
  const files = {
    'a.json': text,
    'b.json': text.replace(/"(-?\d{16,})"/g, '$1'),
    'c.binpb': encodeRequest([span]),
  };
  for (const [name, content] of Object.entries(files)) {
    expect(readSpans(Buffer.from(content), getOtlpEncoding(name))).toMatchObject([
      { end: 1_800_000_000_000, attributes: { id: -9007199254740993n } },
    ]);
  }
});
