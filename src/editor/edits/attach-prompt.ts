import * as vscode from 'vscode';
import type { EditRequest, NodeRef } from '../../tree/edit-intent';
import { resolveTree } from '../../tree/inherit';
import { isUnattached, type Tree } from '../../tree/model';
import { showNotification } from '../notifications';
import { type PickerRow, showPicker } from './prompts';

const createAttachRequest = ({ tree, path }: NodeRef, child: Tree): EditRequest => ({
  tree,
  intent: { kind: 'attach', path, ...child.ref },
});

const getRelativeFile = ({ ref }: Tree) => vscode.workspace.asRelativePath(ref.file);

function createParentRows(child: Tree, trees: Tree[]): PickerRow<EditRequest>[] {
  return trees.flatMap((tree) =>
    resolveTree(tree)
      .nodes.filter(({ node }) => node.kind !== 'placeholder')
      .map(({ path }) => ({
        label: path || tree.root.name,
        description: getRelativeFile(tree),
        getValue: () => createAttachRequest({ tree: tree.ref, path }, child),
      })),
  );
}

/**
 * Prompts for a parent if `tree` is an unattached subagent, and otherwise for a subagent to attach at `path`.
 */
export async function promptForAttachment(
  allTrees: readonly Tree[],
  tree: Tree,
  path: string,
): Promise<EditRequest | undefined> {
  const isOrphan = isUnattached(tree);
  const candidates = allTrees.filter(
    (other) => other.projectRoot === tree.projectRoot && isUnattached(other) !== isOrphan,
  );
  if (candidates.length === 0)
    return void showNotification(
      'info',
      'Cannot attach: the project must have both a tree and an unattached subagent.',
    );
  if (isOrphan) return showPicker(`Attach ${tree.root.name} to`, createParentRows(tree, candidates));
  const rows = candidates.map((child) => ({
    label: child.root.name,
    description: getRelativeFile(child),
    getValue: () => createAttachRequest({ tree: tree.ref, path }, child),
  }));
  return showPicker('Attach which subagent?', rows);
}
