import * as vscode from 'vscode';
import { nodeRefSchema } from '../../tree/edit-intent';
import { isSameTreeRef, isUnattached } from '../../tree/model';
import type { AgentsItem } from '../agents-view/items';
import type { Analysis } from '../analysis/analysis';
import type { RunEdit } from '../edit-runner';
import { showNotification } from '../notifications';

/** The MIME type that VS Code assigns to items dragged within the view `agentTree.agents`. */
const MIME_TYPE = 'application/vnd.code.tree.agenttree.agents';

/** Dropping a subagent on an agent moves it there, or attaches it if it was unattached. */
export function createDragAndDrop(
  analysis: Analysis,
  runEdit: RunEdit,
): vscode.TreeDragAndDropController<AgentsItem> {
  return {
    dragMimeTypes: [],
    dropMimeTypes: [MIME_TYPE],
    handleDrag([item], transfer) {
      if (item?.kind === 'agent') transfer.set(MIME_TYPE, new vscode.DataTransferItem(item));
    },
    async handleDrop(target, transfer) {
      const draggedNode = nodeRefSchema.safeParse(transfer.get(MIME_TYPE)?.value).data;
      const sourceTree = draggedNode && analysis.findTree(draggedNode.tree);
      if (!sourceTree || !target || target.kind === 'group') return;
      const { tree, path } = target;
      if (isSameTreeRef(draggedNode.tree, tree)) {
        if (draggedNode.path !== path)
          await runEdit({ tree, intent: { kind: 'move', path: draggedNode.path, parent: path } });
      } else if (isUnattached(sourceTree) && draggedNode.path === '') {
        await runEdit({ tree, intent: { kind: 'attach', path, ...draggedNode.tree } });
      } else void showNotification('info', 'An agent can only be moved within its own tree.');
    },
  };
}
