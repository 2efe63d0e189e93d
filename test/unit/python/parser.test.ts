import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findEnclosingNodes } from '../../../src/python/syntax/walk';
import { loadTestParser } from '../../support/python';
import { evaluateSource, evaluateVariableX, formatTestValue } from './evaluate-source';

const parser = await loadTestParser();
const cells = readFileSync('test/fixtures/python/idioms.py', 'utf8').split(/^(?=# %%)/m);
const insertions = fc.constantFrom(
  '',
  'a',
  '1',
  ' ',
  '\n',
  '\r\n',
  '    ',
  '"',
  '(',
  ')',
  ',',
  '#',
  '😀',
  'f',
  'x = 1\n',
  '.b',
  '*',
);

test('after any edits, the tree is that of a fresh parse, and evaluating it does not throw', () => {
  const edits = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.nat(3), insertions, fc.boolean()), {
    minLength: 1,
    maxLength: 6,
  });
  let comparisonCount = 0;
  fc.assert(
    fc.property(fc.constantFrom(...cells), edits, (cell, steps) => {
      let text = cell;
      for (const [position, removedCount, inserted, resetsText] of steps) {
        const base = resetsText ? cell : text;
        const offset = position % (base.length + 1);
        text = base.slice(0, offset) + inserted + base.slice(offset + removedCount);
        const edited = parser.parse('/edited.py', text);
        parser.evictFile('/fresh.py');
        const fresh = parser.parse('/fresh.py', text);
        evaluateSource(text);
        expect(edited.errors.length > 0).toBe(fresh.errors.length > 0);
        // How tree-sitter recovers from an error depends on the edits that led there.
        if (fresh.errors.length > 0) continue;
        comparisonCount++;
        expect(JSON.stringify(edited.body).replaceAll('/edited.py', '/fresh.py')).toBe(
          JSON.stringify(fresh.body),
        );
      }
    }),
    { seed: 11, numRuns: 500 },
  );
  expect(comparisonCount).toBeGreaterThan(300);
});

test.each([
  ['f(a=)', /not valid/],
  ['f(a=1, a=2)', /keyword a is repeated/],
  ['f(a=1, 2)', /positional argument follows/],
  ['if a:\n# nothing', /block is missing/],
  ['a = 1\n  b = 2', /indentation/],
  ['a = r"b\nc"', /not closed|not valid/],
  ['print "a"', /not valid/],
  ['a = "\\xZ"', /escape/],
  ['a = f"{b"', /not valid/],
])('%j is an error, and what comes before is still read', (code, message) => {
  const { errors, globals } = evaluateSource(`x = 1\n${code}\n`);
  expect(errors[0]?.message).toMatch(message);
  expect(formatTestValue(globals.get('x'))).toBe('1');
});

test.each([
  ['def f[T = int](a): return a\nx = f(1)', '1'],
  ['class A[T: (int, str) = list[int]]:\n  a = 1\ntype B[T = int] = list[T]\nx = A.a', '1'],
  ['b = 1\nx = f"{b:=^5} {b:=3} {(c := 2)}"', "'==1==   1 2'"],
  ['class A: n = 0\ntype(A()).n = 2\nx = A.n', '2'],
])('%j is valid Python', (code, value) => {
  expect(evaluateVariableX(code)).toBe(value);
});

test('a long run of comments is skipped, and lines of a string that look like one are kept', () => {
  const lines = '# "a" (\n'.repeat(60);
  expect(evaluateVariableX(`${lines}if 1:\n${lines}  x = len('''${lines}#''')`)).toBe(
    String(lines.length + 1),
  );
});

test('an unclosed bracket invalidates only its own statement', () => {
  const { errors, globals } = evaluateSource(
    'a = sdk.A(\n  b=f("(",\n)\n\nc = [1,\nif a:\n  d = {\n  e = 1\nx = (\n  2)\n',
  );
  expect(errors.map(({ message }) => message)).toEqual(
    [...'([{'].map((bracket) => `This ${bracket} is never closed`),
  );
  expect(['a', 'e', 'x'].map((name) => formatTestValue(globals.get(name)))).toEqual(['?', '1', '2']);
});

test('spans count UTF-16 units and keep line ends', () => {
  const text = '# 😀\r\nx = f("😀", k=[é])\r\n';
  const enclosingNodes = findEnclosingNodes(parser.parse('/spans.py', text).body, text.indexOf('é'));
  expect(enclosingNodes.map(({ start, end }) => text.slice(start, end)).slice(1)).toEqual([
    'f("😀", k=[é])',
    'k=[é]',
    '[é]',
    'é',
  ]);
});
