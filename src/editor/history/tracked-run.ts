import { basename } from 'node:path';
import * as vscode from 'vscode';
import { truncateToLine } from '../../common/truncate-to-line';
import { joinPath } from '../../python/files';
import type { Run } from '../../run/api';
import { renderTotals } from '../../trace/render-tree';
import type { RunIndex } from '../../trace/run-index';
import { formatRunBadge } from '../../trace/span-text';
import type { RunFile } from '../../trace/store/run-file';
import type { RunLabel } from '../../trace/store/run-library';
import type { RunStatus } from '../../trace/view/trace-frame';
import { resolveTree } from '../../tree/inherit';
import type { Tree, TreeRef } from '../../tree/model';
import type { Analysis } from '../analysis/analysis';

/** A run that is indexed in memory: active, loaded from a file, or imported. */
export class TrackedRun {
  private readonly changeEmitter = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changeEmitter.event;
  /** Incremented on every change. */
  revision = 0;
  /** True once the run has completed a turn and waited for another message. */
  isConversation = false;
  /** Present for a run that this window started. */
  process: Run | undefined;
  /** A step that pages should select, once its start has reached the index. */
  selectionRequest: { step: string } | undefined;
  private initialState: { ref?: TreeRef; tree?: Tree } | undefined;
  private lastEventTime = performance.now();

  constructor(
    public file: RunFile,
    public index: RunIndex,
    private readonly analysis: Analysis,
  ) {}

  attachProcess(process: Run, ref: TreeRef | undefined) {
    this.process = process;
    this.initialState = { ref, tree: ref && this.analysis.findTree(ref) };
    process.onEvents((events) => {
      for (const event of events) this.index.add(event);
      this.lastEventTime = performance.now();
      this.markChanged();
    });
    process.onChange(() => {
      this.isConversation ||= process.state === 'idle';
      this.markChanged();
    });
  }

  /** Replaces the data of an imported run, which is rebuilt when late spans arrive. */
  replaceContents(file: RunFile, index: RunIndex, ref: TreeRef | undefined) {
    this.file = file;
    this.index = index;
    this.initialState = { ref };
    this.markChanged();
  }

  markChanged() {
    this.revision++;
    this.changeEmitter.fire();
  }

  get path() {
    return this.file.path;
  }

  get isActive() {
    return this.index.status === 'running';
  }

  get status(): RunStatus {
    const state = this.process?.state;
    return this.isActive && state && state !== 'ended' ? state : this.index.status;
  }

  /** The run's clock in milliseconds, extrapolated between events. */
  get currentTime() {
    return (
      this.index.latestTime +
      (this.process && this.status === 'running' ? performance.now() - this.lastEventTime : 0)
    );
  }

  get label(): RunLabel {
    const { header, status, latestTime, startTime, roots } = this.index;
    const importedTitle =
      header?.mode === 'imported' ? `${roots[0]?.name ?? 'Trace'} · ${header.id.slice(0, 8)}` : undefined;
    const subject = header?.message ?? importedTitle ?? header?.program?.file ?? header?.program?.module;
    return {
      title: truncateToLine(subject || basename(this.path), 80),
      mode: header?.mode,
      badge: formatRunBadge(header),
      startedAt: header?.startedAt ?? Date.now(),
      status: status === 'running' ? 'unfinished' : status,
      totals: renderTotals(this.index),
      duration: latestTime - startTime,
    };
  }

  /** The run's tree in this workspace, also when the project has moved since. */
  get tree(): TreeRef | undefined {
    if (this.initialState?.ref) return this.initialState.ref;
    const { file, variable, root } = this.index.header?.program ?? {};
    const candidates = this.analysis.trees.filter(
      (tree) =>
        tree.root.kind === 'agent' &&
        tree.ref.file === joinPath(tree.projectRoot, file ?? '') &&
        (variable === undefined || tree.ref.variable === variable),
    );
    const sameRootCandidates = candidates.filter((tree) => tree.projectRoot === root);
    const [firstCandidate, ...otherCandidates] =
      sameRootCandidates.length > 0 ? sameRootCandidates : candidates;
    return otherCandidates.length === 0 ? firstCandidate?.ref : undefined;
  }

  /** The tree of the current source, used for source locations. */
  get currentTree() {
    const tree = this.tree && this.analysis.findTree(this.tree);
    return tree && resolveTree(tree);
  }

  /** The tree at the start of the run, if available, so that later edits are not reported as differences. */
  get declaredTree() {
    return this.initialState?.tree ? resolveTree(this.initialState.tree) : this.currentTree;
  }
}
