/** Spans in OTLP's JSON encoding. */
import type { RunError } from '../trace/events';
import { ATTRIBUTE } from './conventions';

type AttributeValue = string | number | string[];

export interface SpanData {
  id: string;
  parentSpanId: string | undefined;
  name: string;
  /** Whether it is a call to another service. */
  isClient?: boolean;
  /** Milliseconds since the run began. */
  start: number;
  end: number;
  error: RunError | undefined;
  attributes: Record<string, AttributeValue | undefined>;
}

const SPAN_KIND = { internal: 1, client: 3 };
const STATUS = { ok: 1, error: 2 };
/** Twice this value still fits in OTLP's unsigned 64-bit nanosecond timestamps. */
const MAX_TIME_MS = 9e12;
const clampTime = (ms: number) => Math.min(Math.max(ms, 0), MAX_TIME_MS);

function toAnyValue(value: AttributeValue): object {
  if (typeof value === 'string') return { stringValue: value };
  if (typeof value !== 'number') return { arrayValue: { values: value.map(toAnyValue) } };
  return Number.isSafeInteger(value) ? { intValue: String(value) } : { doubleValue: value };
}

function toKeyValues(attributes: SpanData['attributes']) {
  return Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : [{ key, value: toAnyValue(value) }],
  );
}

export function writeSpan(traceId: string, startedAt: number, spanData: SpanData) {
  const { error, attributes } = spanData;
  const toUnixNanos = (timeMs: number) =>
    String(
      BigInt(Math.round(clampTime(startedAt))) * 1_000_000n + BigInt(Math.round(clampTime(timeMs) * 1e6)),
    );
  const exception = error?.traceback && {
    'exception.type': error.code,
    [ATTRIBUTE.exceptionMessage]: error.message,
    [ATTRIBUTE.stacktrace]: error.traceback,
  };
  return {
    traceId,
    spanId: spanData.id,
    parentSpanId: spanData.parentSpanId,
    name: spanData.name,
    kind: spanData.isClient ? SPAN_KIND.client : SPAN_KIND.internal,
    startTimeUnixNano: toUnixNanos(spanData.start),
    endTimeUnixNano: toUnixNanos(spanData.end),
    attributes: toKeyValues({ ...attributes, [ATTRIBUTE.errorType]: error && (error.code ?? '_OTHER') }),
    events: exception
      ? [{ name: 'exception', timeUnixNano: toUnixNanos(spanData.end), attributes: toKeyValues(exception) }]
      : undefined,
    status: error
      ? { code: STATUS.error, message: error.message }
      : attributes[ATTRIBUTE.ending]
        ? {}
        : { code: STATUS.ok },
  };
}

export type JsonSpan = ReturnType<typeof writeSpan>;

export function createExportRequest<Span>(spans: Span[]) {
  const resource = { attributes: toKeyValues({ 'service.name': 'agent-tree' }) };
  return { resourceSpans: [{ resource, scopeSpans: [{ scope: { name: 'agent-tree' }, spans }] }] };
}
