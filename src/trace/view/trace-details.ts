import * as z from 'zod';
import { spanKindSchema } from '../span';

const blockSchema = z.object({
  /** The index of the block in its section. */
  index: z.number(),
  label: z.string().optional(),
  format: z.enum(['prose', 'json', 'code', 'text', 'traceback', 'diff']),
  /** Truncated if long. The page asks the host to copy or open the full text. */
  text: z.string(),
  length: z.number(),
});
export type BlockViewModel = z.infer<typeof blockSchema>;

const settingSchema = z.object({
  field: z.string(),
  real: z.string(),
  verdict: z.enum(['same', 'filled', 'differs']).optional(),
  declared: z.string().optional(),
  note: z.string().optional(),
  isDefault: z.literal(true).optional(),
});
export type SettingViewModel = z.infer<typeof settingSchema>;

const sectionSchema = z.object({
  title: z.string(),
  hint: z.string().optional(),
  open: z.boolean(),
  /** The number of preceding blocks, which are sent when the page requests more. */
  omittedCount: z.number(),
  blocks: z.array(blockSchema),
  settings: z.array(settingSchema).optional(),
});
export type DetailsSectionViewModel = z.infer<typeof sectionSchema>;

export const detailsSchema = z.object({
  span: z.number().optional(),
  kind: spanKindSchema.optional(),
  title: z.string(),
  subtitle: z.string(),
  /** The ancestor agents, root first. */
  lineage: z.array(z.object({ span: z.number(), label: z.string() })),
  facts: z.array(z.object({ label: z.string(), value: z.string() })),
  /** Such as `tools.py:18`. */
  source: z.string().optional(),
  inGraph: z.boolean(),
  sections: z.array(sectionSchema),
});
export type DetailsViewModel = z.infer<typeof detailsSchema>;

/** The expanded state and page count of each section, by title. */
export const expansionStateSchema = z.object({
  open: z.record(z.string(), z.boolean()),
  pages: z.record(z.string(), z.number().int().positive()),
});
export type ExpansionState = z.infer<typeof expansionStateSchema>;
