import { type Dimensions, useReactFlow, type Viewport } from '@xyflow/react';
import { useLayoutEffect, useRef, useState } from 'react';
import { anchorViewport, fitViewport, panIntoView } from '../layout/viewport';
import { isInspectorVisible, useGraph } from '../state/store';
import type { FlowModel } from './flow-model';

function getFittedViewport({ bounds, positions }: FlowModel, pane: Dimensions): Viewport {
  const { selected, fitRequest } = useGraph.getState();
  return fitViewport(bounds, positions.get(selected) ?? { x: 0, y: 0 }, pane, fitRequest.fitAll);
}

/**
 * Fits the viewport until the user moves it, keeps it stable across edits, and keeps the selection visible.
 * Returns the initial viewport.
 */
export function useAutoViewport(model: FlowModel, pane: Dimensions): Viewport {
  const flow = useReactFlow();
  const fitRequest = useGraph((state) => state.fitRequest);
  const revealCount = useGraph((state) => state.revealCount);
  const selected = useGraph((state) => state.selected);
  const [initialViewport] = useState(() => useGraph.getState().viewport ?? getFittedViewport(model, pane));
  const previousRef = useRef({ model, pane, fitRequest, revealCount, selected });

  useLayoutEffect(() => {
    const previous = previousRef.current;
    previousRef.current = { model, pane, fitRequest, revealCount, selected };
    const state = useGraph.getState();
    const isUserPositioned = state.viewport !== undefined;
    // The inspector overlay is temporary, so the graph pans for it but keeps its zoom.
    const isOverlayOpen = !state.wide && isInspectorVisible(state);
    const isResized = pane !== previous.pane;
    if (fitRequest !== previous.fitRequest || (isResized && !isUserPositioned && !isOverlayOpen)) {
      void flow.setViewport(getFittedViewport(model, pane));
      return;
    }
    if (model === previous.model && revealCount === previous.revealCount && !isResized) return;
    let viewport = flow.getViewport();
    const anchorPath = [previous.selected, selected, ''].find(
      (path) => previous.model.positions.has(path) && model.positions.has(path),
    );
    const [previousPosition, currentPosition] = [previous.model, model].map(({ positions }) =>
      positions.get(anchorPath ?? ''),
    );
    if (previousPosition && currentPosition)
      viewport = anchorViewport(viewport, previousPosition, currentPosition);
    const card = model.positions.get(selected);
    // Keep a visible selection visible when the overlay opens, but do not pan back to one that was scrolled
    // out of view.
    const wasInView = card && panIntoView(viewport, card, previous.pane) === viewport;
    if (card && (revealCount !== previous.revealCount || wasInView))
      viewport = panIntoView(viewport, card, pane);
    void flow.setViewport(viewport);
    if (isUserPositioned) useGraph.setState({ viewport });
  }, [flow, model, pane, fitRequest, revealCount, selected]);

  return initialViewport;
}
