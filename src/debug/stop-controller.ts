import type { InterceptDecision, Responder, RunControl, StartedStep } from '../run/responder';
import type { RunEvent, RunEventOfType } from '../trace/events';
import type { BreakpointKind } from './breakpoint-list';
import type { StepPredicate } from './breakpoints';
import { InterceptedStep } from './intercepted-step';
import { createStepTarget, type StepAction } from './stepping';
import type { DebugThread, ThreadRegistry } from './threads';

export interface DebugStop {
  thread: DebugThread;
  reason: BreakpointKind | 'step' | 'pause' | 'entry';
  breakpoints?: number[];
  intercepted?: InterceptedStep;
}

interface StopControllerOptions {
  threads: ThreadRegistry;
  /** In an isolated run, the number of ancestor levels that only forward the task. */
  scriptedLevels: number;
  stopOnEntry: boolean;
  findBreakpointHits(intercepted: InterceptedStep): Pick<DebugStop, 'reason' | 'breakpoints'> | undefined;
  onStop(stop: DebugStop): void;
  /** Called when the run resumes without a request from the client. */
  onContinue(): void;
}

/**
 * Pauses the run at one stop at a time. Steps that arrive meanwhile are queued, and each is tested against
 * the breakpoints that are set when it is dequeued.
 */
export class StopController implements Responder {
  readonly interceptedSteps = {
    before: ['model', 'tool', 'spawn', 'message', 'wait'],
    after: ['model', 'tool', 'spawn'],
  } as const;
  current: DebugStop | undefined;
  control: RunControl | undefined;
  private readonly pendingSteps = new Map<InterceptedStep, () => void>();
  private stepTargets: { reason: DebugStop['reason']; isReached: StepPredicate; thread?: DebugThread }[] = [];
  private releasePause: (() => void) | undefined;

  constructor(private readonly options: StopControllerOptions) {
    if (options.stopOnEntry) this.stepTargets.push({ reason: 'entry', isReached: () => true });
  }

  attach(control: RunControl) {
    this.control = control;
  }

  observe(event: RunEvent) {
    this.options.threads.observe(event);
  }

  async before(step: StartedStep, signal: AbortSignal): Promise<InterceptDecision | undefined> {
    const { input, result } = (await this.interceptStep(step, undefined, signal)) ?? {};
    if (result) return { result, served: 'debugger' };
    return input === undefined ? undefined : { input };
  }

  async after(step: StartedStep, end: RunEventOfType<'stepEnd'>, signal: AbortSignal) {
    return (await this.interceptStep(step, end, signal))?.result;
  }

  /** The step at which a thread waits, whether or not it is the one that stopped. */
  findInterceptedStep(thread: DebugThread): InterceptedStep | undefined {
    if (this.current?.intercepted?.thread === thread) return this.current.intercepted;
    return [...this.pendingSteps.keys()].find((intercepted) => intercepted.thread === thread);
  }

  pause(requestedThread: DebugThread | undefined): void {
    if (this.current) return;
    const thread = requestedThread?.isActive
      ? requestedThread
      : this.options.threads.all.findLast(({ isActive }) => isActive);
    if (thread) this.enterStop({ thread, reason: 'pause' });
    else this.stepTargets.push({ reason: 'pause', isReached: () => true });
  }

  /** Resumes until a breakpoint is hit, or until `action` completes in `thread`. */
  resume(action?: StepAction, thread?: DebugThread): void {
    this.stepTargets = action ? this.stepTargets.filter((other) => other.thread !== thread) : [];
    const origin = thread && this.findInterceptedStep(thread);
    if (action && thread) {
      const reached = createStepTarget(action, thread, origin);
      this.stepTargets.push({
        reason: 'step',
        thread,
        isReached: (intercepted) => intercepted !== origin && reached(intercepted),
      });
    }
    if (this.current?.intercepted) this.releaseStep(this.current.intercepted);
    this.current = undefined;
    this.processPendingSteps();
  }

  onResumeRequested() {
    if (!this.current) return;
    this.options.onContinue();
    this.resume();
  }

  private async interceptStep(
    step: StartedStep,
    end: RunEventOfType<'stepEnd'> | undefined,
    signal: AbortSignal,
  ) {
    const thread = this.options.threads.getByInstance(step.instance);
    const isScripted = step.instance.split('/').length - 2 < this.options.scriptedLevels;
    if (!thread || (isScripted && step.kind !== 'spawn')) return undefined;
    const intercepted = new InterceptedStep(thread, step, end);
    signal.addEventListener('abort', () => this.releaseStep(intercepted));
    await new Promise<void>((release) => {
      this.pendingSteps.set(intercepted, release);
      this.processPendingSteps();
    });
    return intercepted;
  }

  private releaseStep(intercepted: InterceptedStep): void {
    this.pendingSteps.get(intercepted)?.();
    this.pendingSteps.delete(intercepted);
  }

  private processPendingSteps(): void {
    if (this.current) return;
    for (const intercepted of this.pendingSteps.keys()) {
      const reached = this.stepTargets.filter((target) => target.isReached(intercepted));
      this.stepTargets = this.stepTargets.filter((target) => !reached.includes(target));
      const cause =
        this.options.findBreakpointHits(intercepted) ?? (reached[0] && { reason: reached[0].reason });
      if (cause) {
        this.enterStop({ ...cause, thread: intercepted.thread, intercepted });
        return;
      }
      this.releaseStep(intercepted);
    }
    this.releasePause?.();
    this.releasePause = undefined;
  }

  private enterStop(stop: DebugStop): void {
    this.current = stop;
    this.releasePause ??= this.control?.pause('debugger');
    this.options.onStop(stop);
  }
}
