import type * as vscode from 'vscode';
import type { Analysis } from '../analysis/analysis';
import { registerCommand } from '../commands';
import type { InterpreterService } from '../environment/interpreters';
import type { Selection } from '../selection';
import { createDragAndDrop } from './drag-and-drop';
import { registerEditCommands } from './edit-commands';
import { EditService } from './edit-service';
import { createNewTree } from './new-tree';
import { createRunEdit } from './run-edit';

export function registerEdits(
  context: vscode.ExtensionContext,
  analysis: Analysis,
  selection: Selection,
  interpreters: InterpreterService,
) {
  const edits = new EditService(analysis);
  const runEdit = createRunEdit(edits, selection);
  context.subscriptions.push(
    edits,
    registerEditCommands(analysis, selection, edits, runEdit),
    registerCommand('newTree', () => createNewTree(analysis, interpreters)),
  );
  return { edits, runEdit, dragAndDrop: createDragAndDrop(analysis, runEdit) };
}
