// Runs before anything is installed, so packages are imported only after `installNpmPackages`.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { exitWithError, getToolPath, REPOSITORY_ROOT, runNpm, runProgram } from './tools.mjs';

/** Calls `runInstall` unless the stamp file in `directory` already contains `packageSpec`. */
async function installIfOutdated(directory, packageSpec, runInstall) {
  const stampPath = join(directory, '.installed');
  if (existsSync(stampPath) && readFileSync(stampPath, 'utf8') === packageSpec) return;
  await runInstall();
  writeFileSync(stampPath, packageSpec);
}

export async function findExecutable(name) {
  return (await import('which')).default.sync(name, { nothrow: true });
}

export function installNpmPackages() {
  return installIfOutdated(
    join(REPOSITORY_ROOT, 'node_modules'),
    readFileSync(join(REPOSITORY_ROOT, 'package-lock.json'), 'utf8'),
    () => {
      if (!runNpm('ci', '--ignore-scripts', '--no-audit', '--no-fund'))
        exitWithError('Could not install the npm packages.');
    },
  );
}

/** Bundles and loads the extension's module that creates virtual environments. */
async function loadVenvModule() {
  const outfile = getToolPath('venv.cjs');
  const { build } = await import('esbuild');
  await build({
    entryPoints: [join(REPOSITORY_ROOT, 'src/environment/venv.ts')],
    bundle: true,
    platform: 'node',
    outfile,
  });
  return createRequire(import.meta.url)(outfile);
}

async function createCondaEnvironment(prefix, requirement) {
  const conda =
    (await findExecutable('micromamba')) ??
    (await findExecutable('mamba')) ??
    (await findExecutable('conda'));
  const options = ['--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge'];
  return Boolean(conda) && runProgram(conda, ['create', ...options, requirement]);
}

/** Creates the venv `.tools/NAME` and installs `requirements`, or the newest SDK by default. */
export function installPython(name, requirements, pythonVersion) {
  const venv = getToolPath(name);
  const requirementText = requirements?.join(' ') ?? 'mistralai-agents';
  return installIfOutdated(
    venv,
    pythonVersion ? `${requirementText} python=${pythonVersion}` : requirementText,
    async () => {
      // An existing environment may have another Python version, and `ensureVenv` never replaces one.
      if (pythonVersion) rmSync(venv, { recursive: true, force: true });
      console.log(`Installing ${requirementText} in .tools/${name}`);
      const { ensureVenv, installPackages, installNewestSdk } = await loadVenvModule();
      const options = {
        pythonVersion,
        pythonHome: getToolPath(pythonVersion ? `python-${pythonVersion}` : 'python'),
        onStep: (step) => console.log(`  ${step}`),
      };
      try {
        await ensureVenv(venv, options);
        await (requirements ? installPackages(venv, requirements, options) : installNewestSdk(venv, options));
      } catch (error) {
        exitWithError(`Could not install ${requirementText}. ${error.message}`);
      }
    },
  );
}

/** The version is pinned because the editor tests depend on its DOM structure. */
export function installCodeServer(errorHint = '') {
  const packageSpec = 'code-server=4.114.0';
  return installIfOutdated(getToolPath('code-server'), packageSpec, async () => {
    if (!(await createCondaEnvironment(getToolPath('code-server'), packageSpec))) {
      exitWithError(
        `Could not install ${packageSpec}. It comes from conda-forge, through micromamba, on Linux and macOS.${errorHint}`,
      );
    }
  });
}

export async function installChromium() {
  const { findChromium } = await import('./chromium.mjs');
  if (findChromium()) return;
  const packages = ['chromium', 'fonts-dejavu-core', 'fonts-noto-color-emoji'];
  if (process.getuid?.() === 0 && runProgram('apt-get', ['update'])) {
    runProgram('apt-get', ['install', '--yes', '--no-install-recommends', ...packages]);
  }
  if (!findChromium())
    exitWithError('Could not install Chromium. Install it or Chrome, or set CHROMIUM to its path.');
}
