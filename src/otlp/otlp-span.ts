/** Reads an `ExportTraceServiceRequest`, from OTLP's JSON or from decoded protobuf. */

import * as z from 'zod';
import type { Json } from '../common/exact-json';
import { parseUnsafeInteger } from '../common/exact-json';

export type Attributes = Record<string, Json | undefined>;

export interface OtlpSpan {
  traceId: string;
  spanId: string;
  parentId: string | undefined;
  name: string;
  /** Milliseconds since 1970. */
  start: number;
  end: number;
  /** The status message, which may be empty, of a span that failed. */
  failure: string | undefined;
  /** Includes the attributes of the span's last `exception` event. */
  attributes: Attributes;
}

export const MAX_ATTRIBUTE_DEPTH = 100;
const STATUS_ERROR = 2;

const idSchema = z.string().regex(/^[\w+/=]{1,64}$/, 'expected an id in hex');
const nanosSchema = z
  .union([
    z.string().regex(/^\d{1,20}$/),
    z
      .number()
      .nonnegative()
      .lt(2 ** 64),
    z
      .bigint()
      .nonnegative()
      .lt(2n ** 64n),
  ])
  .nullish();
const keyValuesSchema = z.array(z.object({ key: z.string(), value: z.unknown().optional() })).nullish();

const spanSchema = z.object({
  traceId: idSchema,
  spanId: idSchema,
  parentSpanId: idSchema.or(z.literal('')).nullish(),
  name: z.string().nullish(),
  startTimeUnixNano: nanosSchema,
  endTimeUnixNano: nanosSchema,
  attributes: keyValuesSchema,
  events: z.array(z.object({ name: z.string().nullish(), attributes: keyValuesSchema })).nullish(),
  status: z.object({ code: z.number().or(z.string()).nullish(), message: z.string().nullish() }).nullish(),
});
/** Spans are validated individually, to avoid copying a large request. */
const scopeSpansSchema = z.object({ spans: z.array(z.unknown()).nullish() });
const requestSchema = z.object({
  resourceSpans: z.array(z.object({ scopeSpans: z.array(scopeSpansSchema).nullish() })).nullish(),
});

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;
const getListValues = (list: unknown) =>
  isRecord(list) && Array.isArray(list.values) ? list.values.filter(isRecord) : [];

/** An `AnyValue` has one key of its own, which names its type. Decoded protobuf inherits the others. */
function decodeAnyValue(value: unknown, depth: number): Json {
  if (!isRecord(value)) return null;
  if (depth > MAX_ATTRIBUTE_DEPTH)
    throw new Error(`An attribute is nested more than ${MAX_ATTRIBUTE_DEPTH} deep.`);
  const type = Object.keys(value).find((key) => value[key] !== null) ?? '';
  const payload = value[type];
  if (type === 'stringValue') return String(payload);
  if (type === 'boolValue') return payload === true;
  if (type === 'arrayValue') return getListValues(payload).map((item) => decodeAnyValue(item, depth + 1));
  if (type === 'kvlistValue') {
    return Object.fromEntries(
      getListValues(payload).map((entry) => [String(entry.key), decodeAnyValue(entry.value, depth + 1)]),
    );
  }
  const unsafeInteger = type === 'intValue' ? parseUnsafeInteger(String(payload)) : undefined;
  if (unsafeInteger !== undefined) return unsafeInteger;
  const number = type === 'intValue' || type === 'doubleValue' ? Number(payload) : Number.NaN;
  return Number.isFinite(number) ? number : null;
}

function readSpan(raw: z.infer<typeof spanSchema>): OtlpSpan {
  const attributes: Attributes = {};
  const exception = raw.events?.findLast((event) => event.name === 'exception');
  for (const list of [exception?.attributes, raw.attributes]) {
    for (const { key, value } of list ?? [])
      if (key !== '__proto__') attributes[key] = decodeAnyValue(value, 0);
  }
  const end = Number(raw.endTimeUnixNano ?? 0) / 1e6;
  const start = Number(raw.startTimeUnixNano ?? 0) / 1e6 || end;
  const hasFailed = raw.status?.code === STATUS_ERROR || raw.status?.code === 'STATUS_CODE_ERROR';
  return {
    traceId: raw.traceId.toLowerCase(),
    spanId: raw.spanId.toLowerCase(),
    parentId: raw.parentSpanId?.toLowerCase() || undefined,
    name: raw.name ?? '',
    start,
    end: Math.max(start, end),
    failure: hasFailed ? (raw.status?.message ?? '') : undefined,
    attributes,
  };
}

function parseOrThrow<Value>(
  schema: z.ZodType<Value>,
  value: unknown,
  ...pathPrefix: (string | number)[]
): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const path = [...pathPrefix, ...(issue?.path ?? [])].join('.');
  throw new Error(`The data is not OTLP: ${issue?.message} at ${path || 'the top level'}.`);
}

/**
 * Throws, with the path of the invalid field, if `value` is not an OTLP trace request. `spanOffset` is the
 * number of preceding spans.
 */
export function readRequest(value: unknown, spanOffset = 0): OtlpSpan[] {
  return (parseOrThrow(requestSchema, value).resourceSpans ?? [])
    .flatMap((resource) => resource.scopeSpans ?? [])
    .flatMap((scope) => scope.spans ?? [])
    .map((raw, index) => readSpan(parseOrThrow(spanSchema, raw, 'spans', spanOffset + index)));
}
