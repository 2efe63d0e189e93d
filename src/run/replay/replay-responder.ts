import type { TextComparator } from '../../trace/compare/text-comparator';
import { formatComparableText } from '../../trace/compare/value-text';
import type { RunError, RunEvent, RunEventOfType, StepKind } from '../../trace/events';
import type {
  DiscoveryResult,
  IncomingAgentMessage,
  InterceptDecision,
  Responder,
  RunControl,
  StartedStep,
  StepResult,
} from '../responder';
import { affectsOtherAgent, DeadlockDetector } from './deadlock-detector';
import type { Difference } from './difference';
import type { MaskedPrograms } from './masked-programs';
import type { ModelRequestIndex } from './model-request-index';
import type { RecordedStep, Recording } from './recording';
import { RecordingComparator, type SettingsGroup } from './recording-comparator';
import type { ReplayCursor } from './replay-cursor';
import { ReplayCursors } from './replay-cursors';
import { UnmatchedSteps } from './unmatched-steps';

const EXECUTED_KINDS: StepKind[] = [
  'model',
  'tool',
  'hook',
  'spawn',
  'wait',
  'message',
  'builtin',
  'approval',
];
const COMPARED_KINDS: StepKind[] = ['spawn', 'message', 'builtin', 'tool', 'hook', 'approval'];
const CONCURRENCY_LIMIT_ERROR = 'subagent_concurrency_limit';

export interface ReplayResponderOptions {
  recording: Recording;
  /** The model requests of the current run. */
  requests: ModelRequestIndex;
  textComparator: TextComparator;
  /** Given only when no tool is executed. */
  maskedPrograms?: MaskedPrograms;
  /** Substitutes the current secrets and ids into a recorded `value`. */
  toCurrentValue<Value>(value: Value): Value;
  /** Stop at the first difference, and never go live. */
  isStrict: boolean;
  /** Whether a step that matches is executed all the same, and its result compared. */
  shouldExecute(step: StartedStep, recordedStep: RecordedStep): Promise<boolean>;
  /** Whether another responder handles `instance`. */
  isIgnored(instance: string): boolean;
  /** Called first for a step that has no match in the recorded order. */
  getOverride?(step: StartedStep): InterceptDecision | undefined;
}

const getComparedResult = ({ status, output, error }: RunEventOfType<'stepEnd'>) => (error ? status : output);

function toStepResult({ raw, answer, usage, output = null }: RunEventOfType<'stepEnd'>): StepResult {
  return raw !== undefined ? { raw } : answer ? { answer, usage } : { output };
}

/** Replays each step from a recording, as long as the current run matches it. */
export class ReplayResponder implements Responder {
  readonly interceptedSteps = { before: EXECUTED_KINDS, after: COMPARED_KINDS };
  /** A replayed agent uses its recorded clock, and a live one needs its timers. */
  readonly keepsClockRunning = true;
  private readonly comparator: RecordingComparator;
  private readonly unmatchedSteps: UnmatchedSteps;
  private readonly deadlockDetector: DeadlockDetector;
  /** By instance, why none of its model calls can match. */
  private readonly modelDifferences = new Map<string, Difference | undefined>();
  /** By instance, a changed concurrency limit, which invalidates its recorded spawn and message results. */
  private readonly limitDifferences = new Map<string, Difference | undefined>();
  private readonly executingSteps = new Set<string>();
  private readonly openHooks = new Set<string>();
  /** By step id, the exception of a replayed tool call. */
  private readonly recordedErrors = new Map<string, RunError>();
  private cursors!: ReplayCursors;

  constructor(private readonly options: ReplayResponderOptions) {
    this.comparator = new RecordingComparator(
      options.textComparator,
      options.recording.requests,
      options.requests,
      options.recording.header.exactIntegers,
      options.maskedPrograms,
    );
    this.deadlockDetector = new DeadlockDetector(options.recording.longestDelayMs);
    this.unmatchedSteps = new UnmatchedSteps(options.recording, this.comparator);
  }

  attach(control: RunControl) {
    this.cursors = new ReplayCursors(this.options.recording, control, this.options.isStrict);
  }

  /** A replayed result has only the error that the model saw, which hides the tool's exception. */
  amendEvent(event: RunEvent): RunEvent {
    if (event.type !== 'stepEnd' || !event.error || event.served !== 'recording') return event;
    return { ...event, error: this.recordedErrors.get(event.step) ?? event.error };
  }

