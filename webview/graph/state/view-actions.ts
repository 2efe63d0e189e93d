import { createBoundsGetter } from '../canvas/flow-model';
import type { LayoutDirection } from '../layout/tree-layout';
import { chooseBestDirection } from '../layout/viewport';
import { type GraphState, getSelectedAgent, isInspectorVisible, useGraph } from './store';

/** From this width in pixels the inspector docks beside the graph. Below it, the inspector is an overlay. */
const WIDE_LAYOUT_MIN_WIDTH = 740;
const INSPECTOR_WIDTH = 330;
const BARS_HEIGHT = 64;

export function resolveDirection(state: GraphState): LayoutDirection {
  const { resolved, chosenDirection } = state;
  if (chosenDirection || !resolved) return chosenDirection ?? 'down';
  const getBounds = createBoundsGetter(resolved.root, state);
  const width = innerWidth - (state.wide && isInspectorVisible(state) ? INSPECTOR_WIDTH : 0);
  return chooseBestDirection(getBounds, { width, height: innerHeight - BARS_HEIGHT });
}

/**
 * Fits the view and resumes automatic fitting. With `fitAll`, shows the entire tree even if the cards become
 * illegible.
 */
export function refitView(fitAll = false): void {
  useGraph.setState((state) => ({
    direction: resolveDirection(state),
    viewport: undefined,
    fitRequest: { count: state.fitRequest.count + 1, fitAll },
  }));
}

export function refitUnlessMoved(): void {
  const { viewport, fitRequest } = useGraph.getState();
  if (!viewport) refitView(fitRequest.fitAll);
}

export function trackWindowSize(): void {
  const onResize = () => {
    useGraph.setState({ wide: innerWidth >= WIDE_LAYOUT_MIN_WIDTH });
    refitUnlessMoved();
  };
  onResize();
  addEventListener('resize', onResize);
}

export function chooseDirection(chosenDirection: LayoutDirection | undefined): void {
  useGraph.setState({ chosenDirection });
  refitView();
}

/** Selects the agent at `path` without notifying the host, and unfolds its ancestors. */
export function selectAgentLocally(path: string): void {
  const { resolved, folded, revealCount } = useGraph.getState();
  const agent = resolved?.byPath.get(path);
  if (!agent) return;
  const remainingFolds = new Set(folded);
  for (let ancestor = agent.parent; ancestor; ancestor = ancestor.parent)
    remainingFolds.delete(ancestor.path);
  useGraph.setState({
    selected: path,
    revealCount: revealCount + 1,
    folded: remainingFolds.size === folded.size ? folded : remainingFolds,
  });
}

/** Folds or unfolds the selected agent. */
export function toggleFold(): void {
  const state = useGraph.getState();
  if (!getSelectedAgent(state)?.children.length) return;
  const folded = new Set(state.folded);
  if (!folded.delete(state.selected)) folded.add(state.selected);
  useGraph.setState({ folded });
}

export function foldAll(): void {
  const state = useGraph.getState();
  const branches = state.resolved?.nodes.filter((agent) => agent.parent && agent.children.length > 0);
  let topLevelAgent = getSelectedAgent(state);
  while (topLevelAgent?.parent?.parent) topLevelAgent = topLevelAgent.parent;
  useGraph.setState({
    folded: new Set(branches?.map(({ path }) => path)),
    selected: topLevelAgent?.path ?? '',
  });
  refitView();
}

export function unfoldAll(): void {
  useGraph.setState({ folded: new Set() });
  refitView();
}

export function focusOnNextFrame(selector: string): void {
  requestAnimationFrame(() => document.querySelector<HTMLElement>(selector)?.focus());
}

export function focusMainView(): void {
  focusOnNextFrame('.react-flow, .agent-table');
}

/** VS Code focuses the document body, where the graph's keyboard shortcuts do not work. */
export function focusMainViewIfUnfocused(): void {
  requestAnimationFrame(() => {
    if (document.hasFocus() && document.activeElement === document.body) focusMainView();
  });
}

export function openInspector(focusSelector?: string): void {
  if (!isInspectorVisible(useGraph.getState())) useGraph.setState({ inspectorOpen: true });
  if (focusSelector) focusOnNextFrame(focusSelector);
}

/** Resets `inspectorOpen` to undefined, so that the docked inspector still opens in a wider window. */
export function closeInspectorOverlay(): void {
  if (!useGraph.getState().wide) useGraph.setState({ inspectorOpen: undefined });
}

export function closeInspector(): void {
  useGraph.setState(({ wide }) => ({ inspectorOpen: wide ? false : undefined }));
  focusMainView();
}
