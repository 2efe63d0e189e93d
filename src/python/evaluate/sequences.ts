import { EVALUATION_LIMITS, formatLimitExceeded } from '../limits';
import type { SyntaxNode } from '../syntax/ast';
import type { DictValue, DictValueEntry, SequenceItem, SequenceValue, Unknown, Value } from '../values';
import { callMethod, callValue } from './calls';
import { encodeKey } from './dicts';
import { markEscaped } from './escape';
import type { InterpreterState } from './interpreter-state';
import { invalidateIfStale, invalidateIterators, recordConsumption } from './iterators';
import { getPossibleItems, PathMerger } from './merge';
import { resolveAssumption } from './try-operation';
import { isSequence, makeArguments, makeString, UndecidableError } from './value-factories';

/** Creates an unknown segment that replaces `items` and lists them as its possible items. */
export function makeUnknownSegment(
  unknownCause: Unknown,
  items: readonly SequenceItem[],
  node = unknownCause.origin,
): SequenceItem {
  const branches = items.flatMap(getPossibleItems);
  const aliases = [unknownCause, ...items.map((item) => item.value)];
  return { isUnknownSegment: true, node, value: { ...unknownCause, fallback: undefined, branches, aliases } };
}

/** Returns the items that iterating over `input` yields. The caller must not mutate the result. */
export function iterateValue(
  state: InterpreterState,
  input: Value,
  location: SyntaxNode,
): readonly SequenceItem[] {
  const value = resolveAssumption(state, input);
  state.deferredReads?.recordIteration(value);
  switch (value.kind) {
    case 'list':
    case 'tuple':
      return value.items;
    case 'iterator': {
      invalidateIfStale(state, value);
      value.applyDeferredEffects?.();
      const { items } = value;
      recordConsumption(state, value);
      if (!value.escaped) value.items = [];
      return items;
    }
    case 'set':
      return value.items.length > 1
        ? [makeUnknownSegment(state.createUnknown(location, 'A set has no fixed order'), value.items)]
        : value.items;
    case 'dict':
      return mapEntriesToItems(state, value, ({ key }) => key);
    case 'str':
      if (value.value.length > EVALUATION_LIMITS.items) break;
      state.consumeSteps(value.value.length);
      return Array.from(value.value, (character) => ({
        value: makeString(character, location),
        node: location,
      }));
    case 'class':
      if (value.members)
        return value.members.map((member) => {
          const item = { value: member, node: member.origin };
          return member.mayBeAlias
            ? makeUnknownSegment(state.toUnknown(member.attributes.get('name') ?? member), [item])
            : item;
        });
      break;
    case 'instance': {
      const iterable = value.primitive ?? callMethod(state, value, '__iter__', [], location);
      if (iterable && iterable.kind !== 'instance') return iterateValue(state, iterable, location);
      break;
    }
    case 'native': {
      const readLines = value.getAttribute?.('readlines', location);
      if (readLines)
        return iterateValue(state, callValue(state, readLines, makeArguments([]), location), location);
      break;
    }
    case 'unknown': {
      const merged = mergeBranchItems(state, value);
      if (merged) return merged;
      invalidateIterators(state, [value], location);
    }
  }
  const unknownCause = state.deriveUnknown(location, value);
  if (value.kind === 'instance') markEscaped(state, [value], unknownCause);
  state.recordPossibleRaise(unknownCause);
  return [makeUnknownSegment(unknownCause, [])];
}

/** Returns the merged items of an unknown whose branches are all lists or tuples. */
export function mergeBranchItems(
  state: InterpreterState,
  { branches, ...unknownCause }: Unknown,
): SequenceItem[] | undefined {
  if (!branches?.length || !branches.every((list) => list.kind === 'list' || list.kind === 'tuple'))
    return undefined;
  const merger = new PathMerger(unknownCause);
  const lists = branches.filter(isSequence).map((list) => list.items);
  state.consumeSteps(lists[0]?.length ?? 0);
  return lists.reduce((merged, items) => merger.mergeItems(merged, items));
}

