import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { evaluateSource, formatTestValue } from '../../unit/python/evaluate-source';
import { isConsistentWith, runInCPython } from './cpython';

function loadCells(name: string) {
  const cells = readFileSync(`test/fixtures/python/${name}.py`, 'utf8')
    .split(/^# %% /m)
    .slice(1);
  const actual = runInCPython(cells.map((cell) => [`# ${cell}`, '']));
  return cells.map((cell, index) => ({
    title: cell.slice(0, cell.indexOf('\n')),
    code: `# ${cell}`,
    actualValue: actual[index]!,
  }));
}

test.each(loadCells('pitfalls'))('$title is consistent with CPython', ({ code, actualValue }) => {
  const value = evaluateSource(code).globals.get('x')!;
  expect(
    isConsistentWith(value, actualValue),
    `${formatTestValue(value)} against ${JSON.stringify(actualValue)}`,
  ).toBe(true);
});

test.each(loadCells('idioms'))('$title is evaluated exactly', ({ code, actualValue }) => {
  const evaluation = evaluateSource(code);
  const value = evaluation.globals.get('x')!;
  expect(evaluation.errors).toEqual([]);
  expect(formatTestValue(value)).not.toMatch(/[?*]|\w\(/);
  expect(
    isConsistentWith(value, actualValue),
    `${formatTestValue(value)} against ${JSON.stringify(actualValue)}`,
  ).toBe(true);
});
