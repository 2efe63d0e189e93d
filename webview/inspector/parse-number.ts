import type { FieldType } from '../../src/tree/fields';

type NumberType = Extract<FieldType, { kind: 'number' }>;

/** Returns the parsed number, or an error message that states the accepted range. */
export function parseNumber(text: string, { integer, min, above, max }: NumberType): number | string {
  const digits = text.trim().replaceAll('_', '');
  const value = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(digits) ? Number(digits) : Number.NaN;
  const isValidNumber = integer ? Number.isSafeInteger(value) : Number.isFinite(value);
  const isInRange = value >= (min ?? -Infinity) && value > (above ?? -Infinity) && value <= (max ?? Infinity);
  if (isValidNumber && isInRange) return value;
  const rangeText =
    max !== undefined
      ? `from ${min} to ${max}`
      : above !== undefined
        ? `above ${above}`
        : `of ${min} or more`;
  return `Enter a ${integer ? 'whole ' : ''}number ${rangeText}.`;
}
