import { isEqual } from '../evaluate/compare';
import { invalidateItems, requireItemValues } from '../evaluate/sequences';
import type { SequenceItem, SequenceValue, Value } from '../values';
import type { Invocation } from './invocation';

/**
 * `itertools.groupby`. Advancing exhausts the previous group, so its items are known only during its own
 * iteration.
 */
export function groupConsecutiveItems(call: Invocation): SequenceValue {
  const { state } = call;
  const keyFunction = call.limitArguments(2).findNonNoneArgument(1, 'key');
  const items = call.getItems(0, 'iterable');
  requireItemValues(items);
  const runs: { key: Value; members: SequenceItem[] }[] = [];
  for (const item of items) {
    const key = keyFunction ? call.callFunction(keyFunction, item.value) : item.value;
    const last = runs.at(-1);
    if (last && isEqual(state, last.key, key)) last.members.push(item);
    else runs.push({ key, members: [item] });
  }
  const unknownCause = state.createUnknown(call.at, 'A group lasts only until the next one is taken');
  const pairs = new Map<Value, { group: SequenceValue; members: SequenceItem[] }>();
  for (const { key, members } of runs) {
    const group = call.makeSequence('iterator', members);
    invalidateItems(state, group, unknownCause);
    pairs.set(call.makeSequenceFromValues('tuple', [key, group]), { group, members });
  }
  const wrapIteration = (pair: Value, runIteration: () => boolean) => {
    const run = pairs.get(pair);
    if (!run) return runIteration();
    state.heap.recordMutation(run.group);
    run.group.items = [...run.members];
    const shouldContinue = runIteration();
    invalidateItems(state, run.group, unknownCause);
    return shouldContinue;
  };
  return { ...call.makeSequenceFromValues('iterator', [...pairs.keys()]), wrapIteration };
}
