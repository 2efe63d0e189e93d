/** The operators of debugger expressions on JSON values, with Python's semantics. */

import type { Json } from '../common/exact-json';
import { normalizeInteger, stringifyJson } from '../common/exact-json';

export const isJsonRecord = (value: Json | undefined): value is Record<string, Json> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function getJsonLength(value: Json): number | undefined {
  return typeof value === 'string'
    ? value.length
    : value && typeof value === 'object'
      ? Object.keys(value).length
      : undefined;
}

export const isJsonTruthy = (value: Json) => Boolean(getJsonLength(value) ?? value);

const isNumeric = (value: Json | undefined) => typeof value === 'number' || typeof value === 'bigint';

/** Numbers compare by value, so a float equals the `bigint` of the same size. */
function isEqual(left: Json | undefined, right: Json | undefined): boolean {
  if (isNumeric(left) && isNumeric(right)) return left <= right && left >= right;
  if (Array.isArray(left) && Array.isArray(right))
    return left.length === right.length && left.every((item, index) => isEqual(item, right[index]));
  if (!isJsonRecord(left) || !isJsonRecord(right)) return left === right;
  const keys = Object.keys(left);
  return (
    keys.length === getJsonLength(right) &&
    keys.every((key) => Object.hasOwn(right, key) && isEqual(left[key], right[key]))
  );
}

function containsValue(container: Json, element: Json): boolean {
  if (Array.isArray(container)) return container.some((item) => isEqual(item, element));
  if (typeof element === 'string' && typeof container === 'string') return container.includes(element);
  if (typeof element === 'string' && isJsonRecord(container)) return Object.hasOwn(container, element);
  throw new Error('The right operand of "in" must be a string, a list or an object.');
}

function compareValues(left: Json, right: Json): number {
  if (isNumeric(left) && isNumeric(right)) return left < right ? -1 : Number(left > right);
  if (typeof left === 'string' && typeof right === 'string') return left < right ? -1 : Number(left > right);
  throw new Error(`${stringifyJson(left)} and ${stringifyJson(right)} cannot be ordered.`);
}

function requireNumber(value: Json): number | bigint {
  if (!isNumeric(value)) throw new Error(`${stringifyJson(value)} is not a number.`);
  return value;
}

function requireDivisor(value: Json) {
  if (value === 0) throw new Error('Division by zero.');
  return requireNumber(value);
}

const isInteger = (value: number | bigint) => typeof value === 'bigint' || Number.isSafeInteger(value);

/** An operator that is exact when both operands are integers, whatever their size. */
function defineArithmetic(
  onFloats: (a: number, b: number) => number,
  onIntegers: (a: bigint, b: bigint) => bigint,
) {
  return (left: Json, right: Json) => {
    const [a, b] = [requireNumber(left), requireNumber(right)];
    return isInteger(a) && isInteger(b)
      ? normalizeInteger(onIntegers(BigInt(a), BigInt(b)))
      : onFloats(Number(a), Number(b));
  };
}

const addNumbers = defineArithmetic(
  (a, b) => a + b,
  (a, b) => a + b,
);
export const subtractNumbers = defineArithmetic(
  (a, b) => a - b,
  (a, b) => a - b,
);
const multiplyNumbers = defineArithmetic(
  (a, b) => a * b,
  (a, b) => a * b,
);
const computeModulo = defineArithmetic(
  (a, b) => ((a % b) + b) % b,
  (a, b) => ((a % b) + b) % b,
);

const isNotEqual = (left: Json, right: Json) => !isEqual(left, right);
export const DEBUG_BINARY_OPERATORS: Record<string, (left: Json, right: Json) => Json> = {
  '==': isEqual,
  '===': isEqual,
  is: isEqual,
  '!=': isNotEqual,
  '!==': isNotEqual,
  'is not': isNotEqual,
  '<': (a, b) => compareValues(a, b) < 0,
  '<=': (a, b) => compareValues(a, b) <= 0,
  '>': (a, b) => compareValues(a, b) > 0,
  '>=': (a, b) => compareValues(a, b) >= 0,
  in: (a, b) => containsValue(b, a),
  'not in': (a, b) => !containsValue(b, a),
  '+': (a, b) => (typeof a === 'string' && typeof b === 'string' ? a + b : addNumbers(a, b)),
  '-': subtractNumbers,
  '*': multiplyNumbers,
  '/': (a, b) => Number(requireNumber(a)) / Number(requireDivisor(b)),
  '%': (a, b) => computeModulo(a, requireDivisor(b)),
};

export const DEBUG_STRING_METHODS = new Map<string, (text: string, argument: string) => Json>([
  ['lower', (text) => text.toLowerCase()],
  ['upper', (text) => text.toUpperCase()],
  ['strip', (text) => text.trim()],
  ['startswith', (text, start) => text.startsWith(start)],
  ['endswith', (text, end) => text.endsWith(end)],
]);

export function getJsonMember(owner: Json, key: string | number): Json {
  const value =
    typeof key === 'number' && (Array.isArray(owner) || typeof owner === 'string')
      ? owner.at(key)
      : isJsonRecord(owner) && Object.hasOwn(owner, key)
        ? owner[key]
        : undefined;
  if (value === undefined) throw new Error(`There is no ${stringifyJson(key)} here.`);
  return value;
}
