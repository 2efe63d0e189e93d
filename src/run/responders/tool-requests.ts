/** Matches the names in `RunRequest.tools` with the tools of a run. */
import { ALL_TOOLS } from '../../trace/tool-mode-lookup';
import { normalizeToolName } from '../../tree/tool-ids';
import type { RunRequest } from '../api';
import { StubCheck } from './stub-check';

/** `request` with its tool modes keyed as steps are named: `client.refund` becomes `refund`. */
export function normalizeToolModes(request: RunRequest): RunRequest {
  const entries = Object.entries(request.tools ?? {}).map(([name, mode]) => [normalizeToolName(name), mode]);
  return { ...request, tools: Object.fromEntries(entries) };
}

/** The recorded modes that matched no tool in the recorded run, which need not match now either. */
function listUnusedRecordedModes({ replay, only }: RunRequest) {
  const recording = replay?.recording ?? only?.taskSource?.recording;
  if (!recording) return [];
  const { header, instances } = recording;
  const declaredNames = [...instances.values()].flatMap(({ start }) => start.declares?.tools ?? []);
  return Object.keys(header.tools ?? {}).filter((name) => !declaredNames.includes(normalizeToolName(name)));
}

/** Empty if `request` has no stub or tool mode, or if it executes no tool. */
export function createStubChecks(request: RunRequest): StubCheck[] {
  const names = Object.entries(request.tools ?? {}).flatMap(([name, { mode }]) =>
    mode === 'real' || name === ALL_TOOLS ? [] : name,
  );
  if (names.length === 0 || request.mode === 'replay') return [];
  const optionalTools = [...(request.optionalTools ?? []), ...listUnusedRecordedModes(request)];
  return [new StubCheck(names, { ...request, optionalTools })];
}
