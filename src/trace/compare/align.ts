import type { InstanceBehavior } from './instance-behavior';
import { type Pair, pairByKeys } from './pair-by-keys';

type AlignedPair = Pair<InstanceBehavior> & { depth: number };

/** Sorts `pairs` in depth-first order, and adds the depth of each. */
function sortDepthFirst(pairs: readonly Pair<InstanceBehavior>[]): AlignedPair[] {
  const pairsByInstance = new Map<string, Pair<InstanceBehavior>>();
  for (const pair of pairs) {
    if (pair.before) pairsByInstance.set(`before ${pair.before.startEvent.instance}`, pair);
    if (pair.after) pairsByInstance.set(`after ${pair.after.startEvent.instance}`, pair);
  }
  const children = new Map<Pair<InstanceBehavior> | undefined, Pair<InstanceBehavior>[]>();
  const visited = new Set<Pair<InstanceBehavior>>();
  for (const pair of pairs) {
    const parentCandidate = pairsByInstance.get(
      pair.before ? `before ${pair.before.startEvent.parent}` : `after ${pair.after?.startEvent.parent}`,
    );
    // A file may name a parent that starts later, or none.
    const parent = parentCandidate && visited.has(parentCandidate) ? parentCandidate : undefined;
    const siblings = children.get(parent) ?? [];
    siblings.push(pair);
    children.set(parent, siblings);
    visited.add(pair);
  }
  const flattenChildren = (parent: Pair<InstanceBehavior> | undefined, depth: number): AlignedPair[] =>
    (children.get(parent) ?? []).flatMap((pair) => [{ ...pair, depth }, ...flattenChildren(pair, depth + 1)]);
  return flattenChildren(undefined, 0);
}

/** Pairs instances by node and task. Ties are resolved by name, and then by order. */
export function alignInstances(
  before: InstanceBehavior[],
  after: InstanceBehavior[],
  normalizeText: (text: string) => string,
): AlignedPair[] {
  const getNodeKey = ({ startEvent: start }: InstanceBehavior) =>
    JSON.stringify(start.node ?? [start.config]);
  const getTaskKey = (behavior: InstanceBehavior) =>
    `${getNodeKey(behavior)} ${normalizeText(behavior.startEvent.task ?? '')}`;

  // Assigns an id to each chain of nodes and tasks from a root. Both runs share the ids.
  const idsByChain = new Map<string, number>();
  const chainIds = new Map<InstanceBehavior, number>();
  for (const run of [before, after]) {
    const chainIdsByPath = new Map<string | undefined, number>();
    for (const behavior of run) {
      const chain = `${chainIdsByPath.get(behavior.startEvent.parent)} ${getTaskKey(behavior)}`;
      const chainId = idsByChain.get(chain) ?? idsByChain.size;
      idsByChain.set(chain, chainId);
      chainIdsByPath.set(behavior.startEvent.instance, chainId);
      chainIds.set(behavior, chainId);
    }
  }
  return sortDepthFirst(
    pairByKeys(before, after, [
      (behavior) => `${chainIds.get(behavior)} ${behavior.startEvent.instance}`,
      (behavior) => `${chainIds.get(behavior)}`,
      (behavior) => `${behavior.startEvent.instance} ${getTaskKey(behavior)}`,
      getTaskKey,
      (behavior) => `${getNodeKey(behavior)} ${behavior.startEvent.instance}`,
      getNodeKey,
    ]),
  );
}
