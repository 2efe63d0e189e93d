/** OTLP's binary encoding. `definitions` is the OpenTelemetry schema in protobuf.js's JSON format. */
import protobuf from 'protobufjs/light';
import definitions from './otlp-definitions.json';
import { createExportRequest, type JsonSpan } from './write-span';

const types = protobuf.Root.fromJSON(definitions);
const requestType = types.lookupType('ExportTraceServiceRequest');
const spanType = types.lookupType('Span');
/** The numbers of the fields `resourceSpans`, `scopeSpans` and `spans`. */
const PATH_TO_SPANS = [1, 2, 2];
const LENGTH_DELIMITED = 2;
const ID_FIELDS = ['traceId', 'spanId', 'parentSpanId'] as const;
const TIME_FIELDS = ['startTimeUnixNano', 'endTimeUnixNano'] as const;

function* iterateMessages(
  bytes: Uint8Array,
  [field, ...remainingPath]: readonly number[],
): Generator<Uint8Array> {
  const reader = protobuf.Reader.create(bytes);
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    if (tag >>> 3 !== field || (tag & 7) !== LENGTH_DELIMITED) reader.skipType(tag & 7);
    else if (remainingPath.length > 0) yield* iterateMessages(reader.bytes(), remainingPath);
    else yield reader.bytes();
  }
}

/** Decodes a span to the shape of OTLP's JSON encoding, in which ids are hexadecimal. */
function decodeSpan(bytes: Uint8Array) {
  // `toObject` would double the time, so only the fields that differ are converted.
  const span = spanType.decode(bytes) as unknown as Record<string, unknown>;
  for (const key of ID_FIELDS) span[key] = Buffer.isBuffer(span[key]) ? span[key].toString('hex') : undefined;
  for (const key of TIME_FIELDS)
    span[key] = protobuf.util.LongBits.from(span[key] as protobuf.Long).toNumber(true);
  return span;
}

export function decodeRequest(bytes: Buffer): unknown {
  try {
    return createExportRequest(Array.from(iterateMessages(bytes, PATH_TO_SPANS), decodeSpan));
  } catch {
    throw new Error('The data is not valid protobuf.');
  }
}

/** Concatenated protobuf requests decode as a single request. */
export function encodeRequest(spans: readonly JsonSpan[]): Uint8Array {
  const spansWithBytes = spans.map((span) => ({
    ...span,
    ...Object.fromEntries(ID_FIELDS.map((key) => [key, Buffer.from(span[key] ?? '', 'hex')])),
  }));
  return requestType.encode(requestType.fromObject(createExportRequest(spansWithBytes))).finish();
}

/** Encodes a `google.rpc.Status`. OTLP requires only `message`, the string in field 2. */
export function encodeStatus(message: string): Uint8Array {
  return protobuf.Writer.create()
    .uint32((2 << 3) | 2)
    .string(message)
    .finish();
}
