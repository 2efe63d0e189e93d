/** Tracks a run's open steps, to report what it waits for and which exception ended it. */
import type { RunEvent, RunEventOfType, RunFailure } from '../trace/events';
import type { StartedStep } from './responder';

const MAX_LISTED_STEPS = 5;
/** The runtime converts none of these to a tool error: the process exits, or the turn never ends. */
const FATAL_EXCEPTIONS = new Set(['SystemExit', 'KeyboardInterrupt', 'CancelledError']);

export function formatStepDescription({ kind, name, instance }: StartedStep) {
  if (kind === 'model') return `the model call to ${name} in ${instance}`;
  if (kind === 'wait') return `a message to ${instance}`;
  return `the ${kind === 'builtin' ? 'built-in' : kind} ${name} in ${instance}`;
}

export class PendingStepTracker {
  /** Non-daemon threads that keep Python alive after the program's main code has returned. */
  blockingThreads: string[] = [];
  /** Set when a step raised one of `FATAL_EXCEPTIONS`. */
  fatalFailure: RunFailure | undefined;
  /** The latest model call that raised an exception, such as a reset connection. */
  raisedModelCall: { step: StartedStep; code: string | undefined } | undefined;
  private readonly openSteps = new Map<string, StartedStep>();

  observe(event: RunEvent) {
    if (event.type === 'stepStart') this.openSteps.set(event.step, event);
    if (event.type !== 'stepEnd') return;
    const step = this.openSteps.get(event.step);
    this.openSteps.delete(event.step);
    if (step && event.raised) this.recordException(step, event);
  }

  /** The runtime takes a step's CancelledError for its own cancellation, and then never ends the turn. */
  get isAbandoned() {
    return this.fatalFailure?.code === 'CancelledError';
  }

  /** A tool or hook that has not returned. At exit, that means that it ended the process. */
  findOpenUserCode() {
    return [...this.openSteps.values()].find(({ kind }) => kind === 'tool' || kind === 'hook');
  }

  /** The innermost open steps, or else the blocking threads. Undefined when there are neither. */
  formatPending() {
    const steps = [...this.openSteps.values()];
    const parents = new Set(steps.map(({ parent }) => parent));
    const innermost = steps.filter(({ step }) => !parents.has(step));
    const executing = innermost.filter(({ kind }) => kind !== 'wait');
    const threads = this.blockingThreads.map((name) => `the non-daemon thread ${name}`);
    const pending = [
      ...(executing.length > 0 ? executing : innermost).map(formatStepDescription),
      ...threads,
    ];
    const omittedCount = pending.length - MAX_LISTED_STEPS;
    if (omittedCount > 0) pending.splice(MAX_LISTED_STEPS, omittedCount, `and ${omittedCount} more`);
    return pending.join(', ') || undefined;
  }

  private recordException(step: StartedStep, { error }: RunEventOfType<'stepEnd'>) {
    if (!error?.code || !FATAL_EXCEPTIONS.has(error.code)) {
      if (step.kind === 'model') this.raisedModelCall = { step, code: error?.code };
      return;
    }
    const exception = error.message ? `${error.code}(${error.message})` : error.code;
    const message = `The run ended because ${formatStepDescription(step)} raised ${exception}.`;
    this.fatalFailure ??= { ...error, kind: 'userException', message };
  }
}
