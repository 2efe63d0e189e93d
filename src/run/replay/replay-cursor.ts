import type { RunEventOfType } from '../../trace/events';
import type { IncomingAgentMessage, StartedStep } from '../responder';
import type { RecordedCommit, RecordedInstance, RecordedStep } from './recording';

/** Identifies a step within its instance. The SDK derives call ids from the model's answers. */
const getStepKey = ({ kind, name, callId }: StartedStep) =>
  kind === 'model' ? kind : `${kind} ${name} ${callId}`;

function appendToGroup<Item>(lists: Map<string, Item[]>, key: string, item: Item) {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/**
 * The replay position of one instance in its recorded commits. Completion order is not sufficient: an agent's
 * model requests depend on the order in which it committed its inputs.
 */
export class ReplayCursor {
  /** The instance has diverged from the recording, and its steps no longer wait for the recorded order. */
  isLive = false;
  isActive = true;
  /** The number of its results that have not reached its parent yet. */
  undeliveredResultCount = 0;
  /** By the id of each open step, the recorded step that it matches. */
  readonly matches = new Map<string, RecordedStep>();
  /** Steps that started while the next recorded commit was an interrupt, which will cancel them. */
  readonly stepsBeforeInterrupt = new Set<string>();
  readonly matchedSteps = new Set<RecordedStep>();
  private commitIndex = 0;
  private readonly waiters = new Map<RecordedCommit | undefined, (() => void)[]>();
  private readonly stepsByKey = new Map<string, RecordedStep[]>();
  private readonly messagesBySender = new Map<string, RecordedCommit[]>();
  private readonly receivedCommits = new Set<RecordedCommit>();
  /** The number of leading recorded steps that were checked for skips. */
  private checkedStepCount = 0;

  constructor(
    readonly start: RunEventOfType<'instanceStart'>,
    readonly recorded: RecordedInstance | undefined,
    private readonly onCommitReady: (commit: RecordedCommit) => void,
  ) {
    for (const step of recorded?.steps ?? []) appendToGroup(this.stepsByKey, getStepKey(step.start), step);
    for (const commit of recorded?.commits ?? [])
      if (commit.kind) appendToGroup(this.messagesBySender, commit.from ?? '', commit);
  }

  /** The next recorded commit. */
  get nextCommit(): RecordedCommit | undefined {
    return this.recorded?.commits[this.commitIndex];
  }

  /** The sender of the next recorded message, until that message arrives. */
  get awaitedSender() {
    const { nextCommit } = this;
    return this.isLive || !nextCommit || this.receivedCommits.has(nextCommit) ? undefined : nextCommit.from;
  }

  /**
   * Returns the recorded steps that `step` may match: the next committed one, and any cancelled ones before
   * it.
   */
  findCandidates(step: StartedStep) {
    const unmatched = (this.stepsByKey.get(getStepKey(step)) ?? []).filter(
      (recordedStep) => !this.matchedSteps.has(recordedStep),
    );
    return unmatched.slice(0, unmatched.findIndex(({ commit }) => commit) + 1 || undefined);
  }

  recordMatch(step: StartedStep, recordedStep: RecordedStep) {
    this.matches.set(step.step, recordedStep);
    this.matchedSteps.add(recordedStep);
  }

  /** Returns a recorded step before `next` (by default, anywhere) that the current run has not executed. */
  findSkippedStep(next?: RecordedStep) {
    const steps = this.recorded?.steps ?? [];
    const end = next ? steps.indexOf(next, this.checkedStepCount) : steps.length;
    const skippedStep = steps
      .slice(this.checkedStepCount, Math.max(end, 0))
      .find((step) => step.commit && !this.matchedSteps.has(step));
    if (!skippedStep) this.checkedStepCount = Math.max(this.checkedStepCount, end);
    return skippedStep;
  }

  /** Returns the recorded commit that an incoming message matches. */
  matchIncomingMessage({ from = '' }: IncomingAgentMessage) {
    const commit = this.messagesBySender.get(from)?.shift();
    if (commit) this.receivedCommits.add(commit);
    return commit;
  }

  /** Resolves when `commit` is next or the instance goes live. Without `commit`, only when it goes live. */
  async waitForCommit(commit: RecordedCommit | undefined) {
    if (!this.isLive && !(commit && commit === this.nextCommit)) {
      await new Promise<void>((resolve) =>
        this.waiters.set(commit, [...(this.waiters.get(commit) ?? []), resolve]),
      );
    }
    if (commit && !this.isLive) this.onCommitReady(commit);
  }

  /** Returns false if the commit is not the next recorded one. */
  advanceCommit({ step, from, kind }: Pick<RunEventOfType<'commit'>, 'step' | 'from' | 'kind'>) {
    const { nextCommit } = this;
    const expected =
      step === undefined
        ? nextCommit?.kind === kind && nextCommit?.from === from
        : nextCommit?.step === this.matches.get(step);
    if (step !== undefined) this.matches.delete(step);
    if (!nextCommit || !expected) return false;
    this.commitIndex++;
    if (this.nextCommit) this.releaseWaiters(this.nextCommit);
    return true;
  }

  goLive() {
    this.isLive = true;
    for (const commit of this.waiters.keys()) this.releaseWaiters(commit);
  }

  private releaseWaiters(commit: RecordedCommit | undefined) {
    for (const resolve of this.waiters.get(commit) ?? []) resolve();
    this.waiters.delete(commit);
  }
}
