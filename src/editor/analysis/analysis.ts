import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { getErrorMessage } from '../../common/error-message';
import type { Channel } from '../../protocol/channel';
import {
  applyTreePatchInSteps,
  collectProblemsAndHints,
  type ReceivedTree,
} from '../../protocol/received-tree';
import type {
  AnalysisChanges,
  AnalysisConfig,
  AnalysisProtocol,
  AnalysisUpdate,
} from '../../server/protocol';
import { formatTreeKey } from '../../server/tree-key';
import type { Problem, Tree, TreeRef } from '../../tree/model';
import type { RuleFinding } from '../../tree/rules/finding';
import { logError } from '../log';
import { getSetting, onSettingChange } from '../settings';
import { FileChangeTracker } from './file-changes';
import { uriToProjectPath } from './locations';
import { runInTimeSlices } from './time-slices';
import { startAnalysisWorker, type WorkerConnection } from './worker-connection';

export { formatTreeKey };

export interface AnalysisChange {
  /** Trees that are new, or whose model or problems differ. */
  changed: TreeRef[];
  removed: TreeRef[];
}

/** After this many consecutive failures, the worker restarts only on the next change. */
const MAX_ATTEMPTS = 3;

/**
 * The workspace's trees, which a worker process keeps in sync with the documents. One update runs at a time;
 * changes made during it are batched into the next.
 */
export class Analysis implements vscode.Disposable {
  /** The entry point is first. An unchanged tree keeps its object identity. */
  trees: readonly Tree[] = [];
  /** File-level problems that explain a missing or incomplete tree. */
  fileProblems: readonly Problem[] = [];
  /** False until the first analysis of the workspace ends. */
  isReady = false;
  /** The error message of the last update, if it failed. */
  failureMessage: string | undefined;

  private readonly changed = new vscode.EventEmitter<AnalysisChange>();
  readonly onDidChange = this.changed.event;

