import * as vscode from 'vscode';
import { truncateToLine } from '../../common/truncate-to-line';

const SCHEME = 'agent-diff';

/** Opens two texts in the diff editor. */
export class DiffDocuments implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private openCount = 0;
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: (uri) =>
        this.texts.get(uri.query) ?? 'Open this difference again from its run.',
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
      if (uri.scheme === SCHEME && isClosed) this.texts.delete(uri.query);
    }),
  );

  async open(title: string, before: string, after: string) {
    const sides = [before, after].map((text) => {
      const query = `${Date.now()}-${++this.openCount}`;
      this.texts.set(query, text);
      // The `.md` extension enables word wrap for long prompt lines.
      return vscode.Uri.from({ scheme: SCHEME, path: '/Difference.md', query });
    });
    await vscode.commands.executeCommand('vscode.diff', ...sides, truncateToLine(title, 100));
  }

  dispose() {
    this.subscriptions.dispose();
  }
}
