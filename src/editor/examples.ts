import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { executeCommand, registerCommand } from './commands';
import { logError } from './log';

const EXAMPLES = [
  {
    directoryName: 'plant-shop',
    label: 'Plant shop',
    detail: 'A subagent with a Python tool that its parent lacks',
  },
  { directoryName: 'trip-planner', label: 'Trip planner', detail: 'A coordinator with parallel researchers' },
  {
    directoryName: 'support-desk',
    label: 'Support desk',
    detail: 'A richer tree that shows every state of a field',
  },
];

/**
 * Opening a workspace folder restarts the extension, so the example's path is passed through `globalState`.
 */
const PENDING_EXAMPLE_KEY = 'openingExample';

function findUnusedDirectory(parent: string, name: string): string {
  let directory = join(parent, name);
  for (let count = 2; existsSync(directory); count++) directory = join(parent, `${name}-${count}`);
  return directory;
}

async function pickParentDirectory(): Promise<vscode.Uri | undefined> {
  const workspaceFolders = vscode.workspace.workspaceFolders ?? [];
  if (workspaceFolders.length > 1) return (await vscode.window.showWorkspaceFolderPick())?.uri;
  if (workspaceFolders[0]) return workspaceFolders[0].uri;
  const options = { canSelectFolders: true, canSelectFiles: false, openLabel: 'Copy the Example Here' };
  return (await vscode.window.showOpenDialog(options))?.[0];
}

async function showExample(directory: vscode.Uri, viewColumn = vscode.ViewColumn.One): Promise<void> {
  const mainFile = vscode.Uri.joinPath(directory, 'main.py');
  await vscode.window.showTextDocument(mainFile, { preview: false, viewColumn });
  await executeCommand('openGraph', mainFile);
}

/** Copies an example into a new directory and opens it. */
async function openExample(context: vscode.ExtensionContext, origin: unknown): Promise<void> {
  const example = await vscode.window.showQuickPick(EXAMPLES, {
    title: 'Open an Example',
    placeHolder: 'It is copied into a new folder',
  });
  const parent = example && (await pickParentDirectory());
  if (!parent) return;
  const directory = vscode.Uri.file(findUnusedDirectory(parent.fsPath, example.directoryName));
  await cp(context.asAbsolutePath(`media/examples/${example.directoryName}`), directory.fsPath, {
    recursive: true,
  });
  if (vscode.workspace.workspaceFolders?.length) {
    if (origin !== 'walkthrough') return showExample(directory);
    // Keep the walkthrough visible. Three editor columns need the width of the side bar.
    await vscode.commands.executeCommand('workbench.action.closeSidebar');
    return showExample(directory, vscode.ViewColumn.Beside);
  }
  await context.globalState.update(PENDING_EXAMPLE_KEY, directory.fsPath);
  await vscode.commands.executeCommand('vscode.openFolder', directory);
}

async function showPendingExample({ globalState }: vscode.ExtensionContext): Promise<void> {
  const directory = vscode.workspace.workspaceFolders?.[0]?.uri;
  if (!directory || globalState.get(PENDING_EXAMPLE_KEY) !== directory.fsPath) return;
  await globalState.update(PENDING_EXAMPLE_KEY, undefined);
  await showExample(directory);
}

export function registerExamples(context: vscode.ExtensionContext): vscode.Disposable {
  showPendingExample(context).catch(logError);
  return registerCommand('openExample', (origin) => openExample(context, origin));
}
