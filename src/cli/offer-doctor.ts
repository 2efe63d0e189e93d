import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { findUntestedRelease } from '../run/doctor/untested-release';
import type { RunEvent } from '../trace/events';

/** Returns a line that suggests `doctor`, for the first run on each untested release. */
export function takeDoctorOffer(events: readonly RunEvent[]): string | undefined {
  const release = findUntestedRelease(events);
  if (!release) return undefined;
  const marker = join(
    envPaths('agent-tree', { suffix: '' }).data,
    'doctor-offered',
    encodeURIComponent(release.key),
  );
  try {
    // `mkdirSync` returns undefined when the directory exists.
    if (mkdirSync(marker, { recursive: true }) === undefined) return undefined;
  } catch {
    // A read-only data directory only means that the next run makes the offer again.
  }
  return `${release.message} To verify each feature, with no key and no network, run: agent-tree doctor`;
}
