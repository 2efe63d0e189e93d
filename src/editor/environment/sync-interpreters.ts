import * as vscode from 'vscode';
import type { Analysis } from '../analysis/analysis';
import { logError } from '../log';
import type { InterpreterService } from './interpreters';

/**
 * Passes each project's interpreter to `analysis`. Finding one can activate the Python extension, so it is
 * deferred until the project has an unknown keyword or uses an undocumented API variant.
 */
export function syncInterpreters(analysis: Analysis, interpreters: InterpreterService): vscode.Disposable {
  const trackedRoots = new Set<string>();
  const updateInterpreter = (root: string) =>
    interpreters
      .getInterpreter(root)
      .then((interpreter) => analysis.setInterpreter(root, interpreter?.python), logError);
  return vscode.Disposable.from(
    interpreters.onDidChange(() => trackedRoots.forEach(updateInterpreter)),
    analysis.onDidChange(() => {
      for (const { ref, projectRoot, apiVariant } of analysis.trees) {
        if (trackedRoots.has(projectRoot)) continue;
        if (
          apiVariant === 'documented' &&
          !analysis.getProblems(ref).some(({ rule }) => rule === 'unknown-keyword')
        )
          continue;
        trackedRoots.add(projectRoot);
        void updateInterpreter(projectRoot);
      }
    }),
  );
}
