import * as vscode from 'vscode';
import { formatCount } from '../../common/format-count';
import { TracePage, type TraceServices } from './trace-page';

/** Registers the Agent Trace view in the bottom panel, which shows `runs.displayedRun`. */
export function registerTracePanel(services: TraceServices): vscode.Disposable {
  const { runs } = services;
  return vscode.window.registerWebviewViewProvider('agentTree.trace', {
    resolveWebviewView(view) {
      const page = new TracePage(view, services, runs.restoreDisplayedRun());
      const updateView = () => {
        page.showRun(runs.displayedRun);
        const requestCount = [...runs.activeRuns.values()].flatMap(
          (run) => run.process?.inputRequests ?? [],
        ).length;
        view.badge = {
          value: requestCount,
          tooltip: requestCount > 0 ? `${formatCount(requestCount, 'question')} to answer` : '',
        };
      };
      const subscriptions = vscode.Disposable.from(
        runs.onDidChange(updateView),
        view.onDidChangeVisibility(() => runs.setPanelVisible(view.visible)),
      );
      view.onDidDispose(() => {
        subscriptions.dispose();
        runs.setPanelVisible(false);
      });
      updateView();
      runs.setPanelVisible(view.visible);
    },
  });
}
