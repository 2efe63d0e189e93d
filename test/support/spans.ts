import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';

export const otlpFixtures = resolve('test/fixtures/otlp');

/** Reads the spans that worker.py recorded from the SDK runtime, in OTLP JSON. */
export function readRecordedSpans(name: 'with-content' | 'without-content') {
  const request = JSON.parse(readFileSync(`${otlpFixtures}/${name}.json`, 'utf8'));
  return request.resourceSpans.flatMap((resource) => resource.scopeSpans.flatMap((scope) => scope.spans));
}

export function getRecordedAttribute(span, name: string) {
  return Object.values(span.attributes.find(({ key }) => key === name)?.value ?? {})[0];
}

export const createExportRequest = (spans: unknown[]) => ({ resourceSpans: [{ scopeSpans: [{ spans }] }] });

export function postSpans(url: string, spans: unknown[]) {
  const headers = { 'content-type': 'application/json' };
  return fetch(`${url}/v1/traces`, {
    method: 'POST',
    headers,
    body: JSON.stringify(createExportRequest(spans)),
  });
}

/** Expands a recorded trace to `count` spans by repeating the root's descendants. The root is last. */
export function expandRecordedSpans(
  name: Parameters<typeof readRecordedSpans>[0],
  count: number,
  traceId: string,
) {
  const recorded = readRecordedSpans(name);
  const root = recorded.find((span) => !span.parentSpanId);
  const rootConversation = getRecordedAttribute(root, 'gen_ai.conversation.id');
  const descendants = recorded.filter((span) => span !== root);
  const shiftTime = (nanos: string, copyIndex: number) =>
    String(BigInt(nanos) + BigInt(copyIndex) * 1_000_000_000n);
  const copyCount = Math.ceil((count - 1) / descendants.length);
  const spans = Array.from({ length: copyCount }, (_, copyIndex) => {
    const toCopyId = (id: string) =>
      id === root.spanId ? id : copyIndex.toString(16).padStart(6, '0') + id.slice(6);
    return descendants.map((span) => ({
      ...span,
      traceId,
      spanId: toCopyId(span.spanId),
      parentSpanId: toCopyId(span.parentSpanId),
      startTimeUnixNano: shiftTime(span.startTimeUnixNano, copyIndex),
      endTimeUnixNano: shiftTime(span.endTimeUnixNano, copyIndex),
      attributes: span.attributes.map(({ key, value }) =>
        key.includes('conversation') && value.stringValue !== rootConversation
          ? { key, value: { stringValue: `${value.stringValue}-${copyIndex}` } }
          : { key, value },
      ),
    }));
  }).flat();
  return [
    ...spans.slice(0, count - 1),
    { ...root, traceId, endTimeUnixNano: shiftTime(root.endTimeUnixNano, copyCount) },
  ];
}
