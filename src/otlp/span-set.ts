import { ATTRIBUTE } from './conventions';
import { toNonEmptyString } from './messages';
import { getQualifiedSpanId, type Operation, type RequestContent, readOperation } from './operation';
import type { OtlpSpan } from './otlp-span';

const MAX_SPANS = 250_000;
const BYTES_PER_SPAN = 600;

export class TooManySpansError extends Error {
  constructor() {
    super(`A trace may have at most ${MAX_SPANS.toLocaleString('en')} spans.`);
  }
}

/** The deduplicated spans of one run, which may arrive in any order. */
export class SpanSet {
  readonly operations = new Map<string, Operation>();
  /** Whether any span is about an agent, a model or a tool. */
  isGenAi = false;
  /** The estimated memory usage. */
  bytes = 0;
  private readonly contents = new Map<string, RequestContent>();

  add(spans: readonly OtlpSpan[]) {
    for (const span of spans) {
      if (this.operations.has(getQualifiedSpanId(span, span.spanId))) continue;
      if (this.operations.size >= MAX_SPANS) throw new TooManySpansError();
      const operation = readOperation(span, this.internContent);
      this.operations.set(operation.id, operation);
      this.isGenAi ||= operation.type !== 'other';
      this.bytes += BYTES_PER_SPAN;
      for (const attributeName of [ATTRIBUTE.arguments, ATTRIBUTE.result, ATTRIBUTE.output]) {
        this.bytes += toNonEmptyString(span.attributes[attributeName])?.length ?? 0;
      }
    }
  }

  private readonly internContent = (key: string, createContent: () => RequestContent): RequestContent => {
    const cached = this.contents.get(key);
    if (cached) return cached;
    const content = createContent();
    this.contents.set(key, content);
    this.bytes += 2 * key.length;
    return content;
  };
}
