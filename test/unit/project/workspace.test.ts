import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Workspace } from '../../../src/analysis/workspace';
import { getRelativePath, toProjectPath } from '../../../src/project/paths';
import { findEntryPoint, findProjectRoot } from '../../../src/project/project';
import { readFromDisk } from '../../../src/project/project-files';
import { loadTestParser } from '../../support/python';
import { createTempDirectory, writeFiles } from '../../support/temp-directory';

const parser = await loadTestParser();
const SDK_IMPORT = 'from sdk import Thing\n';

function openWorkspace(files: Record<string, string>, directories = ['']) {
  const rootDirectory = toProjectPath(createTempDirectory(files));
  const workspace = new Workspace(
    directories.map((directory) => rootDirectory + directory),
    parser,
    'sdk',
  );
  return {
    rootDirectory,
    workspace,
    listNames: () => workspace.getCandidates().map(({ file }) => getRelativePath(rootDirectory, file)),
  };
}

describe('candidates', () => {
  test('are the files that reach the package: the entry point first, tests last', () => {
    const { listNames } = openWorkspace({
      'a_test.py': SDK_IMPORT,
      'crew/__init__.py': 'from .team import *',
      'crew/team.py': 'try:\n    import sdk.things as t\nexcept ImportError: pass',
      'main.py': 'from crew import (\n    agent,\n)',
      'one_line.py': 'import os; x = 1; import sdk',
      'unrelated.py': 'import os  \nsdk = 1',
    });
    expect(listNames()).toEqual(['main.py', 'crew/__init__.py', 'crew/team.py', 'one_line.py', 'a_test.py']);
  });

  test('leave out environments and what git ignores', () => {
    const { listNames } = openWorkspace({
      '.gitignore': 'build/\r\n*_old.py\r\n',
      'build/a.py': SDK_IMPORT,
      'a_old.py': SDK_IMPORT,
      'kept/.gitignore': '!b_old.py',
      'kept/b_old.py': SDK_IMPORT,
      'py312/pyvenv.cfg': '',
      'py312/lib/a.py': SDK_IMPORT,
      '.venv/a.py': SDK_IMPORT,
    });
    expect(listNames()).toEqual(['kept/b_old.py']);
  });

  test('come from every directory, each with its own root', () => {
    const { rootDirectory, workspace } = openWorkspace(
      { 'a/x/t.py': SDK_IMPORT, 'b/t.py': SDK_IMPORT, 'c/t.py': SDK_IMPORT },
      ['/a', '/b'],
    );
    expect(workspace.getCandidates().map(({ root }) => root)).toEqual([
      `${rootDirectory}/a`,
      `${rootDirectory}/b`,
    ]);
  });

  test('include a file that is opened before its create event, unless it is skipped', () => {
    const { rootDirectory, workspace, listNames } = openWorkspace({ '.gitignore': 'build/' });
    expect(listNames()).toEqual([]);
    writeFiles(rootDirectory, { 'new/main.py': SDK_IMPORT, 'build/main.py': SDK_IMPORT });
    workspace.setOverlay(`${rootDirectory}/new/main.py`, SDK_IMPORT);
    workspace.setOverlay(`${rootDirectory}/build/main.py`, SDK_IMPORT);
    const candidates = workspace.getCandidates();
    expect(listNames()).toEqual(['new/main.py']);
    workspace.setOverlay(`${rootDirectory}/build/main.py`, `${SDK_IMPORT}x = 1`);
    expect(workspace.getCandidates()).toBe(candidates);
  });

  test('follow unsaved text and the disk', () => {
    const { rootDirectory, workspace, listNames } = openWorkspace({ 'a.py': '' });
    expect(listNames()).toEqual([]);
    workspace.setOverlay(`${rootDirectory}/a.py`, SDK_IMPORT);
    const before = workspace.getCandidates();
    workspace.setOverlay(`${rootDirectory}/a.py`, `${SDK_IMPORT}x = 1`);
    expect(workspace.getCandidates()).toBe(before);

    expect(workspace.files.read(`${rootDirectory}/new/b.py`)).toBeUndefined();
    writeFiles(rootDirectory, { 'new/b.py': SDK_IMPORT });
    workspace.invalidatePath(`${rootDirectory}/new`);
    expect(listNames()).toEqual(['a.py', 'new/b.py']);
    rmSync(`${rootDirectory}/new`, { recursive: true });
    workspace.invalidatePath(`${rootDirectory}/new`);
    workspace.setOverlay(`${rootDirectory}/a.py`, undefined);
    expect(listNames()).toEqual([]);
  });
});

test.each<[string, string[], string]>([
  ['p/src/k/a.py', ['p/pyproject.toml', 'p/src/k/main.py'], '/p'],
  ['p/k/a.py', ['p/k/__init__.py', 'p/k/main.py', 'p/requirements.txt'], '/p'],
  ['p/q/a.py', ['p/main.py'], '/p'],
  ['p/q/a.py', [], ''],
])('the root of %s beside %j is %j', (file, others, root) => {
  const { rootDirectory } = openWorkspace(Object.fromEntries([file, ...others].map((name) => [name, ''])));
  expect(findProjectRoot(`${rootDirectory}/${file}`, rootDirectory)).toBe(rootDirectory + root);
});

test.each([
  ['\ufeff[tool.mistralai.agents]\r\nentrypoint = "k.app:root"\r\n', '/src/k/app.py', 'root'],
  ['tool.mistralai = { agents = { entrypoint = "k.app" } }', '/src/k/app.py', 'agent'],
  ['[project]', '/main.py', 'agent'],
  ['[tool.mis', '/main.py', 'agent'],
])('the entry point of %j is %s:%s', (pyproject, file, variable) => {
  const { rootDirectory } = openWorkspace({ 'pyproject.toml': pyproject, 'main.py': '', 'src/k/app.py': '' });
  expect(findEntryPoint(rootDirectory)).toEqual({ file: rootDirectory + file, variable });
});

test('a file past the size limit is rejected with its name', () => {
  const rootDirectory = toProjectPath(createTempDirectory({ 'big.py': new Uint8Array(17 * 2 ** 20) }));
  expect(() => readFromDisk(`${rootDirectory}/big.py`)).toThrow(/big\.py is larger than 16 MB/);
});
