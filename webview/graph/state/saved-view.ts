/** View state that persists when the tab is hidden or the window is reloaded. */
import * as z from 'zod';
import { shallow } from 'zustand/shallow';
import { fieldIdSchema, isSameTreeRef, type TreeRef, treeRefSchema } from '../../../src/tree/model';
import { loadState, saveState } from '../../ui/host';
import { DIRECTIONS } from '../layout/tree-layout';
import { type GraphState, useGraph } from './store';

const directionSchema = z.enum(DIRECTIONS);
const savedViewSchema = z.object({
  /** Read by the extension host to restore the panel. */
  tree: treeRefSchema,
  ofPage: z.object({
    view: z.enum(['graph', 'table']),
    inspectorOpen: z.boolean().optional(),
    // Version 0.1.1 stored the labels of the groups, such as "Built-ins", instead of their ids.
    closedGroups: z.array(
      z
        .string()
        .transform((group) => (group === 'Whole tree' ? 'tree' : group.toLowerCase().replace('-', ''))),
    ),
    colourBy: fieldIdSchema.optional(),
    query: z.string().optional(),
    minimap: z.boolean().optional(),
    chosenDirection: directionSchema.optional(),
  }),
  ofTree: z.object({
    selected: z.string(),
    folded: z.array(z.string()).transform((paths) => new Set(paths)),
    direction: directionSchema,
    viewport: z.object({ x: z.number(), y: z.number(), zoom: z.number().positive() }).optional(),
  }),
});

export function loadSavedView(tree: TreeRef): Partial<GraphState> | undefined {
  const saved = loadState(savedViewSchema);
  return saved && isSameTreeRef(saved.tree, tree) ? saved.ofTree : undefined;
}

export function persistViewState(): void {
  useGraph.setState(loadState(savedViewSchema)?.ofPage ?? {});
  let savedValues: unknown[] = [];
  useGraph.subscribe((state) => {
    if (!state.tree) return;
    const { view, inspectorOpen, closedGroups, colourBy, query, minimap, chosenDirection } = state;
    const { selected, folded, direction, viewport } = state;
    const ofPage = { view, inspectorOpen, closedGroups, colourBy, query, minimap, chosenDirection };
    const ofTree = { selected, folded, direction, viewport };
    const currentValues = [state.tree.ref, ofPage, ofTree].flatMap(Object.values);
    if (shallow(currentValues, savedValues)) return;
    savedValues = currentValues;
    saveState({ tree: state.tree.ref, ofPage, ofTree: { ...ofTree, folded: [...folded] } });
  });
}
