import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import which from 'which';

export type Environment = Record<string, string | undefined>;

export interface Interpreter {
  /** Symbolic links are kept, since following one leads out of a virtual environment. */
  python: string;
  /** Where the choice came from, as the end of "Python from ...". */
  source: string;
}

/**
 * System interpreters: on Windows it may only open the Store, and on macOS it is 3.9 or offers to install
 * Xcode.
 */
const SYSTEM_STUB: Partial<Record<NodeJS.Platform, RegExp>> = {
  win32: /[\\/]WindowsApps[\\/]/i,
  darwin: /^\/usr\/bin\//,
};

export function getVenvPythonPath(venv: string, platform = process.platform): string {
  return join(venv, platform === 'win32' ? 'Scripts/python.exe' : 'bin/python');
}

/** The Python of a virtual environment or of a conda one, which on Windows has it at the top. */
export function findEnvironmentPython(directory: string, platform = process.platform): string | undefined {
  const conda = platform === 'win32' ? [join(directory, 'python.exe')] : [];
  return [getVenvPythonPath(directory, platform), ...conda].find(existsSync);
}

/** Every program of these names on PATH, in their order. Node cannot start a batch file, such as a pyenv shim. */
export function findExecutables(names: string[], env: Environment = process.env): string[] {
  const options = { path: env.PATH, pathExt: '.EXE', all: true, nothrow: true } as const;
  return names.flatMap((name) => which.sync(name, options) ?? []);
}

/** Sorted so that system stubs come last. */
export function findPythonsOnPath(env: Environment = process.env, platform = process.platform): string[] {
  const defaultNames = platform === 'win32' ? ['python', 'py'] : ['python3', 'python'];
  const isStub = (python: string) => Number(SYSTEM_STUB[platform]?.test(python) ?? false);
  return findExecutables([...defaultNames, 'python3.12', 'python3.13', 'python3.14'], env).sort(
    (a, b) => isStub(a) - isStub(b),
  );
}

/** Resolves `input`: a command name, an environment or a file, relative to `baseDirectory` or `~`. */
export function locatePython(input: string, baseDirectory: string, env: Environment = process.env): string {
  const path = resolve(
    baseDirectory,
    input.replace(/^~(?=[\\/])/, homedir).replace(/^\$\{workspaceFolder\}/, '.'),
  );
  return (
    findEnvironmentPython(path) ?? (/[\\/]/.test(input) ? path : (findExecutables([input], env)[0] ?? input))
  );
}

/** A member of a monorepo shares the `.venv` at the top of its repository. */
function findNearestVenv(directory: string): string | undefined {
  const venv = join(directory, '.venv');
  if (findEnvironmentPython(venv)) return venv;
  const isTopDirectory = dirname(directory) === directory || existsSync(join(directory, '.git'));
  return isTopDirectory ? undefined : findNearestVenv(dirname(directory));
}

/** Returns the default interpreter of `projectRoot`, without running it. */
export function findInterpreter(
  projectRoot: string,
  env: Environment = process.env,
): Interpreter | undefined {
  const venvs = [
    [env.UV_PROJECT_ENVIRONMENT, 'UV_PROJECT_ENVIRONMENT'],
    [findNearestVenv(resolve(projectRoot)), "the project's .venv"],
    [env.VIRTUAL_ENV, 'VIRTUAL_ENV'],
  ] as const;
  for (const [venv, source] of venvs) {
    const python = venv && findEnvironmentPython(resolve(projectRoot, venv));
    if (python) return { python, source };
  }
  const [python] = findPythonsOnPath(env);
  return python ? { python, source: 'PATH' } : undefined;
}
