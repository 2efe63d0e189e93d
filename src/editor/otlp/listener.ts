import * as vscode from 'vscode';
import { getErrorMessage } from '../../common/error-message';
import { formatCount } from '../../common/format-count';
import { getWorkerEnvironment } from '../../otlp/worker-settings';
import { executeCommand, getCommandId } from '../commands';
import { log } from '../log';
import { type NotificationButtons, showNotification } from '../notifications';
import { getSetting } from '../settings';
import { type ImportServices, type ImportWorker, type StoredImport, startImportWorker } from './importer';

/** Receives spans until it is stopped, and keeps a run for each trace. */
export class TraceListener {
  /** The receiver's URL, while it is listening. */
  url: string | undefined;
  private readonly runPaths = new Set<string>();
  /** For each incomplete run, a callback that marks it as unfinished when listening stops. */
  private readonly finalizersByPath = new Map<string, () => void>();
  private readonly statusBarItem = vscode.window.createStatusBarItem(
    'agentTree.listener',
    vscode.StatusBarAlignment.Right,
  );
  private readonly reportedProblems = new Set<string>();
  private worker: ImportWorker | undefined;
  private lastRevealedPath: string | undefined;
  private isStopped = false;

  constructor(private readonly services: ImportServices) {}

  /** Listens on the `tracePort` setting, or on any free port if that one is in use. */
  async start(): Promise<void> {
    await Promise.all([this.services.analysis.waitUntilCurrent(), this.services.account.ready]);
    if (this.isStopped) return;
    const requestedPort = getSetting('tracePort');
    const worker = startImportWorker(this.services, {
      onRunStored: (run) => this.showRun(run),
      onProblem: (message, losesSpans) => this.reportProblem(message, losesSpans),
      onCrash: (error) => {
        this.worker = undefined;
        this.reportProblem(`The OTLP receiver stopped. ${getErrorMessage(error)}`, true);
        void executeCommand('stopListening');
      },
    });
    const url = await worker.channel
      .request('startReceiver', { port: requestedPort })
      .catch(async (error: unknown) => {
        await worker.terminate();
        throw error;
      });
    if (this.isStopped) return void (await worker.terminate());
    this.worker = worker;
    this.url = url;
    const portNotice =
      requestedPort !== 0 && !url.endsWith(`:${requestedPort}`) ? ` Port ${requestedPort} is in use.` : '';
    Object.assign(this.statusBarItem, {
      name: 'Agent Tree: Listening for Traces',
      command: getCommandId('listenForTraces'),
    });
    this.showStatus();
    this.showListeningNotification(portNotice);
  }

  showListeningNotification(notice = '') {
    const settings = Object.entries(getWorkerEnvironment(this.url ?? '')).map(
      ([name, value]) => `${name}=${value}\n`,
    );
    const buttons: NotificationButtons = {
      Serve: () => executeCommand('serve'),
      'Copy Worker Settings': () => vscode.env.clipboard.writeText(settings.join('')),
      Stop: () => executeCommand('stopListening'),
    };
    void showNotification('info', `Listening for traces at ${this.url}.${notice}`, buttons);
  }

  /** Resolves when every received span is stored. */
  async stop() {
    this.isStopped = true;
    const { worker } = this;
    this.worker = undefined;
    this.url = undefined;
    this.statusBarItem.dispose();
    await worker?.channel.request('stopReceiver', undefined).finally(worker.terminate);
    for (const markUnfinished of this.finalizersByPath.values()) markUnfinished();
  }

  private showRun({ path, index, tree }: StoredImport) {
    const { runs } = this.services;
    const isExistingRun = this.runPaths.has(path);
    // Display a new trace, unless the user has selected another run or the displayed run is active.
    const isFollowing =
      !this.lastRevealedPath || !runs.displayedRun || runs.displayedRun.path === this.lastRevealedPath;
    const shouldReveal = !isExistingRun && isFollowing && !runs.displayedRun?.isActive;
    if (shouldReveal) this.lastRevealedPath = path;
    this.runPaths.add(path);
    runs.upsertImportedRun(path, index, { tree, live: true, revealRun: shouldReveal });
    if (index.end) this.finalizersByPath.delete(path);
    else
      this.finalizersByPath.set(path, () =>
        runs.upsertImportedRun(path, index, { tree, live: false, revealRun: false }),
      );
    this.showStatus();
  }

  private showStatus() {
    if (!this.url) return;
    this.statusBarItem.text = `$(radio-tower) ${this.runPaths.size > 0 ? formatCount(this.runPaths.size, 'trace') : 'Listening'}`;
    this.statusBarItem.tooltip = `Agent Tree is listening for traces at ${this.url}`;
    this.statusBarItem.show();
  }

  /** An exporter repeats the same error with every batch, so each problem is reported once. */
  private reportProblem(text: string, losesSpans: boolean) {
    const kind = text.replace(/\d+/g, '');
    if (this.reportedProblems.has(kind)) return;
    this.reportedProblems.add(kind);
    log.warn(text);
    if (losesSpans) void showNotification('warning', text);
  }
}
