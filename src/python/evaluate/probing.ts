/** Evaluates code that the import does not run, to find what it creates, and then rolls back its effects. */
import { EVALUATION_LIMITS, PROBE_STEP_BUDGET } from '../limits';
import type { Value } from '../values';
import { findOuterUses } from './global-uses';
import type { InterpreterState } from './interpreter-state';
import { getArgumentValues } from './value-factories';

/** Tries `PROBE_STEP_BUDGET` first, so that an expensive `main()` does not slow down every keystroke. */
export function runProbe<T extends Value | undefined>(
  state: InterpreterState,
  run: () => T,
  callee?: Value,
): T {
  const firstCallIndex = state.calls.length;
  const probeResult = runAndRollBack(state, PROBE_STEP_BUDGET, run);
  const hasIncompleteRecord = state.calls
    .slice(firstCallIndex)
    .some(
      (call) => state.options.isRecord?.(call.name) && getArgumentValues(call).some(hasExceededStepLimit),
    );
  const canCreateRecord = () =>
    callee?.kind === 'function' &&
    findOuterUses(callee).some(({ value }) => value.kind === 'external' && state.options.isPure(value.name));
  if (
    !hasIncompleteRecord &&
    !(probeResult?.kind === 'unknown' && hasExceededStepLimit(probeResult) && canCreateRecord())
  )
    return probeResult;
  state.calls.length = firstCallIndex;
  return runAndRollBack(state, EVALUATION_LIMITS, run);
}

function hasExceededStepLimit(value: Value): boolean {
  const parts = 'items' in value ? value.items.map((item) => item.value) : [value];
  return parts.some((part) => part.kind === 'unknown' && part.limit === 'steps');
}

function runAndRollBack<T>(state: InterpreterState, stepBudget: typeof PROBE_STEP_BUDGET, run: () => T): T {
  const snapshot = state.heap.takeSnapshot();
  const { steps } = state;
  state.probeSnapshotCount = 1;
  state.stepBudget = { ...stepBudget, steps: Math.min(steps + stepBudget.steps, EVALUATION_LIMITS.steps) };
  state.resetStepLimit();
  const result = run();
  state.disableStepLimit();
  state.heap.restoreSnapshot(snapshot);
  state.heap.releaseSnapshot(snapshot);
  return result;
}
