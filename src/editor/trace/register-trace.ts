import * as vscode from 'vscode';
import type { Analysis } from '../analysis/analysis';
import { registerRunHistoryCommands } from '../history/run-commands';
import { RunManager } from '../history/run-manager';
import { RunsTreeDataProvider } from '../history/runs-view';
import type { Selection } from '../selection';
import { registerRunEditor } from './run-editor';
import { registerTracePanel } from './trace-panel';
import { ValueDocuments } from './value-documents';

/** The Agent Trace panel, the Runs view and the editor for run files. */
export function registerTrace(
  context: vscode.ExtensionContext,
  { selection, analysis }: { selection: Selection; analysis: Analysis },
): RunManager {
  const runs = new RunManager(context, analysis);
  const documents = new ValueDocuments();
  const services = { extensionUri: context.extensionUri, runs, selection, documents };
  const view = vscode.window.createTreeView('agentTree.runs', {
    treeDataProvider: new RunsTreeDataProvider(runs),
    canSelectMany: true,
  });
  const updateStatusContext = () =>
    vscode.commands.executeCommand(
      'setContext',
      'agentTree.shownRun',
      runs.displayedRun && (runs.displayedRun.process ? runs.displayedRun.status : 'stored'),
    );
  context.subscriptions.push(
    runs,
    documents,
    view,
    runs.onDidChange(updateStatusContext),
    registerTracePanel(services),
    registerRunEditor(services),
    ...registerRunHistoryCommands(runs, view),
  );
  return runs;
}
