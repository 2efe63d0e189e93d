import * as z from 'zod';
import { metricsSchema } from '../trace/compare/metrics';
import { ASPECTS } from '../trace/compare/report';
import { runStatusSchema } from '../trace/view/trace-frame';

const indexSchema = z.number().int().nonnegative();

/** `excerpt` contains diff lines, each prefixed with `-`, `+` or a space. */
const changeSchema = z.object({ aspect: z.enum(ASPECTS), title: z.string(), excerpt: z.string() });
export type ChangeViewModel = z.infer<typeof changeSchema>;

const runSchema = z.object({ title: z.string(), detail: z.string(), metrics: metricsSchema });

const agentSchema = z.object({
  label: z.string(),
  depth: z.number(),
  before: metricsSchema.optional(),
  after: metricsSchema.optional(),
  /** A short description of the changes. Empty if there are none. */
  summary: z.string(),
  changes: z.number(),
});
export type ComparedAgentViewModel = z.infer<typeof agentSchema>;

const runsViewSchema = z.object({
  kind: z.literal('runs'),
  summary: z.string(),
  before: runSchema,
  after: runSchema,
  first: changeSchema.optional(),
  agents: z.array(agentSchema),
});
export type RunsView = z.infer<typeof runsViewSchema>;

const trySchema = z.object({
  title: z.string(),
  model: z.string(),
  /** Undefined for a try that has not started. */
  status: runStatusSchema.optional(),
  answer: z.string(),
  /** Includes the agent's subagents. */
  metrics: metricsSchema.optional(),
});
export type TryViewModel = z.infer<typeof trySchema>;

const triesViewSchema = z.object({
  kind: z.literal('tries'),
  agent: z.string(),
  task: z.string(),
  tries: z.array(trySchema),
});
export type TriesView = z.infer<typeof triesViewSchema>;

const viewSchema = z.discriminatedUnion('kind', [runsViewSchema, triesViewSchema]);
export type CompareView = z.infer<typeof viewSchema>;

/** Methods that the comparison page calls on the extension host. */
export const compareHostProtocol = {
  ready: { params: z.object({}) },
  getChanges: { params: z.object({ agent: indexSchema, count: indexSchema }), result: z.array(changeSchema) },
  /** Without `at`, opens the first difference. */
  openChange: { params: z.object({ at: z.object({ agent: indexSchema, change: indexSchema }).optional() }) },
  /** `column` is zero-based, from the left. */
  showTrace: { params: z.object({ column: indexSchema }) },
};

export const comparePageProtocol = { draw: { params: viewSchema } };
