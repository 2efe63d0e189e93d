import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringifyJson } from '../../../src/common/exact-json';
import { evaluateDebugExpression, evaluateDebugInput } from '../../../src/debug/expression';

const variables = {
  args: { amount: 120, tags: ['vip'], 'odd key': null },
  task: 'Refund Ada',
  index: 0,
  nothing: [],
};

test.each([
  ['args.amount > 100 and "vip" in args.tags', true],
  ['args["odd key"] is None', true],
  ['args["odd key"] is not None', false],
  ['not args.amount > 200', true],
  ['not args.amount + 1 == 121', false],
  ['not nothing and index == 0', true],
  ['"bob" not in task.lower()', true],
  ['nothing or len(args.tags)', 1],
  ['args.tags[-1] == "vip" && args.tags[index] != "x"', true],
  ['args.amount % 7 * 2 - 1', 1],
  ['9007199254740993 == 9007199254740992', false],
  ['9007199254740993 in [1, 9007199254740991 + 2]', true],
  ['-9007199254740993 % 10', 7],
  ['9007199254740993 - 2', 9007199254740991],
  ['10000000000000000 == 1e16 and 10000000000000001 > 1e16', true],
  ["{'a': [True, None], b: task.startswith('Re')}", { a: [true, null], b: true }],
])('%s', (text, value) => {
  expect(evaluateDebugExpression(text, variables)).toEqual(value);
});

test.each([
  ['amount > 1', /no amount here.*args, task/],
  ['args.constructor', /no "constructor"/],
  ['task.toString()', /Only len/],
  ['task > 3', /cannot be ordered/],
  ['1 / index', /Division by zero/],
  ['task task', /one expression/],
])('%s is rejected', (text, reason) => {
  expect(() => evaluateDebugExpression(text, variables)).toThrow(reason);
});

test('an assignment returns its path and its value', () => {
  expect(evaluateDebugInput('args.tags[0] = task + "!"', variables)).toEqual({
    assigns: true,
    path: ['args', 'tags', 0],
    value: 'Refund Ada!',
  });
});

test('any JSON text evaluates to its own value', () => {
  fc.assert(
    fc.property(fc.json({ stringUnit: 'binary' }), (text) => {
      expect(stringifyJson(evaluateDebugExpression(text, {}))).toBe(JSON.stringify(JSON.parse(text)));
    }),
    { seed: 7, numRuns: 500 },
  );
});