  observe(event: RunEvent) {
    this.options.requests.observe(event);
    if (event.type === 'instanceStart' && !this.options.isIgnored(event.instance))
      this.handleInstanceStart(event);
    if (event.type === 'stepStart' && event.kind === 'hook') this.openHooks.add(event.step);
    if (event.type === 'stepEnd') this.openHooks.delete(event.step);
    this.cursors.observe(event);
    this.deadlockDetector.observe(event);
  }

  onHeartbeat() {
    if (this.deadlockDetector.recordHeartbeat()) this.cursors.breakDeadlock();
  }

  async before(step: StartedStep): Promise<InterceptDecision | undefined> {
    const cursor = this.cursors.byInstance.get(step.instance);
    // Only an executing hook requests an approval, and the recorded answer was for another call.
    if (!cursor || (step.kind === 'approval' && this.openHooks.has(step.parent ?? ''))) return undefined;
    const limitDifference = this.limitDifferences.get(step.instance);
    if (limitDifference && affectsOtherAgent(step))
      this.cursors.reportDifference(cursor, limitDifference, step.step);
    const recordedStep = cursor.isLive ? undefined : this.matchStep(cursor, step);
    const end = recordedStep?.commit && recordedStep.end;
    // A failed spawn is retried, because its cause may be fixed. A concurrency limit error is not: it depends
    // on timing.
    const shouldRetry =
      !this.options.isStrict && step.kind === 'spawn' && end?.error?.code !== CONCURRENCY_LIMIT_ERROR;
    const wasRejected = (end?.error !== undefined && !shouldRetry) || end?.served === 'debugger';
    if (recordedStep && affectsOtherAgent(step) && !wasRejected) {
      this.executingSteps.add(step.step);
      return { unlimited: true, ...this.options.toCurrentValue({ input: recordedStep.changedInput }) };
    }
    await this.deadlockDetector.trackBlocked(cursor.waitForCommit(recordedStep?.commit), step.step);
    if (!recordedStep || !end) return this.decideLiveStep(cursor, step);
    if ((step.kind === 'model' || end.raised) && end.error && !this.options.isStrict) {
      this.cursors.reportDifference(
        cursor,
        { code: 'stepRetried', step, recorded: end.error.message },
        step.step,
      );
      return undefined;
    }
    if (await this.options.shouldExecute(step, recordedStep)) {
      this.executingSteps.add(step.step);
      return this.options.isStrict ? { live: true } : undefined;
    }
    return this.replayResult(step, end);
  }

  async after(step: StartedStep, end: RunEventOfType<'stepEnd'>) {
    const cursor = this.cursors.byInstance.get(step.instance);
    const recordedStep = cursor?.matches.get(step.step);
    if (!cursor || !recordedStep || !this.executingSteps.delete(step.step)) return undefined;
    const cause = { code: 'resultChanged', step } as const;
    const difference =
      recordedStep.end &&
      this.comparator.compareValues(cause, getComparedResult(recordedStep.end), getComparedResult(end));
    if (difference)
      this.cursors.reportDifference(
        cursor,
        { ...difference, now: end.error?.message ?? difference.now },
        step.step,
      );
    await this.deadlockDetector.trackBlocked(cursor.waitForCommit(recordedStep.commit), step.step);
    return undefined;
  }

  async onIncomingMessage(message: IncomingAgentMessage) {
    const sender = this.cursors.byInstance.get(message.from ?? '');
    if (sender && message.kind === 'result') sender.undeliveredResultCount--;
    const cursor = this.cursors.byInstance.get(message.instance);
    const commit = cursor?.matchIncomingMessage(message);
    // The recording may have ended before a final result arrived. That is not a difference.
    const isLateResult = !commit && !cursor?.nextCommit && message.kind === 'result';
    if (cursor && commit?.kind !== message.kind && !isLateResult && this.options.recording.isComplete) {
      this.cursors.reportDifference(cursor, { code: 'inputAdded', input: message });
    }
    this.cursors.releaseBlockedCursors();
    if (cursor && !isLateResult) await this.deadlockDetector.trackBlocked(cursor.waitForCommit(commit));
  }

  getRecordedDiscovery({ instance, source, key }: DiscoveryResult) {
    const matches = this.options.recording.discoveryResults.filter(
      (discovery) => discovery.source === source && discovery.key === key,
    );
    const { raw, error } = matches.find((discovery) => discovery.instance === instance) ?? matches[0] ?? {};
    return this.options.toCurrentValue({ raw, error });
  }

