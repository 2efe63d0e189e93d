/** OTLP files, read and written. */

import { readFile, stat } from 'node:fs/promises';
import { RunFile } from '../trace/store/run-file';
import { getOtlpEncoding, type OtlpEncoding } from './encoding';
import { RunExporter } from './export-run';
import { encodeRequest } from './protobuf';
import { readSpans } from './read-spans';
import { SpanSet } from './span-set';
import { createExportRequest } from './write-span';

const MAX_FILE_MB = 500;

export async function readOtlpFile(path: string): Promise<SpanSet> {
  if ((await stat(path)).size > MAX_FILE_MB * 2 ** 20)
    throw new Error(`The file is larger than ${MAX_FILE_MB} MB.`);
  const bytes = await readFile(path);
  const spans = new SpanSet();
  spans.add(readSpans(bytes, getOtlpEncoding(path), { allowTruncated: true }));
  return spans;
}

/** Yields a run file as one OTLP request, in chunks. */
export async function* exportRunFile(
  path: string,
  encoding: OtlpEncoding,
): AsyncGenerator<string | Uint8Array> {
  const exporter = new RunExporter();
  await new RunFile(path).readNewEvents((event) => exporter.add(event), { unabridged: true });
  if (encoding === 'protobuf') {
    for (const span of exporter.generateSpans()) yield encodeRequest([span]);
    return;
  }
  const [head, tail] = JSON.stringify(createExportRequest(['SPANS'])).split('"SPANS"');
  let separator = '';
  yield `${head}`;
  for (const span of exporter.generateSpans()) {
    yield `${separator}\n${JSON.stringify(span)}`;
    separator = ',';
  }
  yield `\n${tail}\n`;
}
