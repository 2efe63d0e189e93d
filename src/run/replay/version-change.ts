import type { RunFailure } from '../../trace/events';
import type { RuntimeVersions } from '../failures';

const PACKAGES = [
  ['sdk', 'mistralai-agents'],
  ['runtime', 'runtime'],
] as const;

/** The runtime writes part of every model request, so an upgrade alone can make a replay differ. */
export function explainVersionChange(
  failure: RunFailure | undefined,
  recordedVersions: RuntimeVersions | undefined,
  installed: RuntimeVersions,
): RunFailure | undefined {
  if (failure?.kind !== 'differs' || !recordedVersions) return failure;
  const changed = PACKAGES.filter(
    ([key]) => recordedVersions[key] && installed[key] && recordedVersions[key] !== installed[key],
  );
  if (changed.length === 0) return failure;
  const formatVersions = (versions: RuntimeVersions) =>
    changed.map(([key, name]) => `${name} ${versions[key]}`).join(' and ');
  const change = `It was recorded with ${formatVersions(recordedVersions)}, and this Python has ${formatVersions(installed)}`;
  return { ...failure, message: `${failure.message} ${change}, which alone can cause a difference.` };
}
