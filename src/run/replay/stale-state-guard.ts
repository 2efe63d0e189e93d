import { stringifyJson } from '../../common/exact-json';
import { formatCount } from '../../common/format-count';
import { truncateToLine } from '../../common/truncate-to-line';
import type { RunEvent, StepKind } from '../../trace/events';
import type { ReplayOptions, RunRequest, StaleChoice, StaleResultPrompt } from '../api';
import type { Responder, RunControl, StartedStep, StepAdjustments } from '../responder';
import { isManuallyEntered, type StaleReason } from './change-detector';
import type { RecordedStep } from './recording';

/** Steps that run code which may read and write. A guardrail is a hook. */
const CALL_KINDS: readonly StepKind[] = ['tool', 'hook'];

/**
 * Replayed and live calls do not see each other's side effects. Executing a replayed call would fix that, but
 * may repeat a side effect, so the user is prompted where one kind follows the other.
 */
export class StaleStateGuard implements Responder {
  readonly interceptedSteps = { before: CALL_KINDS };
  private readonly openCalls = new Map<string, StartedStep>();
  private replayedCalls: StartedStep[] = [];
  private isIgnored = false;
  /**
   * Live calls that ran without the side effects of replayed ones. Their results are valid for this run only.
   */
  private readonly provisionalSteps = new Set<string>();
  /** Once true, no sandbox call is replayed, so that the sandbox stays consistent with the run. */
  private isSandboxLive = false;
  /** The first live call that may have changed what a recorded one would return. */
  private liveWrite: StartedStep | undefined;
  private choiceForLaterCalls: Promise<StaleChoice | undefined> | undefined;
  /** Serializes live calls, so that none runs before the replayed calls have been re-executed. */
  private queue: Promise<unknown> = Promise.resolve();
  private pendingRedo: { step: string; remainingCount: number; resolve(): void } | undefined;
  private control!: RunControl;

  /** A tool that `tools` stubs is never executed again. */
  constructor(
    private readonly onStale: ReplayOptions['onStale'],
    private readonly tools?: RunRequest['tools'],
  ) {}

  attach(control: RunControl) {
    this.control = control;
  }

  amendEvent(event: RunEvent): RunEvent {
    if (event.type !== 'stepEnd' || !this.provisionalSteps.delete(event.step)) return event;
    return { ...event, dependencies: { provisional: 'outdated', ...event.dependencies } };
  }

  observe(event: RunEvent) {
    if (event.type === 'stepStart' && CALL_KINDS.includes(event.kind)) this.openCalls.set(event.step, event);
    const step = event.type === 'stepEnd' && this.openCalls.get(event.step);
    if (!step) return;
    this.openCalls.delete(step.step);
    const isStubbed = this.tools?.[step.name]?.mode === 'return';
    if (event.served === 'recording' && !step.readOnly && !isStubbed) this.replayedCalls.push(step);
    const { pendingRedo } = this;
    if (
      pendingRedo &&
      (step.step === pendingRedo.step ||
        (step.parent === pendingRedo.step && --pendingRedo.remainingCount === 0))
    )
      pendingRedo.resolve();
  }

  before(step: StartedStep, signal: AbortSignal) {
    const decision = this.queue.then(() => (signal.aborted ? undefined : this.prepareLiveCall(step)));
    this.queue = decision.then((adjustments) => {
      const remainingCount = adjustments?.redo?.length;
      if (!remainingCount || signal.aborted) return undefined;
      return new Promise<void>((resolve) => {
        this.pendingRedo = { step: step.step, remainingCount, resolve };
      });
    });
    return decision;
  }

  followsLiveWrite(step: StartedStep) {
    return CALL_KINDS.includes(step.kind) && this.liveWrite !== undefined;
  }

  /** Whether `step` must be executed instead of replayed. Its approval is then requested again too. */
  async shouldReexecute(step: StartedStep, recordedStep: RecordedStep, reason: StaleReason | undefined) {
    // Repeating these has no side effect.
    if (step.kind === 'model') return reason !== undefined;
    if (step.kind === 'approval' && isManuallyEntered(recordedStep)) return true;
    if (!CALL_KINDS.includes(step.kind) && step.kind !== 'approval') return false;
    if (step.origin === 'sandbox' && this.isSandboxLive) return true;
    const liveWrite = this.liveWrite;
    const cause = reason?.text ?? (liveWrite && `${liveWrite.instance} has called ${liveWrite.name} live`);
    if (!cause) return false;
    if (step.readOnly) return true;
    const text = `${cause}, so the recorded result of this call, and of later ones, may be stale.`;
    this.choiceForLaterCalls ??= this.queue.then(() => this.promptForChoice('later', text, [step]));
    return (await this.choiceForLaterCalls) === 'again';
  }

  private async prepareLiveCall(step: StartedStep): Promise<StepAdjustments | undefined> {
    this.isSandboxLive ||= step.origin === 'sandbox';
    const replayedCalls = this.replayedCalls.splice(0);
    const text = `${step.instance} will execute ${step.name} after ${formatCount(replayedCalls.length, 'replayed call')} whose side effects were not repeated.`;
    const choice =
      replayedCalls.length === 0 || this.isIgnored
        ? undefined
        : await this.promptForChoice('earlier', text, replayedCalls);
    this.isIgnored ||= choice === 'ignore';
    if (this.isIgnored) this.provisionalSteps.add(step.step);
    if (!step.readOnly) this.liveWrite ??= step;
    return choice === 'again' ? { redo: replayedCalls.map(({ step }) => step) } : undefined;
  }

  private async promptForChoice(about: StaleResultPrompt['about'], text: string, steps: StartedStep[]) {
    const calls = steps.map(({ instance, name, input }) =>
      truncateToLine(this.control.mask(`${instance}: ${name}(${stringifyJson(input) ?? ''})`), 200),
    );
    const resume = this.control.pause('user');
    const choice = await this.onStale?.({ about, text, calls });
    if (choice === 'full')
      this.control.stop({ kind: 'runInFull', message: 'The re-run was stopped to start a full run.' });
    if (choice === undefined) this.control.stop({ kind: 'staleState', message: text, names: calls });
    resume();
    return choice;
  }
}
