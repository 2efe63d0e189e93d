import * as z from 'zod';

/** A field whose runtime value differs from its declared value. */
const settingDeviationSchema = z.object({
  field: z.string(),
  /** `filled`: the declared value is not statically known. `differs`: it is known and different. */
  verdict: z.enum(['filled', 'differs']),
  real: z.string(),
  declared: z.string(),
  instance: z.string(),
});

/** The activity of a run at one node of its tree. */
export const nodeActivitySchema = z.object({
  /**
   * The highest-priority status of its instances. `blocked` waits for the user, `waiting` for other agents.
   */
  status: z.enum(['blocked', 'running', 'waiting', 'paused', 'failed', 'stopped', 'completed']),
  instances: z.number(),
  /** Instances that have completed. */
  done: z.number(),
  /** Input and output tokens of its instances and their ad-hoc children. */
  tokens: z.number(),
  errors: z.number(),
  /** Ad-hoc copies that its instances started. */
  adHoc: z.number(),
  /** Instances by the node that started them. Any but its declared parent is a sibling start. */
  startedBy: z.array(z.object({ node: z.string(), count: z.number() })),
  settings: z.array(settingDeviationSchema),
});
export type NodeActivity = z.infer<typeof nodeActivitySchema>;

export const runActivitySchema = z.object({
  live: z.boolean(),
  rehearsal: z.boolean(),
  /** A node that never started is absent. */
  nodes: z.array(nodeActivitySchema.extend({ path: z.string() })),
});
export type RunActivity = z.infer<typeof runActivitySchema>;
