import type { SyntaxNode } from '../syntax/ast';
import { JoinPoint } from './branching';
import type { InterpreterState } from './interpreter-state';
import type { ExecutionFrame } from './statements';

/**
 * Intercepts every exit from a block, so that a `finally` or the exit of a `with` runs first. The block runs
 * in `innerFrame` and completes at `endPoint`. `exits` pairs each exit with its destination.
 */
export function interceptExits(
  state: InterpreterState,
  location: SyntaxNode,
  frame: ExecutionFrame,
  exitPoint: JoinPoint,
) {
  const createJoinPoint = () => new JoinPoint(state, location);
  const [returnPoint, breakPoint, continuePoint, endPoint] = [
    createJoinPoint(),
    createJoinPoint(),
    createJoinPoint(),
    createJoinPoint(),
  ];
  const innerFrame: ExecutionFrame = { ...frame, returnPoint, breakPoint, continuePoint };
  const exits = [
    [returnPoint, frame.returnPoint],
    [breakPoint, frame.breakPoint],
    [continuePoint, frame.continuePoint],
    [endPoint, exitPoint],
  ] as const;
  return { innerFrame, endPoint, exits };
}
