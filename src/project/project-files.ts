import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { getErrorMessage } from '../common/error-message';
import { type Files, getBasename } from '../python/files';
import { FileSizeError } from '../python/limits';

const MAX_FILE_MEGABYTES = 16;
const utf8 = new TextDecoder();

/** Reads a file as `Files.read` does, with no cache. */
export function readFromDisk(path: string): string | undefined {
  const stats = statIfExists(path);
  if (!stats?.isFile()) return undefined;
  if (stats.size > MAX_FILE_MEGABYTES * 2 ** 20) {
    throw new FileSizeError(
      `${getBasename(path)} is larger than ${MAX_FILE_MEGABYTES} MB, the analysis limit`,
    );
  }
  return utf8.decode(readFileSync(path));
}

/**
 * The first 64 KiB of `path`, or '' on an error. Used to find the imports of a file that exceeds the size
 * limit.
 */
export function readFileHead(path: string): string {
  try {
    const head = Buffer.alloc(2 ** 16);
    const descriptor = openSync(path, 'r');
    const length = readSync(descriptor, head);
    closeSync(descriptor);
    return utf8.decode(head.subarray(0, length));
  } catch {
    return '';
  }
}

function statIfExists(path: string) {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (error instanceof Error && 'code' in error && error.code === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Cached file contents, overlaid with the unsaved text of open editors. */
export class ProjectFiles implements Files {
  private readonly overlays = new Map<string, string>();
  private readonly diskCache = new Map<string, string | undefined | Error>();

  read(path: string): string | undefined {
    const overlay = this.overlays.get(path);
    if (overlay !== undefined) return overlay;
    try {
      if (!this.diskCache.has(path)) this.diskCache.set(path, readFromDisk(path));
    } catch (error) {
      // Errors are cached like contents, so that a change on disk is detected.
      this.diskCache.set(path, error instanceof Error ? error : new Error(getErrorMessage(error)));
    }
    const cached = this.diskCache.get(path);
    if (cached instanceof Error) throw cached;
    return cached;
  }

  hasOverlay(path: string): boolean {
    return this.overlays.has(path);
  }

  /** Overrides the content of `path` with unsaved `text`. Undefined removes the overlay. */
  setOverlay(path: string, text: string | undefined): void {
    if (text === undefined) this.overlays.delete(path);
    else this.overlays.set(path, text);
    this.diskCache.delete(path);
  }

  /** Call when the file or directory `path` changes on disk. */
  invalidate(path: string): void {
    if (this.diskCache.delete(path)) return;
    for (const file of this.diskCache.keys()) if (file.startsWith(`${path}/`)) this.diskCache.delete(file);
  }
}
