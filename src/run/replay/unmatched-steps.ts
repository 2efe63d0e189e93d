import type { StartedStep } from '../responder';
import type { RecordedStep, Recording } from './recording';
import type { RecordingComparator } from './recording-comparator';
import type { ReplayCursor } from './replay-cursor';

/** Recorded steps that an instance can still reuse after it has gone live, each at most once. */
export class UnmatchedSteps {
  private readonly usedSteps = new Set<RecordedStep>();

  constructor(
    private readonly recording: Recording,
    private readonly comparator: RecordingComparator,
  ) {}

  consumeMatch(cursor: ReplayCursor, step: StartedStep) {
    // An approval belongs to a call, so it is reused only if that call will be replayed too.
    if (step.kind === 'approval' && !this.findMatch(cursor, { ...step, kind: 'tool' })) return undefined;
    const match = ['model', 'tool', 'approval'].includes(step.kind)
      ? this.findMatch(cursor, step)
      : undefined;
    if (match) this.usedSteps.add(match);
    return match;
  }

  /** A live parent may give its child another name, so calls are also looked for at the same node. */
  private findMatch(cursor: ReplayCursor, step: StartedStep) {
    const { node } = cursor.start;
    const instanceSteps = cursor.recorded?.steps ?? [];
    const steps =
      cursor.recorded || node === null || step.kind === 'model'
        ? instanceSteps
        : [...this.recording.instances.values()].flatMap(({ start, steps }) =>
            start.node === node ? steps : [],
          );
    return steps.find(
      (recordedStep) =>
        recordedStep.commit &&
        recordedStep.start.kind === step.kind &&
        recordedStep.start.name === step.name &&
        // A step that failed in the recording is retried.
        recordedStep.end?.status === 'ok' &&
        !this.usedSteps.has(recordedStep) &&
        !cursor.matchedSteps.has(recordedStep) &&
        !this.comparator.compareSteps(recordedStep.start, step),
    );
  }
}
