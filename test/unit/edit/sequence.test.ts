import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findComments } from '../../../src/python/edit/code';
import { insertItem, removeItem } from '../../../src/python/edit/sequence';
import { applyEdits } from '../../../src/python/edit/text-edit';
import { loadTestParser } from '../../support/python';

const parser = await loadTestParser();

function parseList(text: string) {
  const module = parser.parse('/list.py', text);
  expect(module.errors).toEqual([]);
  return { module, list: module.body[0].value };
}

function insertIntoList(text: string, index: number, code = 'x') {
  const { module, list } = parseList(text);
  return applyEdits(text, insertItem(module, list, index, { code }));
}

function removeFromList(text: string, index: number) {
  const { module, list } = parseList(text);
  return applyEdits(text, removeItem(module, list, index));
}

test.each([
  ['[]', 0, '[x]'],
  ['()', 0, '(x,)'],
  ['(a,)', 1, '(a, x)'],
  ['[a, b]', 0, '[x, a, b]'],
  ['[a, b,]', 2, '[a, b, x,]'],
  ['[\n  a,  # one\n]', 1, '[\n  a,  # one\n  x,\n]'],
  ['[\n  a  # one\n]', 1, '[\n  a,  # one\n  x\n]'],
  ['[\n  a,\n  # Two.\n  b,\n]', 1, '[\n  a,\n  x,\n  # Two.\n  b,\n]'],
  ['[a,\n b]', 2, '[a,\n b,\n x]'],
  ['[\n    a, b\n]', 2, '[\n    a, b, x\n]'],
  ['[\n    # none yet\n]', 0, '[\n    # none yet\n    x,\n]'],
])('inserting into %j at %i', (text, index, expected) => {
  expect(insertIntoList(text, index)).toBe(expected);
});

test('an item of several lines spreads a list out', () => {
  expect(insertIntoList('[a, b]', 1, 'f(\n    1,\n)')).toBe(
    '[\n    a,\n    f(\n        1,\n    ),\n    b,\n]',
  );
});

test.each([
  ['[a]', 0, '[]'],
  ['[\n  a,\n]', 0, '[]'],
  ['[a, b, c]', 1, '[a, c]'],
  ['(a, b)', 0, '(b,)'],
  ['(a, b)', 1, '(a,)'],
  ['[\n  a,\n  b\n]', 1, '[\n  a\n]'],
  ['[\n  a,  # one\n  # Two.\n  b,  # two\n]', 1, '[\n  a,  # one\n]'],
  ['[\n  a,\n  # old,\n  b,\n]', 1, '[\n  a,\n  # old,\n]'],
  ['[\n  # Both.\n  a,\n  b,\n]', 0, '[\n  # Both.\n  b,\n]'],
  ['[a,  # one\n b]', 1, '[a,  # one\n ]'],
])('removing from %j at %i', (text, index, expected) => {
  expect(removeFromList(text, index)).toBe(expected);
});

test('in any layout the items are as expected, and an insertion loses no comment', () => {
  const whitespace = fc.constantFrom('', ' ', '\n', '\n    ', '  # a, (b]\n  ', '\n  # Note.\n  ');
  const layout = fc.record({
    brackets: fc.constantFrom('[]', '()'),
    gaps: fc.array(fc.tuple(whitespace, whitespace), { maxLength: 4 }),
    last: whitespace,
    comma: fc.boolean(),
    at: fc.nat(),
  });
  fc.assert(
    fc.property(layout, ({ brackets, gaps, last, comma, at }) => {
      const names = gaps.map((_, index) => `n${index}`);
      const inner = gaps.map(([before, after], index) => before + names[index] + after).join(',');
      const lastComma = gaps.length > 0 && (comma || (brackets === '()' && gaps.length === 1));
      const text = `${brackets[0]}${inner}${lastComma ? ',' : ''}${last}${brackets[1]}`;
      const getItemNames = (result: string) => parseList(result).list.items.map(({ id }) => id);

      const afterInsertion = insertIntoList(text, at % (names.length + 1));
      expect(getItemNames(afterInsertion)).toEqual(names.toSpliced(at % (names.length + 1), 0, 'x'));
      expect(findComments(afterInsertion)).toEqual(findComments(text));
      if (names.length > 0)
        expect(getItemNames(removeFromList(text, at % names.length))).toEqual(
          names.toSpliced(at % names.length, 1),
        );
    }),
    { seed: 5, numRuns: 1500 },
  );
});
