import * as z from 'zod';
import { editHistory, editOptions, editOutcome, itemDefinitions } from '../refactor/plan';
import { jsonSchema } from '../trace/events';
import { runActivitySchema } from '../trace/node-activity';
import { editRequestSchema, listItemSchema, nodeRefSchema } from '../tree/edit-intent';
import { fieldIdSchema, treeRefSchema } from '../tree/model';
import type { Protocol } from './channel';
import { treePatchSchema } from './tree-patch';

const noParams = z.undefined();

const toolModeSchema = z.discriminatedUnion('mode', [
  z.object({ mode: z.literal('real') }),
  z.object({ mode: z.literal('ask') }),
  z.object({ mode: z.literal('return'), value: jsonSchema.optional() }),
]);
export type GraphToolMode = z.infer<typeof toolModeSchema>;

/** The extension's commands that the page may run, on its tree and selection. */
const graphCommandSchema = z.enum([
  'rehearse',
  'run',
  'debug',
  'runAlone',
  'newTree',
  'openExample',
  'selectInterpreter',
  'resolveByRunning',
  'attachSubagent',
  'moveAgent',
]);
export type GraphCommand = z.infer<typeof graphCommandSchema>;

const accountChoiceSchema = z.object({
  value: z.string(),
  label: z.string(),
  detail: z.string(),
  deprecated: z.boolean().optional(),
  item: listItemSchema.optional(),
});
export type AccountChoiceViewModel = z.infer<typeof accountChoiceSchema>;

/** Methods that the graph page calls on the extension host. */
export const graphHostProtocol = {
  ready: { params: noParams },
  select: { params: nodeRefSchema },
  pickTree: { params: noParams },
  revealLocation: { params: z.object({ file: z.string(), line: z.int(), column: z.int().optional() }) },
  runCommand: { params: z.object({ name: graphCommandSchema, node: nodeRefSchema.optional() }) },
  copyText: { params: z.string() },
  applyEdit: { params: editRequestSchema, result: editOutcome },
  getEditOptions: { params: nodeRefSchema, result: editOptions },
  getDefinitions: { params: treeRefSchema, result: itemDefinitions },
  /** Returns the source text of the field's argument, if the agent passes that keyword itself. */
  getFieldSource: { params: nodeRefSchema.extend({ field: fieldIdSchema }), result: z.string().optional() },
  getAccountChoices: {
    params: z.enum(['model', 'connector', 'skill']),
    result: z.array(accountChoiceSchema),
  },
  pickDirectory: { params: treeRefSchema, result: z.string().optional() },
  /** Returns the reason if the action is rejected. */
  runHistoryAction: {
    params: z.object({ tree: treeRefSchema, action: z.enum(['undo', 'redo', 'save']) }),
    result: z.string().optional(),
  },
  toggleBreakpoint: { params: nodeRefSchema },
  setToolMode: { params: z.object({ tree: treeRefSchema, tool: z.string(), mode: toolModeSchema }) },
} satisfies Protocol;

const editorStateSchema = z.object({
  history: editHistory,
  /** One of the tree's files has unsaved changes. */
  unsaved: z.boolean(),
  breakpoints: z.array(z.string()),
  toolModes: z.array(z.tuple([z.string(), toolModeSchema])),
  otherTrees: z.boolean(),
  /** The workspace has a subagent that no tree uses. */
  unattached: z.boolean(),
});
export type EditorState = z.infer<typeof editorStateSchema>;

/** Notifications that the extension host sends to the graph page. */
export const graphPageProtocol = {
  updateTree: { params: treePatchSchema },
  showNoTree: { params: z.object({ reason: z.string(), otherTrees: z.boolean() }) },
  select: { params: z.string() },
  /** Closes the inspector overlay when the debugger stops, so that the nodes are visible. */
  closeOverlay: { params: noParams },
  updateEditorState: { params: editorStateSchema },
  updateActivity: { params: runActivitySchema.optional() },
} satisfies Protocol;
