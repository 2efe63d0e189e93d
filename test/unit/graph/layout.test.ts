import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  CARD_SIZE,
  DIRECTIONS,
  type LayoutDirection,
  layOutTree,
} from '../../../webview/graph/layout/tree-layout';
import { chooseBestDirection, fitViewport, panIntoView } from '../../../webview/graph/layout/viewport';
import { shapeArbitrary, type TreeShape } from './shapes';

const directionArbitrary = fc.constantFrom(...DIRECTIONS);
const layOutShape = (shape: TreeShape, direction: LayoutDirection) =>
  layOutTree(shape, ({ children }) => children ?? [], direction);
const createFlatTree = (count: number): TreeShape => ({
  name: 'root',
  children: Array.from({ length: count }, (_, index) => ({ name: `c${index}` })),
});
const halfWidthPane = { width: 520, height: 700 };

test('no two cards overlap, and the bounds contain them all', () => {
  fc.assert(
    fc.property(shapeArbitrary, directionArbitrary, (shape, direction) => {
      const { placements, bounds } = layOutShape(shape, direction);
      const cards = placements.map(({ position }) => position);
      const overlapping = cards.filter((a) =>
        cards.some(
          (b) => a !== b && Math.abs(a.x - b.x) < CARD_SIZE.width && Math.abs(a.y - b.y) < CARD_SIZE.height,
        ),
      );
      expect(overlapping).toEqual([]);
      expect(Math.min(...cards.map(({ x }) => x))).toBe(bounds.x);
      expect(Math.max(...cards.map(({ y }) => y)) + CARD_SIZE.height).toBe(bounds.y + bounds.height);
    }),
    { seed: 3 },
  );
});

test('a tree of any size opens at a legible zoom, with the selected card in view', () => {
  fc.assert(
    fc.property(shapeArbitrary, directionArbitrary, fc.nat(), (shape, direction, randomIndex) => {
      const { placements, bounds } = layOutShape(shape, direction);
      const card = placements[randomIndex % placements.length]!.position;
      const viewport = fitViewport(bounds, card, halfWidthPane, false);
      expect(viewport.zoom).toBeGreaterThanOrEqual(0.45);
      expect(panIntoView(viewport, card, halfWidthPane)).toBe(viewport);
    }),
    { seed: 3 },
  );
});

test('the root of a large tree opens beside its first descendants', () => {
  const { placements } = layOutShape(
    { name: 'root', children: [createFlatTree(500), createFlatTree(500)] },
    'right',
  );
  const [root, child, grandchild] = placements.map(({ position }) => position.y);
  expect(Math.max(root - child, child - grandchild)).toBeLessThan(3 * CARD_SIZE.height);
});

test('the direction is down for a small tree, stacked for one with many leaves, and right for a wide one', () => {
  const chooseShapeDirection = (shape: TreeShape) =>
    chooseBestDirection((direction) => layOutShape(shape, direction).bounds, halfWidthPane);
  expect(
    [
      createFlatTree(2),
      { name: 'root', children: [createFlatTree(3), createFlatTree(2)] },
      createFlatTree(30),
    ].map(chooseShapeDirection),
  ).toEqual(['down', 'stacked', 'right']);
});
