import { existsSync } from 'node:fs';
import {
  type Files,
  getBasename,
  getDirname,
  isInsideDirectory,
  joinPath,
  pathExists,
} from '../python/files';
import { readFromDisk } from './project-files';
import { readPyproject } from './pyproject';

export interface EntryPoint {
  readonly file: string;
  readonly variable: string;
}

const diskFiles: Files = { read: readFromDisk };
const PROJECT_MARKERS = ['pyproject.toml', 'setup.py', 'setup.cfg'];
const WEAK_MARKERS = ['requirements.txt', '.venv', '.env', 'main.py', '.git'];

/**
 * The nearest ancestor of `file` with one of `PROJECT_MARKERS`; else the nearest with one of `WEAK_MARKERS`;
 * else the parent of its outermost package. The search stops at `workspaceFolder` or the repository root.
 */
export function findProjectRoot(file: string, workspaceFolder?: string): string {
  const containsAny = (directory: string, names: string[]) =>
    names.some((name) => existsSync(joinPath(directory, name)));
  const ancestors = [getDirname(file)];
  for (
    let directory = getDirname(file);
    directory !== workspaceFolder && !containsAny(directory, ['.git']);
  ) {
    if (getDirname(directory) === directory) break;
    directory = getDirname(directory);
    ancestors.push(directory);
  }
  const markedRoot = ancestors.find((directory) => containsAny(directory, PROJECT_MARKERS));
  if (markedRoot) return markedRoot;

  const nonPackageAncestors = ancestors.filter((directory) => !containsAny(directory, ['__init__.py']));
  const topDirectory = ancestors.at(-1) ?? getDirname(file);
  // Outside a workspace or repository, distant markers (such as `~/.env`) are ignored.
  const candidates =
    topDirectory === workspaceFolder || containsAny(topDirectory, ['.git'])
      ? nonPackageAncestors
      : nonPackageAncestors.slice(0, 2);
  const root = candidates.find(
    (directory) => getBasename(directory) !== 'src' && containsAny(directory, WEAK_MARKERS),
  );
  if (root) return root;
  if (topDirectory === workspaceFolder) return topDirectory;
  const nearest = nonPackageAncestors[0] ?? getDirname(file);
  return getBasename(nearest) === 'src' ? getDirname(nearest) : nearest;
}

/** `root` and its `src`, then the directories that Python adds when `file` runs as a script. */
export function getImportRoots(file: string, root: string, files: Files = diskFiles): string[] {
  let packageParent = getDirname(file);
  while (
    packageParent !== root &&
    isInsideDirectory(root, packageParent) &&
    pathExists(files, joinPath(packageParent, '__init__.py'))
  ) {
    packageParent = getDirname(packageParent);
  }
  return [...new Set([root, joinPath(root, 'src'), packageParent, getDirname(file)])];
}

/** The entry point in `pyproject.toml`, else `agent` in `main.py`. Undefined if that file does not exist. */
export function findEntryPoint(root: string, files: Files = diskFiles): EntryPoint | undefined {
  const [module = '', variable = 'agent'] = (readPyproject(root, files).entryPoint ?? 'main:agent').split(
    ':',
  );
  const stem = module.trim().replaceAll('.', '/');
  const file = [`${stem}/__init__.py`, `${stem}.py`, `src/${stem}/__init__.py`, `src/${stem}.py`]
    .map((name) => joinPath(root, name))
    .find((path) => pathExists(files, path));
  return file === undefined ? undefined : { file, variable: variable.trim() };
}
