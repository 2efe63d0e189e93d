import { Analyser } from '../analysis/analyser';
import { getDiagnostics } from '../analysis/diagnostics';
import { getInstalledSdk } from '../analysis/installed-sdk';
import { resolveProgram } from '../analysis/open-trees';
import { splitProgram } from '../analysis/split-program';
import { Workspace } from '../analysis/workspace';
import { toProjectPath } from '../project/paths';
import { TreePacker } from '../protocol/tree-packer';
import { diffTree, type PackedTree } from '../protocol/tree-patch';
import { getDirname, isInsideDirectory } from '../python/files';
import type { PythonParser } from '../python/syntax/parser';
import type { Tree, TreeNode, TreeRef } from '../tree/model';
import { getDeclaration } from '../tree/read/declarations';
import { addInstalledRelease } from '../tree/releases';
import { checkTree } from '../tree/rules/check';
import type { RuleFinding } from '../tree/rules/finding';
import type { InstalledSdk } from '../tree/rules/keywords';
import { hasUnknowns } from '../tree/values';
import { createSpanMapper, moveSpans, type SpanMapper } from './move-spans';
import type { AnalysisChanges, AnalysisConfig, AnalysisUpdate, ResolvedProgram } from './protocol';
import { formatTreeKey } from './tree-key';

/** The last version of a tree that was sent to the host, and its inputs. */
interface SentTree {
  staticTree: Tree;
  displayedTree: Tree;
  problems: RuleFinding[];
  packer: TreePacker;
  packed: PackedTree;
}

/** The analysis worker's state. Applies file changes and returns tree patches. */
export class LiveTrees {
  analyser: Analyser;
  private config: AnalysisConfig = { workspaceFolders: [], ignoredRules: [], interpreterPaths: new Map() };
  private findings = new WeakMap<TreeNode, RuleFinding[]>();
  private sentTrees = new Map<string, SentTree>();
  /** Open files outside all workspace folders. */
  private readonly externalFiles = new Set<string>();
  private readonly runtimeResults = new Map<string, { tree: Tree; texts: (string | undefined)[] }>();

  constructor(private readonly parser: PythonParser) {
    this.analyser = this.createAnalyser();
  }

  update({ config, files, runtimeTrees }: AnalysisChanges): AnalysisUpdate {
    if (config) this.applyConfig(config);
    for (const { file, text } of files) {
      this.applyFileChange(file, text);
      if (text === null) this.invalidateRuntimeResults(file);
    }
    for (const tree of runtimeTrees)
      this.runtimeResults.set(formatTreeKey(tree.ref), { tree, texts: this.readTreeTexts(tree) });
    const listedTrees = new Map<string, Tree>();
    const externalTrees = [...this.externalFiles].flatMap((file) => this.analyser.getFileTrees(file));
    for (const tree of [...this.analyser.analyse(), ...externalTrees]) {
      if (!listedTrees.has(formatTreeKey(tree.ref))) listedTrees.set(formatTreeKey(tree.ref), tree);
    }
    const { fileProblems, treeProblems } = getDiagnostics({
      analyser: this.analyser,
      trees: [...listedTrees.values()],
      files: [...this.analyser.workspace.getCandidates().map(({ file }) => file), ...this.externalFiles],
      getIgnoredRules: (file) => this.getIgnoredRules(file),
      getFindings: (tree) => this.getFindings(tree),
    });
    const previousTrees = this.sentTrees;
    this.sentTrees = new Map();
    const patches = Array.from(treeProblems, ([staticTree, problems]) => {
      const key = formatTreeKey(staticTree.ref);
      const previous = previousTrees.get(key);
      const current = this.prepareTree(staticTree, problems, previous);
      this.sentTrees.set(key, current);
      return { ref: staticTree.ref, patch: diffTree(previous?.packed, current.packed) };
    });
    return { trees: patches, fileProblems };
  }

  async resolveProgram(program: string): Promise<ResolvedProgram> {
    const path = toProjectPath(splitProgram(program).path);
    // Changes to other files are not reported to this process, so those are read from disk each time.
    const isWatched = this.findWorkspaceFolder(path) !== undefined || this.externalFiles.has(path);
    const { tree } = await resolveProgram(program, isWatched ? this.analyser : undefined);
    return { ref: tree.ref, unlistedTree: this.sentTrees.has(formatTreeKey(tree.ref)) ? undefined : tree };
  }

  getStaticTree(ref: TreeRef): Tree | undefined {
    return this.sentTrees.get(formatTreeKey(ref))?.staticTree;
  }

  getInstalledSdk(projectRoot: string): InstalledSdk | undefined {
    const python = this.config.interpreterPaths.get(projectRoot);
    return python ? getInstalledSdk(python, this.parser) : undefined;
  }

  private getIgnoredRules(file: string): string[] {
    return (this.findWorkspaceFolder(file) ?? this.config).ignoredRules;
  }

  private createAnalyser(): Analyser {
    const directories = this.config.workspaceFolders.map(({ path }) => path);
    return new Analyser(new Workspace(directories, this.parser, 'mistralai'));
  }

