import type { ResolvedTree } from '../tree/inherit';
import { findNearestNode, getSettingDeviations } from './compare-settings';
import { type NodeActivity, nodeActivitySchema, type RunActivity } from './node-activity';
import type { RunIndex } from './run-index';
import type { Instance, TraceSpan } from './span';

const STATUSES_BY_PRIORITY = nodeActivitySchema.shape.status.options;

function createEmptyActivity(path: string): RunActivity['nodes'][number] {
  const counts = { instances: 0, done: 0, tokens: 0, errors: 0, adHoc: 0 };
  return { path, status: 'completed', ...counts, startedBy: [], settings: [] };
}

function getActivityStatus({ status }: TraceSpan, isPaused: boolean): NodeActivity['status'] {
  if (status === 'unfinished') return 'stopped';
  return isPaused && (status === 'running' || status === 'waiting') ? 'paused' : status;
}

function countStart(activity: NodeActivity, instance: Instance) {
  const node = findNearestNode(instance.parent);
  if (node === undefined) return;
  const parentEntry = activity.startedBy.find((entry) => entry.node === node);
  if (parentEntry) parentEntry.count++;
  else activity.startedBy.push({ node, count: 1 });
}

function addSettingDeviations(activity: NodeActivity, instance: Instance, tree: ResolvedTree) {
  for (const { field, verdict, real, declared = '' } of getSettingDeviations(instance, tree)) {
    if (activity.settings.some((existing) => existing.field === field && existing.real === real)) continue;
    const kind = verdict === 'differs' ? verdict : 'filled';
    activity.settings.push({ field, verdict: kind, real, declared, instance: instance.path });
  }
}

/** Aggregates the run's instances by tree node, for the graph. */
export function collectActivity(index: RunIndex, isPaused: boolean, tree?: ResolvedTree): RunActivity {
  const nodes = new Map<string, RunActivity['nodes'][number]>();
  for (const instance of index.instances.values()) {
    const path = findNearestNode(instance);
    if (path === undefined) continue;
    const activity = nodes.get(path) ?? createEmptyActivity(path);
    nodes.set(path, activity);
    const status = getActivityStatus(index.getInstanceSpan(instance), isPaused);
    if (STATUSES_BY_PRIORITY.indexOf(status) < STATUSES_BY_PRIORITY.indexOf(activity.status))
      activity.status = status;
    activity.tokens += instance.inputTokens + instance.outputTokens;
    activity.errors += instance.errors;
    if (instance.node === null) {
      activity.adHoc++;
      continue;
    }
    activity.instances++;
    if (status === 'completed') activity.done++;
    countStart(activity, instance);
    if (tree) addSettingDeviations(activity, instance, tree);
  }
  return {
    live: index.status === 'running',
    rehearsal: index.header?.mode === 'rehearsal',
    nodes: [...nodes.values()],
  };
}
