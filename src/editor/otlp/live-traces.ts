import pLimit from 'p-limit';
import type { OtlpSpan } from '../../otlp/otlp-span';
import { SpanSet } from '../../otlp/span-set';

/** Above this size, the least recently updated traces are evicted from memory. Their run files remain. */
const MAX_RETAINED_BYTES = 256 * 2 ** 20;
/** Merges the consecutive full batches of an exporter with a backlog into one update. */
const DEBOUNCE_MS = 25;
/** The default batch size is 512 spans, so a batch below this size indicates no backlog. */
const MIN_BACKLOG_BATCH_SIZE = 64;
const MAX_WAIT_MS = 1000;
/** The cooldown as a multiple of the last flush duration, which limits rebuilding to 25% of the time. */
const COOLDOWN_FACTOR = 3;

/**
 * Groups incoming spans by trace. A late span can rename or move earlier ones, so `onChange` always receives
 * the complete trace.
 */
export class LiveTraces {
  /** Ordered from least to most recently updated. */
  private readonly traces = new Map<string, SpanSet>();
  private readonly changedTraces = new Set<SpanSet>();
  private totalBytes = 0;
  private timer: NodeJS.Timeout | undefined;
  private cooldownEnd = 0;
  private flushDeadline: number | undefined;
  /** Serializes `add` and `flush`: a trace must not grow while `onChange` runs. */
  private readonly enqueue = pLimit(1);

  constructor(private readonly onChange: (spans: SpanSet) => unknown) {}

  async add(spans: readonly OtlpSpan[]): Promise<void> {
    clearTimeout(this.timer);
    try {
      await this.enqueue(() => this.groupSpans(spans));
    } finally {
      if (this.changedTraces.size > 0)
        this.scheduleFlush(spans.length >= MIN_BACKLOG_BATCH_SIZE ? DEBOUNCE_MS : 0);
    }
  }

  /** Calls `onChange` for each changed trace. */
  flush(): Promise<void> {
    return this.enqueue(async () => {
      clearTimeout(this.timer);
      this.flushDeadline = undefined;
      const startTime = performance.now();
      for (const trace of this.changedTraces) {
        this.changedTraces.delete(trace);
        await this.onChange(trace);
      }
      const now = performance.now();
      this.cooldownEnd = now + (now - startTime) * COOLDOWN_FACTOR;
    });
  }

  private groupSpans(spans: readonly OtlpSpan[]) {
    for (const span of spans) {
      const trace = this.traces.get(span.traceId) ?? new SpanSet();
      this.traces.delete(span.traceId);
      this.traces.set(span.traceId, trace);
      const [previousBytes, previousSize] = [trace.bytes, trace.operations.size];
      trace.add([span]);
      this.totalBytes += trace.bytes - previousBytes;
      if (!trace.isGenAi || trace.operations.size === previousSize) continue;
      this.changedTraces.add(trace);
      // The root span completes the trace and arrives only once, so it skips the cooldown.
      if (span.parentId === undefined) this.cooldownEnd = 0;
    }
    for (const [traceId, trace] of this.traces) {
      if (this.totalBytes <= MAX_RETAINED_BYTES || this.traces.size === 1) break;
      this.traces.delete(traceId);
      this.totalBytes -= trace.bytes;
    }
  }

  private scheduleFlush(debounceMs: number) {
    const now = performance.now();
    this.flushDeadline ??= now + MAX_WAIT_MS;
    clearTimeout(this.timer);
    const flushTime = Math.max(this.cooldownEnd, Math.min(now + debounceMs, this.flushDeadline));
    this.timer = setTimeout(() => this.flush(), flushTime - now);
  }
}