  finish() {
    if (!this.options.isStrict) return;
    for (const { start, isIncomplete } of this.options.recording.instances.values()) {
      const cursor = this.cursors.byInstance.get(start.instance);
      const skippedStep = isIncomplete ? undefined : cursor?.findSkippedStep();
      if (cursor && skippedStep)
        this.cursors.reportDifference(cursor, this.createMissingStepDifference(skippedStep));
      if (!cursor && !start.parent && !this.options.isIgnored(start.instance)) {
        this.cursors.reportDifference({ start }, { code: 'instanceMissing' });
      }
    }
  }

  private handleInstanceStart(start: RunEventOfType<'instanceStart'>) {
    const cursor = this.cursors.createCursor(start);
    const recordedStart = cursor.recorded?.start;
    if (!recordedStart) {
      if (this.options.recording.isComplete) this.cursors.reportDifference(cursor, { code: 'instanceAdded' });
      else cursor.goLive();
      return;
    }
    this.options.textComparator.addMovedDirectory(recordedStart.sandbox?.folder, start.sandbox?.folder);
    const compareSettingsGroup = (group: SettingsGroup) =>
      this.comparator.compareSettings(recordedStart.settings, start.settings, group);
    this.modelDifferences.set(start.instance, compareSettingsGroup('model'));
    this.limitDifferences.set(start.instance, compareSettingsGroup('limit'));
    const difference = compareSettingsGroup('all');
    // In a re-run, changed settings matter only once a step differs. Changed instructions always change a
    // step.
    const isDecisive = this.options.isStrict || difference?.code === 'instructionsChanged';
    if (difference && isDecisive) this.cursors.reportDifference(cursor, difference);
    else this.cursors.releaseBlockedCursors();
  }

  /** Returns the recorded step that `step` matches. If there is none, the instance has diverged. */
  private matchStep(cursor: ReplayCursor, step: StartedStep) {
    const candidates = cursor.findCandidates(step);
    // In the recording, the interrupt came before this step could start. Later steps belong to another turn.
    if (cursor.stepsBeforeInterrupt.has(step.step) && candidates.every(({ commit }) => commit))
      return undefined;
    const modelDifference = step.kind === 'model' ? this.modelDifferences.get(step.instance) : undefined;
    const differences = candidates.map(
      ({ start }) => modelDifference ?? this.comparator.compareSteps(start, step),
    );
    const recordedStep = candidates[differences.lastIndexOf(undefined)];
    const skippedStep = recordedStep && cursor.findSkippedStep(recordedStep);
    if (recordedStep && !skippedStep) {
      cursor.recordMatch(step, recordedStep);
      return recordedStep;
    }
    // The recording of this instance ends here, so the step cannot be compared.
    const isPastRecordingEnd = candidates.length === 0 && cursor.recorded?.isIncomplete;
    if (isPastRecordingEnd && !cursor.findSkippedStep()) return undefined;
    const addedStepDifference: Difference = {
      code: 'stepAdded',
      step,
      now: formatComparableText(step.input ?? ''),
    };
    this.cursors.reportDifference(
      cursor,
      skippedStep
        ? this.createMissingStepDifference(skippedStep)
        : (differences.at(-1) ?? addedStepDifference),
      step.step,
    );
    return undefined;
  }

  private createMissingStepDifference({ start }: RecordedStep): Difference {
    return { code: 'stepMissing', step: start, recorded: formatComparableText(start.input ?? '') };
  }

  private async decideLiveStep(
    cursor: ReplayCursor,
    step: StartedStep,
  ): Promise<InterceptDecision | undefined> {
    const overridden = this.options.getOverride?.(step);
    if (overridden) return overridden;
    if (step.kind === 'model' && this.modelDifferences.get(step.instance)) return undefined;
    const unmatchedStep = this.unmatchedSteps.consumeMatch(cursor, step);
    return unmatchedStep?.end && !(await this.options.shouldExecute(step, unmatchedStep))
      ? this.replayResult(step, unmatchedStep.end)
      : undefined;
  }

  private replayResult(step: StartedStep, end: RunEventOfType<'stepEnd'>): InterceptDecision {
    if (step.kind === 'tool' && end.error) this.recordedErrors.set(step.step, end.error);
    if (end.raised && end.error) return { result: { exception: end.error } };
    // A stubbed result stays marked as stubbed, because it never had side effects.
    return {
      result: this.options.toCurrentValue(toStepResult(end)),
      served: end.served === 'stub' ? 'stub' : 'recording',
    };
  }
}
