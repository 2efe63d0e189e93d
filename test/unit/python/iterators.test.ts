import { expect, test } from 'vitest';
import { evaluateVariableX } from './evaluate-source';

const GENERATOR_SOURCE = 'g = (n for n in [1, 2, 3])\n';

test.each([
  ['list(g)\nx = list(g)', '[]'],
  ['sdk.Thing(a=g)\nx = list(g)', '[]'],
  ['x = list(sdk.Thing(a=g).a)', '[1, 2, 3]'],
  ['next(g)\nx = list(g)', '[2, 3]'],
  ['next(iter(g))\nx = list(g)', '[2, 3]'],
  ['any(g)\nx = list(g)', '[2, 3]'],
  ['all(g)\nx = list(g)', '[]'],
  ['for n in g:\n  break\nx = list(g)', '[2, 3]'],
  ['x = [(n, next(g, 0)) for n in g]', '[[1, 2], [3, 0]]'],
  ['x = list(map(str, filter(None, g)))', '["1", "2", "3"]'],
  ['print(g)\nx = list(g)', '[1, 2, 3]'],
])('an iterator yields its items once: %s', (code, expected) => {
  expect(evaluateVariableX(GENERATOR_SOURCE + code).replaceAll("'", '"')).toBe(expected);
});

test.each([
  '2 in g',
  'outside.take(g)',
  'sdk.take(g)',
  'import itertools\nlist(itertools.takewhile(bool, g))',
  'import itertools\nlist(itertools.islice(g, 1))',
  'list(zip(g, [0]))',
  'later = map(str, g)',
  'later = (n for n in g)',
  'def f():\n  yield from g\nlater = f()',
  'first = g\ng = map(str, first)\nnext(first)',
  'for n in g:\n  if FLAG: break',
  'for n in enumerate(g):\n  break',
  'list(g if FLAG else iter([]))',
  'next(g if FLAG else iter([0]))',
  'os.getenv("A").join(g)',
])('the remaining items are unknown after %s', (code) => {
  expect(evaluateVariableX(`${GENERATOR_SOURCE}${code}\nx = list(g)`)).toMatch(/^\[\*[^,]*\]$/);
});

test('each branch of an unknown sees the whole iterator', () => {
  expect(evaluateVariableX('x = sum(iter([1, 2]), 10 if FLAG else 20)')).toBe('?(13|23)');
});

test.each([
  '[list(group) for _, group in list(groupby("aab"))]',
  '[list(group) for group in [group for _, group in groupby("aab")]]',
  '[list(group) for group in [map(str, group) for _, group in groupby("aab")]]',
])('a group that outlives its iteration is unknown: %s', (code) => {
  expect(evaluateVariableX(`from itertools import groupby\nx = ${code}`)).toMatch(/^\[\[\*.*\], \[\*.*\]\]$/);
});
