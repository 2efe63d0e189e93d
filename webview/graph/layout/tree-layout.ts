import type { Rect, XYPosition } from '@xyflow/react';
import { type HierarchyPointNode, hierarchy, tree } from 'd3-hierarchy';

/**
 * `stacked` is `down` with sibling leaves in a column under their parent, which makes a tree much narrower.
 */
export const DIRECTIONS = ['down', 'stacked', 'right'] as const;
export type LayoutDirection = (typeof DIRECTIONS)[number];

export const CARD_SIZE = { width: 224, height: 116 };
export const STACK_INDENT = 28;
export const LEVEL_GAP = 44;
const SIBLING_GAP = 16;

export interface CardPlacement<Item> {
  item: Item;
  parent: Item | undefined;
  position: XYPosition;
  /** Whether the card is in a column under its parent. */
  stacked: boolean;
}

/** A stack is laid out as a chain of single children, which reserves the space below it. */
interface LayoutLink<Item> extends Omit<CardPlacement<Item>, 'position'> {
  next: LayoutLink<Item>[];
}

function createLink<Item>(
  item: Item,
  parent: Item | undefined,
  getChildren: (item: Item) => readonly Item[],
  canStack: boolean,
): LayoutLink<Item> {
  const children = getChildren(item);
  const stacked =
    canStack && children.length > 1 && children.every((child) => getChildren(child).length === 0);
  const next = stacked
    ? children.reduceRight<LayoutLink<Item>[]>(
        (below, child) => [{ item: child, parent: item, stacked, next: below }],
        [],
      )
    : children.map((child) => createLink(child, item, getChildren, canStack));
  return { item, parent, stacked: false, next };
}

/** In cards. A parent centred over many children would be several screens away from the first. */
const MAX_OFFSET_FROM_FIRST_CHILD = 2;

/** Positions cards of equal size with the Reingold-Tilford algorithm, and returns them in pre-order. */
export function layOutTree<Item>(
  root: Item,
  getChildren: (item: Item) => readonly Item[],
  direction: LayoutDirection,
): { placements: CardPlacement<Item>[]; bounds: Rect } {
  type PositionedNode = HierarchyPointNode<LayoutLink<Item>>;
  const isVertical = direction !== 'right';
  const [crossSize, mainSize] = isVertical
    ? [CARD_SIZE.width, CARD_SIZE.height]
    : [CARD_SIZE.height, CARD_SIZE.width];
  const getSeparation = (a: PositionedNode, b: PositionedNode) =>
    crossSize +
    SIBLING_GAP * (a.parent === b.parent ? 1 : 1.5) +
    (a.data.stacked === b.data.stacked ? 0 : STACK_INDENT);
  const links = hierarchy(
    createLink(root, undefined, getChildren, direction === 'stacked'),
    ({ next }) => next,
  );
  const layoutRoot = tree<LayoutLink<Item>>()
    .nodeSize([1, mainSize + LEVEL_GAP])
    .separation(getSeparation)(links);

  const lastOnLevel: PositionedNode[] = [];
  layoutRoot.eachAfter((node) => {
    const [firstChild, neighbour] = [node.children?.[0], lastOnLevel[node.depth]];
    if (firstChild && !firstChild.data.stacked) {
      const preferredX = Math.min(
        node.x,
        firstChild.x + MAX_OFFSET_FROM_FIRST_CHILD * (crossSize + SIBLING_GAP),
      );
      node.x = neighbour ? Math.max(preferredX, neighbour.x + getSeparation(neighbour, node)) : preferredX;
    }
    lastOnLevel[node.depth] = node;
  });

  const placements: CardPlacement<Item>[] = [];
  layoutRoot.eachBefore(({ data: { item, parent, stacked }, x, y }) => {
    const position = isVertical ? { x: Math.round(x), y } : { x: y, y: Math.round(x) };
    if (stacked) {
      position.x += STACK_INDENT;
      position.y = (placements.at(-1)?.position.y ?? 0) + CARD_SIZE.height + SIBLING_GAP;
    }
    placements.push({ item, parent, position, stacked });
  });
  return { placements, bounds: computeBounds(placements) };
}

function computeBounds(placements: readonly CardPlacement<unknown>[]): Rect {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { position } of placements) {
    left = Math.min(left, position.x);
    top = Math.min(top, position.y);
    right = Math.max(right, position.x + CARD_SIZE.width);
    bottom = Math.max(bottom, position.y + CARD_SIZE.height);
  }
  return { x: left, y: top, width: right - left, height: bottom - top };
}
