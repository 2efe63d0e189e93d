/**
 * Generators and `map` are evaluated eagerly. Any value that lazy evaluation could change becomes unknown.
 */
import type { SyntaxNode } from '../syntax/ast';
import type { DictValue, SequenceValue, Unknown, Value } from '../values';
import { invalidateEntries } from './dicts';
import type { HeapSnapshot, MutableContainer } from './heap';
import type { InterpreterState } from './interpreter-state';
import { PARTLY_CONSUMED_REASON } from './iterators';
import type { Scope } from './scope';
import { invalidateItems } from './sequences';

const DEFERRED_MUTATION_REASON =
  'It is changed by an iterator or a coroutine, which may run later, in part or never';

/** The objects older than `allocationId` that deferred code has read. */
export class DeferredReads {
  readonly iterators = new Set<SequenceValue>();
  private readonly containers = new Set<MutableContainer>();
  /** Iterated dicts. Only their keys are dependencies. */
  private readonly iteratedDicts = new Set<DictValue>();
  private readonly names = new Map<Scope, Set<string>>();

  constructor(private readonly allocationId: number) {}

  recordNameRead(scope: Scope, name: string): void {
    const owner = scope.findDefiningScope(name);
    const value = owner?.attributes.get(name);
    if (value) this.recordRead(value);
    if (owner && owner.allocationId < this.allocationId)
      this.names.set(owner, (this.names.get(owner) ?? new Set<string>()).add(name));
  }

  recordIteration(value: Value): void {
    if (value.kind !== 'dict') this.recordRead(value);
    else if (value.allocationId < this.allocationId) this.iteratedDicts.add(value);
  }

  private recordRead(input: Value): void {
    const value = (input.kind === 'tuple' && input.viewedDict) || input;
    const isMutable = value.kind === 'list' || value.kind === 'set' || value.kind === 'dict';
    if (isMutable && value.allocationId < this.allocationId) this.containers.add(value);
  }

  /** Returns a predicate for whether a recorded variable or container has changed since this call. */
  watchChanges(state: InterpreterState): (consumedCount?: number) => boolean {
    const probes: (() => unknown)[] = [];
    for (const [{ attributes }, names] of this.names)
      for (const name of names) probes.push(() => attributes.get(name));
    for (const dict of this.iteratedDicts) probes.push(() => dict.entries.size);
    const changeChecks = [...this.containers].map((container) => state.heap.watchContainer(container));
    for (const source of this.iterators) if (source.isStale) probes.push(source.isStale);
    const initialValues = probes.map((probe) => probe());
    return (consumedCount) => {
      state.consumeSteps((probes.length + changeChecks.length) >> 2);
      return (
        changeChecks.some((hasChanged) => hasChanged(consumedCount)) ||
        probes.some((probe, index) => probe() !== initialValues[index])
      );
    };
  }
}

/**
 * Creates an iterator or a coroutine result. Objects allocated from `allocationId` onward are local to it.
 */
export function evaluateDeferred(
  state: InterpreterState,
  location: SyntaxNode,
  createValue: () => Value,
  allocationId = state.heap.allocateId(),
  isCoroutine = false,
): Value {
  const [outerReads, reads, changes] = [
    state.deferredReads,
    new DeferredReads(allocationId),
    state.heap.watchChanges(allocationId - 1),
  ];
  state.deferredReads = reads;
  let result: Value;
  try {
    result = createValue();
  } finally {
    state.deferredReads = outerReads;
    state.heap.releaseSnapshot(changes);
  }
  for (const source of reads.iterators) {
    if (source === result) continue;
    outerReads?.iterators.add(source);
    invalidateItems(state, source, state.createUnknown(location, PARTLY_CONSUMED_REASON));
    if (result.kind === 'iterator') source.readers = [...(source.readers ?? []), result];
  }
  const applyEffects =
    changes.size > 0
      ? invalidateChanges(state, changes, state.createUnknown(location, DEFERRED_MUTATION_REASON))
      : undefined;
  if (result.kind === 'iterator')
    [result.applyDeferredEffects, result.isStale] = [applyEffects, reads.watchChanges(state)];
  else if (isCoroutine) state.pendingCoroutines.set(result, reads.watchChanges(state));
  return result;
}

/** Awaits a coroutine created earlier. The result is unknown if its inputs have changed since. */
export function awaitDeferred(state: InterpreterState, result: Value, location: SyntaxNode): Value {
  if (!state.pendingCoroutines.get(result)?.()) return result;
  return state.createUnknown(
    location,
    'The input of a coroutine is modified before the coroutine is awaited',
    { aliases: [result] },
  );
}

/**
 * Invalidates `changes`, which may happen later, partially or never. Returns an undo function that is valid
 * until the next write.
 */
export function invalidateChanges(
  state: InterpreterState,
  changes: HeapSnapshot,
  unknownCause: Unknown,
  isPending = false,
): () => void {
  const completedState = state.heap.watchChanges();
  for (const [owner, oldValues] of changes.bindings) {
    for (const [name, before] of oldValues) {
      const after = owner.attributes.get(name);
      const aliases = [before, after].filter((value) => value !== undefined);
      if (before !== after || isPending) state.heap.setAttribute(owner, name, { ...unknownCause, aliases });
    }
  }
  for (const container of changes.containers.keys()) {
    if (container.kind === 'iterator') continue;
    if (container.kind === 'dict') invalidateEntries(state, container, unknownCause, true);
    else invalidateItems(state, container, unknownCause);
    container.escaped = unknownCause;
  }
  state.heap.releaseSnapshot(completedState);
  const { writeCount } = state.heap;
  return () => {
    if (writeCount === state.heap.writeCount && !state.deferredReads)
      state.heap.restoreSnapshot(completedState);
  };
}
