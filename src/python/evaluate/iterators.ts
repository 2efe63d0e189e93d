/**
 * Iterators are evaluated eagerly and store their remaining items. These functions keep shared iterators
 * consistent.
 */
import type { SyntaxNode } from '../syntax/ast';
import type { SequenceValue, Value } from '../values';
import type { InterpreterState } from './interpreter-state';
import { invalidateItems } from './sequences';

export const PARTLY_CONSUMED_REASON = 'It depends on how much of an iterator has been consumed';
export const STALE_ITERATOR_REASON = 'The input of an iterator is modified before the iterator is exhausted';

/** Call before consuming items of `iterator`. */
export function recordConsumption(state: InterpreterState, iterator: SequenceValue): void {
  state.heap.recordMutation(iterator);
  if (iterator.items.length === 0) return;
  state.deferredReads?.iterators.add(iterator);
  for (const reader of iterator.readers ?? []) invalidateRemainingItems(state, reader, reader.origin);
}

/** Call when an unknown number of items of `iterator` may have been consumed. */
export function invalidateRemainingItems(
  state: InterpreterState,
  iterator: SequenceValue,
  location: SyntaxNode,
): void {
  if (iterator.items.length > 0)
    invalidateItems(state, iterator, state.createUnknown(location, PARTLY_CONSUMED_REASON));
}

/** Returns the iterators that `values` are or may be. */
export function findIterators(values: readonly Value[]): SequenceValue[] {
  const iterators: SequenceValue[] = [];
  for (const value of values) {
    if (value.kind === 'iterator') iterators.push(value);
    if (value.kind !== 'unknown') continue;
    for (const candidate of new Set([value.fallback, ...(value.branches ?? []), ...(value.aliases ?? [])]))
      if (candidate?.kind === 'iterator') iterators.push(candidate);
  }
  return iterators;
}

export function invalidateIterators(
  state: InterpreterState,
  values: readonly Value[],
  location: SyntaxNode,
): void {
  for (const iterator of findIterators(values)) invalidateRemainingItems(state, iterator, location);
}

/** Call before reading the items of `iterator`. */
export function invalidateIfStale(state: InterpreterState, iterator: SequenceValue): void {
  if (iterator.isStale?.())
    invalidateItems(state, iterator, state.createUnknown(iterator.origin, STALE_ITERATOR_REASON));
}
