/**
 * The only way to replace a file: the new content is complete on disk before it is renamed into place.
 * `write-file-atomic` and `atomically` both ignore a short write, which is how a full disk first shows.
 */
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as delay, setImmediate } from 'node:timers/promises';
import { promisify } from 'node:util';
import { getErrorMessage } from './error-message';

type Content = string | Uint8Array;

export interface WriteOptions {
  /** The permissions of a new file. An existing file keeps its own. */
  mode?: number;
  /** False skips the flush to disk, for a file that can be rebuilt. */
  fsync?: boolean;
}

const MAX_RENAME_ATTEMPTS = 50;
const RENAME_RETRY_MS = 100;

/** The file that a write to `path` reaches, through symbolic links. It need not exist; its directory must. */
export function resolveWriteTarget(path: string): string {
  if (fs.statSync(path, { throwIfNoEntry: false })) return fs.realpathSync.native(path);
  const directory = fs.realpathSync.native(dirname(path));
  return fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()
    ? resolveWriteTarget(resolve(directory, fs.readlinkSync(path)))
    : join(directory, basename(path));
}

/** A temporary file in the directory of its target. Always `dispose` it. */
class StagedFile {
  readonly targetPath: string;
  private readonly temporaryPath: string;
  private readonly original: fs.Stats | undefined;
  readonly descriptor: number;
  private isOpen = true;

  constructor(path: string, mode = 0o666) {
    this.targetPath = resolveWriteTarget(path);
    this.original = fs.statSync(this.targetPath, { throwIfNoEntry: false });
    if (this.original && !this.original.isFile()) throw new Error('The path is not a regular file.');
    // A rename ignores the permissions of the file that it replaces.
    if (this.original) fs.accessSync(this.targetPath, fs.constants.W_OK);
    this.temporaryPath = join(dirname(this.targetPath), `.agent-tree-${randomUUID()}.tmp`);
    this.descriptor = fs.openSync(this.temporaryPath, 'wx', this.original?.mode ?? mode);
  }

  /** After a short write, the next one either continues or reports the cause. */
  write(content: Content) {
    const bytes = typeof content === 'string' ? Buffer.from(content) : content;
    for (let offset = 0; offset < bytes.length; ) {
      const byteCount = fs.writeSync(this.descriptor, bytes, offset);
      if (byteCount === 0) throw new Error(`Only ${offset} of ${bytes.length} bytes were written.`);
      offset += byteCount;
    }
  }

  close() {
    if (this.original) {
      try {
        fs.fchownSync(this.descriptor, this.original.uid, this.original.gid);
      } catch {
        // Only a privileged user may give a file to another owner.
      }
      fs.fchmodSync(this.descriptor, this.original.mode);
    }
    this.isOpen = false;
    fs.closeSync(this.descriptor);
  }

  commit() {
    fs.renameSync(this.temporaryPath, this.targetPath);
  }

  dispose() {
    if (this.isOpen) fs.closeSync(this.descriptor);
    fs.rmSync(this.temporaryPath, { force: true });
  }
}

const createWriteError = (path: string, cause: unknown, outcome = 'Nothing was changed.') =>
  new Error(`Cannot write ${path}: ${getErrorMessage(cause).replace(/\.$/, '')}. ${outcome}`, { cause });

/** Replaces or creates all of `files`, or none. */
export function writeFilesAtomically(
  files: readonly { path: string; content: Content }[],
  { mode, fsync = true }: WriteOptions = {},
): void {
  const stagedFiles: StagedFile[] = [];
  const stageFile = (path: string, content: Content) => {
    const file = new StagedFile(path, mode);
    stagedFiles.push(file);
    file.write(content);
    if (fsync) fs.fsyncSync(file.descriptor);
    file.close();
    return file;
  };
  const committed: { file: StagedFile; backup?: StagedFile }[] = [];
  let currentPath = '';
  try {
    const replacements = files.map(({ path, content }, index) => {
      currentPath = path;
      // Backups are staged first too, so that a rollback needs no disk space.
      const needsBackup = index < files.length - 1 && fs.existsSync(path);
      const file = stageFile(path, content);
      return { path, file, backup: needsBackup ? stageFile(path, fs.readFileSync(path)) : undefined };
    });
    for (const replacement of replacements) {
      currentPath = replacement.path;
      replacement.file.commit();
      committed.push(replacement);
    }
  } catch (error) {
    const changedPaths = committed.flatMap(({ file, backup }) => {
      try {
        if (backup) backup.commit();
        else fs.rmSync(file.targetPath);
        return [];
      } catch {
        return [file.targetPath];
      }
    });
    const outcome = changedPaths.length > 0 ? `Could not restore ${changedPaths.join(', ')}.` : undefined;
    throw createWriteError(currentPath, error, outcome);
  } finally {
    for (const file of stagedFiles) file.dispose();
  }
}

export function writeFileAtomically(path: string, content: Content, options?: WriteOptions): void {
  writeFilesAtomically([{ path, content }], options);
}

/** Windows renames nothing over a file while another process reads it. */
async function commitWithRetry(file: StagedFile) {
  for (let attempt = 1; ; attempt++) {
    try {
      return file.commit();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EPERM' || attempt === MAX_RENAME_ATTEMPTS) throw error;
      await delay(RENAME_RETRY_MS);
    }
  }
}

/** For content that is too large for one string. An error of `produce` is passed on, and changes nothing. */
export async function writeChunksAtomically(
  path: string,
  produce: (write: (chunk: Content) => void) => Promise<unknown>,
  { mode, fsync = true }: WriteOptions = {},
): Promise<void> {
  const guardWrite = <Result>(operation: () => Result) => {
    try {
      return operation();
    } catch (error) {
      throw createWriteError(path, error);
    }
  };
  const file = guardWrite(() => new StagedFile(path, mode));
  const finishFile = async () => {
    if (fsync) await promisify(fs.fsync)(file.descriptor);
    file.close();
    await commitWithRetry(file);
  };
  try {
    await produce((chunk) => guardWrite(() => file.write(chunk)));
    await finishFile().catch((error: unknown) => Promise.reject(createWriteError(path, error)));
  } finally {
    file.dispose();
  }
}

/** Writes what `source` yields, such as a read stream. */
export function writeStreamAtomically(path: string, source: AsyncIterable<Content>, options?: WriteOptions) {
  const copyChunks = async (write: (chunk: Content) => void) => {
    for await (const chunk of source) {
      write(chunk);
      // `source` may never wait, and must not block the event loop.
      await setImmediate();
    }
  };
  return writeChunksAtomically(path, copyChunks, options);
}
