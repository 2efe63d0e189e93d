import { withFileLock } from '../../common/file-lock';
import type { RunEvent, RunEventOfType } from '../../trace/events';
import { getCalleeNames } from '../dependencies/read-only';
import type { Recording } from './recording';
import { copyRecording } from './save-test';

/**
 * Stores the new dependencies of changed calls whose real results equalled the recorded ones, so that the
 * next check passes without executing them. `end` is that of a replay which passed. Returns a message, if any.
 */
export async function acceptChanges({ path, header, steps }: Recording, end: RunEventOfType<'runEnd'>) {
  const accepted = new Map(Object.entries(end.verification?.accepted ?? {}));
  if (accepted.size === 0) return undefined;
  const updateEvent = (event: RunEvent): RunEvent => {
    if (event.type === 'run' && event.id !== header.id)
      throw new Error(`${path} was replaced during the check.`);
    if (event.type === 'runEnd') return { ...event, writtenFiles: end.writtenFiles };
    if (event.type !== 'stepEnd' || !accepted.has(event.step)) return event;
    return { ...event, dependencies: accepted.get(event.step) };
  };
  await withFileLock(path, () => copyRecording(path, path, updateEvent));
  const calls = [...steps.values()].filter(({ start }) => accepted.has(start.step));
  const names = new Set(calls.flatMap(({ start }) => getCalleeNames(start)));
  return `Accepted the changes to ${[...names].join(', ')}: the results are equal. The recording was updated.`;
}
