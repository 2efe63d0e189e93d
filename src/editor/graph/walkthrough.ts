import * as vscode from 'vscode';
import type { GraphServices } from './services';

/**
 * Uses a context key, since `onCommand` completion events miss commands that the graph starts and fire for
 * cancelled ones.
 */
export function completeWalkthroughStep(step: 'tree' | 'override' | 'rehearse' | 'breakpoint'): void {
  void vscode.commands.executeCommand('setContext', `agentTree.done.${step}`, true);
}

/** Completes each walkthrough step when its action occurs in any view. */
export function trackWalkthrough({ edits, runs, selection }: GraphServices): vscode.Disposable {
  return vscode.Disposable.from(
    edits.onDidEdit(
      ({ intent }) => 'field' in intent && intent.path !== '' && completeWalkthroughStep('override'),
    ),
    runs.onDidChange(() => {
      const { tree, status: runStatus } = runs.displayedRun ?? {};
      if (tree && runStatus === 'completed' && runs.getActivity(tree)?.rehearsal)
        completeWalkthroughStep('rehearse');
    }),
    selection.onDidChange(({ source }) => source === 'debugger' && completeWalkthroughStep('breakpoint')),
  );
}
