import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod';
import { tryParseJson } from '../common/json-or-text';
import { truncateToLine } from '../common/truncate-to-line';
import type { StaleChoice } from '../run/api';
import { acceptChanges } from '../run/replay/accept-changes';
import { findRecordingProjectRoot, type ReplayPlan } from '../run/replay/plan';
import { loadRecording, type Recording } from '../run/replay/recording';
import {
  mergeTestOptions,
  prepareIsolatedRun,
  prepareReplay,
  prepareRerun,
  withSubagentModel,
} from '../run/replay/workflows';
import { rerecordRun, watchAndRecordRun } from './record-run';
import { createBaseRequest } from './run-defaults';
import type { CommonOptions } from './run-options';
import { canPrompt } from './run-prompts';
import { parseStubs } from './run-request';
import { printNotice } from './run-watch';

const grantedApprovalSchema = z.object({ approved: z.literal(true) });

export interface ReplayCommandOptions extends CommonOptions {
  check?: boolean;
  liveOnChange?: boolean;
  from?: string;
  result?: string;
  only?: string;
  model?: string;
  stub?: string[];
  stale?: StaleChoice;
  ignore?: string[];
  realTools?: boolean;
  recordAgain?: boolean;
}

/** Returns the recording with its project, and the parts of a request that `options` determine. */
export async function loadReplaySource(path: string, options: ReplayCommandOptions) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory())
    throw new Error(`${path} is a directory. Add --check to check the recordings in it.`);
  if (!stats) throw new Error(`There is no file at ${path}.`);
  const recording = await loadRecording(path);
  const projectRoot = findRecordingProjectRoot(recording, process.cwd());
  const base = createBaseRequest(projectRoot, options);
  return { source: { recording, projectRoot, secrets: base.secrets }, base };
}

function parseStartingPoint({ from, result }: ReplayCommandOptions) {
  if (from === undefined) return undefined;
  if (result === undefined) return { step: from };
  const output = tryParseJson(result);
  if (output === undefined) throw new Error(`--result is not JSON. Text needs quotes: '"some text"'.`);
  return { step: from, result: { output } };
}

function checkFlags(recording: Recording, { from, result, only, model, record }: ReplayCommandOptions) {
  if (result !== undefined && from === undefined) throw new Error('--result needs --from.');
  if (model !== undefined && only === undefined) throw new Error('--model needs --only.');
  if (record !== undefined && resolve(record) === resolve(recording.path)) {
    throw new Error(
      '--record would overwrite the recording that is being replayed. Use --record-again for that.',
    );
  }
}

/** The instance that `--only` names: by its path, or by its node as for `run`. */
function findInstance({ instances }: Recording, name: string) {
  const children = [...instances.values()].map(({ start }) => start).filter(({ task }) => task !== undefined);
  const matches = children.filter(({ instance, node }) => instance === name || node === name);
  if (matches[0] && matches.length === 1) return matches[0].instance;
  const choices = (matches.length > 0 ? matches : children).map(({ instance }) => instance);
  const problem =
    matches.length > 0 ? `${name} ran more than once.` : `The recording has no subagent ${name}.`;
  throw new Error(
    choices.length > 0 ? `${problem} Choose from: ${truncateToLine(choices.join(', '), 400)}` : problem,
  );
}

/**
 * Requires `--approve` if the recording granted an approval, since denying it by default would change the
 * run.
 */
function checkApprovals({ steps, header }: Recording, { approve }: ReplayCommandOptions) {
  if (approve || header.mode === 'rehearsal' || header.program?.args || canPrompt()) return;
  for (const { start, end } of steps.values()) {
    if (start.kind === 'approval' && grantedApprovalSchema.safeParse(end?.output).success) {
      throw new Error(
        `The recorded run allowed ${start.name}, and there is no terminal to ask in. Give --approve all or --approve none.`,
      );
    }
  }
}

export async function replayRun(path: string, options: ReplayCommandOptions) {
  const { source: openedSource, base } = await loadReplaySource(path, options);
  const { recording } = openedSource;
  const { stale, only, model } = options;
  checkFlags(recording, options);
  const test = mergeTestOptions(recording, options);
  const source = { ...openedSource, test, tools: parseStubs(options.stub) };
  const runPlan = (plan: ReplayPlan) => watchAndRecordRun({ ...base, ...plan }, options);

  if (only !== undefined) {
    const plan = prepareIsolatedRun(source, findInstance(recording, only));
    return (await runPlan(withSubagentModel(plan, model))).exitCode;
  }
  if (options.recordAgain) {
    checkApprovals(recording, options);
    return (await rerecordRun(source, base, options)).exitCode;
  }
  if (!options.liveOnChange && options.from === undefined) {
    if (options.stub)
      throw new Error(
        '--stub needs --only, --live-on-change, --from or --record-again. A plain replay serves every result.',
      );
    if (test.realTools) printNotice('This replay runs your Python tools for real.');
    const { end, exitCode } = await runPlan(prepareReplay(source));
    const acceptance =
      options.realTools && end.status === 'completed' && (await acceptChanges(recording, end));
    if (acceptance) printNotice(acceptance);
    return exitCode;
  }
  const { plan, getFallbackPlan } = prepareRerun(source, {
    from: parseStartingPoint(options),
    onStale: stale && (async () => stale),
  });
  const { end, exitCode } = await runPlan(plan);
  const fallbackPlan = getFallbackPlan(end);
  if (!fallbackPlan) return exitCode;
  printNotice('Running in full.');
  return (await runPlan(fallbackPlan)).exitCode;
}