  private applyConfig(config: AnalysisConfig): void {
    const joinPaths = ({ workspaceFolders }: AnalysisConfig) =>
      workspaceFolders.map(({ path }) => path).join('\n');
    const hasWorkspaceFolderChanges = joinPaths(config) !== joinPaths(this.config);
    this.config = config;
    this.findings = new WeakMap();
    if (hasWorkspaceFolderChanges) this.analyser = this.createAnalyser();
  }

  private findWorkspaceFolder(file: string) {
    const workspaceFolders = this.config.workspaceFolders.filter(({ path }) => isInsideDirectory(path, file));
    return workspaceFolders.sort((a, b) => b.path.length - a.path.length)[0];
  }

  private applyFileChange(file: string, text: string | null): void {
    const { analyser } = this;
    const isPython = file.endsWith('.py');
    const isExternal = isPython && !this.findWorkspaceFolder(file) && !file.includes('/site-packages/');
    if (isExternal && text?.includes('mistralai')) this.externalFiles.add(file);
    else this.externalFiles.delete(file);

    // Opening or saving a file leaves its text unchanged, so it need not be evaluated again.
    const previous = isPython ? this.readText(file) : undefined;
    analyser.workspace.setOverlay(file, text ?? undefined);
    if (previous !== undefined && previous === this.readText(file)) {
      if (text === null) analyser.workspace.invalidatePath(file);
    } else if (text === null) analyser.invalidate(file);
    else analyser.setOverlay(file, text);
  }

  private readText(file: string): string | undefined {
    try {
      return this.analyser.readText(file);
    } catch {
      // The analyser reports why, where the file is used.
      return undefined;
    }
  }

  private readTreeTexts(tree: Tree): (string | undefined)[] {
    return tree.files.map((file) => this.readText(file));
  }

  /** The findings of `staticTree`, with their spans in the current text. */
  private getFindings(staticTree: Tree): RuleFinding[] {
    const findings = this.getCachedFindings(this.getRuntimeTree(staticTree) ?? staticTree, staticTree);
    if (!staticTree.stale) return findings;
    // Code that was deleted since the last valid version has an empty span.
    return moveSpans(findings, this.createSpanMappers(staticTree)).filter(
      ({ span }) => span.start < span.end,
    );
  }

  private prepareTree(staticTree: Tree, problems: RuleFinding[], previous: SentTree | undefined): SentTree {
    const displayedTree = this.getRuntimeTree(staticTree) ?? staticTree;
    if (!staticTree.stale && previous?.displayedTree === displayedTree && previous.problems === problems)
      return previous;
    const packer = previous?.packer ?? new TreePacker((file) => this.readText(file));
    const moved = moveSpans(displayedTree, this.createSpanMappers(staticTree));
    const tree = addInstalledRelease(moved, () => this.getInstalledSdk(staticTree.projectRoot)?.version);
    return {
      staticTree,
      displayedTree,
      problems,
      packer,
      packed: packer.pack(tree, problems, hasUnknowns(displayedTree.root)),
    };
  }

  /**
   * Invalidates results whose import read `path`. A tree's source files are compared by text instead, so a
   * save keeps them.
   */
  private invalidateRuntimeResults(path: string): void {
    const directory = getDirname(path);
    for (const [key, { tree }] of this.runtimeResults) {
      const isInput = tree.inputs?.some((input) => input === directory || isInsideDirectory(path, input));
      if (isInput && !tree.files.includes(path)) this.runtimeResults.delete(key);
    }
  }

  /** The result of Resolve by Running, which is valid until the text of one of the tree's files changes. */
  private getRuntimeTree({ ref }: Tree): Tree | undefined {
    const cached = this.runtimeResults.get(formatTreeKey(ref));
    if (cached && this.readTreeTexts(cached.tree).every((text, index) => text === cached.texts[index]))
      return cached.tree;
    this.runtimeResults.delete(formatTreeKey(ref));
    return undefined;
  }

  private getCachedFindings(tree: Tree, staticTree = tree): RuleFinding[] {
    const cached = this.findings.get(tree.root);
    if (cached) return cached;

    let findings = checkTree(tree, () => this.getInstalledSdk(tree.projectRoot), this.config.models);
    if (tree !== staticTree) {
      // Some rules need the evaluator's values, which only the static tree has.
      const getFindingKey = ({ rule, path }: RuleFinding) => `${rule} ${path}`;
      const staticFindings = this.getCachedFindings(staticTree);
      const staticKeys = new Set(staticFindings.map(getFindingKey));
      findings = [
        ...staticFindings,
        ...findings.filter((finding) => !staticKeys.has(getFindingKey(finding))),
      ];
    }
    this.findings.set(tree.root, findings);
    return findings;
  }

  /** The spans of a last valid tree refer to the old text. Returns a mapper for each changed file. */
  private createSpanMappers({ stale, root }: Tree): Map<string, SpanMapper> {
    const mappers = new Map<string, SpanMapper>();
    for (const [file, { text }] of (stale && getDeclaration(root)?.evaluation.modules) || []) {
      const current = this.readText(file) ?? '';
      if (current !== text) mappers.set(file, createSpanMapper(text, current));
    }
    return mappers;
  }
}
