import * as z from 'zod';
import { runModeSchema } from '../events';
import { spanKindSchema, spanStatusSchema } from '../span';

export const rowSchema = z.object({
  id: z.number(),
  kind: spanKindSchema,
  status: spanStatusSchema,
  title: z.string(),
  alias: z.string(),
  input: z.string(),
  result: z.string(),
  /** `result` is the end of an answer that is still arriving. */
  streaming: z.boolean(),
  /** In milliseconds since the first agent began. An open row has no end. */
  start: z.number(),
  end: z.number().optional(),
  tokens: z.string(),
  cost: z.string(),
  /** `cost`, abbreviated to fit its column. */
  shortCost: z.string(),
  /** Includes errors of descendants. */
  errors: z.number(),
  tag: z.string().optional(),
  /** A character for each level below the roots, down to the row's own: `|` where more siblings follow. */
  guides: z.string(),
  /** Absent when it has nothing to unfold. */
  folded: z.boolean().optional(),
  /** Shown only because something below it matches the filter. */
  context: z.boolean(),
});
export type TraceRow = z.infer<typeof rowSchema>;

export const filterSchema = z.object({
  text: z.string(),
  /** Empty for all agents. */
  agent: z.string(),
  kind: spanKindSchema.nullable(),
  errors: z.boolean(),
});
export type TraceFilter = z.infer<typeof filterSchema>;
export const NO_FILTER: TraceFilter = { text: '', agent: '', kind: null, errors: false };

/** The part of the list that the page has asked for. The host keeps the rest. */
const listSchema = z.object({
  count: z.number(),
  first: z.number(),
  rows: z.array(rowSchema),
  selected: z.number().optional(),
  /** The index of a row to scroll to, sent once. */
  reveal: z.number().optional(),
  following: z.boolean(),
  filter: filterSchema,
  /** Absent without a filter. */
  matches: z.number().optional(),
});
export type RowList = z.infer<typeof listSchema>;

const inputRequestSchema = z.object({
  id: z.string(),
  kind: z.enum(['approval', 'signIn', 'clientTool', 'budget']),
  agent: z.string(),
  subject: z.string(),
  detail: z.string(),
  span: z.number().optional(),
  hasPage: z.boolean(),
});
export type InputRequestViewModel = z.infer<typeof inputRequestSchema>;

const noticeSchema = z.object({
  level: z.enum(['error', 'warning', 'info']),
  text: z.string(),
  span: z.number().optional(),
});
export type TraceNotice = z.infer<typeof noticeSchema>;

export const runStatusSchema = z.enum([
  'starting',
  'running',
  'paused',
  'idle',
  'completed',
  'failed',
  'stopped',
  'unfinished',
]);
export type RunStatus = z.infer<typeof runStatusSchema>;

export const frameSchema = z.object({
  path: z.string(),
  title: z.string(),
  mode: runModeSchema,
  badge: z.string(),
  status: runStatusSchema,
  totals: z.string(),
  tokens: z.number(),
  errors: z.number(),
  duration: z.number(),
  /** The root agent accepts further messages. */
  acceptsMessages: z.boolean(),
  /** This window started it, and so can pause and stop it. */
  controllable: z.boolean(),
  canRunAgain: z.boolean(),
  notices: z.array(noticeSchema),
  inputRequests: z.array(inputRequestSchema),
  /** The options of the agent and kind filters. */
  agents: z.array(z.string()),
  kinds: z.array(spanKindSchema),
  searching: z.boolean(),
  outputMatches: z.boolean(),
  list: listSchema,
  /** What the details pane shows: a span, or else the run. It is fetched again when `revision` changes. */
  subject: z.object({ span: z.number().optional(), revision: z.string() }),
  /** The other runs in progress. */
  otherRuns: z.array(z.object({ path: z.string(), title: z.string(), needsInput: z.boolean() })),
});
export type TraceFrame = z.infer<typeof frameSchema>;

export const moveSchema = z.union([
  z.enum(['first', 'last', 'out', 'in', 'nextError', 'nextMatch']),
  z.number().int(),
]);
export type SelectionMove = z.infer<typeof moveSchema>;
