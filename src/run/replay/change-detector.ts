import type { Dependencies } from '../../trace/events';
import { ABSENT_HASH, FileHasher, PRESENT_HASH, UNKNOWN_HASH } from '../dependencies/file-hasher';
import { getCalleeNames } from '../dependencies/read-only';
import type { StartedStep } from '../responder';
import type { RecordedStep, Recording } from './recording';

/** Why a recorded result may not be what the call would return now. Only `changed` is proven. */
export interface StaleReason {
  kind: 'changed' | 'unverified' | 'provisional';
  /** A sentence without its full stop, which names the tool or hook. */
  text: string;
}

/** The result, or the arguments that led to it, came from a person in the debugger or in Re-run from Here. */
export const isManuallyEntered = ({ end }: RecordedStep) =>
  end?.served === 'debugger' || end?.dependencies?.provisional === 'typed';

/** Compares what a recorded call depended on with the project's current source and data files. */
export class ChangeDetector {
  private readonly hasher: FileHasher;
  /** Taken before the run starts, which may write to these files. */
  private readonly currentHashes = new Map<string, string>();

  constructor(
    private readonly recording: Recording,
    projectRoot: string,
  ) {
    this.hasher = new FileHasher(projectRoot);
    const writtenFiles = recording.end?.writtenFiles ?? [];
    // A write also changes the existence and the listing of each directory above the file.
    const isWritten = (path: string) =>
      writtenFiles.some((file) =>
        path.endsWith('/') ? path === './' || file.startsWith(path) : `${file}/`.startsWith(`${path}/`),
      );
    const paths = [...recording.steps.values()].flatMap(({ end }) =>
      Object.keys(end?.dependencies?.files ?? {}),
    );
    for (const path of new Set(paths)) {
      if (this.hasher.isTracked(path) && !isWritten(path))
        this.currentHashes.set(path, this.hasher.hashFile(path));
    }
  }

  /** Undefined when the result of `recorded` is valid for `step`. An approval is as valid as its call. */
  findStaleReason(step: StartedStep, recordedStep: RecordedStep): StaleReason | undefined {
    const name = step.kind === 'model' ? 'a model call' : getCalleeNames(step).join(', ');
    const { start, end, answeredByApp } = recordedStep;
    if (isManuallyEntered(recordedStep))
      return { kind: 'provisional', text: `The result of ${name} was entered by hand in the recorded run` };
    if (start.kind === 'approval') {
      const call = this.findApprovedCall(start);
      return call && this.findStaleReason(step, call);
    }
    const runsProjectCode = start.kind === 'hook' || (start.origin === 'python' && !answeredByApp);
    const isSynthetic = end?.served === 'stub' || end?.served === 'rehearsal';
    const reason =
      runsProjectCode && !isSynthetic ? this.compareDependencies(name, step, end?.dependencies) : undefined;
    if (reason || !end?.dependencies?.provisional) return reason;
    return { kind: 'provisional', text: `The result of ${name} was already out of date in the recorded run` };
  }

  private findApprovedCall({ instance, callId }: StartedStep) {
    return this.recording.instances
      .get(instance)
      ?.steps.find(({ start }) => start.kind === 'tool' && start.callId === callId);
  }

  private compareDependencies(
    name: string,
    step: StartedStep,
    recordedDependencies: Dependencies = {},
  ): StaleReason | undefined {
    const { code, files = {} } = recordedDependencies;
    if (!code || !step.code) return { kind: 'unverified', text: `The code of ${name} cannot be verified` };
    const changedSources = Object.keys({ ...code, ...step.code }).filter(
      (path) => code[path] !== step.code?.[path] && this.hasher.isTracked(path),
    );
    if (changedSources.length > 0)
      return { kind: 'changed', text: `The code of ${name} has changed (${changedSources.join(', ')})` };
    let reason: StaleReason | undefined;
    for (const [path, recordedHash] of Object.entries(files)) {
      const currentHash = this.currentHashes.get(path);
      if (currentHash === undefined) continue;
      if (recordedHash === PRESENT_HASH && currentHash !== ABSENT_HASH) continue;
      if (recordedHash === UNKNOWN_HASH || currentHash === UNKNOWN_HASH)
        reason = { kind: 'unverified', text: `A file that ${name} reads cannot be verified (${path})` };
      else if (recordedHash !== currentHash)
        return { kind: 'changed', text: `A file that ${name} reads has changed (${path})` };
    }
    return reason;
  }
}
