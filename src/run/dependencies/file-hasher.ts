import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createGitIgnoreFilter } from '../../project/find-python-files';
import { toProjectPath } from '../../project/paths';
import { readFromDisk } from '../../project/project-files';
import { getBasename, getDirname, joinPath } from '../../python/files';
import { RUN_FILE_SUFFIX } from '../../trace/store/file-format';

/** Used when the file's content at the time of the read is unknown. */
export const UNKNOWN_HASH = 'unknown';
/** Matches any content. Used when a call only tested that the file exists. */
export const PRESENT_HASH = 'present';
export const ABSENT_HASH = 'absent';
const HASH_LENGTH = 12;
const MAX_FILE_BYTES = 256 * 2 ** 20;
const ENVIRONMENT_FILE = /^\.env(\.|$)|\.env$/;

/** Latin-1 maps bytes to characters one to one. Content with a NUL byte is binary, as it is for git. */
function normalizeContent(content: Buffer) {
  if (content.includes(0)) return content;
  const text = content.toString('latin1').replace(/^\xEF\xBB\xBF/, '');
  return Buffer.from(text.replaceAll('\r\n', '\n'), 'latin1');
}

function findRepositoryRoot(directory: string): string | undefined {
  if (existsSync(joinPath(directory, '.git'))) return directory;
  return getDirname(directory) === directory ? undefined : findRepositoryRoot(getDirname(directory));
}

const hashContent = (content: Buffer | string) =>
  createHash('sha256').update(content).digest('hex').slice(0, HASH_LENGTH);

/** Hashes a project's data files. Paths are relative to the root, and a directory listing's ends with `/`. */
export class FileHasher {
  private readonly root: string;
  private readonly isGitIgnored: (path: string) => boolean;
  private readonly cache = new Map<string, { version: string; hash: string }>();

  constructor(projectRoot: string) {
    this.root = toProjectPath(projectRoot);
    const files = { read: readFromDisk };
    const repositoryFilter = createGitIgnoreFilter(findRepositoryRoot(this.root) ?? this.root, files);
    // A repository that ignores the whole project says nothing about which of its files matter.
    this.isGitIgnored = repositoryFilter(joinPath(this.root, ''))
      ? createGitIgnoreFilter(this.root, files)
      : repositoryFilter;
  }

  /** False for the environment, run files, git-ignored files and paths outside the project. */
  isTracked(path: string) {
    if (path.split(/[/\\]/).includes('..') || path.endsWith(RUN_FILE_SUFFIX)) return false;
    if (path === './') return true;
    const absolutePath = joinPath(this.root, path);
    if (ENVIRONMENT_FILE.test(getBasename(path)) || this.isGitIgnored(absolutePath)) return false;
    // A pattern such as `build/` matches only a directory.
    return path.endsWith('/') || !this.isGitIgnored(`${absolutePath}/`) || !existsSync(`${absolutePath}/`);
  }

  /** Whether `path` is a directory with no tracked file at any depth, which other checkouts lack. */
  isEmptyDirectory(path: string): boolean {
    try {
      return this.listDirectory(`${path}/`).every(
        (name) => name.endsWith('/') && this.isEmptyDirectory(`${path}/${name.slice(0, -1)}`),
      );
    } catch {
      return false;
    }
  }

  hashFile(path: string) {
    const absolutePath = joinPath(this.root, path);
    try {
      const stats = statSync(absolutePath, { throwIfNoEntry: false });
      if (!stats) return ABSENT_HASH;
      if (stats.isDirectory())
        return hashContent(path.endsWith('/') ? this.listDirectory(path).join('\n') : '/');
      if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return UNKNOWN_HASH;
      const version = `${stats.ctimeMs} ${stats.size}`;
      let cached = this.cache.get(path);
      if (cached?.version !== version) {
        cached = { version, hash: hashContent(normalizeContent(readFileSync(absolutePath))) };
        this.cache.set(path, cached);
      }
      return cached.hash;
    } catch {
      return UNKNOWN_HASH;
    }
  }

  /** Hidden entries and caches differ between checkouts of one commit. */
  private listDirectory(path: string) {
    const prefix = path === './' ? '' : path;
    return readdirSync(joinPath(this.root, path), { withFileTypes: true })
      .filter(({ name }) => !name.startsWith('.') && name !== '__pycache__')
      .map((entry) => entry.name.normalize() + (entry.isDirectory() ? '/' : ''))
      .filter((name) => this.isTracked(prefix + name))
      .sort();
  }
}
