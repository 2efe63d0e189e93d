import { formatCount } from '../common/format-count';
import { truncateToLine } from '../common/truncate-to-line';
import { collectFindings } from './findings';
import { formatCost, formatDuration, formatTokens } from './format';
import type { RunIndex } from './run-index';
import { formatInstanceLabel, type SpanStatus, type TraceSpan } from './span';
import { formatSpanTitle, getStreamingText, STATUS_NAMES } from './span-text';
import { escapeForTerminal } from './terminal-text';

const STATUS_SYMBOLS: Record<SpanStatus, string> = {
  running: '…',
  waiting: '…',
  blocked: '?',
  completed: '✓',
  failed: '✗',
  stopped: '■',
  unfinished: '■',
};
const MIN_TEXT_WIDTH = 24;

/** One span on one line of about `width` columns, safe for a terminal. */
export function renderSpan(index: RunIndex, span: TraceSpan, width = 160) {
  const heading = `${STATUS_SYMBOLS[span.status]} ${span.kind === 'agent' ? formatInstanceLabel(span.instance) : formatSpanTitle(span)}`;
  const metrics = [
    span.status === 'completed' ? '' : STATUS_NAMES[span.status],
    span.tokens > 0 ? `${formatTokens(span.tokens)} tokens` : '',
    span.kind === 'turn' ? '' : formatDuration((span.endTime ?? index.latestTime) - span.startTime),
  ].filter(Boolean);
  const suffix = metrics.length > 0 ? `[${metrics.join(', ')}]` : '';
  const texts = [span.input, getStreamingText(span) ?? span.result].filter(Boolean);
  const availableWidth = Math.max(MIN_TEXT_WIDTH, width - heading.length - suffix.length - 9);
  const getColumnWidth = (otherText = '') => availableWidth - Math.min(otherText.length, availableWidth >> 1);
  const text = texts
    .map((preview, column) => truncateToLine(preview, getColumnWidth(texts[1 - column])))
    .join(' → ');
  return escapeForTerminal([truncateToLine(heading), text, suffix].filter(Boolean).join('  '));
}

/** Renders the spans as a text tree. If `steps` is false, includes only agents and failed steps. */
export function renderTree(index: RunIndex, { steps = true, ids = false, width = 160 } = {}): string[] {
  const labels = new Map(ids ? Array.from(index.steps, ([id, span]) => [span, `${id} `]) : []);
  const lines: string[] = [];
  const getVisibleChildren = (span: TraceSpan): TraceSpan[] =>
    (span.children ?? []).flatMap((child) =>
      steps || child.kind === 'agent' || child.status === 'failed' ? [child] : getVisibleChildren(child),
    );
  const renderSubtree = (span: TraceSpan, connector: string, indent: string) => {
    const prefix = connector + escapeForTerminal(labels.get(span) ?? '');
    lines.push(prefix + renderSpan(index, span, width - prefix.length));
    getVisibleChildren(span).forEach((child, position, { length }) => {
      const isLast = position === length - 1;
      renderSubtree(child, indent + (isLast ? '└─ ' : '├─ '), indent + (isLast ? '   ' : '│  '));
    });
  };
  for (const root of index.roots) renderSubtree(root, '', '');
  return lines;
}

/** Such as `3 agents · 7 model calls · 2 tool calls · 9.4k tokens · $0.006 · 6.1 s`. */
export function renderTotals(index: RunIndex, endTime = index.latestTime) {
  const { totals, recordedTokens } = index;
  const recordedSuffix = recordedTokens > 0 ? ` (${formatTokens(recordedTokens)} recorded)` : '';
  return [
    formatCount(index.instances.size, 'agent'),
    formatCount(totals.modelCalls, 'model call'),
    formatCount(totals.toolCalls, 'tool call'),
    ...(totals.errors > 0 ? [formatCount(totals.errors, 'error')] : []),
    ...(totals.tokens > 0
      ? [`${formatTokens(totals.tokens)} tokens${recordedSuffix}`, formatCost(totals)]
      : []),
    formatDuration(endTime - index.startTime),
  ].join(' · ');
}

/** Notices and findings, a line each. */
export function renderNotices(index: RunIndex): string[] {
  return [...index.notices, ...collectFindings(index)].map(({ text }) =>
    escapeForTerminal(`! ${truncateToLine(text, 600)}`),
  );
}