export function mapEntriesToItems(
  state: InterpreterState,
  dict: DictValue,
  selectValue: (entry: DictValueEntry) => Value,
): SequenceItem[] {
  state.consumeSteps(dict.entries.size);
  const items = [...dict.entries.values()].map((entry): SequenceItem => {
    const item = { value: selectValue(entry), node: entry.node };
    return entry.optional ? makeUnknownSegment(state.toUnknown(entry.value), [item], entry.node) : item;
  });
  // Unknown keys may have come before the known ones.
  return dict.rest ? [makeUnknownSegment(dict.rest, items)] : items;
}

/** Throws `UndecidableError` on an unknown segment. Call only inside `tryOperation`. */
export function requireItemValues(items: readonly SequenceItem[]): Value[] {
  return items.map((item) => {
    // The branches of a segment are possible items, so they must not be tried as its value.
    if (item.isUnknownSegment) throw new UndecidableError(getSegmentItem(item.value));
    return item.value;
  });
}

/** Returns an unknown that represents any one item of `segment`. */
export function getSegmentItem(segment: Unknown): Unknown {
  return { ...segment, branches: undefined, aliases: [segment] };
}

/** Returns the members in unspecified order. Call only inside `tryOperation`. */
export function requireMembers(state: InterpreterState, input: Value, location: SyntaxNode): Value[] {
  const value = resolveAssumption(state, input);
  if (value.kind === 'unknown') throw new UndecidableError(value);
  return requireItemValues(value.kind === 'set' ? value.items : iterateValue(state, value, location));
}

export function addItems(
  state: InterpreterState,
  sequence: SequenceValue,
  items: readonly SequenceItem[],
  location: SyntaxNode,
): void {
  state.heap.recordMutation(sequence);
  state.consumeSteps(items.length);
  if (sequence.escaped) {
    sequence.items = [makeUnknownSegment(sequence.escaped, [...sequence.items, ...items])];
    state.consumeSteps(sequence.items.flatMap(getPossibleItems).length >> 1);
    markEscaped(
      state,
      items.map(({ value }) => value),
      sequence.escaped,
    );
  } else if (sequence.items.length + items.length > EVALUATION_LIMITS.items) {
    sequence.escaped = state.createUnknown(
      location,
      `It has ${formatLimitExceeded(EVALUATION_LIMITS.items, 'items')}`,
      { limit: 'value-size' },
    );
    sequence.items = [makeUnknownSegment(sequence.escaped, [])];
  } else if (sequence.kind === 'set') addMembers(state, sequence, items);
  else for (const item of items === sequence.items ? [...items] : items) sequence.items.push(item);
}

function addMembers(state: InterpreterState, set: SequenceValue, items: readonly SequenceItem[]): void {
  state.consumeSteps(set.items.length);
  const encodedKeys = new Set(set.items.map((item) => encodeKey(state, item.value)));
  for (const item of [...items]) {
    const encodedKey = encodeKey(state, item.value);
    if (encodedKey === undefined)
      set.items.push(
        item.isUnknownSegment ? item : makeUnknownSegment(state.toUnknown(item.value), [item], item.node),
      );
    else if (!encodedKeys.has(encodedKey)) set.items.push(item);
    encodedKeys.add(encodedKey);
  }
}

/** Replaces the items of `sequence` with an unknown segment, after a mutation that cannot be tracked. */
export function invalidateItems(
  state: InterpreterState,
  sequence: SequenceValue,
  unknownCause: Unknown,
): void {
  if (sequence.kind === 'iterator') recordConsumption(state, sequence);
  else state.heap.recordMutation(sequence);
  state.consumeSteps(sequence.items.length);
  sequence.items = [makeUnknownSegment(unknownCause, sequence.items)];
}
