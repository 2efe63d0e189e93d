import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const REPOSITORY_ROOT = fileURLToPath(new URL('..', import.meta.url));
export const EDITOR_RERUNS_FILE = join(REPOSITORY_ROOT, 'test-results/editor-reruns.txt');
export const IS_WINDOWS = process.platform === 'win32';

/** Returns a path in `.tools`, the git-ignored directory that `npm start` and `npm test` install into. */
export const getToolPath = (...parts) => join(REPOSITORY_ROOT, '.tools', ...parts);
export const getToolPythonPath = (name) =>
  getToolPath(name, IS_WINDOWS ? 'Scripts/python.exe' : 'bin/python');

/** Runs `program` in the repository root and returns whether it exited with 0. */
export function runProgram(program, args, options) {
  return spawnSync(program, args, { cwd: REPOSITORY_ROOT, stdio: 'inherit', ...options }).status === 0;
}

/** Runs npm's JavaScript entry point, because `npm` is a batch file on Windows. */
export const runNpm = (...args) => runProgram(process.execPath, [process.env.npm_execpath, ...args]);

export function exitWithError(message) {
  console.error(`\n${message}`);
  process.exit(1);
}
