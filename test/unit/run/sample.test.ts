import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as z from 'zod';
import type { Json } from '../../../src/common/exact-json';
import { generateSample } from '../../../src/run/responders/sample';

const smallInteger = fc.integer({ min: 0, max: 6 });
const { schema } = fc.letrec<{ schema: Json }>((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.tuple(smallInteger, smallInteger).map(([minimum, extra]) => ({
      type: 'string',
      minLength: minimum * 9,
      maxLength: minimum * 9 + extra,
    })),
    fc
      .constantFrom('date-time', 'date', 'email', 'uri', 'uuid', 'ipv4')
      .map((format) => ({ type: 'string', format })),
    fc
      .constantFrom('^[a-f]{2}-\\d+$', '^(cat|dog)s?$', '\\w@\\w')
      .map((pattern) => ({ type: 'string', pattern })),
    fc
      .tuple(fc.integer({ min: -50, max: 50 }), smallInteger)
      .map(([low, extra]) => ({ type: 'integer', exclusiveMinimum: low, maximum: low + extra + 1 })),
    fc
      .integer({ min: -50, max: 50 })
      .map((low) => ({ type: 'number', exclusiveMinimum: low, exclusiveMaximum: low + 0.5 })),
    fc.integer({ min: -50, max: 50 }).map((maximum) => ({ type: 'integer', maximum, multipleOf: 7 })),
    fc.constantFrom<Json>({ type: 'boolean' }, { enum: ['s', 'm'] }, { const: 0 }, { type: 'null' }),
    tie('schema').map((option) => ({ anyOf: [{ type: 'null' }, option] })),
    fc.tuple(tie('schema'), smallInteger).map(([items, minItems]) => ({ type: 'array', items, minItems })),
    fc.dictionary(fc.stringMatching(/^[a-z]{1,5}$/), tie('schema'), { maxKeys: 3 }).map((properties) => ({
      type: 'object',
      properties,
      required: Object.keys(properties),
      additionalProperties: false,
    })),
  ),
}));

test('a sample satisfies its schema', () => {
  fc.assert(
    fc.property(schema, (inputSchema) => {
      expect(
        z.fromJSONSchema(inputSchema as never).safeParse(generateSample(inputSchema)).error,
      ).toBeUndefined();
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a recursive schema gives a finite value', () => {
  const node = {
    type: 'object',
    properties: { next: { anyOf: [{ $ref: '#/$defs/Node' }, { type: 'null' }] } },
    required: ['next'],
  };
  expect(JSON.stringify(generateSample({ $defs: { Node: node }, $ref: '#/$defs/Node' }))).toMatch(
    /^(\{"next":)+null\}+$/,
  );
  expect(() => generateSample({ $ref: '#', allOf: [{ $ref: '#' }, { $ref: '#' }] })).not.toThrow();
});

test('any JSON at all can be given as a schema', () => {
  fc.assert(
    fc.property(fc.jsonValue(), (inputSchema) => void generateSample(inputSchema as Json)),
    { seed: 1 },
  );
});
