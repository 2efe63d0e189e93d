/** The one rule for replacing a recording: for `--record`, `--record-again` and Record Test Again. */
import { createReadStream } from 'node:fs';
import { writeStreamAtomically } from '../../common/atomic-write';
import { getErrorMessage } from '../../common/error-message';
import { TextComparator } from '../../trace/compare/text-comparator';
import type { TestOptions } from '../../trace/events';
import { formatRecordedFailure, type RecordedFailure, readRunOutcome } from './run-outcome';
import { writeTest } from './save-test';

/** Throws, with the reason, unless the run at `createRunPath` may replace the recording at `path`. */
async function checkReplacement(path: string, createRunPath: string, test: TestOptions | undefined) {
  const newRun = await readRunOutcome(createRunPath);
  if (!newRun.end) throw new Error('The new run was not recorded to its end.');
  if (newRun.end.status !== 'completed') throw new Error('The new run did not complete.');
  if (newRun.agentCount === 0) throw new Error('The new run started no agent.');
  if (newRun.failures.length === 0) return;

  const oldRun = await readRunOutcome(path);
  const textComparator = new TextComparator([], (test ?? oldRun.header?.test)?.ignore);
  textComparator.addMovedDirectory(oldRun.header?.program?.root, newRun.header?.program?.root);
  const isRecorded = ({ subject, message }: RecordedFailure) =>
    oldRun.failures.some(
      (old) => old.subject === subject && !textComparator.compareNormalized(old.message, message),
    );
  const newFailure = newRun.failures.find((failure) => !isRecorded(failure));
  if (newFailure)
    throw new Error(`In the new run, ${formatRecordedFailure(newFailure).replace(/\.?$/, '.')}`);
}

/**
 * Replaces the recording at `path`, whose lock the caller has. With `test`, the new run is saved as a test.
 * Returns undefined, or the message that says why the recording was kept and where the new run is.
 */
export async function replaceRecording(path: string, createRunPath: string, test?: TestOptions) {
  try {
    await checkReplacement(path, createRunPath, test);
    if (test) await writeTest(createRunPath, path, test);
    else await writeStreamAtomically(path, createReadStream(createRunPath));
    return undefined;
  } catch (error) {
    return `${path} was left as it was. ${getErrorMessage(error)} The new run is at ${createRunPath}`;
  }
}
