import * as vscode from 'vscode';
import { showNotification } from '../notifications';

/** Saves the dirty documents among `files`, since Python reads them from disk. Returns false on failure. */
export async function saveFiles(files: readonly string[]): Promise<boolean> {
  const requestedPaths = new Set(files.map((file) => vscode.Uri.file(file).fsPath));
  for (const document of vscode.workspace.textDocuments) {
    if (!document.isDirty || !requestedPaths.has(document.uri.fsPath)) continue;
    if ((await document.save().then(undefined, () => false)) || !document.isDirty) continue;
    const name = vscode.workspace.asRelativePath(document.uri);
    void showNotification('error', `Nothing was run, because ${name} could not be saved.`, {
      'Show File': () => vscode.window.showTextDocument(document),
    });
    return false;
  }
  return true;
}
