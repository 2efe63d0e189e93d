import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { installNewestSdk } from '../../../src/environment/venv';
import { createTempDirectory } from '../../support/temp-directory';

/** Runs `installNewestSdk` with a `uv` script that logs its arguments and exits with `exitCode`. */
function installWithMockUv(exitCode: number) {
  const scripts = {
    'bin/uv': `#!/bin/sh\necho "$@" >> "$0.log"\necho "No solution found"\nexit ${exitCode}\n`,
    '.venv/bin/python': '#!/bin/sh\necho 1.2.1\n',
  };
  const directory = createTempDirectory(scripts);
  for (const path of Object.keys(scripts)) chmodSync(join(directory, path), 0o755);
  vi.stubEnv('PATH', `${join(directory, 'bin')}${delimiter}${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  return {
    version: installNewestSdk(join(directory, '.venv'), { pythonHome: directory, onStep() {} }),
    readLog: () => readFileSync(join(directory, 'bin/uv.log'), 'utf8'),
  };
}

// The mock is a shell script.
const posixTest = test.runIf(process.platform !== 'win32');

posixTest('the SDK is installed with the bashkit extra', async () => {
  const { version, readLog } = installWithMockUv(0);
  expect(await version).toBe('1.2.1');
  expect(readLog()).toContain('--upgrade mistralai-agents[bashkit]');
});

posixTest('a failed installation is reported, and not retried with pre-release dependencies', async () => {
  const { version, readLog } = installWithMockUv(1);
  await expect(version).rejects.toThrow('No solution found');
  expect(readLog()).not.toContain('--prerelease');
});
