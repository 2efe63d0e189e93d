/** Verifies each feature on an installation by its behaviour, with no key and no network. */
import { mkdtemp, rm } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { version } from '../../../package.json';
import { getErrorMessage } from '../../common/error-message';
import { detectRelease } from '../../tree/releases';
import { compareConstructors, readConstructors } from './constructors';
import { FEATURE_CHECKS, recordRun } from './feature-checks';
import type { DoctorReport, FeatureCheckResult } from './report';
import { type Installation, SampleProject, type SampleRun } from './sample-project';

const MAX_CONCURRENT_RUNS = 4;
export const CHECK_COUNT = Object.keys(FEATURE_CHECKS).length + 1;

/** Throws when there is nothing to check: Python does not start, or the SDK does not import. */
export async function runDoctor(
  installation: Installation,
  onResult?: (result: FeatureCheckResult) => void,
): Promise<DoctorReport> {
  const directory = await mkdtemp(join(tmpdir(), 'agent-tree-doctor-'));
  try {
    const { constructors, ...versions } = await readInstallation(installation, directory);
    const release = detectRelease({ getVersion: () => versions.sdk });
    const limit = pLimit(Math.min(availableParallelism(), MAX_CONCURRENT_RUNS));
    const createProject = () => new SampleProject(directory, installation, !release.supportsToolContext);
    let recordedRun: Promise<SampleRun> | undefined;
    const getRecordedRun = () => {
      recordedRun ??= recordRun(createProject());
      return recordedRun;
    };
    const runCheck = async (feature: string, check: () => Promise<void>) => {
      const result: FeatureCheckResult = await limit(check).then(
        () => ({ feature, status: 'pass' }),
        (error: unknown) => ({ feature, status: 'fail', message: getErrorMessage(error) }),
      );
      onResult?.(result);
      return result;
    };
    const checks = await Promise.all([
      ...Object.entries(FEATURE_CHECKS).map(([feature, check]) =>
        runCheck(feature, () => check(createProject(), getRecordedRun)),
      ),
      runCheck('fields', async () => {
        const differences = compareConstructors(constructors, release.id);
        if (differences.length > 0) throw new Error(differences.join(' '));
      }),
    ]);
    installation.signal?.throwIfAborted();
    return { agentTree: version, platform: `${process.platform} ${process.arch}`, ...versions, checks };
  } finally {
    await rm(directory, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function readInstallation(installation: Installation, directory: string) {
  const { importError, ...report } = await readConstructors(installation, directory).catch((error) => {
    installation.signal?.throwIfAborted();
    throw new Error(
      `Cannot run ${installation.python}. The Agents SDK needs Python 3.12 to 3.14. ${getErrorMessage(error)}`,
    );
  });
  if (importError === undefined) return report;
  const problem = report.sdk
    ? `mistralai-agents ${report.sdk} fails to import`
    : 'mistralai-agents is not installed';
  throw new Error(`${problem} in ${installation.python} (Python ${report.python}). ${importError}`);
}
