import { group } from 'd3-array';

/** `Map.groupBy`, which Node 20 lacks. The type adds that no group is empty. */
export function groupBy<T, Key>(items: Iterable<T>, getKey: (item: T) => Key) {
  return group(items, getKey) as Map<Key, T[]> as Map<Key, [T, ...T[]]>;
}
