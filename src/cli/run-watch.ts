/** Starts a run, displays its progress and prints its result. */
import { stringifyJson } from '../common/exact-json';
import type { Run, RunRequest } from '../run/api';
import { RerunMetrics } from '../run/replay/rerun-metrics';
import { needsFullRun } from '../run/replay/workflows';
import { startRun } from '../run/run';
import type { RunEventOfType, RunFailure } from '../trace/events';
import { renderNotices, renderTotals } from '../trace/render-tree';
import { RunIndex } from '../trace/run-index';
import { MODE_NAMES } from '../trace/span-text';
import { summarizeRun } from '../trace/summary';
import { escapeForTerminal } from '../trace/terminal-text';
import { ExitCode } from './exit-code';
import { takeDoctorOffer } from './offer-doctor';
import { createLineDisplay, createQuietDisplay, createTreeDisplay } from './run-display';
import type { CommonOptions } from './run-options';
import { askAboutStaleState, handleUserInput, Prompter } from './run-prompts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/**
 * Failure kinds that always exit with 1. Most others exit with 1 after a model call, and otherwise with 2.
 */
const RUN_FAILURE_KINDS = new Set<RunFailure['kind']>([
  'agentFailed',
  'keyRejected',
  'budget',
  'crashed',
  'differs',
  'timeout',
]);
const COMMAND_ERROR_KINDS = new Set<RunFailure['kind']>([
  'badRequest',
  'deadlock',
  'staleState',
  'secretMissing',
]);

export const printNotice = (text: string) => process.stderr.write(`${escapeForTerminal(text)}\n`);

function createDisplay(index: RunIndex, request: RunRequest, json: boolean | undefined) {
  if (json) return createQuietDisplay();
  // The user's program owns stdout, and may prompt on it.
  if (request.target.kind !== 'agent') return createLineDisplay(index, process.stderr);
  return process.stdout.isTTY ? createTreeDisplay(index) : createLineDisplay(index, process.stdout);
}

function getExitCode({ status, failure }: RunEventOfType<'runEnd'>, index: RunIndex) {
  if (status === 'completed') return ExitCode.success;
  if (failure && COMMAND_ERROR_KINDS.has(failure.kind)) return ExitCode.error;
  const hasExecuted = !failure || index.totals.modelCalls > 0 || RUN_FAILURE_KINDS.has(failure.kind);
  return hasExecuted ? ExitCode.failure : ExitCode.error;
}

function printSummary(
  end: RunEventOfType<'runEnd'>,
  index: RunIndex,
  request: RunRequest,
  notices: string[],
) {
  if (index.instances.size === 0 && end.failure) return;
  const isUserProgram = request.target.kind !== 'agent';
  const heading = `${MODE_NAMES[request.mode]} ${end.status}: ${renderTotals(index)}`;
  const answer = end.text && !isUserProgram ? ['', end.text] : [];
  const text = ['', heading, ...renderNotices(index), ...notices, ...answer].join('\n');
  if (isUserProgram) printNotice(text);
  else process.stdout.write(`${escapeForTerminal(text)}\n`);
}

const SETUP_HINT = `Name a Python that has the SDK with --python, or make one in the project:
  uv venv --python 3.12 && uv pip install mistralai-agents`;

/** Formats a failure with its traceback, diff and suggested fix. */
export function formatRunFailure(
  { kind, message, traceback, diff, names = [] }: RunFailure,
  prefix = 'agent-tree: ',
) {
  const lines = [prefix + message];
  if (traceback && (kind === 'userException' || kind === 'sdkImport')) lines.unshift(traceback.trimEnd());
  if (diff) lines.push(diff);
  if (kind === 'noPython' || kind === 'pythonTooOld' || kind === 'noSdk') lines.push(SETUP_HINT);
  if (kind === 'staleState') {
    lines.push(
      ...names.map((call) => `  ${call}`),
      'Choose with --stale again, --stale full or --stale ignore.',
    );
  }
  return lines.join('\n');
}

/** Calls `print` once for each stall. */
export function reportStalls(run: Run, print: (message: string) => void) {
  let previous: string | undefined;
  run.onChange(() => {
    if (run.stallMessage && run.stallMessage !== previous) print(run.stallMessage);
    previous = run.stallMessage;
  });
}

/** Ctrl+C stops the run, and the command then ends as it does after any other. */
export function stopOnSignal(run: Run) {
  const stopRun = () => run.stop();
  for (const signal of SIGNALS) process.once(signal, stopRun);
  void run.ended.then(() => {
    for (const signal of SIGNALS) process.off(signal, stopRun);
  });
}

function printModeNotice({ mode, replay }: RunRequest) {
  if (mode === 'rehearsal')
    printNotice("Rehearsal: no model, tool or hook is called. Your file's top-level code does run.");
  if (mode === 'live' && replay)
    printNotice('Re-run: what differs from the recording goes live, and may spend tokens and call tools.');
}

export async function watchRun(request: RunRequest, options: CommonOptions) {
  const index = new RunIndex();
  const savings = new RerunMetrics();
  const { replay } = request;
  const onStale = replay?.onStale ?? ((stalePrompt) => askAboutStaleState(prompter, stalePrompt));
  printModeNotice(request);
  // The user's program inherits standard input, and exceeding the budget only warns.
  const userProgramOptions: Partial<RunRequest> = {
    inheritStdin: true,
    budget: request.budget && { ...request.budget, onExceeded: 'warn' },
  };
  const run = startRun({
    ...request,
    ...(request.target.kind !== 'agent' && userProgramOptions),
    replay: replay && { ...replay, onStale },
  });
  const display = createDisplay(index, request, options.json);
  const prompter: Prompter = new Prompter(display);
  const isRerun = request.mode === 'live' && replay !== undefined;
  const differences: RunEventOfType<'difference'>[] = [];
  let doctorOffer: string | undefined;
  run.onEvents((events) => {
    doctorOffer ??= takeDoctorOffer(events);
    for (const event of events) {
      index.add(event);
      savings.add(event);
      display.showEvent(event);
      if (event.type === 'difference') differences.push(event);
      if (event.type === 'notice' && event.kind === 'budget') printNotice(`agent-tree: ${event.text}`);
    }
  });
  reportStalls(run, (message) => {
    const resume = display.suspend();
    printNotice(`agent-tree: ${message}`);
    resume();
  });
  handleUserInput(run, index, prompter, options);

  stopOnSignal(run);
  const end = await run.ended;
  prompter.close();
  display.close();
  if (doctorOffer) printNotice(doctorOffer);
  const result = { end, exitCode: getExitCode(end, index) };
  if (needsFullRun(end)) return result;
  if (options.json) {
    const replaySummary = replay && { differences, live: savings.live, served: savings.served };
    process.stdout.write(`${stringifyJson({ ...summarizeRun(index), ...replaySummary }, 2)}\n`);
  } else
    printSummary(
      end,
      index,
      request,
      isRerun ? [...differences.map(({ text }) => text), ...savings.formatSummary()] : [],
    );
  if (end.failure) printNotice(formatRunFailure(end.failure));
  if (request.target.kind !== 'agent' && index.instances.size === 0 && !end.failure) {
    printNotice(
      'agent-tree: the program started no agent. To run an agent that it declares, give a message with -m.',
    );
  }
  if (options.record === undefined) printNotice(`Saved to ${request.recordTo}`);
  return result;
}
