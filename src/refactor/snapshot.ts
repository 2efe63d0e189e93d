import type { Analyser } from '../analysis/analyser';
import { truncateToLine } from '../common/truncate-to-line';
import type { EditBuilder, ProjectSources } from '../python/edit/edit-builder';
import { EditRejectedError } from '../python/edit/edit-rejected-error';
import { getBasename } from '../python/files';
import type { Module } from '../python/syntax/ast';
import type { ExternalCall } from '../python/values';
import { type ResolvedNode, resolveTree } from '../tree/inherit';
import { isSameTreeRef, type Tree, type TreeNode, type TreeRef } from '../tree/model';
import { getDeclaration } from '../tree/read/declarations';
import { getCreationSite } from '../tree/read/roots';
import { detectRelease, type Release } from '../tree/releases';
import type { InstalledSdk } from '../tree/rules/keywords';
import { findTypoCorrection } from '../tree/rules/typo-correction';

export interface EditProject {
  analyser: Analyser;
  /**
   * Returns the SDK of a project's interpreter. Called only when the code does not determine the API variant.
   */
  getInstalledSdk?(projectRoot: string): InstalledSdk | undefined;
}

/** A tree and its files, as they are or as some edits would leave them. */
export class TreeSnapshot implements ProjectSources {
  readonly importRoots: readonly string[];
  private readonly modules = new Map<string, Module[]>();

  private constructor(
    readonly project: EditProject,
    readonly tree: Tree,
    /** The files that differ from the user's. */
    readonly texts: ReadonlyMap<string, string>,
  ) {
    this.importRoots = project.analyser.workspace.getEvaluationOptions(tree.ref.file).importRoots;
    // The evaluator's values point into these very nodes.
    for (const [file, module] of getDeclaration(tree.root)?.evaluation.modules ?? [])
      this.modules.set(file, [module]);
  }

  static create(project: EditProject, ref: TreeRef): TreeSnapshot {
    const { analyser } = project;
    const tree = analyser.findTree(ref);
    const [error] = !tree || tree.stale ? analyser.getSourceErrors([ref.file]) : [];
    if (error)
      throw new EditRejectedError(
        `${getBasename(error.span.file)} has a syntax error. Fix it before editing the tree.`,
        error.span,
      );
    if (!tree)
      throw new EditRejectedError(`${getBasename(ref.file)} no longer has a tree called ${ref.variable}.`);
    return new TreeSnapshot(project, tree, new Map());
  }

  withEdits(builder: EditBuilder): TreeSnapshot {
    const texts = new Map([...this.texts, ...builder.texts]);
    const [tree] = this.project.analyser.previewTrees(texts, [this.tree.ref]);
    if (!tree || tree.stale)
      throw new EditRejectedError('The edit would leave code that cannot be read.', this.tree.root.span);
    return new TreeSnapshot(this.project, tree, texts);
  }

  read(file: string): string | undefined {
    return this.texts.get(file) ?? this.project.analyser.readText(file);
  }

  parseModule(file: string, text: string): Module {
    const versions = this.modules.get(file) ?? [];
    const cached = versions.find((version) => version.text === text);
    if (cached) return cached;
    const module = this.project.analyser.workspace
      .getEvaluationOptions(this.tree.ref.file)
      .parser.parse(file, text);
    this.modules.set(file, [...versions, module]);
    return module;
  }

  getModule(file: string): Module {
    return this.parseModule(file, this.read(file) ?? '');
  }

  listPythonFiles(): readonly string[] {
    return this.project.analyser.workspace.listPythonFiles();
  }

  /**
   * Returns the other trees that depend on any of `files`. Trees in tests are excluded: they should follow
   * the code.
   */
  findOtherTrees(files: Iterable<string>): Tree[] {
    const requestedFiles = new Set(files);
    const { analyser } = this.project;
    const { ref, root } = this.tree;
    const ownIdentity = getNodeIdentity(analyser.findTree(ref)?.root ?? root);
    const others = analyser.analyse().filter((other) => {
      const isSameTree = isSameTreeRef(other.ref, ref) || getNodeIdentity(other.root) === ownIdentity;
      return !isSameTree && !other.testFile && other.files.some((file) => requestedFiles.has(file));
    });
    if (this.texts.size === 0) return others;
    return analyser
      .previewTrees(
        this.texts,
        others.map((other) => other.ref),
      )
      .filter((tree) => tree !== undefined);
  }

  getAgent(path: string): ResolvedNode {
    const { byPath, nodes } = resolveTree(this.tree);
    const agent = byPath.get(path);
    if (agent) return agent;
    const suggestion =
      nodes.find(({ node }) => node.name === path)?.path ?? findTypoCorrection(path, [...byPath.keys()]);
    const hint = suggestion === undefined ? '' : ` Did you mean ${truncateToLine(suggestion) || '/'}?`;
    throw new EditRejectedError(`The tree has no agent at ${truncateToLine(path)}.${hint}`);
  }

  get release(): Release {
    const { apiVariant, projectRoot } = this.tree;
    return detectRelease({
      apiVariant,
      getVersion: () => this.project.getInstalledSdk?.(projectRoot)?.version,
    });
  }
}

/** The call that declares an agent. */
export function requireDeclarationCall(node: TreeNode): ExternalCall {
  const call = getDeclaration(node)?.call;
  if (call) return call;
  const reason = node.unknown?.value.reason ?? 'it has no declaration';
  throw new EditRejectedError(
    `This placeholder represents subagents that cannot be read: ${reason}.`,
    node.span,
  );
}

/** Identifies one Python object across trees, which are evaluated separately. */
export function getNodeIdentity(node: TreeNode): string {
  const call = getDeclaration(node)?.call;
  return `${call ? getCreationSite(call) : `${node.span.file}:${node.span.start}`}=${node.kind === 'agent' ? '' : node.name}`;
}
