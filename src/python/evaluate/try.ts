import type { Statement, SyntaxNode, Try } from '../syntax/ast';
import { walkNodes } from '../syntax/walk';
import { assignTarget } from './assignment';
import { explorePaths, JoinPoint } from './branching';
import { interceptExits } from './exits';
import type { InterpreterState } from './interpreter-state';
import { type ExecutionFrame, executeBlock } from './statements';

export function executeTry(state: InterpreterState, node: Try, frame: ExecutionFrame): boolean {
  if (node.finalBody.length === 0) return executeTryExcept(state, node, frame);
  const [exitPoint, raisePoint] = [new JoinPoint(state, node), new JoinPoint(state, node)];
  const { innerFrame, endPoint, exits } = interceptExits(state, node, frame, exitPoint);
  const { exceptionTarget: outerTarget, guard } = state;
  if (hasJumpStatement(node.finalBody))
    [state.exceptionTarget, state.guard] = [raisePoint, { suppressedBy: 'except' }];
  else if (outerTarget) state.exceptionTarget = raisePoint;
  if (executeTryExcept(state, node, innerFrame)) endPoint.mergePath();
  [state.exceptionTarget, state.guard] = [outerTarget, guard];
  if (raisePoint.resume(false) && executeBlock(state, node.finalBody, frame) && raisePoint.unknownCause)
    state.recordPossibleRaise(raisePoint.unknownCause);
  for (const [exit, destination] of exits) {
    if (exit.resume(false) && executeBlock(state, node.finalBody, frame))
      destination?.mergePath(exit.value, exit.unknownCause);
  }
  return exitPoint.resume(false);
}

/** A jump out of `finally` suppresses the exception. */
function hasJumpStatement(body: readonly Statement[]): boolean {
  let hasJump = false;
  walkNodes(body, ({ kind }) => {
    hasJump ||= kind === 'return' || kind === 'break' || kind === 'continue';
  });
  return hasJump;
}

const UNRELATED_ERRORS =
  /^(\W|(Import|ModuleNotFound|Key|Index|Lookup|OS|IO|FileNotFound|Timeout|Connection)Error\b|KeyboardInterrupt\b|SystemExit\b)+$/;

/** Whether these exception classes may include what a library raises for a bad argument. */
export function mayCatchRejection(state: InterpreterState, classes: SyntaxNode | undefined): boolean {
  return !classes || !UNRELATED_ERRORS.test(state.getSourceText(classes));
}

function isTerminatingBlock(state: InterpreterState, body: readonly Statement[]): boolean {
  const last = body.at(-1);
  return last !== undefined && (last.kind === 'raise' || /^(sys\.)?exit\(/.test(state.getSourceText(last)));
}

/** Exception types are not tracked: if any operation may raise, any handler may run. */
function executeTryExcept(state: InterpreterState, node: Try, frame: ExecutionFrame): boolean {
  if (node.handlers.length === 0) return executeBlock(state, node.body, frame);
  const { exceptionTarget: outerTarget, guard } = state;
  const raisePoint = new JoinPoint(state, node);
  const isSuppressed = node.handlers.some(
    ({ type, body }) => mayCatchRejection(state, type) && !isTerminatingBlock(state, body),
  );
  [state.exceptionTarget, state.guard] = [
    raisePoint,
    { suppressedBy: isSuppressed ? 'except' : guard?.suppressedBy },
  ];
  const reachesEnd = executeBlock(state, node.body, frame);
  [state.exceptionTarget, state.guard] = [outerTarget, guard];
  const isReachable = reachesEnd && executeBlock(state, node.orElse, frame);
  const { unknownCause } = raisePoint;
  if (!unknownCause) return isReachable;

  const exitPoint = new JoinPoint(state, node);
  if (isReachable) exitPoint.mergePath(undefined, unknownCause);
  raisePoint.resume(false);
  state.recordPossibleRaise(unknownCause);
  const handlers = node.handlers.map((handler) => () => {
    if (handler.target)
      assignTarget(state, handler.target, state.deriveUnknown(handler.target, unknownCause), frame.scope);
    return executeBlock(state, handler.body, frame) ? unknownCause : undefined;
  });
  return exitPoint.resume(explorePaths(state, unknownCause, handlers) !== undefined);
}
