import type { RunIndex } from './run-index';
import { formatInstanceLabel, type Instance, type TraceSpan } from './span';
import { formatStopReason, ITERATION_LIMIT } from './stop-reasons';

/** A probable problem that was detected in a run. */
export interface RunFinding {
  kind: 'spawnFailed' | 'iterationLimit' | 'stopReason' | 'unawaitedResult' | 'repeatedCall' | 'neverUsed';
  text: string;
  /** The span that the finding refers to. */
  span?: TraceSpan;
}

/** Two identical calls are treated as a retry. */
const MIN_REPEATED_CALLS = 3;

function findFailedSpawns(index: RunIndex): RunFinding[] {
  return index.spans
    .filter((span) => span.kind === 'spawn' && span.status === 'failed')
    .map((span) => ({
      kind: 'spawnFailed',
      text: `${formatInstanceLabel(span.instance)} could not start ${span.name}: ${span.result}`,
      span,
    }));
}

function getInstanceFindings(index: RunIndex, instance: Instance): RunFinding[] {
  const span = index.getInstanceSpan(instance);
  const findings: RunFinding[] = [];
  for (const reason of instance.stopReasons) {
    if (reason === ITERATION_LIMIT) continue;
    const text = `${formatInstanceLabel(instance)} ended a turn with the stop reason ${formatStopReason(reason)}.`;
    findings.push({ kind: 'stopReason', text, span });
  }
  if (instance.stopReasons.includes(ITERATION_LIMIT)) {
    const limit = instance.settings.max_iterations;
    const text = `${formatInstanceLabel(instance)} reached its iteration limit${typeof limit === 'number' ? ` of ${limit}` : ''}.`;
    findings.push({ kind: 'iterationLimit', text, span });
  }
  const isInterruptedByRunEnd = index.status === 'completed' && span.endOrdinal === undefined;
  if (instance.parent && (instance.resultUnawaited || isInterruptedByRunEnd)) {
    const text = `${formatInstanceLabel(instance.parent)} ended its turn without waiting for ${formatInstanceLabel(instance)}.`;
    findings.push({ kind: 'unawaitedResult', text, span });
  }
  return findings;
}

function findRepeatedCalls(index: RunIndex): RunFinding[] {
  const calls = new Map<string, { span: TraceSpan; times: number }>();
  for (const span of index.spans) {
    if (span.kind !== 'tool' || span.instance.toolCalls < MIN_REPEATED_CALLS) continue;
    const key = `${span.instance.span} ${span.fingerprint} ${span.name}`;
    const existing = calls.get(key);
    if (existing) existing.times++;
    else calls.set(key, { span, times: 1 });
  }
  return [...calls.values()]
    .filter(({ times }) => times >= MIN_REPEATED_CALLS)
    .map(({ span, times }) => ({
      kind: 'repeatedCall',
      text: `${formatInstanceLabel(span.instance)} called ${span.name} ${times} times with the same arguments.`,
      span,
    }));
}

/** Reports only the topmost unused node of a branch, since its descendants could not be started. */
function findUnusedSubagents(index: RunIndex): RunFinding[] {
  const hasReportableStatus = index.status === 'completed' || index.status === 'running';
  if (!hasReportableStatus || index.header?.only || index.roots.some((root) => root.status !== 'completed'))
    return [];
  const instancesByNode = new Map(
    Array.from(index.instances.values(), (instance) => [instance.node, instance]),
  );
  const unstartableNodes = new Set(index.notices.map(({ kind, node }) => kind === 'cannotStart' && node));
  const declaredNodes = new Set(index.roots.flatMap((root) => root.instance.declaredNodes));
  return [...declaredNodes].flatMap((node): RunFinding[] => {
    const parent = instancesByNode.get(node.split('/').slice(0, -1).join('/'));
    if (!parent || instancesByNode.has(node) || unstartableNodes.has(node)) return [];
    return [
      {
        kind: 'neverUsed',
        text: `The subagent ${node} was never used.`,
        span: index.getInstanceSpan(parent),
      },
    ];
  });
}

/** Returns the findings in order of decreasing severity. */
export function collectFindings(index: RunIndex): RunFinding[] {
  return [
    ...findFailedSpawns(index),
    ...[...index.instances.values()].flatMap((instance) => getInstanceFindings(index, instance)),
    ...findRepeatedCalls(index),
    ...findUnusedSubagents(index),
  ];
}
