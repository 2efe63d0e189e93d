import * as vscode from 'vscode';
import { truncateToLine } from '../../common/truncate-to-line';
import type { Handlers } from '../../protocol/channel';
import { type CompareView, compareHostProtocol, comparePageProtocol } from '../../protocol/compare';
import { showNotification } from '../notifications';
import { mountPage } from '../webview/page';
import type { ReplayServices } from './services';

interface CompareContent
  extends Partial<Pick<Handlers<typeof compareHostProtocol>, 'getChanges' | 'openChange'>> {
  getView(): CompareView;
  /** Returns the run file path of `column`. */
  getRunPath(column: number): string | undefined;
}

/** An editor that shows runs side by side. */
export class ComparePage {
  isClosed = false;
  private readonly channel;

  constructor(
    { context, runs }: ReplayServices,
    title: string,
    private readonly content: CompareContent,
  ) {
    const panel = vscode.window.createWebviewPanel(
      'agentTree.compare',
      truncateToLine(title, 60),
      vscode.ViewColumn.Active,
      {
        enableFindWidget: true,
      },
    );
    panel.iconPath = new vscode.ThemeIcon('diff');
    this.channel = mountPage(panel.webview, context.extensionUri, 'compare', {
      localProtocol: compareHostProtocol,
      remoteProtocol: comparePageProtocol,
      handlers: {
        ready: () => this.render(),
        getChanges: content.getChanges ?? (() => []),
        openChange: content.openChange ?? (() => {}),
        async showTrace({ column }) {
          const path = content.getRunPath(column);
          if (path === undefined) return;
          await runs.openRun(path).then(
            () => runs.revealRun(),
            () => showNotification('warning', 'Cannot open the run: its file is missing or unreadable.'),
          );
        },
      },
    });
    panel.onDidDispose(() => {
      this.isClosed = true;
      this.channel.dispose();
    });
  }

  render() {
    if (!this.isClosed) this.channel.notify('draw', this.content.getView());
  }
}
