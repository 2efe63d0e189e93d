/** How two runs differ. `before` is always the first run, and `after` the second. */
import { formatCount } from '../../common/format-count';
import type { RunMode } from '../events';
import type { RunMetrics } from './metrics';

export const ASPECTS = ['instance', 'settings', 'prompt', 'calls', 'answer'] as const;
export type Aspect = (typeof ASPECTS)[number];

export interface Change {
  aspect: Aspect;
  /** Such as `temperature`, `instructions` or `result of weigh`. */
  subject: string;
  /** Absent when only the other run has it. */
  before?: string;
  after?: string;
}

export interface ComparedInstance {
  label: string;
  node: string | null;
  depth: number;
  before?: RunMetrics & { path: string };
  after?: RunMetrics & { path: string };
  changes: Change[];
}

export type ComparedRun = RunMetrics & { path: string; mode: RunMode; status: string };

export interface RunComparison {
  same: boolean;
  before: ComparedRun;
  after: ComparedRun;
  /** `instance` is an index into `instances`. It is absent if only the outcomes of the runs differ. */
  first?: { instance?: number; text: string; change: Change };
  /** Parents come before their children. */
  instances: ComparedInstance[];
}

export function formatChangeSubject({ subject, before, after }: Change) {
  if (before !== undefined && after !== undefined) return subject;
  return `${subject}, only in the ${before === undefined ? 'second' : 'first'} run`;
}

export function formatComparisonSummary({ same, instances }: RunComparison) {
  if (same) return 'The runs do not differ.';
  const differingCount = instances.filter(({ changes }) => changes.length > 0).length;
  if (differingCount === 0) return 'The runs end differently.';
  return `${differingCount} of ${formatCount(instances.length, 'agent')} ${differingCount === 1 ? 'differs' : 'differ'}.`;
}
