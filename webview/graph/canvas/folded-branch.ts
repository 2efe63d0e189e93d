import type { NodeActivity } from '../../../src/trace/node-activity';
import type { ResolvedNode } from '../../../src/tree/inherit';
import type { GraphState } from '../state/store';
import { ACTIVITY_STATUS_LABELS, getHighestSeverity } from './card-content';

/** Summarizes the descendants of a folded node: their count, highest-priority status and highest severity. */
export interface FoldedBranch {
  agentCount: number;
  status?: NodeActivity['status'];
  problem?: 'error' | 'warning';
}

const STATUSES_BY_PRIORITY = Object.keys(ACTIVITY_STATUS_LABELS) as NodeActivity['status'][];

export function summarizeFoldedBranch(
  agent: ResolvedNode,
  { activity, problems }: Pick<GraphState, 'activity' | 'problems'>,
): FoldedBranch {
  const descendants = new Set(agent.children);
  for (const { children } of descendants) for (const child of children) descendants.add(child);
  const paths = [...descendants].map(({ path }) => path);
  const statuses = new Set(paths.map((path) => activity.get(path)?.status));
  return {
    agentCount: descendants.size,
    status: STATUSES_BY_PRIORITY.find((status) => statuses.has(status)),
    problem: getHighestSeverity(paths.flatMap((path) => problems.get(path) ?? [])),
  };
}

export function formatFoldedBranch({ agentCount, status, problem }: FoldedBranch): string {
  return [
    `${agentCount} hidden`,
    status && ACTIVITY_STATUS_LABELS[status].text,
    problem && `with ${problem}s`,
  ]
    .filter(Boolean)
    .join(', ');
}
