import type { Json } from '../../common/exact-json';
import type { ResolvedTree } from '../../tree/inherit';
import { type EventStore, fetchEvent } from '../event-store';
import type { Message, MessagePart, ModelRequest } from '../events';
import type { RunIndex } from '../run-index';
import type { TraceSpan } from '../span';
import { createTextBlock, createValueBlock, type DetailsBlock } from './section';

/** The data sources of the details pane. */
export interface RunRecord {
  index: RunIndex;
  store: EventStore;
  /** The statically analyzed tree of the run, if its source is available. */
  declared?: ResolvedTree;
  /** The pending input requests for tool calls in a live run. */
  questions?: readonly { step: string; tool: string; input: Json }[];
}

/** The system prompt has a section to itself, and so needs no label. */
const ROLE_LABELS: Partial<Record<Message['role'], string>> = {
  user: 'User',
  assistant: 'Assistant',
  tool: 'Tool result',
};

/**
 * Returns the message ids of the request of `call`. A request stores only the messages after its `prefix`.
 */
export function getMessageIds(index: RunIndex, call: TraceSpan): string[] {
  const chunks: string[][] = [];
  let requiredCount = Number.POSITIVE_INFINITY;
  for (let span: TraceSpan | undefined = call; span?.model?.request; ) {
    const { prefix, messages }: ModelRequest = span.model.request;
    const prefixCount = prefix?.count ?? 0;
    chunks.push(messages.slice(0, Math.max(0, requiredCount - prefixCount)));
    requiredCount = Math.min(requiredCount, prefixCount);
    const prefixSpan: TraceSpan | undefined = prefix && index.steps.get(prefix.step);
    span = prefixSpan && prefixSpan.id < span.id ? prefixSpan : undefined;
  }
  return chunks.reverse().flat();
}

export function fetchContent({ index, store }: RunRecord, id: string | undefined) {
  return id === undefined ? undefined : fetchEvent(store, 'content', index.contents.get(id));
}

function createCallBlock({ name, arguments: text }: Extract<MessagePart, { type: 'call' }>): DetailsBlock {
  const block = createTextBlock(text, `Calls ${name}`);
  if (block.format !== 'json') return { ...block, format: 'text' };
  const { code, ...otherArguments }: Record<string, unknown> = JSON.parse(text);
  return typeof code === 'string' && Object.keys(otherArguments).length === 0
    ? { ...block, format: 'code', text: code }
    : block;
}

export function createPartBlocks(parts: readonly MessagePart[], roleLabel?: string): DetailsBlock[] {
  return parts.map((part) => {
    if (part.type === 'call') return createCallBlock(part);
    if (part.type === 'other') return createValueBlock(part.value, roleLabel);
    return createTextBlock(part.text, part.type === 'reasoning' ? 'Reasoning' : roleLabel);
  });
}

export function createMessageBlocks(record: RunRecord, ids: readonly string[]): DetailsBlock[] {
  return ids.flatMap((id): DetailsBlock[] => {
    const message = fetchContent(record, id)?.message;
    if (!message) return [{ format: 'text', text: 'This message is missing from the run file.' }];
    return createPartBlocks(message.parts, ROLE_LABELS[message.role]);
  });
}

/** Returns the response of `call`, or the part that has been streamed. */
export function getModelResponse({ store }: RunRecord, call: TraceSpan): MessagePart[] {
  const answer = fetchEvent(store, 'stepEnd', call.endOrdinal)?.answer;
  if (answer) return answer;
  const streamed = call.model?.streamed;
  return (['reasoning', 'text'] as const).flatMap((type) =>
    streamed?.[type] ? [{ type, text: streamed[type] }] : [],
  );
}

/** Splits the message ids of a request into the system prompt and the rest. */
export function splitRequest(record: RunRecord, call: TraceSpan) {
  const ids = getMessageIds(record.index, call);
  const firstNonSystemIndex = ids.findIndex((id) => fetchContent(record, id)?.message?.role !== 'system');
  const systemCount = firstNonSystemIndex === -1 ? ids.length : firstNonSystemIndex;
  return { system: ids.slice(0, systemCount), messages: ids.slice(systemCount) };
}
