import * as vscode from 'vscode';
import * as z from 'zod';
import { isSameTreeRef, isUnattached, type TreeRef, treeRefSchema } from '../../tree/model';
import { uriToProjectPath } from '../analysis/locations';
import { registerRowCommand } from '../commands';
import { findCandidateTrees, pickTree } from '../launch/pick-tree';
import { GraphPanel } from './graph-panel';
import type { GraphServices } from './services';
import { completeWalkthroughStep, trackWalkthrough } from './walkthrough';

const VIEW_TYPE = 'agentTree.graph';
/** Both a command's argument and the state that the page saves. */
const targetSchema = z.object({ tree: treeRefSchema, path: z.string().optional() });

export function registerGraph(context: vscode.ExtensionContext, services: GraphServices): void {
  const { analysis, selection } = services;
  let graph: GraphPanel | undefined;

  function attachPanel(panel: vscode.WebviewPanel, tree: TreeRef | undefined): GraphPanel {
    graph?.panel.dispose();
    graph = new GraphPanel(panel, context.extensionUri, services, tree);
    panel.onDidDispose(() => {
      graph = undefined;
    });
    return graph;
  }

  function createGraphPanel(): GraphPanel {
    const hasOpenTabs = vscode.window.tabGroups.activeTabGroup.tabs.length > 0;
    const viewColumn = hasOpenTabs ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    const showOptions = { viewColumn, preserveFocus: true };
    return attachPanel(vscode.window.createWebviewPanel(VIEW_TYPE, 'Graph', showOptions), undefined);
  }

  async function showTree(tree: TreeRef | undefined, path?: string): Promise<void> {
    const graphPanel = graph ?? createGraphPanel();
    if (tree) {
      completeWalkthroughStep('tree');
      const { current } = selection;
      const isSelectionInTree = current && isSameTreeRef(current.tree, tree);
      graphPanel.showTree(tree, path ?? (isSelectionInTree ? current.path : undefined));
      // Commands act on the selection, so it must move to the displayed tree.
      if (path !== undefined || (current && !isSelectionInTree))
        selection.select({ tree, path: path ?? '' }, 'graph');
    }
    await revealBesideSource(graphPanel.panel);
  }

  async function openGraph(argument: unknown): Promise<void> {
    const parsedTarget = targetSchema.safeParse(argument).data;
    // Load the page in parallel with the first analysis.
    if (!analysis.isReady && !graph) createGraphPanel();
    await analysis.waitUntilCurrent();
    if (parsedTarget) return showTree(parsedTarget.tree, parsedTarget.path);
    const uri = argument instanceof vscode.Uri ? argument : vscode.window.activeTextEditor?.document.uri;
    const fileTrees = uri ? analysis.getTreesUsingFile(uriToProjectPath(uri)) : [];
    if (fileTrees[0] && fileTrees.every(isUnattached)) return showTree(fileTrees[0].ref);
    // With no tree to run, the graph shows an unattached subagent, or offers to start a tree.
    if (findCandidateTrees(analysis, selection, argument).length === 0) return showTree(undefined);
    const tree = await pickTree(analysis, selection, argument);
    if (tree) await showTree(tree.ref);
  }

  /** The editor's title bar offers the graph only on files that are part of a tree. */
  let publishedFiles = '';
  function publishFiles(): void {
    const files = [...new Set(analysis.trees.flatMap((tree) => tree.files))];
    if (files.join('\n') === publishedFiles) return;
    publishedFiles = files.join('\n');
    // The `when` clause compares the window's form of the path, which is `Uri.path` on a remote host.
    const paths = files.map((file) => vscode.Uri.file(file)).flatMap(({ fsPath, path }) => [fsPath, path]);
    void vscode.commands.executeCommand('setContext', 'agentTree.graphFiles', paths);
  }

  publishFiles();
  context.subscriptions.push(
    trackWalkthrough(services),
    analysis.onDidChange(publishFiles),
    registerRowCommand('openGraph', openGraph),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      async deserializeWebviewPanel(panel, state) {
        attachPanel(panel, targetSchema.safeParse(state).data?.tree);
      },
    }),
  );
}

/** Reveals `panel` without covering the active editor. If they share a group, one of them moves. */
async function revealBesideSource(panel: vscode.WebviewPanel): Promise<void> {
  const source = vscode.window.activeTextEditor;
  const column = panel.viewColumn;
  if (!source || column === undefined || source.viewColumn !== column) return panel.reveal(column);
  if (column === vscode.ViewColumn.One) return panel.reveal(vscode.ViewColumn.Beside);
  const { document, selection } = source;
  await vscode.window.showTextDocument(document, { viewColumn: column - 1, selection, preserveFocus: true });
  panel.reveal(column);
}
