import { type PointerEvent, useCallback, useState } from 'react';
import { IconButton } from '../../ui/button';
import {
  computeTicks,
  getRangeFraction,
  getTimeAtFraction,
  type TimeRange,
  type ZoomHandler,
  zoomRange,
} from './time-range';

interface TimeAxisProps {
  range: TimeRange;
  isZoomed: boolean;
  onZoom: ZoomHandler;
}

const MIN_DRAG_FRACTION = 0.02;
/** Wide enough for a label such as `500 ms`. */
const LABEL_WIDTH_PX = 46;
const formatPercent = (fraction: number) => `${fraction * 100}%`;

function getPointerFraction({ currentTarget, clientX }: PointerEvent) {
  const { left, width } = currentTarget.getBoundingClientRect();
  return Math.max(0, Math.min(1, (clientX - left) / width));
}

export function TimeAxis({ range, isZoomed, onZoom }: TimeAxisProps) {
  const [drag, setDrag] = useState<{ start: number; end: number }>();
  const [width, setWidth] = useState(0);
  const observeWidth = useCallback((axis: HTMLDivElement) => {
    const observer = new ResizeObserver(() => setWidth(axis.clientWidth));
    observer.observe(axis);
    return () => observer.disconnect();
  }, []);
  const [left, right] = drag ? [Math.min(drag.start, drag.end), Math.max(drag.start, drag.end)] : [0, 0];
  return (
    <>
      <div
        ref={observeWidth}
        className="time-axis track"
        title="Drag to zoom"
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setDrag({ start: getPointerFraction(event), end: getPointerFraction(event) });
        }}
        onPointerMove={(event) => drag && setDrag({ ...drag, end: getPointerFraction(event) })}
        onLostPointerCapture={() => {
          if (right - left > MIN_DRAG_FRACTION)
            onZoom({ from: getTimeAtFraction(range, left), to: getTimeAtFraction(range, right) });
          setDrag(undefined);
        }}
      >
        {computeTicks(range, Math.max(1, width / LABEL_WIDTH_PX))
          .filter(({ time }) => (1 - getRangeFraction(range, time)) * width > LABEL_WIDTH_PX * 0.8)
          .map(({ time, label }) => (
            <span key={time} className="tick" style={{ left: formatPercent(getRangeFraction(range, time)) }}>
              {label}
            </span>
          ))}
        {drag && (
          <span
            className="dragged"
            style={{ left: formatPercent(left), width: formatPercent(right - left) }}
          />
        )}
      </div>
      <div className="zoom-buttons time">
        <IconButton icon="zoom-in" label="Zoom In (+)" onClick={() => onZoom(zoomRange(range, 2, 0.5))} />
        <IconButton
          icon="zoom-out"
          label="Zoom Out (-)"
          disabled={!isZoomed}
          onClick={() => onZoom(zoomRange(range, 0.5, 0.5))}
        />
        <IconButton
          icon="screen-full"
          label="Fit the Run (0)"
          disabled={!isZoomed}
          onClick={() => onZoom(undefined)}
        />
      </div>
    </>
  );
}
