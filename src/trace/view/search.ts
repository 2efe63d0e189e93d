import { escapeRegExp } from 'es-toolkit/string';
import type { EventStore } from '../event-store';
import type { RunEvent } from '../events';
import type { RunIndex } from '../run-index';
import type { EventOrdinal, TraceSpan } from '../span';

const getPartValues = (parts: { type: string }[] = []) =>
  parts.map(({ type: _, ...content }) => Object.values(content));

/** Returns the searchable content of `event`, without ids and enum values. */
function getSearchableContent(event: RunEvent): unknown {
  switch (event.type) {
    case 'instanceStart':
      return [event.instance.split('/').at(-1), event.task];
    case 'turn':
    case 'delivery':
    case 'output':
      return event.text;
    case 'instanceEnd':
      return [event.text, event.error?.message, event.error?.traceback];
    case 'stepStart':
      return event.input;
    case 'change':
      return [event.original, event.value];
    case 'stepEnd':
      return [event.output, getPartValues(event.answer), event.error?.message, event.error?.traceback];
    case 'content':
      // An assistant's message repeats the answer of the step that wrote it.
      if (event.message)
        return event.message.role === 'assistant' ? undefined : getPartValues(event.message.parts);
      return event.tools?.map(({ name, description }) => [name, description]);
    default:
      return undefined;
  }
}

function containsMatch(value: unknown, pattern: RegExp): boolean {
  if (value === undefined || value === null) return false;
  if (typeof value !== 'object') return pattern.test(String(value));
  if (Array.isArray(value)) return value.some((item) => containsMatch(item, pattern));
  return Object.entries(value).some(([key, item]) => pattern.test(key) || containsMatch(item, pattern));
}

/** Incremental full-text search over the requests, responses and output of a run. */
export class RunSearch {
  hasOutputMatch = false;
  private readonly matchedSpans = new Set<TraceSpan | undefined>();
  private readonly matchedContentIds = new Set<string>();
  private readonly pattern: RegExp;
  private readonly jsonPattern: RegExp;
  private nextOrdinal: EventOrdinal = 0;

  constructor(
    text: string,
    private readonly index: RunIndex,
    private readonly store: EventStore,
  ) {
    this.pattern = new RegExp(escapeRegExp(text), 'i');
    this.jsonPattern = new RegExp(escapeRegExp(JSON.stringify(text).slice(1, -1)), 'i');
  }

  /** Previews and streamed text match immediately. Other content matches after `scanNewEvents`. */
  readonly matches = (span: TraceSpan) => {
    if (this.matchedSpans.has(span)) return true;
    const { streamed, request } = span.model ?? {};
    if (request?.messages.some((id) => this.matchedContentIds.has(id))) return true;
    // Every request repeats the tools, so they count for the first of a conversation only.
    if (request?.tools && !request.prefix && this.matchedContentIds.has(request.tools)) return true;
    return containsMatch(
      [span.name, span.input, span.result, streamed?.text, streamed?.reasoning],
      this.pattern,
    );
  };

  async scanNewEvents(signal?: AbortSignal) {
    this.nextOrdinal = await this.store.scan({
      from: this.nextOrdinal,
      prefilter: (json) => this.jsonPattern.test(json),
      visit: (event) => containsMatch(getSearchableContent(event), this.pattern) && this.recordMatch(event),
      signal,
    });
  }

  private recordMatch(event: RunEvent) {
    if (event.type === 'content') this.matchedContentIds.add(event.id);
    else if (event.type === 'output') this.hasOutputMatch = true;
    else if ('instance' in event && event.type !== 'stepStart') {
      const instance = this.index.instances.get(event.instance ?? '');
      this.matchedSpans.add(instance && this.index.getInstanceSpan(instance));
    } else if ('step' in event) this.matchedSpans.add(this.index.steps.get(event.step));
  }
}
