export interface Pair<Item> {
  before?: Item;
  after?: Item;
}

/**
 * Pairs the items of two lists that have the same key, trying each key in turn on what is left.
 * The pairs are in the order of `before`, followed by what only `after` has.
 */
export function pairByKeys<Item>(
  before: readonly Item[],
  after: readonly Item[],
  keys: readonly ((item: Item) => string)[],
): Pair<Item>[] {
  const pairs = before.map((item): Pair<Item> & { before: Item } => ({ before: item }));
  const unpaired = new Set(after);
  for (const getKey of keys) {
    const unpairedByKey = new Map<string, Item[]>();
    for (const item of [...unpaired].reverse()) {
      const key = getKey(item);
      const group = unpairedByKey.get(key) ?? [];
      group.push(item);
      unpairedByKey.set(key, group);
    }
    for (const pair of pairs) {
      pair.after ??= unpairedByKey.get(getKey(pair.before))?.pop();
      if (pair.after) unpaired.delete(pair.after);
    }
  }
  return [...pairs, ...Array.from(unpaired, (item) => ({ after: item }))];
}
