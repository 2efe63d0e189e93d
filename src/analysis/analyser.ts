import { isTestFile } from '../project/find-python-files';
import { findEntryPoint } from '../project/project';
import { readPyproject } from '../project/pyproject';
import type { Evaluation } from '../python/evaluation';
import { type Files, getBasename } from '../python/files';
import type { SourceError, Tree, TreeRef } from '../tree/model';
import { toSourceSpan } from '../tree/read/extraction-context';
import { type FileOptions, FileTrees } from '../tree/read/file-trees';
import { listRoots } from '../tree/read/list-roots';
import type { Workspace } from './workspace';

interface FileAnalysis {
  /** Undefined after a dependency has changed. */
  latest: FileTrees | undefined;
  lastValid: FileTrees | undefined;
}

/** The trees of a workspace. Only the files that a change affects are evaluated again. */
export class Analyser {
  private readonly analysesByFile = new Map<string, FileAnalysis>();
  private listedFiles: string[] = [];

  constructor(readonly workspace: Workspace) {}

  /** Overrides the content of `file` with unsaved `text`. Undefined removes the overlay. */
  setOverlay(file: string, text: string | undefined): void {
    this.workspace.setOverlay(file, text);
    this.invalidateDependents(file);
  }

  /** Call when the file or directory `path` is created, changed or deleted on disk. */
  invalidate(path: string): void {
    this.workspace.invalidatePath(path);
    this.invalidateDependents(path);
  }

  readText(file: string): string | undefined {
    return this.workspace.files.read(file);
  }

  /** Entry points, other trees, unattached subagents, then tests. A tree is the same object until it may have changed. */
  analyse(): Tree[] {
    const files = new Set(this.workspace.getCandidates().map(({ file }) => file));
    const formerCandidates = this.listedFiles.filter((file) => !files.has(file));
    for (const file of formerCandidates) {
      // A syntax error in an import statement can hide that the file uses the SDK.
      if (this.getEvaluation(file).modules.get(file)?.errors.length) files.add(file);
      else this.analysesByFile.delete(file);
    }
    this.listedFiles = [...files];
    return this.listTrees(this.listedFiles);
  }

  /** The trees of one file, those that it imports included, without looking at the rest of the workspace. */
  getFileTrees(file: string): Tree[] {
    return this.listTrees([file]);
  }

  /** Also finds unlisted trees: an alias of an agent, or a builder that is called elsewhere. */
  findTree({ file, variable }: TreeRef): Tree | undefined {
    const fileTrees = this.getDisplayedTrees(file);
    const root = fileTrees.findRoot(variable);
    return root && fileTrees.getTree(root, this.hasSourceErrors(file));
  }

  /** The trees of `refs` with the file contents in `texts`. Does not change the analyser's state. */
  previewTrees(texts: ReadonlyMap<string, string>, refs: readonly TreeRef[]): (Tree | undefined)[] {
    const files: Files = { read: (path) => texts.get(path) ?? this.readText(path) };
    const treesByFile = new Map<string, FileTrees>();
    return refs.map(({ file, variable }) => {
      const trees =
        treesByFile.get(file) ??
        this.evaluateFileTrees(file, { ...this.workspace.getEvaluationOptions(file), files });
      treesByFile.set(file, trees);
      const root = trees.findRoot(variable);
      return root && trees.getTree(root, trees.evaluation.errors.length > 0);
    });
  }

  getEvaluation(file: string): Evaluation {
    return this.getLatestTrees(file).evaluation;
  }

  /** Whether some version of `file` and its imports was evaluated without source errors. */
  hasValidVersion(file: string): boolean {
    return this.getDisplayedTrees(file).evaluation.errors.length === 0;
  }

  /** The read and parse errors of `files`, their imports and their `pyproject.toml`. */
  getSourceErrors(
    files: readonly string[] = this.workspace.getCandidates().map(({ file }) => file),
  ): SourceError[] {
    const errors = new Map<string, SourceError>();
    for (const file of files) {
      const evaluation = this.getEvaluation(file);
      for (const { code, span, message } of evaluation.errors) {
        errors.set(`${span.file}:${span.start}`, { code, span: toSourceSpan(evaluation, span), message });
      }
    }
    const roots = new Set(files.map((file) => this.workspace.getProjectRoot(file)));
    return [
      ...errors.values(),
      ...[...roots].flatMap((root) => readPyproject(root, this.workspace.files).syntaxError ?? []),
    ];
  }

  private listTrees(files: string[]): Tree[] {
    return listRoots(
      files.map((file) => this.getDisplayedTrees(file)),
      this.workspace.files,
    ).map(({ source, root }) => source.getTree(root, this.hasSourceErrors(source.file)));
  }

  private hasSourceErrors(file: string): boolean {
    return this.getEvaluation(file).errors.length > 0;
  }

  private getDisplayedTrees(file: string): FileTrees {
    const latest = this.getLatestTrees(file);
    return this.analysesByFile.get(file)?.lastValid ?? latest;
  }

  private getLatestTrees(file: string): FileTrees {
    const cached = this.analysesByFile.get(file);
    if (cached?.latest) return cached.latest;
    const latest = this.evaluateFileTrees(file, this.workspace.getEvaluationOptions(file));
    this.analysesByFile.set(file, {
      latest,
      lastValid: latest.evaluation.errors.length > 0 ? cached?.lastValid : latest,
    });
    return latest;
  }

  private evaluateFileTrees(file: string, options: FileOptions): FileTrees {
    const entry = findEntryPoint(options.root, options.files);
    return new FileTrees(file, options, {
      entryVariable: entry?.file === file ? entry.variable : undefined,
      testFile: isTestFile(file, options.root),
    });
  }

  private invalidateDependents(path: string): void {
    const isPyproject = getBasename(path) === 'pyproject.toml';
    for (const cached of this.analysesByFile.values()) {
      if (isPyproject || cached.latest?.dependsOn(path)) cached.latest = undefined;
    }
  }
}
