import { existsSync } from 'node:fs';
import * as z from 'zod';
import { chooseRun, finishRun } from './choose-run';
import { confirmRecordedProgram, resolveRecording } from './resolve-recording';
import type { ReplayServices } from './services';

const ORIGINS_KEY = 'replayOrigins';
const MAX_ORIGINS = 50;
const originsSchema = z.array(z.tuple([z.string(), z.string()])).catch([]);

const readOrigins = ({ context }: ReplayServices) =>
  originsSchema.parse(context.workspaceState.get(ORIGINS_KEY));

export function saveReplayOrigin(services: ReplayServices, replayPath: string, origin: string) {
  void services.context.workspaceState.update(
    ORIGINS_KEY,
    [[replayPath, origin], ...readOrigins(services)].slice(0, MAX_ORIGINS),
  );
}

/**
 * Returns the recording from which the run at `path` was replayed, since a replay may stop early, or else
 * `path`.
 */
export function getReplayOrigin(services: ReplayServices, path: string) {
  const origin = new Map(readOrigins(services)).get(path);
  return origin && existsSync(origin) ? origin : path;
}

/** Returns the complete recording that a command targets, or undefined if the user cancels. */
export async function chooseRecording(services: ReplayServices, argument: unknown, title: string) {
  const selectedPath = await chooseRun(services.runs, argument, title);
  if (selectedPath === undefined) return undefined;
  const path = getReplayOrigin(services, selectedPath);
  await finishRun(services.runs, path);
  const source = await resolveRecording(services, path);
  return (await confirmRecordedProgram(services, source)) ? source : undefined;
}
