import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  decodeFromTransport,
  encodeForTransport,
  normalizeInteger,
  parseJson,
  stringifyJson,
} from '../../../src/common/exact-json';

const { value: anyJson } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.bigInt().map(normalizeInteger),
    fc.bigInt(2n ** 53n - 2n, 2n ** 53n + 2n).map(normalizeInteger),
    fc.double({ min: 1e-9, max: 1e15, noNaN: true }),
    fc.constantFrom(null, true, 1e300, '12n', 'say "12n', '9007199254740993', '":9007199254740993,'),
    fc.string({ unit: 'binary' }),
    fc.array(tie('value')),
    fc
      .array(fc.tuple(fc.constantFrom('a', '__proto__', 'isLosslessNumber', 'toJSON', '12n'), tie('value')))
      .map(Object.fromEntries),
  ),
}));

test('any value survives text and transport, and the text is standard JSON', () => {
  fc.assert(
    fc.property(anyJson, fc.constantFrom(undefined, 2), (value, indent) => {
      const text = stringifyJson(value, indent);
      expect(() => JSON.parse(text)).not.toThrow();
      expect(parseJson(text)).toEqual(value);
      expect(decodeFromTransport(JSON.parse(JSON.stringify(encodeForTransport(value))))).toEqual(value);
    }),
    { seed: 16, numRuns: 500 },
  );
});

test('only an integer that a number would round is a bigint', () => {
  expect(
    parseJson('[9007199254740991, 9007199254740992, -9007199254740993, 1e20, 9007199254740993.0]'),
  ).toEqual([9007199254740991, 9007199254740992n, -9007199254740993n, 1e20, 9007199254740992]);
  expect(parseJson('{"id": 1, "id": 9007199254740993}')).toEqual({ id: 9007199254740993n });
});
