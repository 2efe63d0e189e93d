import type { With, WithItem } from '../syntax/ast';
import { walkNodes } from '../syntax/walk';
import type { InstanceValue, Value } from '../values';
import { assignTarget } from './assignment';
import { JoinPoint } from './branching';
import { callMethod } from './calls';
import { findInClass } from './class-hierarchy';
import { interceptExits } from './exits';
import { evaluateExpression } from './expressions';
import type { InterpreterState } from './interpreter-state';
import { type ExecutionFrame, executeBlock } from './statements';
import { evaluateTruth } from './truth';
import { mayCatchRejection } from './try';
import { makeNone } from './value-factories';

const SUPPRESSING_MANAGERS = /^(contextlib\.suppress|pytest\.raises)$/;
/** Matches `unittest` assertions by text, because their `self` is unknown. */
const ASSERT_RAISES_PATTERN = /^\w+\.assertRaises\w*\(/;

/** Executes `node` from the context manager at `index` inward. */
export function executeWith(state: InterpreterState, node: With, frame: ExecutionFrame, index = 0): boolean {
  const item = node.items[index];
  if (!item) return executeBlock(state, node.body, frame);
  const manager = evaluateExpression(state, item.value, frame.scope);
  const isAssertion = ASSERT_RAISES_PATTERN.test(state.getSourceText(item.value));
  const suppressingManager =
    manager.kind === 'call' && SUPPRESSING_MANAGERS.test(manager.name) ? manager : undefined;
  const catchesRejection =
    isAssertion || suppressingManager?.positional.some(({ node }) => mayCatchRejection(state, node));
  const runBody = (enterResult: Value, innerFrame: ExecutionFrame) => {
    if (item.target) assignTarget(state, item.target, enterResult, frame.scope);
    const { guard } = state;
    state.guard = { suppressedBy: catchesRejection ? 'with' : guard?.suppressedBy };
    const isReachable = executeWith(state, node, innerFrame, index + 1);
    state.guard = guard;
    return isReachable;
  };
  if (manager.kind === 'instance' || (manager.kind === 'native' && manager.runAsContextManager)) {
    return executeManaged(state, manager, item, frame, runBody);
  }
  const outerTarget = state.exceptionTarget;
  const suppressed = new JoinPoint(state, node);
  if (suppressingManager || isAssertion) state.exceptionTarget = suppressed;
  const isReachable = runBody(
    manager.kind === 'native' ? manager : state.deriveUnknown(item.value, manager),
    frame,
  );
  state.exceptionTarget = outerTarget;
  return suppressed.resume(isReachable);
}

/** Whether its `__exit__` returns anything but False or None. */
function canSuppressException({ class: type }: InstanceValue): boolean {
  const exit = findInClass(type, '__exit__') ?? findInClass(type, '__aexit__');
  if (exit?.kind !== 'function' || exit.origin.kind !== 'def') return true;
  let mayReturnTrue = false;
  walkNodes(exit.origin.body, (node) => {
    if (node.kind === 'return' && node.value)
      mayReturnTrue ||= node.value.kind !== 'constant' || node.value.value === true;
  });
  return mayReturnTrue;
}

/** The manager's exit code runs once, on the merged state of all exits from the block. */
function executeManaged(
  state: InterpreterState,
  manager: Value,
  item: WithItem,
  frame: ExecutionFrame,
  runBody: (enterResult: Value, innerFrame: ExecutionFrame) => boolean,
): boolean {
  const { caller, exceptionTarget } = state;
  const exitPoint = new JoinPoint(state, item);
  const reachedExits = new Map<JoinPoint | undefined, JoinPoint>();
  let hasRun = false;
  const runBlock = (enterResult: Value) => {
    const { innerFrame, endPoint, exits } = interceptExits(state, item, frame, exitPoint);
    const blockExit = new JoinPoint(state, item);
    const managerCaller = state.caller;
    [state.caller, hasRun] = [caller, true];
    if (runBody(enterResult, innerFrame)) endPoint.mergePath();
    state.caller = managerCaller;
    for (const [exit, destination] of exits) {
      if (!exit.resume(false)) continue;
      // A manager with two `yield`s runs the block twice, which may return different values.
      if (exit.value && reachedExits.has(destination)) exit.value = state.deriveUnknown(item, exit.value);
      reachedExits.set(destination, exit);
      blockExit.mergePath();
    }
    blockExit.resume(false);
    // A generator that catches exceptions around its `yield` may continue after the block raises.
    if (
      manager.kind === 'native' &&
      state.exceptionTarget !== exceptionTarget &&
      state.exceptionTarget?.isReached
    )
      reachedExits.set(exitPoint, reachedExits.get(exitPoint) ?? endPoint);
  };
  if (manager.kind === 'native') manager.runAsContextManager?.(runBlock);
  else if (manager.kind === 'instance') {
    const none = makeNone(item);
    const callManagerMethod = (name: string, values: Value[]) =>
      callMethod(state, manager, `__${name}__`, values, item) ??
      callMethod(state, manager, `__a${name}__`, values, item);
    const enterResult = callManagerMethod('enter', []) ?? state.deriveUnknown(item.value, manager);
    const [outerTarget, raisePoint] = [state.exceptionTarget, new JoinPoint(state, item)];
    if (outerTarget || canSuppressException(manager)) state.exceptionTarget = raisePoint;
    runBlock(enterResult);
    state.exceptionTarget = outerTarget;
    if (raisePoint.unknownCause) {
      const [unknownCause, completedState] = [
        state.deriveUnknown(item, raisePoint.unknownCause),
        state.heap.takeSnapshot(),
      ];
      raisePoint.resume(false);
      const isSuppressed = evaluateTruth(
        state,
        callManagerMethod('exit', [unknownCause, unknownCause, unknownCause]) ?? unknownCause,
      );
      if (isSuppressed !== true) state.recordPossibleRaise(unknownCause);
      if (isSuppressed !== false) exitPoint.mergePath(undefined, unknownCause);
      state.heap.restoreSnapshot(completedState);
      state.heap.releaseSnapshot(completedState);
    }
    callManagerMethod('exit', [none, none, none]);
  }
  if (!hasRun) runBlock(state.deriveUnknown(item.value, manager));
  for (const [destination, { value, unknownCause }] of reachedExits)
    destination?.mergePath(value, unknownCause);
  return exitPoint.resume(false);
}
