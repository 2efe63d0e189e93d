import * as z from 'zod';
import { treeRefSchema } from './model';

const path = z.string();
/** A key of the field table, such as `model` or `builtins.skills`. */
const field = z.string();
const literalSchema = z.union([z.string(), z.number(), z.boolean()]);

/** A primitive, or a Python expression in which `agents.` refers to the SDK however the file imports it. */
const fieldValueSchema = z.union([literalSchema, z.object({ python: z.string() })]);
export type FieldValue = z.infer<typeof fieldValueSchema>;

export const listItemSchema = z.discriminatedUnion('kind', [
  /** A tool or hook that the project defines. */
  z.object({ kind: z.literal('definition'), file: z.string(), variable: z.string() }),
  z.object({ kind: z.literal('newTool'), name: z.string(), description: z.string().optional() }),
  /** The name `*` stands for all of the user's connectors. */
  z.object({ kind: z.literal('connector'), name: z.string() }),
  z.object({ kind: z.literal('mcp'), name: z.string(), url: z.string() }),
  /** A directory that contains SKILL.md: absolute, or relative to the file that declares the agent. */
  z.object({ kind: z.literal('skill'), directory: z.string() }),
  /** `key` names an MCP server. */
  z.object({ kind: z.literal('python'), python: z.string(), key: z.string().optional() }),
]);
export type ListItem = z.infer<typeof listItemSchema>;

const editIntentSchema = z.discriminatedUnion('kind', [
  /** The edit is rejected when `was` is set and differs from the field's current value. */
  z.object({ kind: z.literal('set'), path, field, value: fieldValueSchema, was: literalSchema.optional() }),
  z.object({ kind: z.literal('reset'), path, field }),
  z.object({ kind: z.literal('clear'), path, field }),
  /** On an inherited list, `keepInherited` shares the parent's list; otherwise the item replaces it. */
  z.object({
    kind: z.literal('addItem'),
    path,
    field,
    item: listItemSchema,
    keepInherited: z.boolean().optional(),
  }),
  /** `name` is the item's label, and `index` distinguishes items with the same label. */
  z.object({
    kind: z.literal('removeItem'),
    path,
    field,
    name: z.string(),
    index: z.int().min(0).optional(),
  }),
  /** `path` is the parent's. */
  z.object({
    kind: z.literal('add'),
    path,
    name: z.string(),
    description: z.string(),
    instructions: z.string(),
  }),
  /** Attaches the unattached subagent `variable` of `file` to the agent at `path`. */
  z.object({ kind: z.literal('attach'), path, file: z.string(), variable: z.string() }),
  z.object({ kind: z.literal('rename'), path, name: z.string() }),
  z.object({ kind: z.literal('duplicate'), path, name: z.string().optional() }),
  /** `index` is the agent's new index among its siblings. */
  z.object({ kind: z.literal('reorder'), path, index: z.int().min(0) }),
  z.object({ kind: z.literal('move'), path, parent: path, keepSettings: z.boolean().optional() }),
  z.object({ kind: z.literal('remove'), path }),
]);
export type EditIntent = z.infer<typeof editIntentSchema>;

export const editRequestSchema = z.object({
  tree: treeRefSchema,
  intent: editIntentSchema,
  /** Whether a shared value changes for all agents or only this one. If undefined, the user is prompted. */
  scope: z.enum(['all', 'one']).optional(),
  /** The user has confirmed the edit's effect on other agents. */
  confirmed: z.boolean().optional(),
});
export type EditRequest = z.infer<typeof editRequestSchema>;

export const nodeRefSchema = z.object({ tree: treeRefSchema, path });
export type NodeRef = z.infer<typeof nodeRefSchema>;
