import * as vscode from 'vscode';
import type { Analysis } from '../analysis/analysis';
import { registerCommand } from '../commands';
import type { EnvironmentService } from '../environment/environment-service';
import { registerInterpreterStatus } from '../environment/interpreter-status';
import { showNotification } from '../notifications';
import type { Selection } from '../selection';
import type { InstallationCheck } from './check-installation';
import { findCandidateTrees } from './pick-tree';

export function registerSetupCommands(
  environment: EnvironmentService,
  installationCheck: InstallationCheck,
  analysis: Analysis,
  selection: Selection,
): vscode.Disposable {
  const getCurrentProject = () => findCandidateTrees(analysis, selection)[0]?.projectRoot;
  const withProjectRoot = (action: (projectRoot: string) => unknown) => async () => {
    await analysis.waitUntilCurrent();
    const projectRoot = getCurrentProject() ?? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
    return projectRoot ? action(projectRoot) : void showNotification('info', 'Open a folder first.');
  };
  return vscode.Disposable.from(
    registerCommand(
      'selectInterpreter',
      withProjectRoot((root) => environment.selectInterpreter(root)),
    ),
    registerCommand(
      'createVenv',
      withProjectRoot((root) => environment.createVenv(root)),
    ),
    registerCommand(
      'checkInstallation',
      withProjectRoot((root) => installationCheck.check(root)),
    ),
    registerCommand('setApiKey', () => environment.apiKey.promptForKey()),
    registerCommand('forgetApiKey', () => environment.apiKey.delete()),
    registerInterpreterStatus(environment.interpreters, getCurrentProject, [
      analysis.onDidChange,
      selection.onDidChange,
      vscode.window.onDidChangeActiveTextEditor,
    ]),
  );
}
