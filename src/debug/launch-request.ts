import { resolve } from 'node:path';
import { loadRunEnvironment } from '../environment/environment';
import { REHEARSAL_MESSAGE, type RunRequest } from '../run/api';
import { loadRecording } from '../run/replay/recording';
import { prepareIsolatedRun, prepareReplay } from '../run/replay/workflows';
import { createRouteToNode } from '../run/responders/isolated-run';
import type { Tree } from '../tree/model';
import type { LaunchConfig } from './launch-config';

export type LaunchRequest = Pick<
  RunRequest,
  'mode' | 'target' | 'only' | 'replay' | 'tools' | 'test' | 'allowSideEffects'
>;

/** Converts a launch configuration to the fields of a run request. */
export async function createLaunchRequest(
  { ref, projectRoot }: Tree,
  config: LaunchConfig,
): Promise<LaunchRequest> {
  const { replay, rehearse, only, message, sessionInputs } = config;
  if (replay) {
    const recording = await loadRecording(resolve(projectRoot, replay));
    const source = { recording, projectRoot, secrets: loadRunEnvironment(projectRoot).secrets };
    if (!only?.startsWith('/root')) return prepareReplay(source);
    return {
      ...prepareIsolatedRun(source, only, ref),
      mode: rehearse ? 'rehearsal' : 'live',
    };
  }
  if (!rehearse && !message?.trim()) throw new Error('Give a "message", or set "rehearse" to true.');
  const route = createRouteToNode(only ?? '');
  // A task source without a recording has no call to replay, so each call needs approval.
  const taskSource = config.confirmToolCalls && only ? { instance: only } : undefined;
  return {
    mode: rehearse ? 'rehearsal' : 'live',
    target: { kind: 'agent', ...ref, message: message || REHEARSAL_MESSAGE, sessionInputs },
    only: route.length > 0 ? { route, taskSource } : undefined,
  };
}