  private receivedTrees = new Map<string, ReceivedTree>();
  private worker: WorkerConnection | undefined;
  private readonly interpreterPaths = new Map<string, string>();
  private readonly pendingRuntimeTrees: AnalysisChanges['runtimeTrees'] = [];
  private models: AnalysisConfig['models'];
  private isConfigChanged = true;
  private isDisposed = false;
  private runningUpdate: Promise<void> | undefined;
  private queuedUpdate: Promise<void> | undefined;
  private readonly fileChanges = new FileChangeTracker(() => void this.waitUntilCurrent());
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    this.fileChanges,
    vscode.workspace.onDidChangeWorkspaceFolders(() => this.updateConfig()),
    onSettingChange(() => this.updateConfig(), 'ignoredRules'),
  );

  constructor(private readonly workerScript: string) {
    void this.waitUntilCurrent();
  }

  findTree(ref: TreeRef): Tree | undefined {
    return this.getReceivedTree(ref)?.tree;
  }

  getReceivedTree(ref: TreeRef): ReceivedTree | undefined {
    return this.receivedTrees.get(formatTreeKey(ref));
  }

  getTreesUsingFile(file: string): Tree[] {
    return this.trees.filter((tree) => tree.files.includes(file));
  }

  /** Returns the tree's errors and warnings, without hints. */
  getProblems(ref: TreeRef): readonly RuleFinding[] {
    return this.getReceivedTree(ref)?.problems ?? [];
  }

  async getProblemsAndHints(ref: TreeRef): Promise<readonly RuleFinding[]> {
    const tree = this.getReceivedTree(ref);
    return tree ? runInTimeSlices(collectProblemsAndHints(tree)) : [];
  }

  /**
   * Resolves once `trees` reflects all changes so far. Never rejects; errors are stored in `failureMessage`.
   */
  waitUntilCurrent(): Promise<void> {
    if (this.queuedUpdate) return this.queuedUpdate;
    const isUpToDate =
      !this.isConfigChanged && !this.fileChanges.hasPendingChanges && this.pendingRuntimeTrees.length === 0;
    if (isUpToDate) return this.runningUpdate ?? Promise.resolve();
    this.queuedUpdate = Promise.resolve(this.runningUpdate).then(() => {
      this.queuedUpdate = undefined;
      this.runningUpdate = this.updateWithRetries();
      return this.runningUpdate;
    });
    return this.queuedUpdate;
  }

  /** Sends a request to the worker after it has processed all pending changes. */
  readonly request: Channel<AnalysisProtocol>['request'] = async (name, params) => {
    await this.waitUntilCurrent();
    if (!this.worker)
      throw new Error(this.failureMessage ?? 'The analysis process is restarting. Try again.');
    return this.worker.channel.request(name, params);
  };

  /** Replaces the statically analyzed tree with the runtime-resolved `tree` until its source changes. */
  applyRuntimeTree(tree: Tree): Promise<void> {
    this.pendingRuntimeTrees.push(tree);
    return this.waitUntilCurrent();
  }

  /** Sets the interpreter whose SDK is used to check the project's unknown keywords. */
  setInterpreter(projectRoot: string, python: string | undefined): void {
    if (python) this.interpreterPaths.set(projectRoot, python);
    else this.interpreterPaths.delete(projectRoot);
    this.updateConfig();
  }

  /** Sets the account's models, against which the trees' model names are validated. */
  setModels(models: AnalysisConfig['models']): void {
    this.models = models;
    this.updateConfig();
  }

  dispose(): void {
    this.isDisposed = true;
    this.subscriptions.dispose();
    this.worker?.stop();
  }

  private updateConfig(): void {
    this.isConfigChanged = true;
    void this.waitUntilCurrent();
  }

  private async updateWithRetries(): Promise<void> {
    for (let attempt = 1; !this.isDisposed; attempt++) {
      try {
        return await this.applyUpdate(await this.requestUpdate());
      } catch (error) {
        if (this.isDisposed) return;
        logError(error);
        // The error may have left the worker's caches inconsistent.
        this.worker?.stop();
        this.worker = undefined;
        if (attempt < MAX_ATTEMPTS) continue;
        this.failureMessage = `The code could not be read: ${getErrorMessage(error)}`;
        this.isReady = true;
        this.isConfigChanged = false;
        return this.changed.fire({ changed: [], removed: [] });
      }
    }
  }

  private requestUpdate(): Promise<AnalysisUpdate> {
    if (!this.worker) {
      this.worker = startAnalysisWorker(this.workerScript, () => {
        this.worker = undefined;
        // The next `waitUntilCurrent` call starts a new worker.
        this.isConfigChanged = true;
      });
      this.isConfigChanged = true;
    }
    const config = this.isConfigChanged
      ? { ...getAnalysisSettings(), interpreterPaths: this.interpreterPaths, models: this.models }
      : undefined;
    if (config) this.fileChanges.resendDocuments();
    this.isConfigChanged = false;
    return this.worker.channel.request('update', {
      config,
      files: this.fileChanges.takeChanges(),
      runtimeTrees: this.pendingRuntimeTrees.splice(0),
    });
  }

  private async applyUpdate(update: AnalysisUpdate): Promise<void> {
    const receivedTrees = new Map<string, ReceivedTree>();
    const changed: TreeRef[] = [];
    for (const { ref, patch } of update.trees) {
      const previousTree = this.receivedTrees.get(formatTreeKey(ref));
      const currentTree = await runInTimeSlices(applyTreePatchInSteps(previousTree, patch));
      receivedTrees.set(formatTreeKey(ref), currentTree);
      if (currentTree !== previousTree) changed.push(ref);
    }
    this.receivedTrees = receivedTrees;
    const removed = this.trees.map(({ ref }) => ref).filter((ref) => !this.findTree(ref));
    const trees = Array.from(this.receivedTrees.values(), ({ tree }) => tree);
    const isReordered = trees.some((tree, index) => tree !== this.trees[index]);
    const isUnchanged =
      changed.length + removed.length === 0 &&
      !isReordered &&
      isDeepStrictEqual(update.fileProblems, this.fileProblems);
    if (this.isReady && !this.failureMessage && isUnchanged) return;
    this.trees = trees;
    this.fileProblems = update.fileProblems;
    this.isReady = true;
    this.failureMessage = undefined;
    this.fileChanges.setDependencies(
      new Set(trees.flatMap(({ files, inputs = [] }) => [...files, ...inputs])),
    );
    this.changed.fire({ changed, removed });
  }
}

function getAnalysisSettings(): Omit<AnalysisConfig, 'interpreterPaths'> {
  const workspaceFolders =
    vscode.workspace.workspaceFolders?.filter(({ uri }) => uri.scheme === 'file') ?? [];
  return {
    workspaceFolders: workspaceFolders.map(({ uri }) => ({
      path: uriToProjectPath(uri),
      ignoredRules: getSetting('ignoredRules', uri),
    })),
    ignoredRules: getSetting('ignoredRules'),
  };
}
