/** How a run ended, and what failed in it. */
import { truncateToLine } from '../../common/truncate-to-line';
import type { RunEvent, RunEventOfType } from '../../trace/events';
import { RunFile } from '../../trace/store/run-file';

export interface RecordedFailure {
  /** Identifies the failure across runs, such as `tool price of orders/clerk`. */
  subject: string;
  message: string;
}

/** Text that varies between occurrences of one error: UUIDs, and addresses in a Python `repr`. */
const VOLATILE_TEXT = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|0x[\da-f]{8,}/gi;

export const formatRecordedFailure = ({ subject, message }: RecordedFailure) =>
  `${subject} failed: ${truncateToLine(message)}`;

class RunOutcome {
  header: RunEventOfType<'run'> | undefined;
  /** Undefined if the file stops before the end of the run. */
  end: RunEventOfType<'runEnd'> | undefined;
  /** Root causes only, without those that the user injected by a stub, the debugger or a denial. */
  readonly failures: RecordedFailure[] = [];
  private readonly agentNames = new Map<string, string>();
  private readonly openSteps = new Map<
    string,
    Pick<RunEventOfType<'stepStart'>, 'instance' | 'parent' | 'kind' | 'name'>
  >();
  /** Steps and instances whose own failure would only repeat that of a step inside them. */
  private readonly failedInside = new Set<string | undefined>();
  private readonly deniedCalls = new Set<string | undefined>();

  get agentCount() {
    return this.agentNames.size;
  }

  add(event: RunEvent) {
    if (event.type === 'run') this.header = event;
    else if (event.type === 'runEnd') this.end = event;
    else if (event.type === 'instanceStart')
      this.agentNames.set(
        event.instance,
        event.node === '' ? 'the root agent' : (event.node ?? 'an ad-hoc agent'),
      );
    else if (event.type === 'stepStart') {
      const { instance, parent, kind, name } = event;
      this.openSteps.set(event.step, { instance, parent, kind, name });
      if (kind === 'model') this.failedInside.delete(instance);
    } else if (event.type === 'stepEnd') this.endStep(event);
    else if (
      event.type === 'instanceEnd' &&
      event.status === 'failed' &&
      !this.failedInside.has(event.instance)
    )
      this.addFailure(`${this.agentNames.get(event.instance)}`, event);
  }

  private endStep(end: RunEventOfType<'stepEnd'>) {
    const start = this.openSteps.get(end.step);
    if (!start) return;
    this.openSteps.delete(end.step);
    const { instance, parent, kind, name } = start;
    if (kind === 'approval' && Object(end.output).approved === false) this.deniedCalls.add(parent);
    if (end.status !== 'error') return;
    const isInjected = end.served === 'stub' || end.served === 'debugger' || this.deniedCalls.has(end.step);
    if (!isInjected && !this.failedInside.has(end.step)) {
      // The name of a model or of a spawned instance may change while the failure stays the same.
      const step = kind === 'tool' || kind === 'hook' ? `the ${kind} ${name}` : `a ${kind} step`;
      this.addFailure(`${step} of ${this.agentNames.get(instance)}`, end);
    }
    this.failedInside.add(parent).add(instance);
  }

  private addFailure(subject: string, { error }: Pick<RunEventOfType<'stepEnd'>, 'error'>) {
    this.failures.push({ subject, message: (error?.message ?? '').replace(VOLATILE_TEXT, '…') });
  }
}

export async function readRunOutcome(path: string) {
  const outcome = new RunOutcome();
  await new RunFile(path).readNewEvents((event) => outcome.add(event), { unabridged: true });
  return outcome;
}
