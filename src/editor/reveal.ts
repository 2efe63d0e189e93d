import * as vscode from 'vscode';

/** Lines and columns start at 0. */
export interface RevealTarget {
  file: string;
  line: number;
  column?: number;
}

/** Opens a source location in a text editor group, so that it never covers the graph. */
export async function revealSource(
  { file, line, column = 0 }: RevealTarget,
  options: { preserveFocus?: boolean } = {},
) {
  const uri = vscode.Uri.file(file);
  const editors = vscode.window.visibleTextEditors.filter((editor) => editor.viewColumn !== undefined);
  const editor = editors.find(({ document }) => document.uri.fsPath === uri.fsPath) ?? editors[0];
  const nonWebviewGroup = vscode.window.tabGroups.all.find(
    (group) => !(group.activeTab?.input instanceof vscode.TabInputWebview),
  );
  return vscode.window.showTextDocument(uri, {
    viewColumn: editor?.viewColumn ?? nonWebviewGroup?.viewColumn ?? vscode.ViewColumn.Beside,
    selection: new vscode.Range(line, column, line, column),
    ...options,
  });
}
