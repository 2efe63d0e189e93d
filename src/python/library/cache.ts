import { explorePaths } from '../evaluate/branching';
import { callValue } from '../evaluate/calls';
import { encodeKey } from '../evaluate/dicts';
import { markEscaped } from '../evaluate/escape';
import { createPathMarker, watchInputs } from '../evaluate/run-once';
import { makeNative, makeNone } from '../evaluate/value-factories';
import type { Value } from '../values';
import type { Invocation } from './invocation';

/** Models `functools.cache` and `lru_cache`: calls with equal arguments return the same object. */
export function createCachedFunction(call: Invocation, maxSize: number): Value {
  const wraps = call.getArgument(0);
  const results = new Map<string, Value>();
  /** For each result cached on a conditional path, a check of whether it is valid on the current path. */
  const validityChecks = new Map<string, () => boolean>();
  let unkeyedResult: Value | undefined;
  const native = makeNative(call.at, [wraps], (args, at) => {
    const allArguments = [...args.positional.entries(), ...args.keywords];
    const argumentKeys = allArguments.map(
      ([name, { value }]) => [name, encodeKey(call.state, value)] as const,
    );
    const hasConstantKey =
      argumentKeys.every(([, argumentKey]) => argumentKey !== undefined) &&
      !args.morePositional &&
      !args.moreKeywords;
    // A lone integer or string is its own key, which no equal value of another type matches.
    const isOwnKey = allArguments.length === 1 && /^(int|str)$/.test(args.positional[0]?.value.kind ?? '');
    const key = JSON.stringify([isOwnKey, argumentKeys]);
    const callWrapped = () => callValue(call.state, wraps, args, at);
    const cachedResult = hasConstantKey ? results.get(key) : undefined;
    let result = cachedResult;
    if (!result || validityChecks.get(key)?.() === false) {
      const [allocationId, isUndecided] = [call.state.heap.allocateId(), call.state.isUndecided];
      const isRepeatable = isUndecided ? watchInputs(call.state, wraps) : undefined;
      result = cachedResult
        ? (explorePaths(call.state, call.state.createUnknown(at, 'It depends on when a cache was filled'), [
            () => cachedResult,
            callWrapped,
          ]) ?? cachedResult)
        : callWrapped();
      validityChecks.delete(key);
      if (isRepeatable) {
        const hasRun = createPathMarker(call.state, at);
        validityChecks.set(key, () => hasRun() || (!cachedResult && isRepeatable()));
        if (isMutable(result)) call.state.heap.adoptAllocations(allocationId, call.state.probeSnapshotCount);
      }
    }
    if (unkeyedResult || (!hasConstantKey && results.size > 0)) {
      const unknownCause = call.state.createUnknown(at, 'A cache may give the same object to another call');
      markEscaped(
        call.state,
        [result, ...(unkeyedResult ? [unkeyedResult] : results.values())].filter(isMutable),
        unknownCause,
      );
    }
    if (!hasConstantKey) unkeyedResult = result;
    results.delete(key);
    if (hasConstantKey && !call.state.isExhausted) results.set(key, result);
    const [oldest = ''] = results.keys();
    if (results.size > maxSize) results.delete(oldest);
    return result;
  });
  const clearCache = makeNative(call.at, [], (_, at) => {
    results.clear();
    return makeNone(at);
  });
  return {
    ...native,
    wraps,
    takesSelf: true,
    getAttribute: (name) => (name === 'cache_clear' ? clearCache : undefined),
  };
}

function isMutable({ kind }: Value): boolean {
  return kind === 'list' || kind === 'dict' || kind === 'set' || kind === 'instance';
}
