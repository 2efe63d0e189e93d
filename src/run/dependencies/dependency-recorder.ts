import type { RunEvent, RunEventOfType, StepKind } from '../../trace/events';
import type { RunRequest } from '../api';
import type { Responder, RunControl } from '../responder';
import { FileHasher, UNKNOWN_HASH } from './file-hasher';
import { isDeclaredReadOnly, loadReadOnlyNames } from './read-only';

const CALL_KINDS: readonly StepKind[] = ['tool', 'hook', 'approval'];

/** Completes the tap's events with read-only declarations and the hashes of the files that each call read. */
export class DependencyRecorder implements Responder {
  private readonly hasher: FileHasher;
  private readonly readOnlyNames: ReadonlySet<string>;
  /** Steps whose input or result was changed in the debugger. */
  private readonly editedSteps = new Set<string>();
  private readonly writtenFiles: Set<string>;

  private control!: RunControl;

  constructor({ projectRoot, replay }: RunRequest) {
    this.hasher = new FileHasher(projectRoot);
    this.readOnlyNames = loadReadOnlyNames(projectRoot);
    // A replayed call writes nothing, but the files that it wrote in the recording are still outputs of the
    // run.
    this.writtenFiles = new Set(replay?.recording.end?.writtenFiles);
  }

  attach(control: RunControl) {
    this.control = control;
  }

  recordWrittenFile(path: string) {
    this.writtenFiles.add(path);
  }

  amendEvent(event: RunEvent): RunEvent {
    switch (event.type) {
      case 'stepStart':
        return CALL_KINDS.includes(event.kind) && isDeclaredReadOnly(event, this.readOnlyNames)
          ? { ...event, readOnly: true }
          : event;
      case 'change':
        this.editedSteps.add(event.step);
        return event;
      case 'stepEnd':
        return this.amendStepEnd(event);
      case 'runEnd': {
        const writtenFiles = [...this.writtenFiles].filter((path) => this.hasher.isTracked(path));
        return writtenFiles.length > 0 ? { ...event, writtenFiles } : event;
      }
      default:
        return event;
    }
  }

  private amendStepEnd(end: RunEventOfType<'stepEnd'>) {
    let { dependencies } = end;
    if (dependencies?.files) {
      // The tap leaves a hash empty, unless it detected that the file changed after the read.
      const hashes = Object.entries(dependencies.files)
        .filter(([path]) => this.hasher.isTracked(path))
        .filter(([path]) => path.endsWith('/') || !this.hasher.isEmptyDirectory(path))
        .map(([path, hash]) => {
          // A path that holds a secret is stored masked, and then names no file.
          const maskedPath = this.control.mask(path);
          return maskedPath === path
            ? [path, hash || this.hasher.hashFile(path)]
            : [maskedPath, UNKNOWN_HASH];
        });
      dependencies = { ...dependencies, files: Object.fromEntries(hashes) };
    }
    if (this.editedSteps.delete(end.step) || end.served === 'debugger')
      dependencies = { ...dependencies, provisional: 'typed' };
    return dependencies ? { ...end, dependencies } : end;
  }
}
