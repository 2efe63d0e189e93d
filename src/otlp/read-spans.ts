import { tryParseJson } from '../common/json-or-text';
import type { OtlpEncoding } from './encoding';
import { type OtlpSpan, readRequest } from './otlp-span';
import { decodeRequest } from './protobuf';

/** A line break between `}` and `{`. It cannot occur inside a JSON value. */
const REQUEST_SEPARATOR = /(?<=\})[ \t\r]*\n\s*(?=\{)/;

/** Parses one request, or one per line as the Collector's file exporter writes them. */
function* parseJsonRequests(bytes: Buffer, allowTruncated: boolean): Generator<unknown> {
  const texts = new TextDecoder().decode(bytes).split(REQUEST_SEPARATOR);
  for (const [index, text] of texts.entries()) {
    const request = tryParseJson(text);
    if (request !== undefined) yield request;
    else if (allowTruncated && index > 0 && index === texts.length - 1 && !text.includes('\n')) return;
    // The parser's message quotes the text, which is not masked yet.
    else throw new Error('The data is not valid JSON.');
  }
}

/** The spans in a request body or a file. With `allowTruncated`, an incomplete last JSON line is ignored. */
export function readSpans(
  bytes: Buffer,
  encoding: OtlpEncoding,
  { allowTruncated = false } = {},
): OtlpSpan[] {
  const requests = encoding === 'json' ? parseJsonRequests(bytes, allowTruncated) : [decodeRequest(bytes)];
  const spans: OtlpSpan[] = [];
  for (const request of requests) {
    for (const span of readRequest(request, spans.length)) spans.push(span);
  }
  return spans;
}
