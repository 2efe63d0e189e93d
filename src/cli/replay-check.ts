/** `agent-tree replay --check`: saved runs as tests. */

import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { stringifyJson } from '../common/exact-json';
import { formatCount } from '../common/format-count';
import { CheckSession } from '../run/replay/check-session';
import { startRun } from '../run/run';
import type { RunFailure } from '../trace/events';
import { RUN_FILE_SUFFIX } from '../trace/store/file-format';
import { summarizeRun } from '../trace/summary';
import { escapeForTerminal } from '../trace/terminal-text';
import { ExitCode } from './exit-code';
import { loadReplaySource, type ReplayCommandOptions } from './replay-run';
import { formatRunFailure, printNotice, reportStalls, stopOnSignal } from './run-watch';

const CHECK_FAILURE_KINDS = new Set<RunFailure['kind']>([
  'differs',
  'userException',
  'agentFailed',
  'crashed',
  'noAgent',
]);

interface RecordingCheckResult extends Partial<ReturnType<typeof summarizeRun>> {
  file: string;
  /** `error` means that the check could not be made. */
  result: 'passed' | 'failed' | 'error';
  /** The blocked side effects. For a passed check, also what was not verified or was accepted. */
  notes?: string[];
}

function findRecordings(directory: string): string[] {
  return readdirSync(directory, { withFileTypes: true }).flatMap((entry) => {
    const path = join(directory, entry.name);
    if (!entry.isDirectory()) return entry.name.endsWith(RUN_FILE_SUFFIX) ? [path] : [];
    return entry.name.startsWith('.') || entry.name === 'node_modules' ? [] : findRecordings(path);
  });
}

function listDirectoryRecordings(path: string) {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return undefined;
  const files = findRecordings(path);
  if (files.length === 0) throw new Error(`There is no ${RUN_FILE_SUFFIX} file in ${path}.`);
  return files.sort();
}

async function checkRecording(
  file: string,
  options: ReplayCommandOptions,
  session: CheckSession,
): Promise<RecordingCheckResult> {
  const { source, base } = await loadReplaySource(file, options);
  const outcome = await session.check(source, async (plan) => {
    const run = startRun({ ...base, ...plan });
    reportStalls(run, (message) => printNotice(`agent-tree: ${file}: ${message}`));
    stopOnSignal(run);
    return run;
  });
  if (!outcome) throw new Error('The check was stopped.');
  const { failure, index, notes } = outcome;
  const result = !failure ? 'passed' : CHECK_FAILURE_KINDS.has(failure.kind) ? 'failed' : 'error';
  return { file, result, ...summarizeRun(index), failure, notes };
}

function printResult({ file, result, failure, notes = [] }: RecordingCheckResult) {
  const detail = failure ? `\n${formatRunFailure(failure, '').replace(/^/gm, '    ')}` : '';
  const noteLines = notes.map((note) => `\n    ${note}`).join('');
  process.stdout.write(
    escapeForTerminal(`${result === 'passed' ? '✓' : '✗'} ${file}${detail}${noteLines}\n`),
  );
}

export async function checkRecordings(path: string, options: ReplayCommandOptions) {
  const files = listDirectoryRecordings(path);
  const session = new CheckSession({ ignore: options.ignore, realTools: options.realTools });
  const checkOrReportError = (file: string) =>
    checkRecording(file, options, session).catch(
      ({ message }: Error): RecordingCheckResult => ({
        file,
        result: 'error',
        failure: { kind: 'badRequest', message },
      }),
    );
  const results = files
    ? await session.map(files, checkOrReportError)
    : [await checkRecording(path, options, session)];

  const passedCount = results.filter(({ result }) => result === 'passed').length;
  if (options.json) {
    const status = passedCount === results.length ? 'completed' : 'failed';
    process.stdout.write(`${stringifyJson(files ? { status, runs: results } : results[0], 2)}\n`);
  } else {
    results.forEach(printResult);
    if (files) process.stdout.write(`${passedCount} of ${formatCount(files.length, 'recording')} passed.\n`);
  }
  if (results.some(({ result }) => result === 'error')) return ExitCode.error;
  return passedCount === results.length ? ExitCode.success : ExitCode.failure;
}
