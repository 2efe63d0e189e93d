import { join } from 'node:path';
import * as vscode from 'vscode';
import { getErrorMessage } from '../../common/error-message';
import { getVenvPythonPath } from '../../environment/interpreter';
import { installNewestSdk } from '../../environment/venv';
import { log } from '../log';
import { showNotification } from '../notifications';
import type { InterpreterService } from './interpreters';

/** Creates the project's `.venv` with the newest SDK and selects it. Returns the SDK version. */
export async function createVenv(
  projectRoot: string,
  interpreters: InterpreterService,
  storage: vscode.Uri,
): Promise<string | undefined> {
  const venv = join(projectRoot, '.venv');
  const abortController = new AbortController();
  try {
    const version = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: 'Setting up .venv', cancellable: true },
      (progress, token) => {
        token.onCancellationRequested(() => abortController.abort());
        return installNewestSdk(venv, {
          signal: abortController.signal,
          pythonHome: join(storage.fsPath, 'python'),
          onStep: (step) => progress.report({ message: `${step}…` }),
          // A package index URL can contain credentials.
          onOutput: (line) => log.info(line.replace(/\/\/[^\s/]+@/g, '//')),
        });
      },
    );
    if ((await interpreters.getInterpreter(projectRoot))?.python !== getVenvPythonPath(venv)) {
      await interpreters.setInterpreter(projectRoot, vscode.workspace.asRelativePath(venv, false));
    }
    interpreters.refresh();
    return version;
  } catch (error) {
    if (abortController.signal.aborted) return undefined;
    const reason = getErrorMessage(error);
    void showNotification('error', `Could not set up .venv. ${reason}`, { 'Show Log': () => log.show() });
    return undefined;
  }
}
