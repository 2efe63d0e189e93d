import type { RunEvent } from '../events';
import { checkLimit } from '../limits';
import { getParentInstancePath } from '../span';

/** Counts a run's events, and throws at the first that takes it past a limit. Writers and readers share it. */
export class RunMeter {
  private eventCount = 0;
  private stepCount = 0;
  private readonly agentDepths = new Map<string | undefined, number>();
  private readonly stepDepths = new Map<string | undefined, number>();

  add(event: RunEvent) {
    checkLimit('events', ++this.eventCount);
    if (event.type === 'instanceStart') this.startAgent(event.instance, event.parent);
    else if (event.type === 'stepStart') {
      const agentDepth = this.getAgentDepth(event.instance);
      const depth = (this.stepDepths.get(event.parent) ?? agentDepth) + 1;
      checkLimit('stepDepth', depth);
      checkLimit('steps', ++this.stepCount);
      this.stepDepths.set(event.step, depth);
    } else if (event.type === 'turn' || event.type === 'instanceEnd' || event.type === 'difference') {
      this.getAgentDepth(event.instance);
    }
  }

  private startAgent(path: string, parent: string | undefined) {
    const depth = (this.agentDepths.get(parent) ?? 0) + 1;
    checkLimit('stepDepth', depth);
    checkLimit('steps', ++this.stepCount);
    this.agentDepths.set(path, depth);
    return depth;
  }

  /** The index creates a span for an agent whose `instanceStart` is corrupt, so that agent is counted too. */
  private getAgentDepth(path: string) {
    return this.agentDepths.get(path) ?? this.startAgent(path, getParentInstancePath(path));
  }
}
