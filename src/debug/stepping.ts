import type { StepPredicate } from './breakpoints';
import type { InterceptedStep } from './intercepted-step';
import type { DebugThread } from './threads';

export type StepAction = 'over' | 'into' | 'out';

/**
 * Applies `predicate` to the steps of `thread`. Once it has ended, matches the next step of its nearest
 * active ancestor.
 */
function matchNextInThread(thread: DebugThread, predicate: StepPredicate): StepPredicate {
  return (intercepted) => {
    if (intercepted.thread === thread) return predicate(intercepted);
    let activeAncestor: DebugThread | undefined = thread;
    while (activeAncestor && !activeAncestor.isActive) activeAncestor = activeAncestor.parent;
    return intercepted.thread === activeAncestor && !intercepted.end;
  };
}

/** Returns the predicate for the step at which `action`, started at `origin`, stops. */
export function createStepTarget(
  action: StepAction,
  thread: DebugThread,
  origin: InterceptedStep | undefined,
): StepPredicate {
  const nextStep = matchNextInThread(thread, (intercepted) => !intercepted.end || intercepted.isFinalAnswer);
  if (action === 'out') return matchNextInThread(thread, (intercepted) => intercepted.isFinalAnswer);
  if (action === 'over' || !origin || origin.end) return nextStep;
  const { step } = origin;
  if (step.kind === 'spawn') {
    return (intercepted) =>
      intercepted.thread.start.step === step.step ||
      (intercepted.step.step === step.step && intercepted.end?.status === 'error');
  }
  return step.kind === 'tool' || step.kind === 'model'
    ? (intercepted) => intercepted.step.step === step.step
    : nextStep;
}
