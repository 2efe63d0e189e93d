import { chmodSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import {
  findEnvironmentPython,
  findInterpreter,
  findPythonsOnPath,
  getVenvPythonPath,
  locatePython,
} from '../../../src/environment/interpreter';
import { createTempDirectory } from '../../support/temp-directory';

function createEnvironments(...venvs: string[]) {
  const top = createTempDirectory({
    'repo/.git/HEAD': '',
    ...Object.fromEntries(venvs.map((venv) => [getVenvPythonPath(venv), ''])),
  });
  const getPythonPath = (venv) => getVenvPythonPath(join(top, venv));
  for (const venv of venvs) chmodSync(getPythonPath(venv), 0o755);
  return {
    project: join(top, 'repo/service'),
    top,
    python: getPythonPath,
    env: { PATH: dirname(getPythonPath('other')) },
  };
}

test("the repository's .venv comes before an active environment and PATH", () => {
  const { project, top, python, env } = createEnvironments('repo/.venv', 'active', 'other');
  const interpreter = findInterpreter(project, { ...env, VIRTUAL_ENV: join(top, 'active') });
  expect(interpreter).toEqual({ python: python('repo/.venv'), source: "the project's .venv" });
});

test('a .venv outside the repository is not used', () => {
  const { project, python, env } = createEnvironments('.venv', 'other');
  expect(findInterpreter(project, env)).toEqual({ python: python('other'), source: 'PATH' });
});

test('no interpreter is found without a Python', () => {
  const { project, env } = createEnvironments();
  expect(findInterpreter(project, env)).toBeUndefined();
});

test('a choice may be a command, an environment or a relative file', () => {
  const { top, python, env } = createEnvironments('mine', 'other');
  expect(locatePython('python', top, env)).toBe(python('other'));
  expect(locatePython('mine', top, env)).toBe(python('mine'));
  expect(locatePython(getVenvPythonPath('mine'), top, env)).toBe(python('mine'));
});

test("on Windows an environment may be conda's, and the Store's stub comes after the launcher", () => {
  const names = ['venv/Scripts/python.exe', 'conda/python.exe', 'WindowsApps/python', 'Windows/py'];
  const top = createTempDirectory(
    Object.fromEntries(
      names.flatMap((name) => [
        [name, ''],
        [`${name}.exe`, ''],
      ]),
    ),
  );
  for (const name of names) chmodSync(join(top, name), 0o755);
  expect(['venv', 'conda'].map((name) => findEnvironmentPython(join(top, name), 'win32'))).toEqual(
    names.slice(0, 2).map((name) => join(top, name)),
  );
  const PATH = ['WindowsApps', 'Windows'].map((name) => join(top, name)).join(delimiter);
  expect(findPythonsOnPath({ PATH }, 'win32').map(dirname)).toEqual(PATH.split(delimiter).reverse());
});
