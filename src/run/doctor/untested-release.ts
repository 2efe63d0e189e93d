import type { RunEvent, RunEventOfType } from '../../trace/events';

/** The SDK and runtime that the test suite runs with no double. */
const TESTED_RELEASES = [{ sdk: '1.1.0rc11', runtime: '0.1.10' }];

const isHeader = (event: RunEvent): event is RunEventOfType<'run'> => event.type === 'run';

/** If `events` begin a run on an untested release: a key for that release, and a sentence that says so. */
export function findUntestedRelease(events: readonly RunEvent[]) {
  const { sdk, runtime } = events.find(isHeader)?.versions ?? {};
  if (
    !sdk ||
    !runtime ||
    TESTED_RELEASES.some((release) => release.sdk === sdk && release.runtime === runtime)
  )
    return undefined;
  return {
    key: `${sdk}_${runtime}`,
    message: `Agent Tree was not tested with mistralai-agents ${sdk} on runtime ${runtime}.`,
  };
}
