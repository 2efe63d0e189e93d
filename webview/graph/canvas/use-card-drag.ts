import { type OnNodeDrag, useReactFlow, type XYPosition } from '@xyflow/react';
import { useState } from 'react';
import { create } from 'zustand';
import type { EditIntent } from '../../../src/tree/edit-intent';
import type { ResolvedNode } from '../../../src/tree/inherit';
import { submitEditWithToast } from '../editing/edit';
import { CARD_SIZE } from '../layout/tree-layout';
import { useGraph } from '../state/store';
import type { CardNode, FlowModel } from './flow-model';

interface DropAction {
  intent: EditIntent;
  hint: string;
}

/** The edit that dropping the dragged card at the current position would make. */
export const useDrop = create<{ drop?: DropAction }>(() => ({}));

function isInSubtree(agent: ResolvedNode | undefined, subtreeRoot: ResolvedNode): boolean {
  return agent !== undefined && (agent === subtreeRoot || isInSubtree(agent.parent, subtreeRoot));
}

/** A drop on another card reparents the agent at `path`. A drop between its siblings reorders it. */
function getDropAction(
  pointer: XYPosition,
  path: string,
  { positions, direction, stacked }: FlowModel,
): DropAction | undefined {
  const tree = useGraph.getState().resolved;
  const agent = tree?.byPath.get(path);
  const origin = positions.get(path);
  if (!agent?.parent || !origin || agent.node.kind === 'placeholder') return undefined;
  const isInRange = (start: number, length: number, coordinate: number) =>
    coordinate >= start && coordinate <= start + length;
  for (const [targetPath, { x, y }] of positions) {
    if (!isInRange(x, CARD_SIZE.width, pointer.x) || !isInRange(y, CARD_SIZE.height, pointer.y)) continue;
    const target = tree?.byPath.get(targetPath);
    if (
      !target ||
      target === agent.parent ||
      target.node.kind === 'placeholder' ||
      isInSubtree(target, agent)
    )
      return undefined;
    return { intent: { kind: 'move', path, parent: targetPath }, hint: `Move under ${target.node.name}` };
  }
  const isVertical = direction !== 'right' && !stacked.has(path);
  if (
    !(isVertical
      ? isInRange(origin.y, CARD_SIZE.height, pointer.y)
      : isInRange(origin.x, CARD_SIZE.width, pointer.x))
  )
    return undefined;
  const siblingAxis = isVertical ? 'x' : 'y';
  const siblings = agent.parent.children.filter((sibling) => sibling !== agent);
  const index = siblings.filter(
    (sibling) => (positions.get(sibling.path)?.[siblingAxis] ?? 0) < pointer[siblingAxis],
  ).length;
  if (index === agent.parent.children.indexOf(agent)) return undefined;
  const hint =
    index === 0 ? `Place before ${siblings[0]?.node.name}` : `Place after ${siblings[index - 1]?.node.name}`;
  return { intent: { kind: 'reorder', path, index }, hint };
}

export function useCardDrag(model: FlowModel) {
  const flow = useReactFlow();
  const [draggedNode, setDraggedNode] = useState<CardNode>();
  const onNodeDrag: OnNodeDrag<CardNode> = (event, node) => {
    const point = 'touches' in event ? event.touches[0] : event;
    setDraggedNode({ ...node, dragging: true, zIndex: 10 });
    if (point?.clientX === undefined) return;
    const pointer = flow.screenToFlowPosition({ x: point.clientX, y: point.clientY });
    useDrop.setState({ drop: getDropAction(pointer, node.data.path, model) });
  };
  const onNodeDragStop = () => {
    const { drop } = useDrop.getState();
    useDrop.setState({ drop: undefined });
    setDraggedNode(undefined);
    if (drop) void submitEditWithToast(drop.intent);
  };
  const nodes = draggedNode
    ? model.nodes.map((node) => (node.id === draggedNode.id ? draggedNode : node))
    : model.nodes;
  return { nodes, onNodeDrag, onNodeDragStop };
}
