import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FIELD } from '../../../src/tree/fields';
import { resolveTree } from '../../../src/tree/inherit';
import { formatMermaid } from '../../../webview/graph/mermaid';
import { getDefiningAgents } from '../../../webview/graph/state/defining-agents';
import { findAgents } from '../../../webview/graph/state/find';
import { getInitialFolds, remapFolds, remapSelection } from '../../../webview/graph/state/remap-paths';
import { parseNumber } from '../../../webview/inspector/parse-number';
import { createTreeFromShape, type TreeShape } from './shapes';

const createResolvedTree = (...children: TreeShape[]) =>
  resolveTree(createTreeFromShape({ name: 'root', model: 'large', children }));
const createBranch = (name: string): TreeShape => ({ name, model: 'small', children: [{ name: 'leaf' }] });

test('the selection and the folds follow a rename', () => {
  const [before, after] = [
    createResolvedTree({ name: 'a' }, createBranch('b')),
    createResolvedTree({ name: 'a' }, createBranch('c')),
  ];
  expect(remapSelection('b/leaf', before, after)).toBe('c/leaf');
  expect([...remapFolds(new Set(['b']), before, after)]).toEqual(['c']);
});

test('deleting the selected agent selects its parent, not the sibling that moves to its index', () => {
  expect(
    remapSelection(
      'a',
      createResolvedTree({ name: 'a' }, createBranch('b')),
      createResolvedTree(createBranch('b')),
    ),
  ).toBe('');
});

test('only a large tree opens folded', () => {
  const createWideTree = (count: number) =>
    createResolvedTree(...Array.from({ length: count }, (_, index) => createBranch(`t${index}`)));
  expect([getInitialFolds(createWideTree(20)).size, getInitialFolds(createWideTree(100)).size]).toEqual([
    0, 100,
  ]);
});

test('find matches inherited values, and every word must match', () => {
  const findPaths = (query: string) =>
    findAgents(createResolvedTree({ name: 'a' }, createBranch('b')), query).map(({ path }) => path);
  expect(findPaths('SMALL')).toEqual(['b', 'b/leaf']);
  expect(findPaths('small leaf')).toEqual(['b/leaf']);
});

test('each agent that defines a field has its own hue and counts the agents that use its value', () => {
  expect([...getDefiningAgents(createResolvedTree({ name: 'a' }, createBranch('b')), 'model')]).toEqual([
    ['', { hue: 0, agentCount: 2 }],
    ['b', { hue: 1, agentCount: 2 }],
  ]);
});

test('Mermaid gets one line for each agent, and names are escaped in labels', () => {
  expect(formatMermaid(createResolvedTree(createBranch('b')), 'down')).toBe(
    'flowchart TD\n  a0["root<br>large"]\n  a0 --> a1["b<br>small"]\n  a1 --> a2["leaf<br>small"]\n',
  );
  fc.assert(
    fc.property(fc.string({ minLength: 1 }), (name) => {
      expect(formatMermaid(createResolvedTree({ name }), 'right').split('\n')[2]).toMatch(
        /^ {2}a0 --> a1\["[^"<>`\]]*<br>large"\]$/,
      );
    }),
    { seed: 5 },
  );
});

test.each([
  ['temperature', ' .5 ', 0.5],
  ['temperature', '2.1', 'Enter a number from 0 to 2.'],
  ['temperature', '', 'Enter a number from 0 to 2.'],
  ['max_iterations', '1.5', 'Enter a whole number of 1 or more.'],
  ['max_iterations', '0x10', 'Enter a whole number of 1 or more.'],
  ['first_output_timeout_seconds', '0', 'Enter a number above 0.'],
  ['auto_compact_threshold', '0', 'Enter a whole number of 10000 or more.'],
  ['auto_compact_threshold', '60_000', 60000],
  ['auto_compact_threshold', '10', 'Enter a whole number of 10000 or more.'],
])('%s typed as "%s"', (id, text, expected) => {
  expect(parseNumber(text, FIELD[id].type)).toBe(expected);
});
