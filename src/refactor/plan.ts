import * as z from 'zod';
import { editRequestSchema } from '../tree/edit-intent';

/** Lines start at 0. */
const editLocation = z.object({ file: z.string(), line: z.int() });
export type EditLocation = z.infer<typeof editLocation>;

/** How one agent's effective settings change, as text to show. `path` is its path after the edit. */
const agentImpact = z.object({
  path: z.string(),
  changes: z.array(z.object({ field: z.string(), before: z.string(), after: z.string() })),
});
export type AgentImpact = z.infer<typeof agentImpact>;

const editRejection = z.object({
  kind: z.literal('refused'),
  reason: z.string(),
  at: editLocation.optional(),
});
export type EditRejection = z.infer<typeof editRejection>;

/** A prompt for the user. To answer it, send the selected option's request. */
const editChoice = z.object({
  kind: z.literal('choice'),
  question: z.string(),
  options: z.array(z.object({ label: z.string(), request: editRequestSchema, impact: z.array(agentImpact) })),
});
export type EditChoice = z.infer<typeof editChoice>;

const fileChange = z.object({
  file: z.string(),
  /** The text that the edits were planned against. */
  before: z.string(),
  edits: z.array(z.object({ start: z.int(), end: z.int(), text: z.string() })),
});
export type FileChange = z.infer<typeof fileChange>;

const summaryFields = {
  /** Such as "Rename coach to trainer". */
  label: z.string(),
  /** The path of the agent to select afterwards. */
  select: z.string(),
  impact: z.array(agentImpact),
  /** Code left for the user to fill in. */
  reveal: editLocation.optional(),
};

const readyPlan = z.object({ kind: z.literal('ready'), changes: z.array(fileChange), ...summaryFields });
export type ReadyPlan = z.infer<typeof readyPlan>;

export const editPlan = z.discriminatedUnion('kind', [readyPlan, editChoice, editRejection]);
export type EditPlan = z.infer<typeof editPlan>;

export const editOutcome = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('applied'), ...summaryFields }),
  editChoice,
  editRejection,
]);
export type EditOutcome = z.infer<typeof editOutcome>;

/** The edit options available for one agent. */
export const editOptions = z.object({
  /** Fields with no safe edit, by key. `name` is among them, and `subagents` stands for adding a child. */
  readOnly: z.record(z.string(), editRejection),
  /** Why the agent cannot be moved, reordered, duplicated or deleted. */
  fixed: editRejection.optional(),
});
export type EditOptions = z.infer<typeof editOptions>;

const itemDefinition = z.object({
  file: z.string(),
  variable: z.string(),
  name: z.string(),
  detail: z.string(),
});
export type ItemDefinition = z.infer<typeof itemDefinition>;

/** The project's tools and hooks. `name` is the label that one gets in an agent's list. */
export const itemDefinitions = z.object({ tools: z.array(itemDefinition), hooks: z.array(itemDefinition) });
export type ItemDefinitions = z.infer<typeof itemDefinitions>;

/** The labels of the edits that undo and redo would apply next. */
export const editHistory = z.object({ undo: z.string().optional(), redo: z.string().optional() });
export type EditHistory = z.infer<typeof editHistory>;

/** Formats one line per change, for plain-text output. */
export function formatImpact(impact: readonly AgentImpact[], maxLines = Infinity): string[] {
  const lines = impact.flatMap(({ path, changes }) =>
    changes.map(({ field, before, after }) => `${path || 'root'}: ${field} ${before} → ${after}`),
  );
  return lines.length > maxLines
    ? [...lines.slice(0, maxLines), `and ${lines.length - maxLines} more`]
    : lines;
}
