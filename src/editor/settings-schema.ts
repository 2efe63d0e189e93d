import * as z from 'zod';
import { DEFAULT_BUDGET } from '../run/api';
import { pricesSchema } from '../trace/cost';

/** The settings of package.json, without the `agentTree.` prefix. A default also replaces an invalid value. */
export const settingsSchema = z.object({
  python: z.string().trim().default(''),
  'budget.tokens': z.number().positive().default(DEFAULT_BUDGET.tokens),
  'budget.usd': z.number().positive().default(DEFAULT_BUDGET.usd),
  allowSideEffects: z.boolean().default(false),
  openGraphAtStart: z.boolean().default(false),
  inlayHints: z.boolean().default(true),
  codeLens: z.boolean().default(true),
  ignoredRules: z.array(z.coerce.string()).default([]),
  prices: pricesSchema.default({}),
  // An invalid value contacts no account. VS Code supplies the real default.
  apiUrl: z.string().default(''),
  tracePort: z.int().min(0).default(4318),
});
export type Settings = z.infer<typeof settingsSchema>;
