import { formatCost, formatShortCost, formatTokens } from '../format';
import { getInstanceNames, type TraceSpan } from '../span';
import { formatSpanTitle, getStreamingText } from '../span-text';
import type { TraceRow } from './trace-frame';
import type { VisibleSpanList } from './visible-span-list';

/** Rehearsal steps have no tag, because the run's badge applies to all of them. */
const RESULT_SOURCE_TAGS = {
  stub: 'stubbed',
  recording: 'recorded',
  debugger: 'changed',
  rehearsal: undefined,
};

export function createTraceRow(
  span: TraceSpan,
  visibleSpans: VisibleSpanList,
  folded: boolean,
  origin: number,
): TraceRow {
  const streaming = getStreamingText(span);
  return {
    id: span.id,
    kind: span.kind,
    status: span.status,
    title: formatSpanTitle(span),
    alias: span.kind === 'agent' ? getInstanceNames(span.instance).alias : '',
    input: span.input,
    result: streaming ?? span.result,
    streaming: streaming !== undefined,
    start: span.startTime - origin,
    end: span.endTime === undefined ? undefined : span.endTime - origin,
    tokens: span.tokens > 0 ? formatTokens(span.tokens) : '',
    cost: span.tokens > 0 ? formatCost(span) : '',
    shortCost: span.tokens > 0 ? formatShortCost(span) : '',
    errors: span.errors,
    tag: span.changes ? 'changed' : span.served && RESULT_SOURCE_TAGS[span.served],
    guides: visibleSpans.getIndentGuides(span),
    folded: visibleSpans.getLastChild(span) && folded,
    context: visibleSpans.isContext(span),
  };
}
