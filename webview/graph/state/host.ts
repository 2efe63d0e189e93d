import { groupBy } from '../../../src/common/group-by';
import { type GraphCommand, graphHostProtocol, graphPageProtocol } from '../../../src/protocol/graph';
import { applyTreePatch, getNodeHints, type ReceivedTree } from '../../../src/protocol/received-tree';
import type { TreePatch } from '../../../src/protocol/tree-patch';
import type { RunActivity } from '../../../src/trace/node-activity';
import { type ResolvedNode, resolveTree } from '../../../src/tree/inherit';
import { isSameTreeRef } from '../../../src/tree/model';
import { connectToHost } from '../../ui/host';
import { getFlowModel } from '../canvas/flow-model';
import { getInitialFolds, remapFolds, remapSelection } from './remap-paths';
import { loadSavedView } from './saved-view';
import { useGraph } from './store';
import {
  closeInspectorOverlay,
  refitUnlessMoved,
  refitView,
  resolveDirection,
  selectAgentLocally,
} from './view-actions';

let currentTree: ReceivedTree | undefined;

function receiveTree(patch: TreePatch): void {
  // Ignore an incremental patch that was sent to the previous page instance. A snapshot follows.
  if (!patch.isSnapshot && !currentTree) return;
  const previous = currentTree;
  const received = applyTreePatch(previous, patch);
  currentTree = received;
  const { tree, problems } = received;
  const state = useGraph.getState();
  const resolvedTree = resolveTree(tree);
  const nextState = {
    ...state,
    tree,
    resolved: resolvedTree,
    noTree: undefined,
    problems: problems === previous?.problems ? state.problems : groupBy(problems, ({ path }) => path),
    getHints: (path: string) => getNodeHints(received, path),
  };
  if (state.tree && state.resolved && isSameTreeRef(state.tree.ref, tree.ref)) {
    tree.ref = state.tree.ref;
    nextState.selected = remapSelection(state.selected, state.resolved, resolvedTree);
    nextState.folded = remapFolds(state.folded, state.resolved, resolvedTree);
  } else {
    const initialView = { selected: '', folded: getInitialFolds(resolvedTree), viewport: undefined };
    Object.assign(nextState, initialView, loadSavedView(tree.ref), { activity: new Map(), run: undefined });
    if (!resolvedTree.byPath.has(nextState.selected)) nextState.selected = '';
    if (!nextState.viewport) nextState.direction = resolveDirection(nextState);
  }
  useGraph.setState(nextState);
}

function receiveActivity(run: RunActivity | undefined): void {
  const { activity: previous, run: previousRun, wide } = useGraph.getState();
  const previousModel = getFlowModel(useGraph.getState());
  const entries = run?.nodes.map((node) => {
    const previousActivity = previous.get(node.path);
    return [
      node.path,
      previousActivity && JSON.stringify(previousActivity) === JSON.stringify(node) ? previousActivity : node,
    ] as const;
  });
  useGraph.setState({ run: run && { live: run.live, rehearsal: run.rehearsal }, activity: new Map(entries) });
  if (run?.live && !previousRun?.live && !wide) {
    closeInspectorOverlay();
    refitView();
  }
  // Ad-hoc children add cards, which changes the layout.
  if (getFlowModel(useGraph.getState()) !== previousModel) refitUnlessMoved();
}

export const graphHost = connectToHost({
  localProtocol: graphPageProtocol,
  remoteProtocol: graphHostProtocol,
  handlers: {
    updateTree: receiveTree,
    showNoTree: (noTree) => useGraph.setState({ noTree, tree: undefined, resolved: undefined }),
    select: selectAgentLocally,
    closeOverlay: closeInspectorOverlay,
    updateEditorState: ({ toolModes, ...editorState }) =>
      useGraph.setState({ editorState, toolModes: new Map(toolModes) }),
    updateActivity: receiveActivity,
  },
});

/** Selects the agent at `path` in this page and in all other views. */
export function selectAgent(path: string): void {
  const { tree } = useGraph.getState();
  selectAgentLocally(path);
  if (tree) graphHost.notify('select', { tree: tree.ref, path });
}

export function runGraphCommand(name: GraphCommand): void {
  const { tree, selected } = useGraph.getState();
  graphHost.notify('runCommand', { name, node: tree && { tree: tree.ref, path: selected } });
}

export function openAgentSource(agent: ResolvedNode): void {
  graphHost.notify('revealLocation', agent.node.span);
}
