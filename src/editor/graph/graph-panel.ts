import * as vscode from 'vscode';
import { stringifyJson } from '../../common/exact-json';
import type { Channel } from '../../protocol/channel';
import { type EditorState, graphHostProtocol, graphPageProtocol } from '../../protocol/graph';
import type { ReceivedTree } from '../../protocol/received-tree';
import { diffTree } from '../../protocol/tree-patch';
import { isSameTreeRef, isUnattached, type TreeRef } from '../../tree/model';
import type { AnalysisChange } from '../analysis/analysis';
import { uriToProjectPath } from '../analysis/locations';
import { formatNoTreeMessage } from '../analysis/no-tree-message';
import { promptForTree } from '../launch/pick-tree';
import { mountPage } from '../webview/page';
import { createRequestHandlers } from './requests';
import type { GraphServices } from './services';

/** The state last sent to the page. */
interface SentState {
  receivedTree?: ReceivedTree;
  editorStateJson?: string;
}

/** Keeps one graph page in sync with the code, the selection and the run. */
export class GraphPanel {
  private readonly page: Channel<typeof graphPageProtocol>;
  /** Absent until the page has loaded. */
  private sentState: SentState | undefined;
  /** The path of an external selection that has not been sent to the page yet. */
  private pendingPath: string | undefined;

  constructor(
    readonly panel: vscode.WebviewPanel,
    extensionUri: vscode.Uri,
    private readonly services: GraphServices,
    private ref: TreeRef | undefined,
  ) {
    const { analysis, selection, edits, runs, toolModes, breakpoints } = services;
    panel.iconPath = new vscode.ThemeIcon('type-hierarchy-sub');
    this.page = mountPage(panel.webview, extensionUri, 'graph', {
      localProtocol: graphHostProtocol,
      remoteProtocol: graphPageProtocol,
      handlers: {
        ...createRequestHandlers(services),
        ready: () => {
          this.sentState = {};
          this.sendTree();
        },
        select: (node) => selection.select(node, 'graph'),
        pickTree: async () => {
          const tree = await promptForTree(analysis.trees);
          if (tree) selection.select({ tree: tree.ref, path: '' }, 'picker');
        },
      },
    });
    const sendEditorState = () => this.sendEditorState();
    const subscriptions = vscode.Disposable.from(
      this.page,
      analysis.onDidChange((change) => {
        this.handleTreeRename(change);
        this.sendTree();
      }),
      selection.onDidChange(({ tree, path, source }) => {
        // A stored run may be of a tree that is no longer in the workspace.
        if (source !== 'graph' && analysis.findTree(tree)) this.showTree(tree, path);
        if (source === 'debugger') this.page.notify('closeOverlay', undefined);
      }),
      runs.onDidChangeActivity(() => this.sendActivity()),
      edits.onDidChangeHistory(sendEditorState),
      toolModes.onDidChange(sendEditorState),
      breakpoints.onDidChange(sendEditorState),
      // A document's dirty flag changes in an event of its own, which has no content changes.
      vscode.workspace.onDidChangeTextDocument(
        ({ contentChanges }) => contentChanges.length === 0 && sendEditorState(),
      ),
      vscode.workspace.onDidSaveTextDocument(sendEditorState),
      panel.onDidChangeViewState(() => this.sendTree()),
    );
    panel.onDidDispose(() => subscriptions.dispose());
  }

  get displayedTree(): TreeRef | undefined {
    return this.ref;
  }

  showTree(ref: TreeRef, path?: string): void {
    this.ref = ref;
    this.pendingPath = path;
    this.sendTree();
  }

  private handleTreeRename({ changed, removed }: AnalysisChange): void {
    const { ref } = this;
    if (!ref || !removed.some((other) => isSameTreeRef(other, ref))) return;
    const successors = changed.filter(({ file }) => file === ref.file);
    if (successors.length === 1) this.ref = successors[0];
  }

  private sendTree(): void {
    const { analysis } = this.services;
    this.ref ??= analysis.trees[0]?.ref;
    const receivedTree = this.ref && analysis.getReceivedTree(this.ref);
    const tree = receivedTree?.tree;
    if (tree) this.panel.title = `Graph: ${tree.root.name}`;
    const { sentState } = this;
    if (!sentState || !this.panel.visible || !analysis.isReady) return;
    if (!tree || analysis.failureMessage) {
      this.sentState = {};
      this.page.notify('showNoTree', {
        reason: this.getEmptyReason(),
        otherTrees: analysis.trees.length > 0,
      });
      return;
    }
    const previousTree =
      sentState.receivedTree && isSameTreeRef(sentState.receivedTree.tree.ref, tree.ref)
        ? sentState.receivedTree
        : undefined;
    if (previousTree !== receivedTree) this.page.notify('updateTree', diffTree(previousTree, receivedTree));
    sentState.receivedTree = receivedTree;
    if (this.pendingPath !== undefined) this.page.notify('select', this.pendingPath);
    this.pendingPath = undefined;
    this.sendEditorState();
    if (!previousTree) this.sendActivity();
  }

  private getEmptyReason(): string {
    const { failureMessage, fileProblems, trees } = this.services.analysis;
    if (failureMessage) return failureMessage;
    const cause = fileProblems.find(({ span }) => trees.length === 0 || span.file === this.ref?.file);
    if (cause) return formatNoTreeMessage(cause);
    if (!this.ref) return 'There is no tree of agents in this workspace yet.';
    const file = vscode.workspace.asRelativePath(vscode.Uri.file(this.ref.file));
    return `${file} has no tree called ${this.ref.variable} any more.`;
  }

  private sendEditorState(): void {
    const { analysis, edits, toolModes, breakpoints } = this.services;
    const tree = this.sentState?.receivedTree?.tree;
    if (!this.sentState || !tree) return;
    const editorState: EditorState = {
      history: edits.getHistoryLabels(tree.ref),
      unsaved: vscode.workspace.textDocuments.some(
        ({ isDirty, uri }) => isDirty && tree.files.includes(uriToProjectPath(uri)),
      ),
      breakpoints: breakpoints.getEnabledPaths(tree),
      toolModes: Object.entries(toolModes.get(tree.ref)),
      otherTrees: analysis.trees.length > 1,
      unattached: analysis.trees.some(isUnattached),
    };
    const editorStateJson = stringifyJson(editorState);
    if (editorStateJson !== this.sentState.editorStateJson)
      this.page.notify('updateEditorState', editorState);
    this.sentState.editorStateJson = editorStateJson;
  }

  private sendActivity(): void {
    const tree = this.sentState?.receivedTree?.tree;
    if (tree && this.panel.visible)
      this.page.notify('updateActivity', this.services.runs.getActivity(tree.ref));
  }
}
