import type { ExternalCall, PassedArgument, Unknown, Value } from '../../python/values';
import { toScalar } from './items';
import { matchSdkCall } from './sdk-calls';

/** `value` itself or, if it is unknown, its fallback and branches. */
export function getPossibleValues(value: Value): readonly Value[] {
  if (value.kind !== 'unknown') return [value];
  return [...(value.fallback ? [value.fallback] : []), ...(value.branches ?? [])];
}

export function filterAgentCalls(values: readonly Value[]): ExternalCall[] {
  return values.flatMap((value) => matchSdkCall(value, 'Agent') ?? []);
}

const mergedCallCache = new WeakMap<Unknown, ExternalCall>();

/** The `Agent` call of `value`. Several possible calls are merged: keywords that differ become unknown. */
export function resolveAgentCall(value: Value): ExternalCall | undefined {
  if (value.kind !== 'unknown') return matchSdkCall(value, 'Agent');
  const agents = [...new Set(filterAgentCalls(getPossibleValues(value)))].sort(
    (a, b) => a.origin.start - b.origin.start,
  );
  const [first] = agents;
  if (!first || agents.length === 1) return first;

  const keywords = new Map<string, PassedArgument>();
  for (const [name, argument] of agents.toReversed().flatMap((agent) => [...agent.keywords])) {
    const values = agents.map((agent) => agent.keywords.get(name)?.value);
    const branches = values.filter((candidate) => candidate !== undefined);
    const isCommon = values.every((candidate) => candidate && isEquivalent(candidate, argument.value));
    keywords.set(
      name,
      isCommon ? argument : { ...argument, value: { ...value, fallback: undefined, branches } },
    );
  }
  const moreKeywords = agents.find((agent) => agent.moreKeywords)?.moreKeywords;
  const call = mergedCallCache.get(value) ?? { ...first, keywords, moreKeywords };
  mergedCallCache.set(value, call);
  return call;
}

function isEquivalent(a: Value, b: Value | undefined): boolean {
  if (a === b) return true;
  if (b && 'items' in a && 'items' in b) {
    return (
      a.items.length === b.items.length &&
      a.items.every((item, index) => isEquivalent(item.value, b.items[index]?.value))
    );
  }
  return toScalar(a) !== undefined && toScalar(a) === toScalar(b);
}
