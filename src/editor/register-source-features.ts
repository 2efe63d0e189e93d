import type * as vscode from 'vscode';
import { registerAgentsView } from './agents-view/agents-view';
import { Analysis } from './analysis/analysis';
import { registerRowCommand } from './commands';
import type { EditService } from './edits/edit-service';
import { registerEdits } from './edits/register-edits';
import type { EnvironmentService } from './environment/environment-service';
import { syncInterpreters } from './environment/sync-interpreters';
import { pickTree } from './launch/pick-tree';
import { registerPythonEditor } from './python-editor/python-editor';
import { resolveTreeByRunning } from './python-editor/resolve-by-running';
import type { Selection } from './selection';

/**
 * Registers the features that display or edit source. All except Resolve by Running work in an untrusted
 * workspace.
 */
export function registerSourceFeatures(
  context: vscode.ExtensionContext,
  selection: Selection,
  environment: EnvironmentService,
): { analysis: Analysis; edits: EditService } {
  const analysis = new Analysis(context.asAbsolutePath('dist/analysis.js'));
  const { edits, runEdit, dragAndDrop } = registerEdits(
    context,
    analysis,
    selection,
    environment.interpreters,
  );
  context.subscriptions.push(
    analysis,
    syncInterpreters(analysis, environment.interpreters),
    registerAgentsView(analysis, selection, dragAndDrop),
    registerPythonEditor(analysis, selection, runEdit),
    registerRowCommand('resolveByRunning', async (argument?: unknown) => {
      const tree = await pickTree(analysis, selection, argument);
      if (tree) await resolveTreeByRunning(tree.ref, analysis, environment, context.asAbsolutePath('dist'));
    }),
  );
  return { analysis, edits };
}
