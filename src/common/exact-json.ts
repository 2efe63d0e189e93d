/** JSON in which an integer outside `Number.isSafeInteger` is a `bigint`. Use it for every value of a run. */
import { parse } from 'lossless-json';

/** A `bigint` is an integer that a `number` would round. */
export type Json = string | number | bigint | boolean | null | Json[] | { [key: string]: Json };

/** Random, so that no string of the data starts with it. It never leaves this module. */
const PREFIX = `bigint${Math.random().toString(36).slice(2)}:`;
const PREFIXED_INTEGER = new RegExp(`"${PREFIX}(-?\\d+)"`, 'g');

/** A `number` where that is exact, so that each integer has one representation. */
export const normalizeInteger = (value: bigint): number | bigint =>
  Number.isSafeInteger(Number(value)) ? Number(value) : value;

/** The exact value of `text` if it is a decimal integer that a `number` would round. */
export const parseUnsafeInteger = (text: string): bigint | undefined =>
  /^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text)) ? BigInt(text) : undefined;

/** Beyond the depth that a run may have, and well within the stack. */
const MAX_DEPTH = 1000;

/** Runs on every event of a run that is opened, so it allocates nothing. */
function hasUnsafeNumber(value: unknown, depth = 0): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (typeof value !== 'object' || depth > MAX_DEPTH) return typeof value === 'bigint';
  if (Array.isArray(value)) {
    for (const item of value) if (hasUnsafeNumber(item, depth + 1)) return true;
  } else {
    for (const key in value) if (hasUnsafeNumber(value[key as keyof object], depth + 1)) return true;
  }
  return false;
}

/** `JSON.parse`, with exact integers. The much slower library reads only a text that needs it. */
export function parseJson(text: string): unknown {
  const rounded: unknown = JSON.parse(text);
  if (!hasUnsafeNumber(rounded)) return rounded;
  return parse(text, null, {
    parseNumber: (token) => parseUnsafeInteger(token) ?? Number(token),
    onDuplicateKey: ({ newValue }) => newValue,
  });
}

/**
 * `JSON.stringify`, which writes a `bigint` as a JSON number. The library's own `stringify` would write
 * invalid JSON for data that has an `isLosslessNumber` key.
 */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, null, indent);
  } catch {
    // A replacer is several times slower, so only a value that has a bigint pays for one.
    const addPrefix = (_key: string, item: unknown) => (typeof item === 'bigint' ? PREFIX + item : item);
    return JSON.stringify(value, addPrefix, indent).replace(PREFIXED_INTEGER, '$1');
  }
}

/** `value` with the nearest `number` for each `bigint`. */
export const roundIntegers = <Value>(value: Value): Value =>
  hasUnsafeNumber(value) ? JSON.parse(stringifyJson(value)) : value;

/** For `postMessage` and `Memento`, which reject a `bigint`: such a value goes as JSON text. */
export const encodeForTransport = (value: unknown): unknown =>
  typeof value === 'string' || hasUnsafeNumber(value) ? stringifyJson(value) : value;

export const decodeFromTransport = (value: unknown): unknown =>
  typeof value === 'string' ? parseJson(value) : value;
