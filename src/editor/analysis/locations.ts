import * as vscode from 'vscode';
import { toProjectPath } from '../../project/paths';
import type { SourceSpan } from '../../tree/model';

/** Returns the normalized path that the tree model uses for `uri`. */
export function uriToProjectPath(uri: vscode.Uri): string {
  return toProjectPath(uri.fsPath);
}

export function spanToRange({ line, column, endLine, endColumn }: SourceSpan): vscode.Range {
  return new vscode.Range(line, column, endLine, endColumn);
}

export function spanToLocation(span: SourceSpan): vscode.Location {
  return new vscode.Location(vscode.Uri.file(span.file), spanToRange(span));
}
