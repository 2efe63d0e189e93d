import * as vscode from 'vscode';
import { type Channel, ChannelClosedError, type Handlers } from '../../protocol/channel';
import { traceHostProtocol, tracePageProtocol } from '../../protocol/trace';
import type { TraceFrame } from '../../trace/view/trace-frame';
import { isSameTreeRef } from '../../tree/model';
import { executeCommand } from '../commands';
import type { RunManager } from '../history/run-manager';
import { throttleCallback } from '../history/throttle';
import type { TrackedRun } from '../history/tracked-run';
import { showNotification } from '../notifications';
import { type RevealTarget, revealSource } from '../reveal';
import type { SelectedAgent, Selection } from '../selection';
import { mountPage } from '../webview/page';
import { RunPresenter } from './run-presenter';
import type { ValueDocuments } from './value-documents';

export interface TraceServices {
  extensionUri: vscode.Uri;
  runs: RunManager;
  selection: Selection;
  documents: ValueDocuments;
}

const FRAME_INTERVAL_MS = 12;
/** The redraw interval between events, which updates the clock and the bars of open spans. */
const TICK_MS = 200;
/** A page that is hidden while it draws never replies. */
const REPLY_TIMEOUT_MS = 1000;

/** The extension host side of a trace page, in the panel or in an editor. */
export class TracePage implements vscode.Disposable {
  private presenter: RunPresenter | undefined;
  private readonly presenters = new WeakMap<TrackedRun, RunPresenter>();
  private runSubscription: vscode.Disposable | undefined;
  private tickTimer: NodeJS.Timeout | undefined;
  private isPageReady = false;
  /** Set if the run could not be loaded. */
  private errorMessage: string | undefined;
  private readonly initialLoad: Promise<unknown>;
  private readonly channel: Channel<typeof tracePageProtocol>;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly container: vscode.WebviewView | vscode.WebviewPanel,
    private readonly services: TraceServices,
    firstRun: Promise<unknown>,
  ) {
    this.initialLoad = firstRun.catch((error: Error) => {
      this.errorMessage = error.message;
    });
    this.channel = mountPage(container.webview, services.extensionUri, 'trace', {
      localProtocol: traceHostProtocol,
      remoteProtocol: tracePageProtocol,
      handlers: this.createHandlers(),
    });
    this.subscriptions = vscode.Disposable.from(
      this.channel,
      services.runs.onDidChange(this.redraw),
      services.selection.onDidChange((agent) => agent.source !== 'trace' && this.showAgent(agent)),
    );
    container.onDidDispose(() => this.dispose());
  }

  showRun(run: TrackedRun | undefined) {
    if (run === this.presenter?.run) return;
    this.errorMessage = undefined;
    this.presenter = run && (this.presenters.get(run) ?? new RunPresenter(run, this.redraw));
    if (run && this.presenter) this.presenters.set(run, this.presenter);
    this.runSubscription?.dispose();
    this.runSubscription = run?.onDidChange(this.redraw);
    this.redraw();
  }

  dispose() {
    this.isPageReady = false;
    clearTimeout(this.tickTimer);
    this.runSubscription?.dispose();
    this.subscriptions.dispose();
  }

  private readonly redraw = throttleCallback(FRAME_INTERVAL_MS, async () => {
    clearTimeout(this.tickTimer);
    if (!this.isPageReady || !this.container.visible) return;
    const frame = this.createFrame();
    if (frame?.status === 'running') this.tickTimer = setTimeout(this.redraw, TICK_MS);
    const drawRequest = this.channel
      .request('draw', { frame, errorMessage: this.errorMessage })
      .catch((error) => {
        if (!(error instanceof ChannelClosedError)) throw error;
      });
    await Promise.race([drawRequest, new Promise((resolve) => setTimeout(resolve, REPLY_TIMEOUT_MS))]);
  });

  private createFrame(): TraceFrame | null {
    if (!this.presenter) return null;
    const { runs } = this.services;
    const { run } = this.presenter;
    const otherRuns =
      run === runs.displayedRun ? [...runs.activeRuns.values()].filter((other) => other !== run) : [];
    return {
      ...this.presenter.createFrame(),
      title: runs.getTitle(run),
      otherRuns: otherRuns.map((other) => ({
        path: other.path,
        title: runs.getTitle(other),
        needsInput: Boolean(other.process?.inputRequests.length),
      })),
    };
  }

  private showAgent({ tree, path }: SelectedAgent) {
    const { presenter } = this;
    if (!presenter?.run.tree || !isSameTreeRef(presenter.run.tree, tree)) return;
    if (presenter.rows.selected && presenter.getNode(presenter.rows.selected)?.path === path) return;
    const instance = [...presenter.run.index.instances.values()].find(({ node }) => node === path);
    if (instance) presenter.rows.select(presenter.getSpan(instance.span));
    this.redraw();
  }

  private publishSelection(presenter: RunPresenter) {
    const { selection } = this.services;
    const { tree } = presenter.run;
    const path = presenter.rows.selected && presenter.getNode(presenter.rows.selected)?.path;
    if (!tree || path === undefined) return;
    if (selection.current?.path !== path || !isSameTreeRef(selection.current.tree, tree)) {
      selection.select({ tree, path }, 'trace');
    }
  }

  private createHandlers(): Handlers<typeof traceHostProtocol> {
    const { runs, documents } = this.services;
    /** Wraps `handler` so that it runs only if a run is displayed, and then redraws. */
    const withRedraw =
      <Params>(handler: (presenter: RunPresenter, params: Params) => unknown) =>
      async (params: Params) => {
        if (this.presenter) await handler(this.presenter, params);
        this.redraw();
      };
    return {
      ready: async () => {
        await this.initialLoad;
        this.isPageReady = true;
        this.presenter?.rows.restoreScrollPosition();
        this.redraw();
      },
      showRows: withRedraw(({ rows }, { first, count }) => rows.showRows(first, count)),
      select: withRedraw((presenter, { span }) => {
        presenter.rows.select(presenter.getSpan(span));
        this.publishSelection(presenter);
      }),
      moveSelection: withRedraw((presenter, { move }) => {
        presenter.rows.moveSelection(move);
        this.publishSelection(presenter);
      }),
      toggleFold: withRedraw((presenter, { span }) => {
        const targetSpan = presenter.getSpan(span);
        if (targetSpan) presenter.rows.toggleFold(targetSpan);
      }),
      foldAll: withRedraw(({ rows }, { folded }) => rows.foldAll(folded)),
      setFilter: withRedraw((presenter, filter) => presenter.setFilter(filter)),
      setFollowing: withRedraw(({ rows }, { following }) => Object.assign(rows, { following })),

      getDetails: ({ span, expansionState }) =>
        this.presenter?.getDetails(this.presenter.getSpan(span), expansionState) ?? null,
      copyBlock: async ({ span, section, at }) => {
        const block = await this.presenter?.getBlock(this.presenter.getSpan(span), section, at);
        if (block) await vscode.env.clipboard.writeText(block.text);
        return block !== undefined;
      },
      openBlock: withRedraw(async (presenter, { span, section, at }) => {
        const block = await presenter.getBlock(presenter.getSpan(span), section, at);
        if (block) await documents.open(section, block);
      }),
      openSource: withRedraw((presenter, { span }) =>
        openLocation(presenter.getSourceLocation(presenter.getSpan(span))),
      ),
      openInGraph: withRedraw((presenter, { span }) => {
        const target = { tree: presenter.run.tree, path: presenter.getNode(presenter.getSpan(span))?.path };
        return target.tree && executeCommand('openGraph', target);
      }),
      openLocation,

      showRun: ({ path }) => runs.activeRuns.has(path) && runs.openRun(path),
      controlRun: withRedraw(({ run }, { action }) => run.process?.[action]()),
      startRun: ({ command }) => {
        const run = command === 'runAgain' ? this.presenter?.run : undefined;
        const commandArgs = run ? [{ run: run.process, tree: run.tree, header: run.index.header }] : [];
        return executeCommand(command, ...commandArgs);
      },
      executeRunAction: withRedraw((presenter, { command, span }) => {
        const target = { run: presenter.run.path, instance: presenter.getSpan(span)?.instance.path, span };
        return executeCommand(command, target);
      }),
      sendMessage: withRedraw(({ run, rows }, { message }) => {
        run.process?.send(message);
        rows.select(undefined);
        rows.following = true;
      }),
      answerInputRequest: withRedraw(({ run }, { requestId, answer }) =>
        run.process?.answer(requestId, answer),
      ),
      openSignIn: withRedraw(({ run }, { requestId }) => {
        const inputRequest = run.process?.inputRequests.find(({ id }) => id === requestId);
        return openWebPage(inputRequest?.kind === 'signIn' ? inputRequest.url : undefined);
      }),
    };
  }
}

async function openLocation(location: RevealTarget | undefined) {
  if (location)
    await revealSource(location).catch(() =>
      showNotification('warning', `${location.file} cannot be opened on this machine.`),
    );
}

async function openWebPage(url = '') {
  // A `Uri` decodes its query, which breaks an OAuth redirect. VS Code also takes a string, and keeps it as it is.
  if (/^https?:\/\//i.test(url)) await vscode.env.openExternal(url as unknown as vscode.Uri);
  else await showNotification('warning', 'The sign-in address is not a web page, so it was not opened.');
}
