import { collectFindings } from './findings';
import type { RunIndex } from './run-index';

/** Builds the `--json` output of a run. The counts of an instance exclude its children. */
export function summarizeRun(index: RunIndex) {
  const { tokens, modelCalls, toolCalls, errors, cost, unpricedCalls } = index.totals;
  return {
    status: index.status,
    text: index.end?.text ?? index.text,
    instances: [...index.instances.values()].map((instance) => ({
      path: instance.path,
      node: instance.node,
      status: index.getInstanceSpan(instance).status,
      modelCalls: instance.modelCalls,
      toolCalls: instance.toolCalls,
      inputTokens: instance.inputTokens,
      outputTokens: instance.outputTokens,
    })),
    mode: index.header?.mode,
    durationMs: Math.round(index.latestTime - index.startTime),
    totals: { modelCalls, toolCalls, tokens, errors, costUsd: unpricedCalls > 0 ? null : cost },
    failure: index.end?.failure,
    notices: index.notices.map(({ kind, text, node }) => ({ kind, text, node })),
    findings: collectFindings(index).map(({ kind, text, span }) => ({
      kind,
      text,
      instance: span?.instance.path,
    })),
  };
}
