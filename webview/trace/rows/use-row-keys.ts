import { type RefObject, useEffect, useEffectEvent } from 'react';
import type { SelectionMove, TraceFrame } from '../../../src/trace/view/trace-frame';
import { traceHost } from '../store';
import { ROW_HEIGHT } from './span-row';
import { getRangeFraction, panRange, type TimeRange, type ZoomHandler, zoomRange } from './time-range';

const MOVE_BY_KEY: Record<string, SelectionMove> = {
  ArrowUp: -1,
  ArrowDown: 1,
  ArrowLeft: 'out',
  ArrowRight: 'in',
  Home: 'first',
  End: 'last',
  e: 'nextError',
};

function createKeyActions(
  { list, duration }: TraceFrame,
  range: TimeRange,
  zoom: ZoomHandler,
  rowsPerPage: number,
) {
  const span = list.selected;
  const row = list.rows.find(({ id }) => id === span);
  const pivot = row ? Math.max(0, Math.min(1, getRangeFraction(range, row.start))) : 0.5;
  const moves = Object.entries({ ...MOVE_BY_KEY, PageUp: -rowsPerPage, PageDown: rowsPerPage });
  const actions: Record<string, () => unknown> = {
    ...Object.fromEntries(
      moves.map(([key, move]) => [key, () => traceHost.notify('moveSelection', { move })]),
    ),
    ' ': () => span !== undefined && traceHost.notify('toggleFold', { span }),
    Enter: () => traceHost.notify('openSource', { span }),
    Escape: () => traceHost.notify('select', {}),
    a: () =>
      document
        .querySelector<HTMLElement>('.question .buttons :is(input, button), .composer textarea')
        ?.focus(),
    g: () => traceHost.notify('openInGraph', { span }),
    '+': () => zoom(zoomRange(range, 2, pivot)),
    '=': () => zoom(zoomRange(range, 2, pivot)),
    '-': () => zoom(zoomRange(range, 0.5, pivot)),
    '0': () => zoom(undefined),
    z: () => row && zoom(zoomRange({ from: row.start, to: row.end ?? duration }, 0.9, 0.5)),
    ',': () => zoom(panRange(range, -0.25)),
    '.': () => zoom(panRange(range, 0.25)),
  };
  return actions;
}

/**
 * Also handles keys while the body has the focus, as after entering the page or after the focused button is
 * removed.
 */
export function useRowKeys(
  scroller: RefObject<HTMLElement | null>,
  frame: TraceFrame,
  range: TimeRange,
  zoom: ZoomHandler,
) {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const listElement = scroller.current;
    if (!listElement || (event.target !== listElement && event.target !== document.body)) return;
    const rowsPerPage = Math.max(1, Math.floor(listElement.clientHeight / ROW_HEIGHT) - 1);
    const action = createKeyActions(frame, range, zoom, rowsPerPage)[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    listElement.focus({ preventScroll: true });
    action();
  });
  useEffect(() => {
    const handleKeyDown = (event: KeyboardEvent) => onKeyDown(event);
    document.addEventListener('keydown', handleKeyDown);
    return () => document.removeEventListener('keydown', handleKeyDown);
  }, []);
}
