import type { Dimensions, Rect, Viewport, XYPosition } from '@xyflow/react';
import { CARD_SIZE, DIRECTIONS, type LayoutDirection } from './tree-layout';

const MARGIN = 20;
export const MIN_ZOOM = 0.15;
/** The minimum initial zoom, at which names are still legible. A larger tree needs scrolling. */
const MIN_LEGIBLE_ZOOM = 0.45;
const SCROLLING_ZOOM = 0.85;

export type DetailLevel = 'near' | 'middle' | 'far';

/** At a lower `zoom`, cards show less content in a larger font. */
export function getDetailLevel(zoom: number): DetailLevel {
  return zoom >= 0.8 ? 'near' : zoom >= 0.55 ? 'middle' : 'far';
}

function getFitZoom(bounds: Rect, pane: Dimensions): number {
  return Math.min(1, (pane.width - 2 * MARGIN) / bounds.width, (pane.height - 2 * MARGIN) / bounds.height);
}

/**
 * Prefers the earlier entries of `DIRECTIONS`, unless a later one allows a 10% larger zoom. Returns `right`
 * if the tree fits in none.
 */
export function chooseBestDirection(
  getBounds: (direction: LayoutDirection) => Rect,
  pane: Dimensions,
): LayoutDirection {
  let best = { direction: 'right' as LayoutDirection, zoom: 0 };
  for (const direction of DIRECTIONS) {
    const zoom = getFitZoom(getBounds(direction), pane);
    if (zoom >= MIN_LEGIBLE_ZOOM && zoom > best.zoom * 1.1) best = { direction, zoom };
    if (getDetailLevel(best.zoom) === 'near') break;
  }
  return best.direction;
}

/** Centres `bounds` if they fit in `pane`. Otherwise centres `card`, clamped to `bounds`. */
export function fitViewport(bounds: Rect, card: XYPosition, pane: Dimensions, fitAll: boolean): Viewport {
  const fitZoom = getFitZoom(bounds, pane);
  const zoom = fitAll || fitZoom >= MIN_LEGIBLE_ZOOM ? Math.max(fitZoom, MIN_ZOOM) : SCROLLING_ZOOM;
  const getOffset = (start: number, length: number, focus: number, paneSize: number) => {
    if (length * zoom <= paneSize - 2 * MARGIN + 1) return (paneSize - length * zoom) / 2 - start * zoom;
    const centred = paneSize / 2 - focus * zoom;
    return Math.min(MARGIN - start * zoom, Math.max(paneSize - MARGIN - (start + length) * zoom, centred));
  };
  return {
    x: Math.round(getOffset(bounds.x, bounds.width, card.x + CARD_SIZE.width / 2, pane.width)),
    y: Math.round(getOffset(bounds.y, bounds.height, card.y + CARD_SIZE.height / 2, pane.height)),
    zoom,
  };
}

/**
 * Pans the minimum distance that makes `card` fully visible, or centres it if it is far away. Returns
 * `viewport` itself if it is already visible.
 */
export function panIntoView(viewport: Viewport, card: XYPosition, pane: Dimensions): Viewport {
  const { zoom } = viewport;
  const adjustOffset = (offset: number, start: number, length: number, paneSize: number) => {
    const screenStart = offset + start * zoom;
    const screenEnd = screenStart + length * zoom;
    if (screenStart >= 0 && screenEnd <= paneSize) return offset;
    if (screenEnd < -paneSize / 2 || screenStart > paneSize * 1.5)
      return offset + (paneSize - screenStart - screenEnd) / 2;
    return screenStart < 0 ? offset + MARGIN - screenStart : offset - (screenEnd - paneSize + MARGIN);
  };
  const x = adjustOffset(viewport.x, card.x, CARD_SIZE.width, pane.width);
  const y = adjustOffset(viewport.y, card.y, CARD_SIZE.height, pane.height);
  return x === viewport.x && y === viewport.y ? viewport : { x, y, zoom };
}

/** Pans so that a card which the layout moved stays where it was on screen. */
export function anchorViewport(viewport: Viewport, before: XYPosition, after: XYPosition): Viewport {
  const { x, y, zoom } = viewport;
  return { x: x + (before.x - after.x) * zoom, y: y + (before.y - after.y) * zoom, zoom };
}
