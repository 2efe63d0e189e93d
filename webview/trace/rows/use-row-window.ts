import { useVirtualizer } from '@tanstack/react-virtual';
import { type RefObject, useEffect, useLayoutEffect, useRef } from 'react';
import type { RowList } from '../../../src/trace/view/trace-frame';
import { traceHost } from '../store';
import { ROW_HEIGHT } from './span-row';

/** Rows fetched beyond each edge of the view, so that scrolling does not wait for the host. */
const OVERSCAN_ROWS = 80;
const estimateSize = () => ROW_HEIGHT;

/** Scrolls to `list.reveal`, or else keeps the top row in position when rows are inserted above it. */
function useScrollPosition(scroller: RefObject<HTMLElement | null>, list: RowList) {
  const previous = useRef(list);
  useLayoutEffect(() => {
    const element = scroller.current;
    const previousList = previous.current;
    previous.current = list;
    if (!element) return;
    const { scrollTop, clientHeight } = element;
    if (list.reveal !== undefined) {
      const top = list.reveal * ROW_HEIGHT;
      const nearestScrollTop = Math.max(top + ROW_HEIGHT - clientHeight, Math.min(scrollTop, top));
      const isDistant = Math.abs(nearestScrollTop - scrollTop) > 3 * ROW_HEIGHT && !list.following;
      element.scrollTop = isDistant ? top - (clientHeight - ROW_HEIGHT) / 2 : nearestScrollTop;
    } else if (scrollTop > 0 && list.count > previousList.count) {
      const topIndex = Math.floor(scrollTop / ROW_HEIGHT);
      const anchorIndex = list.rows.findIndex(
        ({ id }) => id === previousList.rows[topIndex - previousList.first]?.id,
      );
      const shift = list.first + anchorIndex - topIndex;
      if (anchorIndex !== -1 && shift !== 0) element.scrollTop += shift * ROW_HEIGHT;
    }
  }, [scroller, list]);
}

/**
 * Returns the indexes of the rows to render. Requests more from the host when the viewport nears the edge of
 * the loaded rows.
 */
export function useRowWindow(scroller: RefObject<HTMLElement | null>, list: RowList) {
  const virtualizer = useVirtualizer({
    count: list.count,
    getScrollElement: () => scroller.current,
    estimateSize,
    overscan: 6,
  });
  useScrollPosition(scroller, list);

  const rowIndexes = virtualizer.getVirtualItems().map(({ index }) => index);
  const lastRequestedList = useRef<RowList>(undefined);
  useEffect(() => {
    const element = scroller.current;
    if (!element || lastRequestedList.current === list) return;
    const top = Math.floor(element.scrollTop / ROW_HEIGHT);
    const visibleCount = Math.ceil(element.clientHeight / ROW_HEIGHT);
    const margin = OVERSCAN_ROWS / 2;
    const isLoaded =
      list.first <= Math.max(0, top - margin) &&
      list.first + list.rows.length >= Math.min(list.count, top + visibleCount + margin);
    if (isLoaded) return;
    lastRequestedList.current = list;
    traceHost.notify('showRows', {
      first: Math.max(0, top - OVERSCAN_ROWS),
      count: visibleCount + 2 * OVERSCAN_ROWS,
    });
  });
  return rowIndexes;
}
