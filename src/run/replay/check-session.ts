/** The check workflow of `replay --check` and the Testing view. */
import { mkdtemp, rm } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { RunEventOfType, RunFailure, TestOptions } from '../../trace/events';
import { RunIndex } from '../../trace/run-index';
import type { Run } from '../api';
import { listSideEffects } from '../side-effect-guard';
import { concludeCheck, findCheckFailure } from './check';
import type { ReplayPlan } from './plan';
import type { Recording } from './recording';
import { mergeTestOptions, prepareReplay, type ReplaySource } from './workflows';

/** Each replay is a Python process of about 200 MB. */
const MAX_CONCURRENCY = 4;

export interface ReplayCheckResult {
  end: RunEventOfType<'runEnd'>;
  index: RunIndex;
  /** Undefined if the check passed. */
  failure: RunFailure | undefined;
  firstDifference: RunEventOfType<'difference'> | undefined;
  /** The blocked side effects. For a passed check, also the unverified calls and the accepted changes. */
  notes: string[];
}

/** `recordTo` is a temporary file. */
export type CheckPlan = ReplayPlan & { recordTo: string };

/** Resolves before the run's first event, or with undefined if the run did not start. */
type StartRun = (plan: CheckPlan) => Promise<Run | undefined>;

/** Checks recordings concurrently. Once a run is stopped or does not start, no further one starts. */
export class CheckSession {
  private isCancelled = false;
  private readonly limit;
  /** Real tools may share files, so those checks run one at a time. */
  private readonly realToolsLimit = pLimit(1);

  /** `options` add to those of each recording. Only `options.realTools` lets a check update its recording. */
  constructor(
    private readonly options: TestOptions,
    concurrency = Math.min(availableParallelism(), MAX_CONCURRENCY),
  ) {
    this.limit = pLimit(concurrency);
  }

  /** Calls `checkItem` for each of `items`, within the concurrency limit. */
  map<Item, Result>(items: readonly Item[], checkItem: (item: Item) => Promise<Result>) {
    return this.limit.map(items, checkItem);
  }

  /** Returns undefined if the run did not start. */
  async check(source: ReplaySource, startRun: StartRun): Promise<ReplayCheckResult | undefined> {
    const test = mergeTestOptions(source.recording, this.options);
    const plan = prepareReplay({ ...source, test });
    const directory = await mkdtemp(join(tmpdir(), 'agent-tree-'));
    const runCheck = async () => {
      if (this.isCancelled) return undefined;
      const run = await startRun({ ...plan, recordTo: join(directory, 'replay') });
      if (run) return this.evaluateRun(source.recording, run);
      this.isCancelled = true;
      return undefined;
    };
    try {
      return await (test.realTools ? this.realToolsLimit(runCheck) : runCheck());
    } finally {
      // On Windows a virus scanner may still hold the file.
      await rm(directory, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  private async evaluateRun(recording: Recording, run: Run): Promise<ReplayCheckResult> {
    const index = new RunIndex();
    let firstDifference: ReplayCheckResult['firstDifference'];
    run.onEvents((events) => {
      for (const event of events) index.add(event);
      firstDifference ??= events.find((event) => event.type === 'difference');
    });
    const end = await run.ended;
    const isStopped = end.status === 'stopped';
    this.isCancelled ||= isStopped;
    const failure = findCheckFailure(recording, end, index.instances.size > 0);
    const acceptsChanges = !!this.options.realTools && !isStopped;
    const conclusions = failure ? [] : await concludeCheck(recording, end, acceptsChanges);
    return {
      end,
      index,
      failure,
      firstDifference,
      notes: [...listSideEffects(index.notices), ...conclusions],
    };
  }
}
