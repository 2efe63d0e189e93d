import * as z from 'zod';
import { formatCost, formatDuration, formatTokens } from '../format';
import type { RunIndex } from '../run-index';
import type { Instance } from '../span';

export const metricsSchema = z.object({
  modelCalls: z.number(),
  toolCalls: z.number(),
  tokens: z.number(),
  cost: z.number(),
  unpricedCalls: z.number(),
  durationMs: z.number(),
});
export type RunMetrics = z.infer<typeof metricsSchema>;

export function getRunMetrics({ totals, latestTime, startTime }: RunIndex): RunMetrics {
  const { errors: _, ...counts } = totals;
  return { ...counts, durationMs: latestTime - startTime };
}

/** Returns the metrics of `instance` without its children. The duration includes waiting for them. */
export function getInstanceMetrics(index: RunIndex, instance: Instance): RunMetrics {
  const { startTime, endTime = index.latestTime, children = [] } = index.getInstanceSpan(instance);
  const stepSpans = children.filter(({ kind }) => kind !== 'agent');
  return {
    modelCalls: instance.modelCalls,
    toolCalls: instance.toolCalls,
    tokens: instance.inputTokens + instance.outputTokens,
    cost: stepSpans.reduce((sum, span) => sum + span.cost, 0),
    unpricedCalls: stepSpans.reduce((sum, span) => sum + span.unpricedCalls, 0),
    durationMs: endTime - startTime,
  };
}

export const METRIC_COLUMNS: Record<string, (metrics: RunMetrics) => string> = {
  'Model calls': ({ modelCalls }) => String(modelCalls),
  'Tool calls': ({ toolCalls }) => String(toolCalls),
  Tokens: ({ tokens }) => formatTokens(tokens),
  Cost: (metrics) => formatCost(metrics, 'unknown'),
  Time: ({ durationMs }) => formatDuration(durationMs),
};

/** Formats one metric of both runs: `3 → 5`, or `3` if it is unchanged. */
export function formatMetricChange(
  formatMetric: (metrics: RunMetrics) => string,
  before?: RunMetrics,
  after?: RunMetrics,
) {
  const [first, second] = [before, after].map((metrics) => (metrics ? formatMetric(metrics) : '–'));
  return first === second ? `${first}` : `${first} → ${second}`;
}
