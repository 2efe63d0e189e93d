import * as vscode from 'vscode';
import type { AnalysisChanges } from '../../server/protocol';
import { uriToProjectPath } from './locations';

const ALWAYS_TRACKED_PATTERN = /(\.py|\/pyproject\.toml|\/\.gitignore)$/;

/** Collects the document and disk changes since the last update of the worker. */
export class FileChangeTracker implements vscode.Disposable {
  /** Maps a file to its document, or to undefined if the worker must read it from disk. */
  private readonly pendingChanges = new Map<string, vscode.TextDocument | undefined>();
  private dependencies = new Set<string>();
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly onChange: () => void) {
    const watcher = vscode.workspace.createFileSystemWatcher('**/*');
    this.subscriptions = vscode.Disposable.from(
      watcher,
      // A created or deleted path may be a source directory or a previously missing prompt file.
      watcher.onDidCreate((uri) => this.handleDiskChange(uri)),
      watcher.onDidDelete((uri) => this.handleDiskChange(uri)),
      watcher.onDidChange((uri) => this.isTracked(uri) && this.handleDiskChange(uri)),
      vscode.workspace.onDidOpenTextDocument((document) => this.handleDocumentChange(document)),
      vscode.workspace.onDidChangeTextDocument(
        ({ document, contentChanges }) => contentChanges.length > 0 && this.handleDocumentChange(document),
      ),
      vscode.workspace.onDidCloseTextDocument(
        ({ uri }) => this.isTracked(uri) && this.recordChange(uri, undefined),
      ),
    );
  }

  get hasPendingChanges(): boolean {
    return this.pendingChanges.size > 0;
  }

  takeChanges(): AnalysisChanges['files'] {
    const files = Array.from(this.pendingChanges, ([file, document]) => ({
      file,
      text: document?.getText() ?? null,
    }));
    this.pendingChanges.clear();
    return files;
  }

  /** Queues all open documents, for a new or reconfigured worker that has only the disk contents. */
  resendDocuments(): void {
    for (const document of vscode.workspace.textDocuments) {
      if (this.isTracked(document.uri)) this.pendingChanges.set(uriToProjectPath(document.uri), document);
    }
  }

  /** Sets the files that the trees depend on, which are tracked regardless of their extension. */
  setDependencies(files: Set<string>): void {
    const unsentDocuments = vscode.workspace.textDocuments.filter(
      ({ uri, isDirty }) => isDirty && !this.isTracked(uri),
    );
    this.dependencies = files;
    for (const document of unsentDocuments) this.handleDocumentChange(document);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private isTracked(uri: vscode.Uri): boolean {
    if (uri.scheme !== 'file') return false;
    return ALWAYS_TRACKED_PATTERN.test(uri.path) || this.dependencies.has(uriToProjectPath(uri));
  }

  private handleDocumentChange(document: vscode.TextDocument): void {
    if (this.isTracked(document.uri)) this.recordChange(document.uri, document);
  }

  private handleDiskChange(uri: vscode.Uri): void {
    if (uri.scheme !== 'file' || /\/(\.git|__pycache__)\//.test(uri.path)) return;
    const file = uriToProjectPath(uri);
    const documents = vscode.workspace.textDocuments.filter((document) => this.isTracked(document.uri));
    this.pendingChanges.set(file, undefined);
    // A saved document stays open briefly after its file is deleted, so only dirty documents override the
    // disk.
    for (const document of documents) {
      const documentFile = uriToProjectPath(document.uri);
      if (documentFile === file || documentFile.startsWith(`${file}/`)) {
        this.pendingChanges.set(documentFile, document.isDirty ? document : undefined);
      }
    }
    this.onChange();
  }

  private recordChange(uri: vscode.Uri, document: vscode.TextDocument | undefined): void {
    this.pendingChanges.set(uriToProjectPath(uri), document);
    this.onChange();
  }
}
