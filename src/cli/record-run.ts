/** Records a CLI run, replacing an existing run file only if the new run is accepted. */
import { rmSync, statSync } from 'node:fs';
import { withFileLock } from '../common/file-lock';
import type { RunRequest } from '../run/api';
import { replaceRecording } from '../run/replay/replace-recording';
import { needsFullRun, prepareRecordAgain, type ReplaySource } from '../run/replay/workflows';
import { checkRunFile } from '../trace/store/run-file';
import { ExitCode } from './exit-code';
import { type createBaseRequest, createStoredRunPath } from './run-defaults';
import type { CommonOptions } from './run-options';
import { printNotice, watchRun } from './run-watch';

type WatchResult = Awaited<ReturnType<typeof watchRun>>;

/** The run at `createRunPath` stays in the data directory only if it was rejected as a replacement. */
function reportReplacement(result: WatchResult, createRunPath: string, rejection: string | undefined) {
  if (rejection) {
    printNotice(`agent-tree: ${rejection}`);
    return { ...result, exitCode: result.exitCode || ExitCode.failure };
  }
  rmSync(createRunPath);
  return result;
}

/** The caller has the lock on `path`. */
async function replaceExistingRecording(path: string, request: RunRequest, options: CommonOptions) {
  const recordTo = createStoredRunPath();
  const result = await watchRun({ ...request, recordTo }, { ...options, record: path });
  if (needsFullRun(result.end)) return result;
  return reportReplacement(result, recordTo, await replaceRecording(path, recordTo));
}

/** Calls `watchRun`, locking the `--record` file and protecting its existing recording. */
export function watchAndRecordRun(request: RunRequest, options: CommonOptions) {
  if (options.record === undefined) return watchRun(request, options);
  const path = request.recordTo;
  return withFileLock(path, async () => {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isFile() && existing.size > 0) {
      checkRunFile(path);
      return replaceExistingRecording(path, request, options);
    }
    const result = await watchRun(request, options);
    // The full run that follows is the one to record.
    if (needsFullRun(result.end) && existing?.isFile() !== false) rmSync(path);
    return result;
  });
}

export async function rerecordRun(
  source: ReplaySource,
  baseRequest: ReturnType<typeof createBaseRequest>,
  options: CommonOptions,
) {
  const { plan, replaceAfterRun } = prepareRecordAgain(source);
  const { path } = source.recording;
  const recordTo = createStoredRunPath();
  const { result, rejection } = await replaceAfterRun(recordTo, () =>
    watchRun({ ...baseRequest, ...plan, recordTo }, { ...options, record: path }),
  );
  if (!rejection) printNotice(`Recorded ${path} again.`);
  return reportReplacement(result, recordTo, rejection);
}
