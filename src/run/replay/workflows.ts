/**
 * Re-run, record again and run alone, for every front end; check-session.ts has the check. Each function throws
 * before anything runs if the recording is unsuitable. The front end starts the plan and displays the run.
 */
import { withFileLock } from '../../common/file-lock';
import type { RunEventOfType, TestOptions } from '../../trace/events';
import type { Secret } from '../../trace/masking/secrets';
import type { TreeRef } from '../../tree/model';
import type { ReplayOptions, RunRequest } from '../api';
import { planFullRun, planIsolatedRun, planReplay, planRerun, type ReplayPlan } from './plan';
import type { Recording } from './recording';
import { replaceRecording } from './replace-recording';

/** A recording, the project that it is repeated in, and the user's overrides. */
export interface ReplaySource {
  recording: Recording;
  projectRoot: string;
  secrets: Secret[];
  /** Replaces the options stored in the recording. */
  test?: TestOptions;
  /** Added to the tool modes stored in the recording. */
  tools?: RunRequest['tools'];
}

const applyOverrides = (plan: ReplayPlan, { test, tools }: ReplaySource): ReplayPlan => ({
  ...plan,
  test: test ?? plan.test,
  tools: tools ? { ...plan.tools, ...tools } : plan.tools,
});

const createFullRunPlan = (source: ReplaySource) =>
  applyOverrides(planFullRun(source.recording, source.projectRoot, source.secrets), source);

/** Adds `overrides` to the options stored in `recording`. */
export function mergeTestOptions({ header: { test } }: Recording, overrides: TestOptions): TestOptions {
  return {
    ignore: [...new Set([...(test?.ignore ?? []), ...(overrides.ignore ?? [])])],
    realTools: overrides.realTools ?? test?.realTools,
  };
}

export const prepareReplay = (source: ReplaySource) =>
  applyOverrides(planReplay(source.recording, source.projectRoot, source.secrets), source);

/** Whether a re-run ended because the user chose a full run instead. It then has no result to report or keep. */
export const needsFullRun = ({ failure }: RunEventOfType<'runEnd'>) => failure?.kind === 'runInFull';

export function prepareRerun(source: ReplaySource, options: Omit<ReplayOptions, 'recording'>) {
  const { recording, projectRoot, secrets } = source;
  return {
    plan: applyOverrides(planRerun({ recording, ...options }, projectRoot, secrets), source),
    /** Returns the plan to start next, if `plan` ended with `end` and must be followed by a full run. */
    getFallbackPlan: (end: RunEventOfType<'runEnd'>) =>
      needsFullRun(end) ? createFullRunPlan(source) : undefined,
  };
}

export function prepareRecordAgain(source: ReplaySource) {
  const { path } = source.recording;
  const plan = createFullRunPlan(source);
  return {
    plan,
    /**
     * Locks the recording while `awaitRun` runs `plan` into `createRunPath`, and then replaces it.
     * `rejection` says why the recording was kept instead.
     */
    replaceAfterRun: <Result>(createRunPath: string, awaitRun: () => Promise<Result>) =>
      withFileLock(path, async () => {
        const result = await awaitRun();
        return { result, rejection: await replaceRecording(path, createRunPath, plan.test ?? {}) };
      }),
  };
}

/** Sets the model of the subagent that `request` runs in isolation. */
export const withSubagentModel = <Request extends Pick<RunRequest, 'only'>>(
  request: Request,
  model: string | undefined,
): Request => ({ ...request, only: request.only && { ...request.only, model } });

/** `root` is the agent to start if the recording is of the user's own program. */
export function prepareIsolatedRun(source: ReplaySource, instance: string, root?: TreeRef) {
  const { recording, projectRoot, secrets } = source;
  return applyOverrides(planIsolatedRun(recording, instance, projectRoot, secrets, root), source);
}
