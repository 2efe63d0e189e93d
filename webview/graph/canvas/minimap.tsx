import { type Dimensions, useReactFlow, useViewport } from '@xyflow/react';
import { memo, type PointerEvent } from 'react';
import { CARD_SIZE } from '../layout/tree-layout';
import { useGraph } from '../state/store';
import type { FlowModel } from './flow-model';

const MAX_SIDE_PX = 110;
const MIN_SIDE_PX = 44;
const AUTO_SHOW_CARD_THRESHOLD = 15;

/** Draws all cards as one path in a separate SVG, so that panning does not repaint them. */
const MinimapCards = memo(function MinimapCards({
  model: { nodes, bounds, positions },
}: {
  model: FlowModel;
}) {
  const selected = positions.get(useGraph((state) => state.selected));
  const { width, height } = CARD_SIZE;
  return (
    <svg
      aria-hidden
      viewBox={`${bounds.x} ${bounds.y} ${bounds.width} ${bounds.height}`}
      preserveAspectRatio="none"
    >
      <path d={nodes.map(({ position: { x, y } }) => `M${x} ${y}h${width}v${height}h-${width}z`).join('')} />
      {selected && <rect {...selected} {...CARD_SIZE} />}
    </svg>
  );
});

/**
 * Replaces React Flow's minimap, which preserves the aspect ratio and so makes a wide tree too thin to see.
 */
export function Minimap({ model, pane }: { model: FlowModel; pane: Dimensions }) {
  const flow = useReactFlow();
  const { x, y, zoom } = useViewport();
  const isEnabled = useGraph((state) => state.minimap);
  const { bounds } = model;
  const overflows = bounds.width * zoom > pane.width * 1.5 || bounds.height * zoom > pane.height * 1.5;
  if (!(isEnabled ?? (overflows && model.nodes.length > AUTO_SHOW_CARD_THRESHOLD && pane.height > 260)))
    return null;

  const scale = MAX_SIDE_PX / Math.max(bounds.width, bounds.height);
  const [width = 0, height = 0] = [bounds.width, bounds.height].map((side) =>
    Math.max(MIN_SIDE_PX, side * scale),
  );
  const [scaleX, scaleY] = [width / bounds.width, height / bounds.height];
  const centerOnPointer = (event: PointerEvent) => {
    if (event.buttons !== 1) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const { left, top } = event.currentTarget.getBoundingClientRect();
    const clampOffset = (offset: number, length: number) => Math.min(Math.max(offset, 0), length);
    const viewport = {
      x: pane.width / 2 - (bounds.x + clampOffset(event.clientX - left, width) / scaleX) * zoom,
      y: pane.height / 2 - (bounds.y + clampOffset(event.clientY - top, height) / scaleY) * zoom,
      zoom,
    };
    void flow.setViewport(viewport);
    useGraph.setState({ viewport });
  };
  return (
    <div className="minimap" aria-hidden>
      <div style={{ width, height }} onPointerDown={centerOnPointer} onPointerMove={centerOnPointer}>
        <MinimapCards model={model} />
        <div
          className="minimap-view"
          style={{
            width: (pane.width / zoom) * scaleX,
            height: (pane.height / zoom) * scaleY,
            transform: `translate(${(-x / zoom - bounds.x) * scaleX}px, ${(-y / zoom - bounds.y) * scaleY}px)`,
          }}
        />
      </div>
    </div>
  );
}
