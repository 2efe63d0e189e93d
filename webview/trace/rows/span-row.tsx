import { memo } from 'react';
import { formatCount } from '../../../src/common/format-count';
import { formatDuration } from '../../../src/trace/format';
import { STATUS_NAMES } from '../../../src/trace/span-text';
import type { TraceRow } from '../../../src/trace/view/trace-frame';
import { Icon } from '../../ui/icon';
import { KindIcon } from '../kind-icon';
import { selectSpan, traceHost } from '../store';
import { getRangeFraction } from './time-range';

export const ROW_HEIGHT = 22;

const STATUS_ICONS: Partial<Record<TraceRow['status'], string>> = {
  running: 'loading',
  waiting: 'watch',
  blocked: 'bell-dot',
  failed: 'error',
  stopped: 'stop-circle',
  unfinished: 'warning',
};

interface SpanRowProps {
  row: TraceRow;
  index: number;
  selected: boolean;
  /** The end time of the span, or the current time if it is still open. */
  end: number;
  from: number;
  to: number;
}

function IndentGuides({ guides }: { guides: string }) {
  return [...guides].map((guide, level) => {
    const isLastLevel = level === guides.length - 1;
    return (
      // biome-ignore lint/suspicious/noArrayIndexKey: a guide is identified only by its level.
      <i key={level} className={`guide ${guide === '|' ? 'through' : ''} ${isLastLevel ? 'elbow' : ''}`} />
    );
  });
}

function RowSummary({ row }: { row: TraceRow }) {
  return (
    <span className="summary">
      {row.input && <span className="input ellipsis">{row.input}</span>}
      {row.input && row.result && <span className="arrow">→</span>}
      {row.streaming ? (
        <span className="result streaming">
          <span>{row.result}</span>
        </span>
      ) : (
        row.result && <span className="result ellipsis">{row.result}</span>
      )}
    </span>
  );
}

function DurationBar({ row, end, from, to }: Pick<SpanRowProps, 'row' | 'end' | 'from' | 'to'>) {
  const [left, right] = [
    Math.max(0, getRangeFraction({ from, to }, row.start)),
    Math.min(1, getRangeFraction({ from, to }, end)),
  ];
  if (right < left) return null;
  return (
    <span
      className={`bar kind-${row.kind}`}
      style={{ left: `${left * 100}%`, width: `${(right - left) * 100}%` }}
    />
  );
}

export const SpanRow = memo(function SpanRow({ row, index, selected, end, from, to }: SpanRowProps) {
  const span = row.id;
  const webviewSection = row.kind === 'agent' && !row.guides ? 'root' : row.kind;
  const statusIcon = STATUS_ICONS[row.status];
  const hasHiddenErrors = row.errors > 0 && row.status !== 'failed' && (row.folded || row.kind === 'agent');
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the list has the focus and handles the keys.
    <div
      id={`span-${span}`}
      role="treeitem"
      className={`row ${row.context ? 'context' : ''}`}
      data-kind={row.kind}
      data-status={row.status}
      data-vscode-context={JSON.stringify({ webviewSection, span, preventDefaultContextMenuItems: true })}
      aria-level={row.guides.length + 1}
      aria-selected={selected}
      aria-expanded={row.folded === undefined ? undefined : !row.folded}
      style={{ top: index * ROW_HEIGHT }}
      onClick={() => selectSpan(span)}
      onDoubleClick={() => traceHost.notify('openSource', { span })}
    >
      <span className="name" data-searchable>
        <IndentGuides guides={row.guides} />
        {row.folded === undefined ? (
          <i className={`twisty ${row.guides ? 'leaf' : ''}`} />
        ) : (
          <i
            aria-hidden
            className={`twisty codicon codicon-chevron-${row.folded ? 'right' : 'down'}`}
            onDoubleClick={(event) => event.stopPropagation()}
            onClick={(event) => {
              event.stopPropagation();
              traceHost.notify('toggleFold', { span });
            }}
          />
        )}
        <KindIcon kind={row.kind} />
        <span className="title ellipsis">{row.title}</span>
        {row.alias && <span className="alias ellipsis">{row.alias}</span>}
        {row.tag && <span className="tag">{row.tag}</span>}
        {hasHiddenErrors && <span className="tag errors">{formatCount(row.errors, 'error')}</span>}
        <RowSummary row={row} />
      </span>
      <span className="tokens">{row.tokens}</span>
      <span className="cost" title={row.cost}>
        {row.shortCost}
      </span>
      <span className="track">
        <DurationBar row={row} end={end} from={from} to={to} />
      </span>
      <span className="time">
        {statusIcon && (
          <Icon name={statusIcon} label={STATUS_NAMES[row.status]} spin={row.status === 'running'} />
        )}
        {row.kind !== 'turn' && formatDuration(end - row.start)}
      </span>
    </div>
  );
});
