import fc from 'fast-check';
import { expect, test } from 'vitest';
import { evaluateSource, formatTestValue } from '../../unit/python/evaluate-source';
import { isConsistentWith, runInCPython } from './cpython';

test('a CSV file is read as Python reads it, or is unknown', () => {
  const fragment = fc.constantFrom(
    'a',
    'é',
    ' ',
    ',',
    ',',
    ';',
    '"',
    '"b,c"',
    '"d""\r\ne"',
    '\n',
    '\r\n',
    '\r',
  );
  const arbitrary = fc.record({
    text: fc.array(fragment, { maxLength: 10 }).map((fragments) => fragments.join('')),
    reader: fc.constantFrom(
      'reader(f)',
      'DictReader(f)',
      'reader(f, delimiter=";")',
      'reader(f.readlines())',
    ),
    newline: fc.constantFrom('""', 'None'),
  });
  const cases = fc.sample(arbitrary, { seed: 7, numRuns: 600 });
  const actual = runInCPython(
    cases.map(({ text, reader, newline }) => [
      `import csv, io\nf = io.TextIOWrapper(io.BytesIO(${JSON.stringify(text)}.encode()), newline=${newline})\nx = list(csv.${reader})`,
      '',
    ]),
  );
  const concreteCases = cases.filter(({ text, reader, newline }, index) => {
    const code = `import csv\nwith open("t.csv", newline=${newline}) as f:\n    x = list(csv.${reader})`;
    const value = evaluateSource(code, { 't.csv': text }).globals.get('x')!;
    if (/[?*]/.test(formatTestValue(value))) return false;
    expect(
      isConsistentWith(value, actual[index]!),
      JSON.stringify([text, reader, newline, formatTestValue(value)]),
    ).toBe(true);
    return true;
  });
  expect(concreteCases.length).toBeGreaterThan(300);
});
