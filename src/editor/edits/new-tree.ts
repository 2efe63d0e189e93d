import * as vscode from 'vscode';
import { getInstalledSdkVersion } from '../../analysis/installed-sdk';
import { isIdentifier } from '../../python/edit/identifiers';
import { createTreeSource } from '../../refactor/new-tree';
import { detectRelease } from '../../tree/releases';
import type { Analysis } from '../analysis/analysis';
import { uriToProjectPath } from '../analysis/locations';
import { executeCommand } from '../commands';
import type { InterpreterService } from '../environment/interpreters';
import { showNotification } from '../notifications';
import { revealSource } from '../reveal';
import { promptForText } from './prompts';

/** Prompts for a file name, creates the file with a root agent, and opens it beside its graph. */
export async function createNewTree(analysis: Analysis, interpreters: InterpreterService): Promise<void> {
  const workspaceFolders = vscode.workspace.workspaceFolders ?? [];
  if (workspaceFolders.length === 0) {
    return showNotification('info', 'Open a folder for the new tree first.', {
      'Open Folder': () => vscode.commands.executeCommand('vscode.openFolder'),
    });
  }
  const workspaceFolder =
    workspaceFolders.length === 1 ? workspaceFolders[0] : await vscode.window.showWorkspaceFolderPick();
  if (!workspaceFolder) return;
  const getFileUri = (name: string) =>
    vscode.Uri.joinPath(workspaceFolder.uri, `${splitModulePath(name).join('/')}.py`);
  const fileExists = (name: string) => vscode.workspace.fs.stat(getFileUri(name)).then(Boolean, () => false);

  let suggestion = 'main';
  for (let count = 1; await fileExists(suggestion); count++)
    suggestion = count > 1 ? `team_${count}` : 'team';
  const name = await promptForText('New Tree', `The file to create in ${workspaceFolder.name}.`, {
    value: `${suggestion}.py`,
    valueSelection: [0, suggestion.length],
    async validateInput(text) {
      const parts = splitModulePath(text);
      const isInsideWorkspace = parts.every((part) => /^[^.:]/.test(part));
      if (!isInsideWorkspace || !isIdentifier(parts.at(-1) ?? ''))
        return 'Give a name that Python can import, such as support_team.py.';
      return (await fileExists(text)) ? 'That file exists already.' : undefined;
    },
  });
  if (name === undefined) return;

  const uri = getFileUri(name);
  const interpreter = await interpreters.getInterpreter(uriToProjectPath(workspaceFolder.uri));
  const release = detectRelease({
    getVersion: () => interpreter && getInstalledSdkVersion(interpreter.python),
  });
  const edit = new vscode.WorkspaceEdit();
  edit.createFile(uri, { contents: new TextEncoder().encode(createTreeSource(release)) });
  if (!(await vscode.workspace.applyEdit(edit)))
    return showNotification('error', `${name} could not be created.`);
  const tree = { file: uriToProjectPath(uri), variable: 'agent' };
  await revealSource({ file: tree.file, line: 0 });
  await analysis.waitUntilCurrent();
  await executeCommand('openGraph', { tree, path: '' });
}

const splitModulePath = (name: string) => name.trim().replace(/\.py$/, '').split(/[\\/]/);
