/** Records a run on the real SDK, and replays it. */
import { expect } from 'vitest';
import type { ReplayOptions } from '../../src/run/api';
import { planReplay, planRerun } from '../../src/run/replay/plan';
import { loadRecording } from '../../src/run/replay/recording';
import type { MockApi } from './mock-api';
import { launchRun } from './runs';

type Options = Parameters<typeof launchRun>[2];

export async function recordRun(main: string, api: MockApi, options: Options = {}) {
  const originalRun = launchRun({ 'main.py': main }, api, options);
  const end = await originalRun.run.ended;
  expect(end.failure).toBeUndefined();
  const recording = await loadRecording(originalRun.recordTo);
  const requests = api.requests.splice(0);
  api.paths.length = 0;

  const runAgain = async (source: string, runOptions: Options) => {
    const started = launchRun({ 'main.py': source }, api, runOptions);
    return { ...started, end: await started.run.ended };
  };
  return {
    ...originalRun,
    end,
    recording,
    requests,
    runAgain,
    replay: (source = main, overrides: Options = {}) =>
      runAgain(source, {
        ...planReplay(recording, originalRun.directory, overrides.secrets ?? []),
        ...overrides,
      }),
    rerun: (source = main, replay: Partial<ReplayOptions> = {}, overrides: Options = {}) =>
      runAgain(source, {
        ...planRerun({ recording, ...replay }, originalRun.directory, overrides.secrets ?? []),
        ...overrides,
      }),
  };
}

/** Returns the full content of every model request, in order, grouped by instance. */
export function getTranscript({
  getEvents,
  getSteps,
}: Pick<ReturnType<typeof launchRun>, 'getEvents' | 'getSteps'>) {
  const contents = new Map(getEvents('content').map(({ id, message, tools }) => [id, message ?? tools]));
  const calls: Record<string, unknown[]> = {};
  for (const { instance, request, end } of getSteps('model')) {
    const sent = [request!.tools!, ...request!.messages].map((id) => contents.get(id));
    calls[instance] = [...(calls[instance] ?? []), [request!.prefix?.count, sent, end?.answer]];
  }
  return calls;
}
