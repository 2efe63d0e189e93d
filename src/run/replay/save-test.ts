import { existsSync } from 'node:fs';
import { writeChunksAtomically } from '../../common/atomic-write';
import { withFileLock } from '../../common/file-lock';
import { compileIgnorePattern } from '../../trace/compare/text-comparator';
import type { RunEvent, TestOptions } from '../../trace/events';
import { HEADER_LINE, RUN_FILE_MODE, RunEncoder } from '../../trace/store/file-format';
import { checkRunFile, openRunFile } from '../../trace/store/run-file';

/** Copies the events that `transform` returns. Needs the lock on `to`, which may be `from`. */
export async function copyRecording(
  from: string,
  to: string,
  transform: (event: RunEvent) => RunEvent | undefined,
) {
  const { file } = await openRunFile(from);
  const encoder = new RunEncoder();
  const copyEvents = (write: (text: string) => void) => {
    const writeEvent = (event: RunEvent) => {
      const transformed = transform(event);
      if (transformed) write(encoder.encode(transformed));
    };
    write(HEADER_LINE);
    return file.scan({ visit: writeEvent });
  };
  await writeChunksAtomically(to, copyEvents, { mode: RUN_FILE_MODE });
}

/** Copies a recording with the options of its check, and without the program's output. Needs the lock on `to`. */
export async function writeTest(from: string, to: string, test: TestOptions) {
  for (const source of test.ignore ?? []) compileIgnorePattern(source);
  await copyRecording(from, to, (event) => {
    if (event.type === 'output') return undefined;
    return event.type === 'run' ? { ...event, interpreter: undefined, test } : event;
  });
}

/** `to` may be the recording itself. Only a run file is overwritten, and only with `overwrite`. */
export function saveAsTest(from: string, to: string, test: TestOptions, { overwrite = false } = {}) {
  return withFileLock(to, () => {
    if (existsSync(to)) {
      if (!overwrite) throw new Error(`${to} exists, so the test was not saved.`);
      checkRunFile(to);
    }
    return writeTest(from, to, test);
  });
}
