import { normalize, relative, resolve, sep } from 'node:path';

/** The canonical form of a path: absolute, with forward slashes and a lower-case drive letter. */
export function toProjectPath(nativePath: string): string {
  return resolve(nativePath)
    .replaceAll(sep, '/')
    .replace(/^[A-Z]:/, (drive) => drive.toLowerCase());
}

export function toNativePath(path: string): string {
  return normalize(path);
}

/** `path` relative to `directory`, with forward slashes, for display and storage. */
export function getRelativePath(directory: string, path: string): string {
  return relative(directory, path).replaceAll(sep, '/');
}
