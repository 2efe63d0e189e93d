// Copies test/support/sdk-double into the venvs that hold a released runtime.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { getToolPath, IS_WINDOWS, REPOSITORY_ROOT } from './tools.mjs';

/** By venv name. `sdkVersion` is what the double reports as the version of `mistralai-agents`. */
export const RELEASED_VENVS = {
  released: { runtimeVersion: '0.1.56', sdkVersion: '1.2.1', extras: ['pytest', 'debugpy'] },
  'released-1.1': {
    runtimeVersion: '0.1.28',
    sdkVersion: '1.1.0',
    extras: ['pytest'],
    pythonVersion: '3.14',
  },
};

function findSitePackages(venv) {
  if (IS_WINDOWS) return join(venv, 'Lib/site-packages');
  const python = readdirSync(join(venv, 'lib')).find((name) => name.startsWith('python'));
  return join(venv, 'lib', python, 'site-packages');
}

function listSources(directory, base) {
  if (!existsSync(directory)) return [];
  const paths = readdirSync(directory, { recursive: true }).filter((path) => path.endsWith('.py'));
  return paths.map((path) => relative(base, join(directory, path)));
}

/** An unchanged file keeps its modification time, which a warm start compares. */
function writeIfChanged(path, text) {
  if (existsSync(path) && readFileSync(path, 'utf8') === text) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** Called on every test run, because another checkout may have written to `.tools`. */
export function refreshSdkDouble() {
  const source = join(REPOSITORY_ROOT, 'test/support/sdk-double');
  const paths = listSources(source, source);
  for (const [name, { sdkVersion }] of Object.entries(RELEASED_VENVS)) {
    const target = findSitePackages(getToolPath(name));
    for (const path of paths) writeIfChanged(join(target, path), readFileSync(join(source, path), 'utf8'));
    const installedPaths = ['agents', 'vibe_agents'].flatMap((directory) =>
      listSources(join(target, 'mistralai', directory), target),
    );
    for (const path of installedPaths) if (!paths.includes(path)) rmSync(join(target, path), { force: true });
    writeIfChanged(
      join(target, `mistralai_agents-${sdkVersion}.dist-info/METADATA`),
      `Metadata-Version: 2.1\nName: mistralai-agents\nVersion: ${sdkVersion}\n`,
    );
  }
}
