import type { StartedStep } from '../run/responder';
import type { SourceSpan } from '../tree/model';
import type { BreakpointLocations } from './breakpoint-locations';
import type { InterceptedStep } from './intercepted-step';
import { type DebugThread, formatThreadName } from './threads';

export interface DebugFrame {
  name: string;
  thread: DebugThread;
  /** Lines start at 0. */
  location: Pick<SourceSpan, 'file' | 'line'> | undefined;
  step?: StartedStep;
  /** Present when the step waits for the debugger, and can be changed. */
  intercepted?: InterceptedStep;
}

function createStepFrame(
  thread: DebugThread,
  step: StartedStep,
  intercepted: InterceptedStep | undefined,
  locations: BreakpointLocations,
): DebugFrame {
  const node = thread.agent?.node;
  const frame = { thread, step, intercepted, location: node?.span };
  switch (step.kind) {
    case 'tool':
      return {
        ...frame,
        name: step.name,
        location: locations.toolLines.get(step.name) ?? step.source ?? frame.location,
      };
    case 'spawn':
      return {
        ...frame,
        name: `start ${intercepted?.spawnedName ?? step.name}`,
        location: intercepted?.child?.node.span ?? frame.location,
      };
    case 'model': {
      const receiver = thread.parent?.start.instance ?? 'the user';
      const name = intercepted?.isFinalAnswer ? `answer to ${receiver}` : `model ${step.name}`;
      return { ...frame, name, location: node?.declaredFields.instructions?.keyword ?? frame.location };
    }
    default:
      return { ...frame, name: step.kind === step.name ? step.name : `${step.kind} ${step.name}` };
  }
}

/** Returns frames for the current step of `thread`, its agent, and each ancestor agent. */
export function buildStackFrames(
  thread: DebugThread,
  intercepted: InterceptedStep | undefined,
  locations: BreakpointLocations,
): DebugFrame[] {
  const step = intercepted?.step ?? [...thread.openSteps.values()].at(-1);
  const frames = step ? [createStepFrame(thread, step, intercepted, locations)] : [];
  for (let agent: DebugThread | undefined = thread; agent; agent = agent.parent) {
    frames.push({ name: formatThreadName(agent), thread: agent, location: agent.agent?.node.span });
  }
  return frames;
}
