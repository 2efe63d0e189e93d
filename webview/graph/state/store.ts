import type { Viewport } from '@xyflow/react';
import { create } from 'zustand';
import type { EditorState, GraphToolMode } from '../../../src/protocol/graph';
import type { NodeActivity } from '../../../src/trace/node-activity';
import type { FieldId } from '../../../src/tree/fields';
import type { ResolvedNode, ResolvedTree } from '../../../src/tree/inherit';
import type { Problem, Tree } from '../../../src/tree/model';
import type { LayoutDirection } from '../layout/tree-layout';

export interface GraphState {
  tree?: Tree;
  resolved?: ResolvedTree;
  noTree?: { reason: string; otherTrees: boolean };
  /** Errors and warnings, by path. */
  problems: ReadonlyMap<string, readonly Problem[]>;
  getHints?: (path: string) => readonly Problem[];
  editorState: Omit<EditorState, 'toolModes'>;
  toolModes: ReadonlyMap<string, GraphToolMode>;
  run?: { live: boolean; rehearsal: boolean };
  /** Unchanged entries keep their identity, so that a card re-renders only when its own activity changes. */
  activity: ReadonlyMap<string, NodeActivity>;

  /** Always the path of a node of the tree. */
  selected: string;
  /** Incremented to scroll the selection into view. */
  revealCount: number;
  folded: ReadonlySet<string>;
  view: 'graph' | 'table';
  /** Undefined until the user toggles the inspector. By default it is visible if `wide` is true. */
  inspectorOpen?: boolean;
  closedGroups: readonly string[];
  wide: boolean;
  colourBy?: FieldId;
  /** Undefined while the find bar is closed. */
  query?: string;
  /** If undefined, the minimap is visible when the tree does not fit. */
  minimap?: boolean;
  chosenDirection?: LayoutDirection;
  direction: LayoutDirection;
  /** Set once the user pans or zooms. Until then, the graph is refitted on each resize. */
  viewport?: Viewport;
  /** `count` is incremented to refit the view. `fitAll` allows a zoom below the legible minimum. */
  fitRequest: { count: number; fitAll: boolean };
}

export const useGraph = create<GraphState>(() => ({
  problems: new Map(),
  editorState: { history: {}, unsaved: false, breakpoints: [], otherTrees: false, unattached: false },
  toolModes: new Map(),
  activity: new Map(),
  selected: '',
  revealCount: 0,
  folded: new Set(),
  view: 'graph',
  closedGroups: [],
  wide: false,
  direction: 'down',
  fitRequest: { count: 0, fitAll: false },
}));

export const getSelectedAgent = (state: GraphState): ResolvedNode | undefined =>
  state.resolved?.byPath.get(state.selected);

/** Returns a React key that identifies the displayed tree. */
export const getTreeKey = ({ tree }: GraphState): string => JSON.stringify(tree?.ref ?? null);

export const isInspectorVisible = (state: GraphState): boolean => state.inspectorOpen ?? state.wide;
