import type { Prices } from '../cost';
import type { RunEvent } from '../events';
import { RunIndex } from '../run-index';
import { formatInstanceLabel } from '../span';
import { RunFile } from '../store/run-file';
import { alignInstances } from './align';
import { compareBehaviors, findFirstChange, SymmetricTextComparator } from './changes';
import { collectBehaviors, type InstanceBehavior } from './instance-behavior';
import { getInstanceMetrics, getRunMetrics } from './metrics';
import {
  type Change,
  type ComparedInstance,
  type ComparedRun,
  formatChangeSubject,
  type RunComparison,
} from './report';
import { collectRuntimeIds } from './runtime-ids';

export interface LoadedRun {
  path: string;
  index: RunIndex;
  events: readonly RunEvent[];
}

export async function loadRun(path: string, prices?: Prices): Promise<LoadedRun> {
  const [file, index] = [new RunFile(path), new RunIndex(prices)];
  const events: RunEvent[] = [];
  const addEvent = (event: RunEvent) => {
    index.add(event);
    if (event.type !== 'delta' && event.type !== 'output') events.push(event);
  };
  await file.readNewEvents(addEvent, { unabridged: true });
  index.seal();
  if (file.damagedLines > 0) throw new Error(`${path} is damaged, so it cannot be compared.`);
  return { path, index, events };
}

function createComparator(runs: readonly LoadedRun[]) {
  const comparator = new SymmetricTextComparator(
    runs.flatMap(({ index }) => index.header?.test?.ignore ?? []),
    () => runs.flatMap(({ events }) => collectRuntimeIds(events)),
  );
  const [root, otherRoot] = runs.map(({ index }) => index.header?.program?.root);
  const [sandbox, otherSandbox] = runs.map(
    ({ events }) => events.find((event) => event.type === 'instanceStart')?.sandbox?.folder,
  );
  comparator.addMovedDirectory(root, otherRoot);
  comparator.addMovedDirectory(sandbox, otherSandbox);
  return comparator;
}

function summarizeComparedRun({ path, index }: LoadedRun): ComparedRun {
  return { path, mode: index.header?.mode ?? 'live', status: index.status, ...getRunMetrics(index) };
}

function summarizeInstance(behavior: InstanceBehavior | undefined) {
  const instance = behavior?.index.instances.get(behavior.startEvent.instance);
  if (!behavior || !instance) return undefined;
  return {
    label: formatInstanceLabel(instance),
    metrics: { path: instance.path, ...getInstanceMetrics(behavior.index, instance) },
  };
}

function compareOutcomes(
  runs: readonly LoadedRun[],
  comparator: SymmetricTextComparator,
): Change | undefined {
  const [before = '', after = ''] = runs.map(({ index }) =>
    [index.status, index.end?.failure?.message].filter(Boolean).join(': '),
  );
  return (
    comparator.compareNormalized(before, after) && {
      aspect: 'answer',
      subject: 'how the run ends',
      before,
      after,
    }
  );
}

/** Tokens, cost and duration are reported, but do not count as differences. */
export function compareRuns(before: LoadedRun, after: LoadedRun): RunComparison {
  const runs = [before, after];
  const comparator = createComparator(runs);
  const isSameSdk = before.index.header?.versions?.sdk === after.index.header?.versions?.sdk;
  const pairs = alignInstances(
    collectBehaviors(before.events, before.index),
    collectBehaviors(after.events, after.index),
    (text) => comparator.normalizeText(text),
  );
  const changesByPair = pairs.map((pair) => compareBehaviors(pair, comparator, isSameSdk));
  const instances = pairs.map((pair, pairIndex): ComparedInstance => {
    const [first, second] = [summarizeInstance(pair.before), summarizeInstance(pair.after)];
    return {
      label: (first ?? second)?.label ?? '',
      node: (pair.before ?? pair.after)?.startEvent.node ?? null,
      depth: pair.depth,
      before: first?.metrics,
      after: second?.metrics,
      changes: (changesByPair[pairIndex] ?? []).map(({ change }) => change),
    };
  });

  const earliest = findFirstChange(
    changesByPair.flatMap((changes, instance) =>
      changes.map((orderedChange) => ({ ...orderedChange, instance })),
    ),
  );
  const change = earliest?.change ?? compareOutcomes(runs, comparator);
  const labelPrefix = earliest ? `${instances[earliest.instance]?.label}: ` : '';
  const first = change && {
    instance: earliest?.instance,
    text: labelPrefix + formatChangeSubject(change),
    change,
  };
  return {
    same: !first,
    before: summarizeComparedRun(before),
    after: summarizeComparedRun(after),
    first,
    instances,
  };
}
