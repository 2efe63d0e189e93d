/** A run file, indexed for replay. */

import type { Json } from '../../common/exact-json';
import type { RunEvent, RunEventOfType, RunFailure } from '../../trace/events';
import { openRunFile } from '../../trace/store/run-file';
import { ModelRequestIndex } from './model-request-index';

export interface RecordedStep {
  start: RunEventOfType<'stepStart'>;
  end?: RunEventOfType<'stepEnd'>;
  /** The arguments that it really ran with, when a debugger changed them. */
  changedInput?: Json;
  commit?: RecordedCommit;
  /** The calling app answered it, so there is no code to run. */
  answeredByApp?: boolean;
}

/** An input that an instance committed: a step's result, or a message from another agent or the user. */
export type RecordedCommit = Omit<RunEventOfType<'commit'>, 'step'> & { step?: RecordedStep };

export interface RecordedInstance {
  start: RunEventOfType<'instanceStart'>;
  steps: RecordedStep[];
  commits: RecordedCommit[];
  /** It was in the middle of a turn when the recording ended. */
  isIncomplete: boolean;
}

const INTERRUPTION_KINDS = new Set<RunFailure['kind'] | undefined>(['differs', 'timeout', 'deadlock']);

export class Recording {
  readonly instances = new Map<string, RecordedInstance>();
  readonly steps = new Map<string, RecordedStep>();
  readonly requests = new ModelRequestIndex();
  readonly discoveryResults: RunEventOfType<'listing'>[] = [];
  /** The user's messages to the root agent, in order. */
  readonly messages: string[] = [];
  end: RunEventOfType<'runEnd'> | undefined;
  /** The longest wait that no recorded result ends: for a step's cancellation, or for the program's next message. */
  longestDelayMs = 0;
  private hasRaisedStep = false;

  constructor(
    readonly path: string,
    readonly header: RunEventOfType<'run'>,
    private readonly events: readonly RunEvent[],
  ) {
    for (const event of events) this.addEvent(event);
  }

  /** Whether the run is a rehearsal or a replay of one. */
  get hasMockResults() {
    return this.header.mode === 'rehearsal' || this.header.replaysRehearsal === true;
  }

  /** Whether the run ended by itself, or was stopped while no agent was active. */
  get isComplete() {
    const isInterrupted = this.end?.status === 'stopped' || INTERRUPTION_KINDS.has(this.end?.failure?.kind);
    // A program may exit while a child is active, but normally not while a root is. The exception is a step
    // that raised, which a replay raises again.
    const isTruncated = ({ isIncomplete, start }: RecordedInstance) =>
      isIncomplete && (isInterrupted || (!start.parent && !this.hasRaisedStep));
    return this.end !== undefined && ![...this.instances.values()].some(isTruncated);
  }

  /** Returns a copy of the recording that ends at the start of `step`. */
  truncateAtStep(step: string) {
    const at = this.events.findIndex((event) => event.type === 'stepStart' && event.step === step);
    if (at < 0) throw new Error(`The recording has no step ${step}.`);
    return new Recording(this.path, this.header, this.events.slice(0, at + 1));
  }

  /** The messages that an instance had from its parent, if that forked its conversation. */
  getForkedConversation(instance: string) {
    const { start, steps = [] } = this.instances.get(instance) ?? {};
    const firstModelStep = steps.find((step) => step.start.kind === 'model');
    if (start?.context !== 'forked' || !firstModelStep) return undefined;
    const messages = this.requests
      .getMessageIds(firstModelStep.start.step)
      .flatMap((id) => this.requests.contents.get(id)?.message ?? [])
      .filter(({ role }) => role !== 'system');
    // A fork ends with the parent's call that made it. What follows is the instance's own task.
    return messages.slice(0, messages.findLastIndex(({ role }) => role !== 'user') + 1);
  }

  private recordDelay(delayMs: number) {
    this.longestDelayMs = Math.max(this.longestDelayMs, delayMs);
  }

  private endStep(step: RecordedStep, end: RunEventOfType<'stepEnd'>) {
    step.end = end;
    if (end.raised) this.hasRaisedStep = true;
    const { instance, kind, at } = step.start;
    if (end.status === 'cancelled' && kind !== 'program') this.recordDelay(end.at - at);
    const commits = this.instances.get(instance)?.commits;
    const previous = commits?.at(-1);
    const parentKind = this.steps.get(step.start.parent ?? '')?.start.kind ?? 'program';
    if (!end.raised || !previous || parentKind !== 'program') return;
    // The runtime commits nothing for an exception, which still needs a position in the commit order.
    step.commit = { type: 'commit', at: end.at, instance, clock: previous.clock, seed: previous.seed, step };
    commits?.push(step.commit);
  }

  private addEvent(event: RunEvent) {
    this.requests.observe(event);
    const instance = 'instance' in event ? this.instances.get(event.instance ?? '') : undefined;
    const step = 'step' in event ? this.steps.get(event.step ?? '') : undefined;
    switch (event.type) {
      case 'instanceStart':
        this.instances.set(event.instance, { start: event, steps: [], commits: [], isIncomplete: false });
        break;
      case 'turn':
        if (event.from === undefined && event.instance === '/root') this.messages.push(event.text);
        if (instance) instance.isIncomplete = true;
        break;
      case 'instanceEnd':
        if (instance) instance.isIncomplete = false;
        break;
      case 'stepStart': {
        const recorded = { start: event };
        const parentStep = this.steps.get(event.parent ?? '');
        if (parentStep && (event.kind === 'clientTool' || event.kind === 'signIn'))
          parentStep.answeredByApp = true;
        this.steps.set(event.step, recorded);
        instance?.steps.push(recorded);
        break;
      }
      case 'change':
        if (step && event.what === 'input') step.changedInput = event.value;
        break;
      case 'stepEnd':
        if (step) this.endStep(step, event);
        break;
      case 'commit': {
        const commit = { ...event, step };
        if (step) step.commit = commit;
        if (event.kind === 'user' && this.header.program?.args)
          this.recordDelay(event.at - (instance?.commits.at(-1) ?? instance?.start ?? event).at);
        if (step || event.kind) instance?.commits.push(commit);
        break;
      }
      case 'listing':
        this.discoveryResults.push(event);
        break;
      case 'runEnd':
        this.end = event;
    }
  }
}

export async function loadRecording(path: string) {
  const { file } = await openRunFile(path);
  const events: RunEvent[] = [];
  await file.scan({ visit: (event) => void events.push(event) });
  const [header] = events;
  if (header?.type !== 'run' || header.mode === 'imported' || !header.program) {
    throw new Error(`${path} was not recorded from a program on the SDK, so it cannot be replayed.`);
  }
  if (file.damagedLines > 0) {
    throw new Error(`${path} is damaged, so it cannot be replayed.`);
  }
  return new Recording(path, header, events);
}
