import { resolve } from 'node:path';
import { parseArgsStringToArgv } from 'string-argv';
import * as vscode from 'vscode';
import { getRelativePath, toProjectPath } from '../../project/paths';
import { findProjectRoot } from '../../project/project';
import { isInsideDirectory } from '../../python/files';
import type { RunTarget } from '../../run/api';
import { isUnattached, type Tree } from '../../tree/model';
import { uriToProjectPath } from '../analysis/locations';
import type { LaunchPlan } from './launcher';

function parseTarget(commandLine: string, projectRoot: string): RunTarget | undefined {
  const [first, ...rest] = parseArgsStringToArgv(commandLine);
  if (first === '-m') return rest[0] ? { kind: 'module', module: rest[0], args: rest.slice(1) } : undefined;
  if (!first || first.startsWith('-')) return undefined;
  return { kind: 'script', file: toProjectPath(resolve(projectRoot, first)), args: rest };
}

/**
 * Prompts for the command line to trace, with the file at `uri` as the default. `trees` is in order of
 * preference.
 */
export async function promptForProgramPlan(
  uri: vscode.Uri,
  trees: readonly Tree[],
): Promise<LaunchPlan | undefined> {
  const workspaceFolderUri = vscode.workspace.getWorkspaceFolder(uri)?.uri;
  const projectRoot = findProjectRoot(
    uriToProjectPath(uri),
    workspaceFolderUri && uriToProjectPath(workspaceFolderUri),
  );
  const script = getRelativePath(projectRoot, uriToProjectPath(uri));
  const commandLine = await vscode.window.showInputBox({
    title: 'Trace Program',
    prompt:
      'What follows "python": a script or -m MODULE, then its arguments. It calls the real model and your real tools.',
    value: /[\s']/.test(script) ? `"${script}"` : script,
    ignoreFocusOut: true,
    validateInput: (text) =>
      parseTarget(text, projectRoot) ? undefined : 'Name a script, or a module after -m.',
  });
  const target = commandLine && parseTarget(commandLine, projectRoot);
  if (!target) return undefined;
  return {
    projectRoot,
    // The tree's tool modes apply to the run, so it must belong to this project.
    tree: trees.find((tree) => tree.projectRoot === projectRoot && !isUnattached(tree))?.ref,
    // A program may import any file of its project.
    get files() {
      const pythonDocuments = vscode.workspace.textDocuments.filter(
        ({ languageId }) => languageId === 'python',
      );
      return pythonDocuments
        .map((document) => uriToProjectPath(document.uri))
        .filter((file) => isInsideDirectory(projectRoot, file));
    },
    request: { mode: 'live', target },
  };
}
