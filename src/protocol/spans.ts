/** Finds source spans at any depth of JSON data. */
import type { SourceSpan } from '../tree/model';

type UnknownRecord = Record<string, unknown>;

export const isObjectLike = (value: unknown): value is UnknownRecord =>
  typeof value === 'object' && value !== null;

export const isSpan = (value: UnknownRecord): value is UnknownRecord & SourceSpan =>
  typeof value.endColumn === 'number' && typeof value.file === 'string';

/** Returns a deep copy of `value` in which each span is replaced by `replace(span)`. */
export function mapSpans(value: unknown, replace: (span: SourceSpan) => unknown): unknown {
  if (!isObjectLike(value)) return value;
  if (Array.isArray(value)) return value.map((item) => mapSpans(item, replace));
  if (isSpan(value)) return replace(value);
  const copy = { ...value };
  for (const key in copy) copy[key] = mapSpans(copy[key], replace);
  return copy;
}
