import { stringifyJson } from '../../common/exact-json';
import { NUMBER_MASK } from '../masking/mask-format';

/** The runtime generates new values for these keys in each run. */
const VOLATILE_KEYS = new Set(['action_id', 'turn_id', 'deadline_unix_ms']);

/**
 * Formats `value` as one `path: value` entry per leaf, for diffing. Keys are sorted, and strings keep their
 * line breaks.
 */
export function formatValueLines(value: unknown, path = ''): string[] {
  if (typeof value === 'string') {
    return [path ? `${path}: ${NUMBER_MASK.test(value) ? value : `"${value}"`}` : value];
  }
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  if (entries.length === 0) return [`${path && `${path}: `}${stringifyJson(value ?? null)}`];
  if (!Array.isArray(value)) entries.sort(([a], [b]) => (a < b ? -1 : 1));
  return entries.flatMap(([key, item]) =>
    VOLATILE_KEYS.has(key) ? [] : formatValueLines(item, path ? `${path}.${key}` : key),
  );
}
export const formatComparableText = (value: unknown) => formatValueLines(value).join('\n');
