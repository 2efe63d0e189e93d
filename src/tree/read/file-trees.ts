import { evaluateFile } from '../../python/evaluate/evaluate';
import type { Evaluation, EvaluationOptions } from '../../python/evaluation';
import type { Tree } from '../model';
import { ExtractionContext } from './extraction-context';
import { detectApiVariant } from './keywords';
import { readNodes } from './nodes';
import { findRoots, type Root } from './roots';
import { SDK_ASSUMPTIONS } from './sdk-calls';

export type FileOptions = Omit<EvaluationOptions, keyof typeof SDK_ASSUMPTIONS>;

export interface FileRole {
  /** The entry point's variable, when this is its file. */
  entryVariable: string | undefined;
  testFile: boolean;
}

/** The trees of one evaluation of a file. Each is extracted lazily. */
export class FileTrees {
  readonly evaluation: Evaluation;
  readonly roots: readonly Root[];
  readonly attachedIdentities: ReadonlySet<string>;
  private readonly context: ExtractionContext;
  private readonly trees = new Map<Root, Tree>();
  private readonly staleTrees = new Map<Root, Tree>();

  constructor(
    readonly file: string,
    options: FileOptions,
    readonly role: FileRole,
  ) {
    this.evaluation = evaluateFile(file, { ...options, ...SDK_ASSUMPTIONS });
    this.context = new ExtractionContext(this.evaluation, options.root, options.files);
    ({ roots: this.roots, attached: this.attachedIdentities } = findRoots(
      this.evaluation,
      role.entryVariable,
    ));
  }

  /** Whether a change to `path`, a file or a directory, may change the result. */
  dependsOn(path: string): boolean {
    const { dependencies } = this.evaluation;
    if (path === this.file || dependencies.has(path) || this.context.dataFiles.has(path)) return true;
    if (path.endsWith('.py')) return false;
    return [this.file, ...dependencies, ...this.context.dataFiles].some((file) =>
      file.startsWith(`${path}/`),
    );
  }

  findRoot(variable: string): Root | undefined {
    return this.roots.find((root) => root.variable === variable || root.aliases.includes(variable));
  }

  isEntryPoint(root: Root): boolean {
    return root.variable === this.role.entryVariable && root.kind !== 'unattached';
  }

  getTree(root: Root, stale = false): Tree {
    const cache = stale ? this.staleTrees : this.trees;
    const tree = cache.get(root) ?? (stale ? this.markStale(this.getTree(root)) : this.extractTree(root));
    cache.set(root, tree);
    return tree;
  }

  private markStale(tree: Tree): Tree {
    return { ...tree, stale: true, ...(this.evaluation.errors.length > 0 && { incomplete: true }) };
  }

  private extractTree(root: Root): Tree {
    const node = readNodes(this.context, root.call, root.variable);
    return {
      ref: { file: this.file, variable: root.variable },
      projectRoot: this.context.projectRoot,
      files: this.context.listExistingFiles(),
      apiVariant: detectApiVariant(root.call),
      entryPoint: this.isEntryPoint(root),
      testFile: this.role.testFile,
      importable: root.kind === 'variable' || root.kind === 'builder',
      stale: false,
      root: node,
    };
  }
}
