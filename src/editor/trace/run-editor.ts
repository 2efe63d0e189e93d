import * as vscode from 'vscode';
import { RUN_EDITOR } from '../history/run-editor-id';
import { TracePage, type TraceServices } from './trace-page';

/** Shows an `.agentrun` file as a trace. The file is indexed while its page starts. */
export function registerRunEditor(services: TraceServices): vscode.Disposable {
  const loadRun = async (uri: vscode.Uri) => {
    if (uri.scheme !== 'file')
      throw new Error('A run opens only from a file on disk. Save a copy of it first.');
    return services.runs.loadRun(uri.fsPath);
  };
  const provider: vscode.CustomReadonlyEditorProvider = {
    openCustomDocument: (uri) => ({ uri, dispose() {} }),
    resolveCustomEditor({ uri }, panel) {
      const { runsByEditor } = services.runs;
      const loadPromise = loadRun(uri).then((run) => {
        runsByEditor.set(panel, run);
        page.showRun(run);
      });
      const unregisterPanel = () => runsByEditor.delete(panel);
      panel.onDidDispose(() => loadPromise.then(unregisterPanel, unregisterPanel));
      const page: TracePage = new TracePage(panel, services, loadPromise);
    },
  };
  return vscode.window.registerCustomEditorProvider(RUN_EDITOR, provider, {
    supportsMultipleEditorsPerDocument: true,
  });
}
