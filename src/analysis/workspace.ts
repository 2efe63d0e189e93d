import { findPythonFiles, isTestFile } from '../project/find-python-files';
import { findEntryPoint, findProjectRoot, getImportRoots } from '../project/project';
import { ProjectFiles, readFileHead } from '../project/project-files';
import type { EvaluationOptions } from '../python/evaluation';
import { getBasename, getDirname, isInsideDirectory, pathExists, tryReadFile } from '../python/files';
import type { PythonParser } from '../python/syntax/parser';
import { SDK_BEHAVIOUR } from './sdk-behaviour';

export interface CandidateFile {
  readonly file: string;
  readonly root: string;
  readonly isTest: boolean;
}

const IMPORT = /(?:^|[:;])[ \t]*(?:from[ \t]+[^\s]+[ \t]+)?import\b[ \t]*(?:\([^)]*|(?:.*\\\r?\n)*.*)/gm;
const WORD = /[\p{L}\p{N}_]+/gu;

/** Indexes the Python files in `directories`, and finds those that transitively import `packageName`. */
export class Workspace {
  readonly files = new ProjectFiles();
  /** For each file, the words of its import statements. */
  private importedNames: Map<string, ReadonlySet<string>> | undefined;
  private cachedCandidates: readonly CandidateFile[] | undefined;
  private readonly rootsByDirectory = new Map<string, string>();

  constructor(
    private readonly directories: readonly string[],
    private readonly parser: PythonParser,
    private readonly packageName: string,
  ) {}

  /** Entry points first and tests last. Returns the same array until it is invalidated. */
  getCandidates(): readonly CandidateFile[] {
    this.cachedCandidates ??= this.findCandidates();
    return this.cachedCandidates;
  }

  /** Every Python file that is not skipped, regardless of its imports. */
  listPythonFiles(): string[] {
    return [...this.getImportIndex().keys()];
  }

  getEvaluationOptions(
    file: string,
  ): Pick<EvaluationOptions, 'files' | 'parser' | 'root' | 'importRoots' | 'library'> {
    const { files, parser } = this;
    const root = this.getProjectRoot(file);
    return { files, parser, root, importRoots: getImportRoots(file, root, files), library: SDK_BEHAVIOUR };
  }

  setOverlay(path: string, text: string | undefined): void {
    const isNewOverlay = text !== undefined && !this.files.hasOverlay(path);
    this.files.setOverlay(path, text);
    // The watcher's create event can arrive after the file is opened, or never.
    if (isNewOverlay && path.endsWith('.py') && !this.importedNames?.has(path)) this.invalidatePath(path);
    const before = this.importedNames?.get(path);
    if (before) {
      const after = this.readImportedNames(path);
      if (after.size === before.size && [...after].every((word) => before.has(word))) return;
      this.importedNames?.set(path, after);
    }
    if (before || getBasename(path) === 'pyproject.toml') this.cachedCandidates = undefined;
  }

  /** Call when the file or directory `path` is created, changed or deleted on disk. */
  invalidatePath(path: string): void {
    this.files.invalidate(path);
    this.rootsByDirectory.clear();
    this.cachedCandidates = undefined;
    if (!this.importedNames) return;
    const affectsDirectory = ['.gitignore', 'pyvenv.cfg'].includes(getBasename(path));
    const changedPath = affectsDirectory ? getDirname(path) : path;
    const before = path.endsWith('.py')
      ? [path]
      : [...this.importedNames.keys()].filter((file) => isInsideDirectory(changedPath, file));
    for (const file of before) this.importedNames.delete(file);
    for (const directory of this.directories) {
      if (isInsideDirectory(directory, changedPath))
        this.indexDirectory(this.importedNames, directory, changedPath);
    }
    for (const file of before) if (!this.importedNames.has(file)) this.parser.evictFile(file);
  }

  getProjectRoot(file: string): string {
    const cached = this.rootsByDirectory.get(getDirname(file));
    if (cached) return cached;
    const [innermost] = this.directories
      .filter((directory) => isInsideDirectory(directory, file))
      .sort((a, b) => b.length - a.length);
    const root = findProjectRoot(file, innermost);
    this.rootsByDirectory.set(getDirname(file), root);
    return root;
  }

  private indexDirectory(
    importedNames: Map<string, ReadonlySet<string>>,
    directory: string,
    subpath?: string,
  ): void {
    for (const file of findPythonFiles(directory, this.files, subpath))
      importedNames.set(file, this.readImportedNames(file));
  }

  private readImportedNames(file: string): ReadonlySet<string> {
    const text = tryReadFile(this.files, file) ?? (pathExists(this.files, file) ? readFileHead(file) : '');
    return new Set(text.match(IMPORT)?.join(' ').match(WORD));
  }

  private getImportIndex(): Map<string, ReadonlySet<string>> {
    if (!this.importedNames) {
      this.importedNames = new Map();
      for (const directory of this.directories) this.indexDirectory(this.importedNames, directory);
    }
    return this.importedNames;
  }

  private findCandidates(): CandidateFile[] {
    const candidates = [...findTransitiveImporters(this.packageName, this.getImportIndex())]
      .sort()
      .map((file) => {
        const root = this.getProjectRoot(file);
        return { file, root, isTest: isTestFile(file, root) };
      });
    const roots = new Set(candidates.map(({ root }) => root));
    const entryFiles = new Set([...roots].map((root) => findEntryPoint(root, this.files)?.file));
    const getSortRank = ({ file, isTest }: CandidateFile) => (entryFiles.has(file) ? 0 : isTest ? 2 : 1);
    return candidates.sort((a, b) => getSortRank(a) - getSortRank(b));
  }
}

/** Files that transitively import `packageName`. Matches modules by base name, so it may over-approximate. */
function findTransitiveImporters(
  packageName: string,
  importedNames: Map<string, ReadonlySet<string>>,
): Set<string> {
  const importers = new Map<string, string[]>();
  for (const [file, words] of importedNames) {
    for (const word of words) importers.get(word)?.push(file) ?? importers.set(word, [file]);
  }
  const importingFiles = new Set<string>();
  const names = new Set([packageName]);
  for (const name of names) {
    for (const file of importers.get(name) ?? []) {
      importingFiles.add(file);
      const stem = getBasename(file).slice(0, -'.py'.length);
      names.add(stem === '__init__' ? getBasename(getDirname(file)) : stem);
    }
  }
  return importingFiles;
}
