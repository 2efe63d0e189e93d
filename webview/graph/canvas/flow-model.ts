/**
 * Converts the tree to React Flow nodes and edges. They contain only positions: cards read their content from
 * the store.
 */
import { type Edge, type Node, Position, type Rect, type XYPosition } from '@xyflow/react';
import { shallow } from 'zustand/shallow';
import type { ResolvedNode } from '../../../src/tree/inherit';
import { CARD_SIZE, type LayoutDirection, layOutTree } from '../layout/tree-layout';
import type { GraphState } from '../state/store';

/** An `adHoc` node represents the copies of itself that the agent at `path` spawned in a run. */
export type CardNode = Node<{ path: string }, 'agent' | 'adHoc'>;
export type BranchEdge = Edge<
  { path: string; parent: string; adHoc: boolean; stacked: boolean; chained: boolean },
  'branch'
>;

export interface FlowModel {
  direction: LayoutDirection;
  bounds: Rect;
  nodes: CardNode[];
  edges: BranchEdge[];
  positions: ReadonlyMap<string, XYPosition>;
  /** The paths of the cards that are laid out in a column under their parent. */
  stacked: ReadonlySet<string>;
}

interface LayoutNode {
  path: string;
  adHoc: boolean;
  children: LayoutNode[];
}

/** Adds a prefix, because React Flow rejects an empty id and the root's path is empty. */
export const getFlowNodeId = (path: string) => `/${path}`;
const getLayoutNodeId = ({ path, adHoc }: LayoutNode) => (adHoc ? `+${path}` : getFlowNodeId(path));

// With sizes and handles known beforehand, React Flow never mounts a card that is out of view.
const HANDLES: Record<'down' | 'right', CardNode['handles']> = {
  down: [
    { type: 'target', position: Position.Top, x: CARD_SIZE.width / 2, y: 0, width: 0, height: 0 },
    {
      type: 'source',
      position: Position.Bottom,
      x: CARD_SIZE.width / 2,
      y: CARD_SIZE.height,
      width: 0,
      height: 0,
    },
  ],
  right: [
    { type: 'target', position: Position.Left, x: 0, y: CARD_SIZE.height / 2, width: 0, height: 0 },
    {
      type: 'source',
      position: Position.Right,
      x: CARD_SIZE.width,
      y: CARD_SIZE.height / 2,
      width: 0,
      height: 0,
    },
  ],
};

/**
 * Beyond this distance from the parent, an edge starts at the previous sibling. Otherwise the edges of all
 * siblings would cross the viewport and have to be rendered.
 */
const CHAIN_THRESHOLD_PX = 1200;

/** Preserves the identity of unchanged elements, because React Flow re-renders each new object. */
function reuseUnchanged<Element extends { id: string }>(
  elements: Element[],
  previous: Element[] | undefined,
  isEqual: (a: Element, b: Element) => boolean,
): Element[] {
  const previousById = new Map(previous?.map((element) => [element.id, element]));
  return elements.map((element) => {
    const existing = previousById.get(element.id);
    return existing && isEqual(existing, element) ? existing : element;
  });
}

const isSameNode = (a: CardNode, b: CardNode) => shallow(a.position, b.position) && a.handles === b.handles;
const isSameEdge = (a: BranchEdge, b: BranchEdge) => a.source === b.source && shallow(a.data, b.data);

function buildFlowModel(
  root: LayoutNode,
  direction: LayoutDirection,
  previous: FlowModel | undefined,
): FlowModel {
  const { placements, bounds } = layOutTree(root, (layoutNode) => layoutNode.children, direction);
  const nodes: CardNode[] = [];
  const edges: BranchEdge[] = [];
  const positions = new Map<string, XYPosition>();
  const siblingGroups = new Map<LayoutNode, { position: XYPosition; lastChild?: CardNode }>();
  const getSiblingAxis = (stacked: boolean) => (stacked || direction === 'right' ? 'y' : 'x');
  const stackedPaths = new Set<string>();
  for (const { item, parent, position, stacked } of placements) {
    const { path, adHoc } = item;
    const id = getLayoutNodeId(item);
    const type = adHoc ? 'adHoc' : 'agent';
    const draggable = !adHoc && parent !== undefined;
    const node: CardNode = {
      id,
      type,
      position,
      data: { path },
      draggable,
      ...CARD_SIZE,
      measured: CARD_SIZE,
      handles: HANDLES[direction === 'right' ? 'right' : 'down'],
    };
    nodes.push(node);
    if (item.children.length > 0) siblingGroups.set(item, { position });
    if (!adHoc) positions.set(path, position);
    if (!adHoc && stacked) stackedPaths.add(path);
    const siblingGroup = parent && siblingGroups.get(parent);
    if (!parent || !siblingGroup) continue;
    const axis = getSiblingAxis(stacked);
    const previousSibling = siblingGroup.lastChild;
    const chained =
      previousSibling !== undefined &&
      previousSibling.position[axis] - siblingGroup.position[axis] > CHAIN_THRESHOLD_PX;
    siblingGroup.lastChild = node;
    edges.push({
      id,
      type: 'branch',
      source: chained ? previousSibling.id : getLayoutNodeId(parent),
      target: id,
      data: { path, parent: parent.path, adHoc, stacked, chained },
    });
  }
  return {
    direction,
    bounds,
    nodes: reuseUnchanged(nodes, previous?.nodes, isSameNode),
    edges: reuseUnchanged(edges, previous?.edges, isSameEdge),
    positions,
    stacked: stackedPaths,
  };
}

function isSameStructure(a: LayoutNode, b: LayoutNode | undefined): boolean {
  return (
    a.path === b?.path &&
    a.children.length === b.children.length &&
    a.children.every((child, index) => isSameStructure(child, b.children[index]))
  );
}

type LayoutInputs = Pick<GraphState, 'resolved' | 'folded' | 'direction' | 'activity'>;
function createLayoutNode({ path, children }: ResolvedNode, state: LayoutInputs): LayoutNode {
  if (state.folded.has(path)) return { path, adHoc: false, children: [] };
  const childNodes = children.map((child) => createLayoutNode(child, state));
  if (state.activity.get(path)?.adHoc) childNodes.push({ path, adHoc: true, children: [] });
  return { path, adHoc: false, children: childNodes };
}

/** Returns a function that computes the bounds of the layout for a direction. */
export function createBoundsGetter(
  root: ResolvedNode,
  state: LayoutInputs,
): (direction: LayoutDirection) => Rect {
  const layoutNode = createLayoutNode(root, state);
  return (direction) => layOutTree(layoutNode, ({ children }) => children, direction).bounds;
}

let cache: { inputs: LayoutInputs; root: LayoutNode; model: FlowModel } | undefined;

/** Memoized: returns the same object until a card is added, removed or moved. */
export function getFlowModel(state: LayoutInputs): FlowModel | undefined {
  const { resolved, folded, direction, activity } = state;
  if (!resolved) return undefined;
  const inputs = { resolved, folded, direction, activity };
  if (cache && shallow(cache.inputs, inputs)) return cache.model;
  const root = createLayoutNode(resolved.root, state);
  const cachedModel =
    cache?.model.direction === direction && isSameStructure(root, cache.root) ? cache.model : undefined;
  cache = { inputs, root, model: cachedModel ?? buildFlowModel(root, direction, cache?.model) };
  return cache.model;
}
