import * as vscode from 'vscode';
import * as z from 'zod';
import { isUnattached, type Tree, treeRefSchema } from '../../tree/model';
import type { Analysis } from '../analysis/analysis';
import { uriToProjectPath } from '../analysis/locations';
import { executeCommand } from '../commands';
import { showNotification } from '../notifications';
import type { Selection } from '../selection';

const treeArgumentSchema = z.object({ tree: treeRefSchema });

/** Returns a command's candidate trees, based on `argument`, the active editor and the selection. */
export function findCandidateTrees(analysis: Analysis, selection: Selection, argument?: unknown): Tree[] {
  const argumentRef = treeArgumentSchema.safeParse(argument).data?.tree;
  const lookUpTrees = (ref?: Tree['ref']) =>
    [ref && analysis.findTree(ref)].filter((tree) => tree !== undefined);
  if (argumentRef) return lookUpTrees(argumentRef);

  const uri = argument instanceof vscode.Uri ? argument : vscode.window.activeTextEditor?.document.uri;
  const fileTrees = uri ? analysis.getTreesUsingFile(uriToProjectPath(uri)) : [];
  const selectedTrees = lookUpTrees(selection.current?.tree);
  const candidateGroups = [
    fileTrees.filter((tree) => selectedTrees.includes(tree)),
    fileTrees.filter((tree) => uri && tree.ref.file === uriToProjectPath(uri)),
    fileTrees,
    selectedTrees,
    analysis.trees,
  ];
  return (
    candidateGroups
      .map((trees) => trees.filter((tree) => !isUnattached(tree)))
      .find((trees) => trees.length > 0) ?? []
  );
}

/** Returns a command's target tree, prompting only if there are several candidates. */
export async function pickTree(analysis: Analysis, selection: Selection, argument?: unknown) {
  await analysis.waitUntilCurrent();
  const trees = findCandidateTrees(analysis, selection, argument);
  if (trees.length === 0) {
    void showNotification(
      'info',
      "No tree was found. A tree is an agents.Agent(...) of Mistral's Agents SDK.",
      {
        'Open an Example': () => executeCommand('openExample'),
      },
    );
  }
  return trees.length <= 1 ? trees[0] : promptForTree(trees);
}

export async function promptForTree(trees: readonly Tree[]): Promise<Tree | undefined> {
  const items = trees.map((tree) => ({
    label: tree.root.name,
    description: vscode.workspace.asRelativePath(vscode.Uri.file(tree.ref.file)),
    detail: isUnattached(tree) ? 'A subagent that no tree uses' : undefined,
    tree,
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Which tree?', matchOnDescription: true }))
    ?.tree;
}
