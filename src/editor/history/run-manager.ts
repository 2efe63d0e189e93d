import * as vscode from 'vscode';
import type { Run } from '../../run/api';
import { collectActivity } from '../../trace/collect-activity';
import { DEFAULT_PRICES, type Prices } from '../../trace/cost';
import type { RunActivity } from '../../trace/node-activity';
import { RunIndex } from '../../trace/run-index';
import { openRunFile, RunFile } from '../../trace/store/run-file';
import { RunLibrary } from '../../trace/store/run-library';
import { isSameTreeRef, type TreeRef } from '../../tree/model';
import type { Analysis } from '../analysis/analysis';
import { logError } from '../log';
import { showNotification } from '../notifications';
import { getSetting, onSettingChange } from '../settings';
import { throttleCallback } from './throttle';
import { TrackedRun } from './tracked-run';

interface ImportOptions {
  tree?: TreeRef;
  /** True if more spans may arrive. */
  live: boolean;
  revealRun: boolean;
}

const DISPLAYED_RUN_KEY = 'shownRun';
const ACTIVITY_INTERVAL_MS = 40;

const getConfiguredPrices = (): Prices => ({ ...DEFAULT_PRICES, ...getSetting('prices') });

/** Manages active and stored runs, and which run the trace and the graph display. */
export class RunManager implements vscode.Disposable {
  readonly library: RunLibrary;
  readonly activeRuns = new Map<string, TrackedRun>();
  /** Runs that are open in custom editors. They receive source and price updates and are never pruned. */
  readonly runsByEditor = new Map<object, TrackedRun>();
  displayedRun: TrackedRun | undefined;
  prices = getConfiguredPrices();
  private isPanelVisible = false;

