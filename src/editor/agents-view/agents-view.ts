import * as vscode from 'vscode';
import { formatCount } from '../../common/format-count';
import { isSameTreeRef, type SourceSpan } from '../../tree/model';
import { deduplicateProblems } from '../../tree/rules/deduplicate';
import type { Analysis } from '../analysis/analysis';
import { formatNoTreeMessage } from '../analysis/no-tree-message';
import { registerCommand } from '../commands';
import { log } from '../log';
import { revealSource } from '../reveal';
import type { Selection } from '../selection';
import type { AgentsItem } from './items';
import { createTooltip, createTreeItem } from './rows';
import { AgentsViewModel } from './view-model';

const SELECTION_SOURCE = 'agents-view';

export function registerAgentsView(
  analysis: Analysis,
  selection: Selection,
  dragAndDropController: vscode.TreeDragAndDropController<AgentsItem>,
): vscode.Disposable {
  const viewModel = new AgentsViewModel(analysis);
  const treeDataEmitter = new vscode.EventEmitter<undefined>();
  const view = vscode.window.createTreeView<AgentsItem>('agentTree.agents', {
    showCollapseAll: true,
    dragAndDropController,
    treeDataProvider: {
      onDidChangeTreeData: treeDataEmitter.event,
      async getChildren(item) {
        // Waiting shows the view's progress bar, where an empty list would show the welcome text.
        if (!analysis.isReady) await analysis.waitUntilCurrent();
        return viewModel.getChildren(item);
      },
      getParent: (item) => viewModel.getParent(item),
      getTreeItem: (item) => createTreeItem(item, viewModel),
      resolveTreeItem: (row, item) => ({ ...row, tooltip: createTooltip(item, viewModel) }),
    },
  });

  const isSelected = (item: AgentsItem | undefined) => {
    const { current } = selection;
    if (!current || !item || item.kind === 'group') return false;
    return isSameTreeRef(item.tree, current.tree) && item.path === current.path;
  };

  /** Counts pending `view.reveal` calls, whose selection events are indistinguishable from clicks. */
  let pendingRevealCount = 0;
  async function revealSelection() {
    const { current } = selection;
    if (!view.visible || !current || isSelected(view.selection[0]) || !viewModel.locateAgent(current)) return;
    pendingRevealCount++;
    try {
      await view.reveal({ kind: 'agent', ...current });
    } catch (error) {
      log.debug('The selected agent changed while it was being revealed.', error);
    } finally {
      pendingRevealCount--;
    }
  }

  let isEmpty: boolean | undefined;
  function refreshView() {
    const problems = [
      ...analysis.fileProblems,
      ...analysis.trees.flatMap((tree) => analysis.getProblems(tree.ref)),
    ];
    const errorCount = deduplicateProblems(problems.filter(({ severity }) => severity === 'error')).length;
    view.badge =
      errorCount > 0 ? { value: errorCount, tooltip: formatCount(errorCount, 'error') } : undefined;
    const [cause] = analysis.trees.length === 0 ? analysis.fileProblems : [];
    view.message = analysis.failureMessage ?? (cause && formatNoTreeMessage(cause));
    if (isEmpty !== (analysis.trees.length === 0)) {
      isEmpty = analysis.trees.length === 0;
      void vscode.commands.executeCommand('setContext', 'agentTree.noTrees', isEmpty);
    }
    treeDataEmitter.fire(undefined);
  }

  if (analysis.isReady) refreshView();
  return vscode.Disposable.from(
    view,
    treeDataEmitter,
    analysis.onDidChange(refreshView),
    selection.onDidChange(({ source }) => source !== SELECTION_SOURCE && revealSelection()),
    view.onDidChangeVisibility(revealSelection),
    view.onDidChangeSelection(({ selection: [item] }) => {
      if (pendingRevealCount === 0 && item && item.kind !== 'group' && !isSelected(item))
        selection.select(item, SELECTION_SOURCE);
    }),
    registerCommand('goToSource', (span: SourceSpan) => revealSource(span, { preserveFocus: true })),
  );
}
