/** Detects that every instance of a replay waits for a recorded input that nothing will produce. */
import type { RunEvent } from '../../trace/events';
import type { StartedStep } from '../responder';

/** As in tap/agent_tree_tap/replaying.py. */
export const HEARTBEAT_MS = 250;
const MIN_IDLE_MS = 3000;

/**
 * Such steps are executed even in a replay, or the other agent would not be started, messaged or interrupted.
 */
export const affectsOtherAgent = ({ kind, name }: StartedStep) =>
  kind === 'spawn' || kind === 'message' || name === 'agents.interrupt';

/**
 * Idle time is counted in heartbeats of Python's event loop, not by the wall clock, so a busy or
 * suspended process is never mistaken for a deadlocked one.
 */
export class DeadlockDetector {
  /** Open steps that can end without any other instance's progress. */
  private readonly executingSteps = new Set<string>();
  /** Steps that wait for their recorded position in the commit order. */
  private readonly blockedSteps = new Set<string>();
  /** By instance, the tool or hook step that runs it as a nested root. */
  private readonly hostSteps = new Map<string, string>();
  private readonly activeInstances = new Set<string>();
  private blockedArrivalCount = 0;
  private idleMs = 0;
  private isPaused = false;

  /** `recordedDelayMs` is the longest wait in the recording that a replay has to repeat in real time. */
  constructor(private readonly recordedDelayMs: number) {}

  observe(event: RunEvent) {
    if (event.type !== 'output') this.idleMs = 0;
    if (event.type === 'pause' || event.type === 'resume') this.isPaused = event.type === 'pause';
    if (event.type === 'instanceStart' && event.step) this.hostSteps.set(event.instance, event.step);
    if (event.type === 'turn') this.activeInstances.add(event.instance);
    if (event.type === 'instanceEnd') this.activeInstances.delete(event.instance);
    if (event.type === 'stepStart' && event.kind !== 'program' && !affectsOtherAgent(event))
      this.executingSteps.add(event.step);
    if (event.type === 'stepEnd') {
      this.executingSteps.delete(event.step);
      this.blockedSteps.delete(event.step);
    }
  }

  /** Counts `step` as blocked until `release` settles. Without `step`, it is an incoming message that waits. */
  async trackBlocked(release: Promise<void>, step?: string) {
    if (step) this.blockedSteps.add(step);
    else this.blockedArrivalCount++;
    await release;
    if (step) this.blockedSteps.delete(step);
    else this.blockedArrivalCount--;
    this.idleMs = 0;
  }

  /** Returns true when no instance has been able to proceed for the idle limit. */
  recordHeartbeat() {
    this.idleMs = this.canProceed() ? 0 : this.idleMs + HEARTBEAT_MS;
    return this.idleMs >= MIN_IDLE_MS + 2 * this.recordedDelayMs;
  }

  private canProceed() {
    if (this.isPaused || this.activeInstances.size + this.blockedArrivalCount === 0) return true;
    const hosts = new Set([...this.activeInstances].map((instance) => this.hostSteps.get(instance)));
    return [...this.executingSteps].some((step) => !this.blockedSteps.has(step) && !hosts.has(step));
  }
}
