import { type RefObject, useEffect, useEffectEvent, useRef, useState } from 'react';
import { NO_FILTER, type TraceFrame } from '../../../src/trace/view/trace-frame';
import { Button } from '../../ui/button';
import { selectSpan, traceHost } from '../store';
import { FilterBar } from './filter-bar';
import { ROW_HEIGHT, SpanRow } from './span-row';
import { TimeAxis } from './time-axis';
import {
  clampRange,
  getFullRange,
  panRange,
  type TimeRange,
  type ZoomHandler,
  zoomRange,
} from './time-range';
import { useRowKeys } from './use-row-keys';
import { useRowWindow } from './use-row-window';
import './column-heads.css';
import './rows.css';

/**
 * A pinch or Ctrl+wheel zooms around the pointer, and a horizontal scroll pans. Uses a native listener,
 * because React's wheel listener is passive.
 */
function useWheelZoom(container: RefObject<HTMLElement | null>, range: TimeRange, zoom: ZoomHandler) {
  const onWheel = useEffectEvent((event: WheelEvent) => {
    const axis = container.current?.querySelector('.time-axis')?.getBoundingClientRect();
    const isHorizontal = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (!axis?.width || !(event.ctrlKey || event.metaKey || isHorizontal)) return;
    event.preventDefault();
    const fraction = Math.max(0, Math.min(1, (event.clientX - axis.left) / axis.width));
    zoom(
      isHorizontal
        ? panRange(range, event.deltaX / axis.width)
        : zoomRange(range, 1.005 ** -event.deltaY, fraction),
    );
  });
  useEffect(() => {
    const element = container.current;
    const handleWheel = (event: WheelEvent) => onWheel(event);
    element?.addEventListener('wheel', handleWheel, { passive: false });
    return () => element?.removeEventListener('wheel', handleWheel);
  }, [container]);
}

function NoRows({ frame }: { frame: TraceFrame }) {
  if (frame.list.matches === undefined) {
    const isStarting = frame.status === 'starting' || frame.status === 'running';
    return (
      <div className="empty">
        {isStarting ? 'Starting Python and loading your agents…' : 'No agent started in this run.'}
      </div>
    );
  }
  if (frame.searching) return <div className="empty">Searching…</div>;
  return (
    <div className="empty">
      <p>No step matches.</p>
      <Button onClick={() => traceHost.notify('setFilter', NO_FILTER)}>Clear Filters</Button>
    </div>
  );
}

export function Waterfall({ frame }: { frame: TraceFrame }) {
  const { list, duration } = frame;
  const container = useRef<HTMLDivElement>(null);
  const scroller = useRef<HTMLDivElement>(null);
  const [zoomedRange, setZoomedRange] = useState<TimeRange>();
  const range = zoomedRange ?? getFullRange(duration);
  const zoomToRange: ZoomHandler = (requestedRange) =>
    setZoomedRange(requestedRange && clampRange(requestedRange, duration));
  const rowIndexes = useRowWindow(scroller, list);
  const isBlank = list.count === 0 && list.matches === undefined;
  useWheelZoom(container, range, zoomToRange);
  useRowKeys(scroller, frame, range, zoomToRange);

  const stopFollowing = () => list.following && traceHost.notify('setFollowing', { following: false });

  return (
    <div
      className={`waterfall ${frame.mode === 'rehearsal' ? 'tokenless' : ''} ${isBlank ? 'blank' : ''}`}
      ref={container}
    >
      <div className="column-heads">
        <FilterBar frame={frame} onLeave={() => scroller.current?.focus()} />
        <span className="tokens">Tokens</span>
        <span className="cost">Cost</span>
        <TimeAxis range={range} isZoomed={zoomedRange !== undefined} onZoom={zoomToRange} />
      </div>
      {frame.outputMatches && (
        <Button variant="link" className="output-match" onClick={() => selectSpan(undefined)}>
          The program's own output matches.
        </Button>
      )}
      {list.count === 0 && <NoRows frame={frame} />}
      <div
        ref={scroller}
        className="rows"
        role="tree"
        tabIndex={0}
        aria-label="Agents and their steps"
        aria-activedescendant={list.selected === undefined ? undefined : `span-${list.selected}`}
        data-count={list.count}
        onWheel={({ deltaY, ctrlKey, metaKey, currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
          const scrollableDistance = deltaY < 0 ? scrollTop : scrollHeight - clientHeight - scrollTop;
          if (deltaY !== 0 && scrollableDistance > 1 && !ctrlKey && !metaKey) stopFollowing();
        }}
        onPointerDown={(event) => event.target === event.currentTarget && stopFollowing()}
      >
        <div style={{ height: list.count * ROW_HEIGHT }}>
          {rowIndexes.map((index) => {
            const row = list.rows[index - list.first];
            if (!row) return null;
            const selected = row.id === list.selected;
            return (
              <SpanRow
                key={row.id}
                row={row}
                index={index}
                selected={selected}
                end={row.end ?? duration}
                {...range}
              />
            );
          })}
        </div>
      </div>
    </div>
  );
}
