import * as z from 'zod';
import type { RunEventOfType } from './events';

/** US dollars for a million tokens. Cached input costs as much as other input unless it has a price. */
const priceSchema = z.object({
  input: z.number().nonnegative(),
  cached: z.number().nonnegative().optional(),
  output: z.number().nonnegative(),
});
export const pricesSchema = z.record(z.string(), priceSchema);
export type Prices = z.infer<typeof pricesSchema>;

export const DEFAULT_PRICES: Prices = {
  'mistral-large-4': { input: 0.7, cached: 0.07, output: 2.1 },
  'mistral-medium-3-5': { input: 1.5, cached: 0.15, output: 7.5 },
  'mistral-5-flash': { input: 0.21, cached: 0.025, output: 0.6 },
  'mistral-5-nano': { input: 0.105, cached: 0.0125, output: 0.3 },
};

/** `cached` is the part of `input` that the provider served from its cache. */
export interface TokenCounts {
  input: number;
  cached: number;
  output: number;
}

/** In US dollars; undefined when the model has no price. */
export function calculateCost(model: string, tokens: TokenCounts, prices: Prices): number | undefined {
  const price = Object.hasOwn(prices, model) ? prices[model] : undefined;
  if (!price) return undefined;
  const cached = Math.min(tokens.cached, tokens.input);
  const input = (tokens.input - cached) * price.input + cached * (price.cached ?? price.input);
  return (input + tokens.output * price.output) / 1e6;
}

export interface CostTotals {
  tokens: number;
  cost: number;
  unpricedCalls: number;
}

/** Returns the tokens and cost of one model call, or undefined if it used no tokens. */
export function calculateCallTotals(
  model: string,
  { usage, served }: Pick<RunEventOfType<'stepEnd'>, 'usage' | 'served'>,
  prices: Prices,
): CostTotals | undefined {
  const tokens = usage ? usage.input + usage.output : 0;
  if (!usage || tokens === 0) return undefined;
  // A replayed response keeps its token counts but costs nothing.
  const cost = served === 'recording' ? 0 : calculateCost(model, usage, prices);
  return { tokens, cost: cost ?? 0, unpricedCalls: cost === undefined ? 1 : 0 };
}

export function addCostTotals(sum: CostTotals, increment: CostTotals) {
  sum.tokens += increment.tokens;
  sum.cost += increment.cost;
  sum.unpricedCalls += increment.unpricedCalls;
}