  private readonly changeEmitter = new vscode.EventEmitter<void>();
  /** Fires when the run list, a run's status or the visible run changes. */
  readonly onDidChange = this.changeEmitter.event;
  private readonly activityEmitter = new vscode.EventEmitter<void>();
  readonly onDidChangeActivity = this.activityEmitter.event;
  private readonly fireActivityChange = throttleCallback(ACTIVITY_INTERVAL_MS, () =>
    this.activityEmitter.fire(),
  );
  private readonly subscriptions: vscode.Disposable;
  private lastRequestId = 0;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly analysis: Analysis,
  ) {
    const storage = context.storageUri ?? context.globalStorageUri;
    this.library = new RunLibrary(vscode.Uri.joinPath(storage, 'runs').fsPath);
    this.subscriptions = vscode.Disposable.from(
      this.changeEmitter,
      this.activityEmitter,
      analysis.onDidChange(() => {
        for (const run of this.loadedRuns) run.markChanged();
      }),
      onSettingChange(() => this.updatePrices(), 'prices'),
    );
  }

  createRunPath() {
    return this.library.createRunPath();
  }

  /** Registers and displays a run that has just started. */
  addStartedRun(process: Run, { path, tree }: { path: string; tree?: TreeRef }): TrackedRun {
    const run = this.createTrackedRun(new RunFile(path), new RunIndex(this.prices));
    run.attachProcess(process, tree);
    this.activeRuns.set(path, run);
    process.onEvents((events) => {
      if (events.some(({ type }) => type === 'run' || type === 'runEnd')) this.saveLabel(run);
      for (const event of events) {
        if (event.type === 'notice' && event.cutShort)
          void showNotification('warning', `${event.text} (${this.getTitle(run)})`);
      }
    });
    process.onChange(() => this.changeEmitter.fire());
    void process.ended.then(() => {
      run.index.seal();
      this.activeRuns.delete(path);
      run.markChanged();
      this.changeEmitter.fire();
    });
    this.showRun(run);
    void this.openPanel(true);
    return run;
  }

  /** Adds or replaces an imported run whose file has just been written and indexed. */
  upsertImportedRun(path: string, index: RunIndex, { tree, live, revealRun }: ImportOptions) {
    const file = new RunFile(path);
    if (!live) index.seal();
    const existingRun =
      this.activeRuns.get(path) ?? (this.displayedRun?.path === path ? this.displayedRun : undefined);
    const run = existingRun ?? this.createTrackedRun(file, index);
    run.replaceContents(file, index, tree);
    if (run.isActive) this.activeRuns.set(path, run);
    else this.activeRuns.delete(path);
    this.saveLabel(run);
    if (!revealRun) return;
    this.showRun(run);
    void this.openPanel(true);
  }

  /** Reads a run file, unless that run is in memory already. */
  async loadRun(path: string): Promise<TrackedRun> {
    const existingRun = this.activeRuns.get(path);
    if (existingRun) return existingRun;
    const { file, index } = await openRunFile(path, this.prices);
    const run = this.createTrackedRun(file, index);
    const label = this.library.find(path);
    if (label && index.header && label.totals !== run.label.totals) this.saveLabel(run);
    return run;
  }

  async openRun(path: string) {
    const requestId = ++this.lastRequestId;
    const run = this.displayedRun?.path === path ? this.displayedRun : await this.loadRun(path);
    if (requestId === this.lastRequestId) this.showRun(run);
  }

  /** Restores the run that was displayed before the window reloaded. */
  async restoreDisplayedRun() {
    const path = this.context.workspaceState.get<string>(DISPLAYED_RUN_KEY) ?? this.library.list()[0]?.path;
    if (!this.displayedRun && path && this.library.find(path)) await this.openRun(path);
  }

  showRun(run: TrackedRun | undefined) {
    this.lastRequestId++;
    this.displayedRun = run;
    void this.context.workspaceState.update(DISPLAYED_RUN_KEY, run?.path ?? '');
    this.changeEmitter.fire();
    this.fireActivityChange();
  }

  /** Opens the trace panel, on the run of `process` if it is given. */
  async revealRun(process?: Run) {
    if (process) this.showStep(process, undefined);
    await this.openPanel(false);
  }

  /** Displays the run of `process` and selects `step`, without opening or focusing the panel. */
  showStep(process: Run, step: string | undefined) {
    const run = [...this.activeRuns.values()].find((activeRun) => activeRun.process === process);
    if (!run) return;
    run.selectionRequest = step === undefined ? undefined : { step };
    this.showRun(run);
  }

  /** Returns whether the trace panel is visible and displays the run of `process`. */
  isRunVisible(process: Run) {
    return this.isPanelVisible && this.displayedRun?.process === process;
  }

  setPanelVisible(visible: boolean) {
    if (visible === this.isPanelVisible) return;
    this.isPanelVisible = visible;
    this.changeEmitter.fire();
  }

  getTitle(run: TrackedRun) {
    return this.library.find(run.path)?.name ?? run.label.title;
  }

  rename(path: string, name: string | undefined) {
    const label = this.library.find(path);
    if (label) this.library.save(path, { ...label, name });
    this.changeEmitter.fire();
  }

  async delete(path: string) {
    const process = this.activeRuns.get(path)?.process;
    process?.stop();
    await process?.ended;
    this.activeRuns.delete(path);
    this.library.delete(path);
    if (this.displayedRun?.path === path) this.showRun(undefined);
    else this.changeEmitter.fire();
  }

  /** Returns undefined unless the displayed run belongs to `tree`. */
  getActivity(tree: TreeRef): RunActivity | undefined {
    const run = this.displayedRun;
    if (!run?.tree || !isSameTreeRef(run.tree, tree)) return undefined;
    return collectActivity(run.index, run.status === 'paused', run.declaredTree);
  }

  dispose() {
    this.subscriptions.dispose();
  }

  private get loadedRuns() {
    return new Set([
      ...(this.displayedRun ? [this.displayedRun] : []),
      ...this.activeRuns.values(),
      ...this.runsByEditor.values(),
    ]);
  }

  private openPanel(preserveFocus: boolean) {
    return vscode.commands.executeCommand('agentTree.trace.focus', { preserveFocus });
  }

  private createTrackedRun(file: RunFile, index: RunIndex) {
    const run = new TrackedRun(file, index, this.analysis);
    run.onDidChange(() => run === this.displayedRun && this.fireActivityChange());
    return run;
  }

  private saveLabel(run: TrackedRun) {
    try {
      this.library.save(run.path, run.label);
      this.library.prune((path) => [...this.loadedRuns].some((loadedRun) => loadedRun.path === path));
    } catch (error) {
      // A full disk must not break the live trace. The run reports its own recording failure.
      logError(error);
    }
    this.changeEmitter.fire();
  }

  private updatePrices() {
    this.prices = getConfiguredPrices();
    for (const run of this.loadedRuns) {
      run.index.setPrices(this.prices);
      run.markChanged();
    }
  }
}
