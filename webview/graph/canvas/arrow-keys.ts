import { selectAgent } from '../state/host';
import { getSelectedAgent, useGraph } from '../state/store';
import type { FlowModel } from './flow-model';

/** Maps each arrow key to the adjacent card on screen, which depends on the layout `direction`. */
export function createArrowKeyActions({
  direction,
  positions,
  stacked,
}: FlowModel): Record<string, () => void> {
  const state = useGraph.getState();
  const agent = getSelectedAgent(state);
  const createSelectAction = (path: string | undefined) => () => path !== undefined && selectAgent(path);
  const sameDepthPaths = [...positions.keys()].filter(
    (path) => state.resolved?.byPath.get(path)?.depth === agent?.depth,
  );
  const index = sameDepthPaths.indexOf(state.selected);
  const [previous, next] = [
    createSelectAction(sameDepthPaths[index - 1]),
    createSelectAction(sameDepthPaths[index + 1]),
  ];
  const [parent, child, Home] = [
    createSelectAction(agent?.parent?.path),
    createSelectAction(agent?.children[0]?.path),
    createSelectAction(''),
  ];
  if (direction === 'right') return { Left: parent, Right: child, Up: previous, Down: next, Home };
  if (!stacked.has(state.selected)) return { Up: parent, Down: child, Left: previous, Right: next, Home };
  return { Up: agent?.parent?.children[0] === agent ? parent : previous, Down: next, Left: parent, Home };
}
