import * as vscode from 'vscode';
import { resolveTree } from '../../tree/inherit';
import { isSameTreeRef } from '../../tree/model';
import type { Analysis } from '../analysis/analysis';
import { spanToRange, uriToProjectPath } from '../analysis/locations';
import type { SelectedAgent, Selection } from '../selection';
import { findDeclarationAtPosition, getDeclarations } from './declarations';

const SELECTION_SOURCE = 'editor';
const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;

/** Selects the agent at the cursor, and moves the cursor to an agent that is selected in another view. */
export function syncCursorWithSelection(analysis: Analysis, selection: Selection): vscode.Disposable {
  async function selectAtCursor({ textEditor, kind }: vscode.TextEditorSelectionChangeEvent) {
    const { document } = textEditor;
    // Programmatic navigation, such as to a field's definition, must not change the selected agent.
    if ((kind !== Keyboard && kind !== Mouse) || document.languageId !== 'python') return;
    const declarations = await getDeclarations(analysis, document);
    const occurrences =
      findDeclarationAtPosition(declarations, textEditor.selection.active)?.occurrences ?? [];
    const { current } = selection;
    const sameTreeOccurrences = occurrences.filter(
      ({ tree }) => current && isSameTreeRef(tree.ref, current.tree),
    );
    if (sameTreeOccurrences.some(({ agent }) => agent.path === current?.path)) return;
    const target = sameTreeOccurrences[0] ?? occurrences[0];
    if (target) selection.select({ tree: target.tree.ref, path: target.agent.path }, SELECTION_SOURCE);
  }

  function moveCursor({ tree: ref, path }: SelectedAgent) {
    const tree = analysis.findTree(ref);
    const node = tree && resolveTree(tree).byPath.get(path)?.node;
    const span = node?.factoryCall ?? node?.span;
    if (!span) return;
    const range = spanToRange(span);
    for (const editor of vscode.window.visibleTextEditors) {
      const { uri } = editor.document;
      if (uri.scheme !== 'file' || uriToProjectPath(uri) !== span.file || range.contains(editor.selection))
        continue;
      editor.selection = new vscode.Selection(range.start, range.start);
      editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }

  return vscode.Disposable.from(
    vscode.window.onDidChangeTextEditorSelection(selectAtCursor),
    selection.onDidChange((target) => target.source !== SELECTION_SOURCE && moveCursor(target)),
  );
}
