import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyTreePatch, getNodeHints } from '../../../src/protocol/received-tree';
import { mapSpans } from '../../../src/protocol/spans';
import { TreePacker } from '../../../src/protocol/tree-packer';
import { diffTree, treePatchSchema } from '../../../src/protocol/tree-patch';
import type { Tree } from '../../../src/tree/model';
import { createTreeFromShape, shapeArbitrary, type TreeShape } from '../graph/shapes';

const createFindings = (tree: Tree, severity: string) =>
  tree.root.children.map(({ path, span }) => ({ rule: 'r', severity, message: 'm', path, span }));
const packTree = (packer: TreePacker, tree: Tree) =>
  packer.pack(tree, [...createFindings(tree, 'error'), ...createFindings(tree, 'hint')], false);
const roundTripPatch = (patch: unknown) => treePatchSchema.parse(structuredClone(patch));
const omitOffsets = (data: unknown) =>
  mapSpans(data, ({ start: _start, end: _end, ...position }) => position);
const moveToFile = (file: string, tree: Tree) => mapSpans(tree, (span) => ({ ...span, file }));

test('the graph ends with the latest tree, whatever it missed and however often the worker started', () => {
  const changeArbitrary = fc.record({
    shape: shapeArbitrary,
    file: fc.constantFrom('/main.py', '/team.py'),
    // `text` only determines which ids are retained, so it need not match the tree.
    text: fc.string({ unit: fc.constantFrom('x', '\n'), maxLength: 8 }),
    restarted: fc.boolean(),
    hidden: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(changeArbitrary, { minLength: 1, maxLength: 6 }), (history) => {
      const state = {};
      for (const { shape, file, text, restarted, hidden } of history) {
        const expected = moveToFile(file, createTreeFromShape(shape));
        const sent = restarted ? undefined : state.worker;
        if (!sent) state.packer = new TreePacker(() => state.text);
        state.text = text;
        state.worker = packTree(state.packer, expected);
        state.host = applyTreePatch(state.host, roundTripPatch(diffTree(sent, state.worker)));
        if (hidden) continue;
        state.page = applyTreePatch(state.page, roundTripPatch(diffTree(state.forwarded, state.host)));
        state.forwarded = state.host;
        expect(omitOffsets(state.page.tree)).toEqual(omitOffsets(expected));
        expect(new Set(omitOffsets(state.page.problems))).toEqual(
          new Set(omitOffsets(createFindings(expected, 'error'))),
        );
        const hints = expected.root.children.flatMap(({ path }) => getNodeHints(state.page, path));
        expect(omitOffsets(hints)).toEqual(omitOffsets(createFindings(expected, 'hint')));
      }
    }),
    { seed: 7, numRuns: 200 },
  );
});

test('typing within a line sends only the agent that it changes, and the rest keep their identity', () => {
  const createShape = (model: string): TreeShape => ({
    name: 'root',
    children: [
      { name: 'a', model },
      { name: 'b', model: 'm' },
    ],
  });
  const packer = new TreePacker(() => '');
  const first = packTree(packer, createTreeFromShape(createShape('x')));
  const before = applyTreePatch(undefined, diffTree(undefined, first));
  const patch = diffTree(first, packTree(packer, createTreeFromShape(createShape('xy'), 1)));
  expect(new TextDecoder().decode(patch.changed)).toMatch(/^"fields:a"\n.*\n$/);
  expect(patch.removed).toEqual([]);
  const after = applyTreePatch(before, patch);
  expect(after.tree.root.children[0].declaredFields.model.value.value).toBe('xy');
  expect(after.tree.root.children[1]).toBe(before.tree.root.children[1]);
  expect(after.problems).toBe(before.problems);
});
