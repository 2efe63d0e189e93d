import { type Dirent, readdirSync } from 'node:fs';
import ignore, { type Ignore } from 'ignore';
import { type Files, getDirname, isInsideDirectory, joinPath, splitPath, tryReadFile } from '../python/files';

interface IgnoreFile {
  /** Ends with a slash. */
  readonly directory: string;
  readonly rules: Ignore;
}

const SKIPPED_DIRECTORIES = new Set(['node_modules', '__pycache__', 'site-packages', 'dist-packages']);
const ENVIRONMENT_MARKERS = new Set(['pyvenv.cfg', 'conda-meta']);

/**
 * The `.py` files under `rootDirectory`, except git-ignored files, hidden directories and Python
 * environments. `subpath`, a file or directory inside it, restricts the search.
 */
export function findPythonFiles(rootDirectory: string, files: Files, subpath = rootDirectory): string[] {
  const pythonFiles: string[] = [];
  const visitDirectory = (directory: string, parentRules: readonly IgnoreFile[]) => {
    const entries = readDirectoryEntries(directory);
    if (directory !== rootDirectory && entries.some((entry) => ENVIRONMENT_MARKERS.has(entry.name))) return;
    const hasRules = entries.some((entry) => entry.name === '.gitignore');
    const rules = hasRules ? [loadIgnoreFile(directory, files), ...parentRules] : parentRules;
    for (const entry of entries) {
      const path = joinPath(directory, entry.name);
      if (subpath !== rootDirectory && !isInsideDirectory(path, subpath) && !isInsideDirectory(subpath, path))
        continue;
      if (!entry.isDirectory()) {
        if (entry.name.endsWith('.py') && !isIgnored(path, rules)) pythonFiles.push(path);
      } else if (
        !entry.name.startsWith('.') &&
        !SKIPPED_DIRECTORIES.has(entry.name) &&
        !isIgnored(`${path}/`, rules)
      ) {
        visitDirectory(path, rules);
      }
    }
  };
  visitDirectory(rootDirectory, []);
  return pythonFiles;
}

/**
 * Tests absolute paths under `rootDirectory` against its `.gitignore` files. A directory path must end with
 * `/`.
 */
export function createGitIgnoreFilter(rootDirectory: string, files: Files) {
  const ignoreFiles = new Map<string, IgnoreFile>();
  return (path: string) => {
    const rules: IgnoreFile[] = [];
    let directory = rootDirectory;
    for (const name of splitPath(path.slice(rootDirectory.length))) {
      const ignoreFile = ignoreFiles.get(directory) ?? loadIgnoreFile(directory, files);
      ignoreFiles.set(directory, ignoreFile);
      rules.unshift(ignoreFile);
      directory = joinPath(directory, name);
      if (isIgnored(directory === path ? path : `${directory}/`, rules)) return true;
    }
    return false;
  };
}

export function isTestFile(path: string, root: string): boolean {
  const directories = getDirname(path).slice(root.length);
  return /\/(test_[^/]*|[^/]*_test|tests|conftest)\.py$/.test(path) || /(^|\/)tests?(\/|$)/.test(directories);
}

function readDirectoryEntries(directory: string): Dirent[] {
  try {
    return readdirSync(directory, { withFileTypes: true });
  } catch {
    // An unreadable or just deleted directory is treated as empty.
    return [];
  }
}

function loadIgnoreFile(directory: string, files: Files): IgnoreFile {
  const rules = ignore({ allowRelativePaths: true }).add(
    tryReadFile(files, joinPath(directory, '.gitignore')) ?? '',
  );
  return { directory: joinPath(directory, ''), rules };
}

/** The innermost file that has a rule for the path decides. */
function isIgnored(path: string, innermostFirst: readonly IgnoreFile[]): boolean {
  for (const { directory, rules } of innermostFirst) {
    const { ignored, unignored } = rules.test(path.slice(directory.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}
