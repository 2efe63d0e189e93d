/** The evaluator's only access to the file system. Paths are absolute, with forward slashes. */
export interface Files {
  /**
   * Returns the text without a BOM and with its original line endings, or undefined if `path` does not exist.
   * Throws if the file exists but is unreadable: a `FileSizeError` if it is too large.
   */
  read(path: string): string | undefined;
}

export function getDirname(path: string): string {
  const directory = path.slice(0, Math.max(path.lastIndexOf('/'), 0));
  return /^([a-z]:)?$/.test(directory) ? `${directory}/` : directory;
}

export function getBasename(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function joinPath(directory: string, name: string): string {
  return directory.endsWith('/') ? directory + name : `${directory}/${name}`;
}

export function isInsideDirectory(directory: string, path: string): boolean {
  return path === directory || path.startsWith(joinPath(directory, ''));
}

/** `/`, `c:/`, or the `//` of a network share. */
export const PATH_ANCHOR = /^([a-z]:|\/(?=\/[^/]))?\//i;

export function splitPath(path: string): string[] {
  return path.split('/').filter((segment) => segment !== '' && segment !== '.');
}

/** Resolves `path` against `directory`, and removes `.` and `..` segments. */
export function resolvePath(directory: string, path: string): string {
  const absolutePath = PATH_ANCHOR.test(path) ? path : joinPath(directory, path);
  const anchor = PATH_ANCHOR.exec(absolutePath)?.[0] ?? '';
  return splitPath(absolutePath.slice(anchor.length)).reduce(
    (resolvedPath, segment) =>
      segment === '..' ? getDirname(resolvedPath) : joinPath(resolvedPath, segment),
    anchor.toLowerCase(),
  );
}

/** Returns undefined for an unreadable file. The read error is reported where the file is imported. */
export function tryReadFile(files: Files, path: string): string | undefined {
  try {
    return files.read(path);
  } catch {
    return undefined;
  }
}

/** An unreadable file counts as existing. */
export function pathExists(files: Files, path: string): boolean {
  try {
    return files.read(path) !== undefined;
  } catch {
    return true;
  }
}
