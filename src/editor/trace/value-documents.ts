import * as vscode from 'vscode';
import type { DetailsBlock } from '../../trace/details/section';

const SCHEME = 'agent-trace';
const SUFFIXES: Partial<Record<DetailsBlock['format'], string>> = { json: 'json', code: 'ts', diff: 'diff' };

/** Opens an untruncated value from a run in a read-only editor. */
export class ValueDocuments implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private openCount = 0;
  private readonly subscriptions = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: (uri) => this.texts.get(uri.query) ?? 'Open this value again from its run.',
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
      if (uri.scheme === SCHEME && isClosed) this.texts.delete(uri.query);
    }),
  );

  async open(title: string, { format, text }: DetailsBlock) {
    const query = `${Date.now()}-${++this.openCount}`;
    this.texts.set(query, text);
    const path = `/${title}.${SUFFIXES[format] ?? 'txt'}`;
    await vscode.window.showTextDocument(vscode.Uri.from({ scheme: SCHEME, path, query }));
  }

  dispose() {
    this.subscriptions.dispose();
  }
}
