import { formatDiff } from '../../trace/compare/diff';
import type { RunEvent, RunEventOfType } from '../../trace/events';
import { formatStepDescription } from '../activity';
import type { RunControl } from '../responder';
import { type Difference, formatDifference } from './difference';
import type { Recording } from './recording';
import { ReplayCursor } from './replay-cursor';

const getParentInstancePath = (path: string) => path.slice(0, path.lastIndexOf('/'));

function formatExpectedInput({ nextCommit, start }: ReplayCursor) {
  if (!nextCommit) return `${start.instance} has no recorded input left`;
  if (nextCommit.step) return `${start.instance} waits for ${formatStepDescription(nextCommit.step.start)}`;
  const input = nextCommit.kind === 'user' ? 'message' : nextCommit.kind;
  return `${start.instance} waits for the ${input} from ${nextCommit.from ?? 'the user'}`;
}

/** Holds the replay cursor of every instance, and handles divergence from the recording. */
export class ReplayCursors {
  readonly byInstance = new Map<string, ReplayCursor>();
  private isStopped = false;

  /** With `isStrict`, the first difference stops the run. Otherwise that instance goes live. */
  constructor(
    private readonly recording: Recording,
    private readonly control: RunControl,
    private readonly isStrict: boolean,
  ) {}

  createCursor(start: RunEventOfType<'instanceStart'>) {
    const recordedInstance = this.recording.instances.get(start.instance);
    const cursor = new ReplayCursor(start, recordedInstance, (commit) =>
      this.control.setNextCommit(start.instance, commit),
    );
    this.byInstance.set(start.instance, cursor);
    return cursor;
  }

  observe(event: RunEvent) {
    if (event.type === 'stepEnd' && event.raised) this.commitException(event.step);
    const cursor = 'instance' in event ? this.byInstance.get(event.instance ?? '') : undefined;
    if (!cursor) return;
    if (event.type === 'turn') cursor.isActive = true;
    if (event.type === 'stepStart' && cursor.nextCommit?.kind === 'interrupt')
      cursor.stepsBeforeInterrupt.add(event.step);
    if (event.type === 'instanceEnd') {
      cursor.isActive = false;
      if (cursor.start.task !== undefined) cursor.undeliveredResultCount++;
    }
    if (event.type === 'commit' && !cursor.isLive && (event.step ?? event.kind)) {
      const expected = cursor.nextCommit;
      if (!cursor.advanceCommit(event) && expected) {
        this.reportDifference(cursor, { code: 'orderChanged' });
      }
    }
    if (event.type === 'commit' || event.type === 'instanceEnd') this.releaseBlockedCursors();
  }

  reportDifference(
    cursor: Pick<ReplayCursor, 'start'> & Partial<ReplayCursor>,
    difference: Difference,
    step?: string,
  ) {
    if (this.isStopped || cursor.isLive) return;
    const { instance, node } = cursor.start;
    const name = node ? `${node} (${instance})` : node === '' ? 'The root' : instance;
    const { recorded = '', now: current = '' } = difference;
    const text = `${name} ${formatDifference(difference)}.`;
    this.control.emit({ type: 'difference', instance, node, step, text, recorded, now: current });
    if (this.isStrict) {
      this.isStopped = true;
      const message = `The current code differs from the recording. ${text}`;
      this.control.stop({ kind: 'differs', message, diff: formatDiff(recorded, current) });
    } else {
      cursor.goLive?.();
      this.releaseBlockedCursors();
    }
  }

  /** No instance can proceed: a replay stops, and in a re-run the instances that wait go live. */
  breakDeadlock() {
    const blocked = [...this.byInstance.values()].filter(
      ({ isLive, isActive, nextCommit }) => !isLive && (isActive || nextCommit),
    );
    if (this.isStrict) {
      const causes = blocked.map(formatExpectedInput).join('; ');
      const message = `The replay cannot continue, because no agent can proceed${causes && `: ${causes}`}.`;
      this.control.stop({ kind: 'deadlock', message });
      return;
    }
    for (const cursor of blocked) this.reportDifference(cursor, { code: 'deadlock' });
  }

  private commitException(step: string) {
    for (const cursor of this.byInstance.values())
      if (cursor.matches.get(step)?.end?.raised) cursor.advanceCommit({ step });
  }

  /** An instance goes live when its recording has run out, or it needs a message that will never come. */
  releaseBlockedCursors() {
    if (this.isStrict) return;
    for (const cursor of this.byInstance.values()) {
      if (cursor.isLive) continue;
      const sender = cursor.awaitedSender;
      if (!cursor.nextCommit && !this.recording.isComplete) cursor.goLive();
      else if (sender !== undefined && this.hasSenderFinished(sender)) {
        this.reportDifference(cursor, { code: 'inputMissing', sender });
      }
    }
  }

  /** Whether `sender`, or the ancestor that would start it, is live, idle and has no undelivered result. */
  private hasSenderFinished(sender: string): boolean {
    const cursor = this.byInstance.get(sender);
    if (!cursor)
      return getParentInstancePath(sender) !== '' && this.hasSenderFinished(getParentInstancePath(sender));
    return cursor.isLive && !cursor.isActive && cursor.undeliveredResultCount <= 0;
  }
}
