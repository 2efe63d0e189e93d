import type { SyntaxNode } from '../syntax/ast';
import type { Unknown, Value } from '../values';
import type { HeapSnapshot } from './heap';
import type { InterpreterState } from './interpreter-state';
import { PathMerger } from './merge';
import { evaluateTruth } from './truth';

/** A control-flow merge point, such as the end of a function, loop or `if`. Stores the merged heap state. */
export class JoinPoint {
  value: Value | undefined;
  unknownCause: Unknown | undefined;
  private mergedSnapshot: HeapSnapshot | undefined;
  private writeCount = 0;

  constructor(
    private readonly state: InterpreterState,
    private readonly location: SyntaxNode,
    private readonly merger?: PathMerger,
  ) {}

  get isReached(): boolean {
    return this.mergedSnapshot !== undefined;
  }

  /** Merges the current path into this join point. `value` is its result, if the join point collects one. */
  mergePath(value?: Value, cause = this.state.lastUnknownCause): void {
    const { heap } = this.state;
    this.unknownCause ??= cause;
    if (!this.mergedSnapshot) {
      this.mergedSnapshot = heap.takeSnapshot();
      this.value = value;
    } else if (value || this.writeCount !== heap.writeCount) {
      const unknownCause =
        this.unknownCause ??
        this.state.createUnknown(this.location, 'It depends on a condition that could not be decided');
      const merger = this.merger ?? new PathMerger(unknownCause);
      heap.mergeIntoSnapshot(this.mergedSnapshot, merger);
      this.value = this.value && value ? merger.mergeValues(this.value, value) : (this.value ?? value);
    }
    this.writeCount = heap.writeCount;
  }

  /**
   * Continues from the merged state, including the current path if `isReachable`. Returns false if no path
   * reaches this point.
   */
  resume(isReachable: boolean): boolean {
    if (!this.mergedSnapshot) return isReachable;
    if (isReachable) this.mergePath();
    this.state.heap.restoreSnapshot(this.mergedSnapshot);
    this.state.heap.releaseSnapshot(this.mergedSnapshot);
    this.mergedSnapshot = undefined;
    return true;
  }
}

/** Exploring a path costs far more than evaluating an expression. */
const STEPS_PER_PATH = 50;

/** Returns the path's value, or undefined if it exits by `return`, `raise`, `break` or `continue`. */
export type ExecutionPath = () => Value | undefined;

/** Runs each of `paths` from the current state, and merges the resulting states. */
export function explorePaths(
  state: InterpreterState,
  unknownCause: Unknown,
  paths: readonly ExecutionPath[],
  merger = new PathMerger(unknownCause),
) {
  state.consumeSteps(STEPS_PER_PATH * paths.length);
  const start = state.heap.takeSnapshot();
  const end = new JoinPoint(state, unknownCause.origin, merger);
  for (const path of paths) {
    state.heap.restoreSnapshot(start);
    state.lastUnknownCause = unknownCause;
    const value = path();
    if (value) end.mergePath(value);
  }
  state.heap.releaseSnapshot(start);
  end.resume(false);
  return end.value;
}

/** Runs the path that `condition` selects, or both paths if its truth value is unknown. */
export function branchOnCondition(
  state: InterpreterState,
  condition: Value,
  location: SyntaxNode,
  ifTrue: ExecutionPath,
  ifFalse: ExecutionPath,
) {
  const truth = evaluateTruth(state, condition);
  if (typeof truth === 'boolean') return truth ? ifTrue() : ifFalse();
  const unknownCause = state.deriveUnknown(location, truth);
  const fallbackTruth =
    condition.kind === 'unknown' && condition.fallback && evaluateTruth(state, condition.fallback);
  const hasFallbackTruth =
    condition.kind === 'unknown' && condition.fallback && typeof fallbackTruth === 'boolean';
  const merger = new PathMerger(
    unknownCause,
    hasFallbackTruth ? (fallbackTruth ? 'earlier' : 'later') : undefined,
  );
  return explorePaths(state, unknownCause, [ifTrue, ifFalse], merger);
}

const MAX_PASSES = 12;

/** Models zero or more calls of `runIteration`: repeats it until a pass loses no more precision. */
export function iterateToFixedPoint(
  state: InterpreterState,
  unknownCause: Unknown,
  runIteration: () => boolean,
): void {
  const merger = new PathMerger(unknownCause, undefined, true);
  // Each pass allocates new objects. Counting their precision losses would prevent convergence.
  merger.maxAllocationId = state.heap.allocateId();
  const runPass = () =>
    explorePaths(
      state,
      unknownCause,
      [() => unknownCause, () => (runIteration() ? unknownCause : undefined)],
      merger,
    );
  runPass();
  const firstPassCallCount = state.calls.length;
  // The second pass always runs, because the first may have added aliases to an unknown.
  for (
    let passCount = 1, previousLossCount = -1;
    merger.lossCount > previousLossCount && passCount < MAX_PASSES && !state.isExhausted;
    passCount++
  ) {
    previousLossCount = merger.lossCount;
    runPass();
  }
  state.calls.length = firstPassCallCount;
}
