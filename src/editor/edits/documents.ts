import * as vscode from 'vscode';
import { getBasename } from '../../python/files';
import type { EditRejection, FileChange } from '../../refactor/plan';
import { uriToProjectPath } from '../analysis/locations';

export const createRejection = (reason: string): EditRejection => ({ kind: 'refused', reason });

export function findOpenDocument(file: string): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(
    ({ uri }) => uri.scheme === 'file' && uriToProjectPath(uri) === file,
  );
}

/** Opens the documents of `changes` without displaying them. Missing files are skipped. */
export async function loadDocuments(changes: readonly FileChange[]): Promise<void> {
  const closedFileChanges = changes.filter(({ file }) => !findOpenDocument(file));
  await Promise.allSettled(
    closedFileChanges.map(({ file }) => vscode.workspace.openTextDocument(vscode.Uri.file(file))),
  );
}

export const isChangeApplicable = ({ file, before }: FileChange) =>
  findOpenDocument(file)?.getText() === before;

/** Applies `changes` atomically, as one undo step. */
export async function applyChanges(changes: readonly FileChange[]): Promise<EditRejection | undefined> {
  const edit = new vscode.WorkspaceEdit();
  for (const change of changes) {
    const document = findOpenDocument(change.file);
    if (!document || !isChangeApplicable(change)) {
      return createRejection(
        `${getBasename(change.file)} changed while the edit was being prepared. Try again.`,
      );
    }
    for (const { start, end, text } of change.edits) {
      edit.replace(
        document.uri,
        new vscode.Range(document.positionAt(start), document.positionAt(end)),
        text,
      );
    }
  }
  // The edit includes each document's version, so VS Code rejects it after a concurrent change.
  if (await vscode.workspace.applyEdit(edit)) return undefined;
  return createRejection('VS Code rejected the edit. Check that the files are writable, then try again.');
}
