import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ZodError } from 'zod';
import { stringifyJson } from '../../../src/common/exact-json';
import { parseTapLine } from '../../../src/run/protocol';
import { arbitraryMutation } from '../../support/mutation';
import { createWideRun } from '../../support/scripted-run';

const end = { type: 'stepEnd', at: 3, step: 's1', status: 'ok', output: { kg: 12 } };
const MESSAGES = [
  { type: 'hello', versions: { python: '3.12.8', sdk: '1.1.0' } },
  { type: 'before', id: 1, step: 's1' },
  { type: 'after', id: 2, step: 's1', end },
  { type: 'recall', id: 3, instance: '/root', source: 'mcp', key: 'docs' },
  { type: 'arrival', id: 4, instance: '/root', from: '/root/c', kind: 'result' },
  { type: 'sessionInputs', id: 5, schemas: { tenant: { type: 'object' } } },
  { type: 'lacking', feature: 'hooks', names: ['a.b'] },
  { type: 'raised', error: { message: 'No', source: { file: '/p/main.py', line: 0 } }, importingSdk: false },
  ...createWideRun(2).events,
];

test("a tool's result is parsed without loss, for any JSON value", () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: 'binary' }), (output) => {
      const line = JSON.stringify({ type: 'after', id: 1, step: 's1', end: { ...end, output } });
      expect(JSON.parse(stringifyJson(parseTapLine(line)))).toEqual(JSON.parse(line));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a damaged message is rejected by its schema, or parsed without added fields', () => {
  for (const message of MESSAGES) expect(parseTapLine(JSON.stringify(message))).toEqual(message);
  fc.assert(
    fc.property(
      fc.constantFrom(...MESSAGES).chain((message) => arbitraryMutation(message, 2)),
      (message) => {
        let parsed: object;
        try {
          parsed = parseTapLine(JSON.stringify(message));
        } catch (error) {
          expect(error).toBeInstanceOf(ZodError);
          return;
        }
        expect(message).toMatchObject(parsed);
      },
    ),
    { seed: 2, numRuns: 1000 },
  );
});
