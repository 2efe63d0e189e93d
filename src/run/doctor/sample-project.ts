/** A temporary project with the sample tree, its mock model, and runs of it. */

import { randomUUID } from 'node:crypto';
import { appendFile, mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFileAtomically } from '../../common/atomic-write';
import { ADDRESS_VARIABLE_PATTERN, KEY_VARIABLE } from '../../environment/environment';
import { toProjectPath } from '../../project/paths';
import type { RunEvent, RunEventOfType } from '../../trace/events';
import type { Run, RunRequest } from '../api';
import { startRun } from '../run';
import { startMockModel } from './mock-model';
import {
  CALL_LOG_FILE,
  createSampleSource,
  getSampleTools,
  MARKERS,
  type SampleOptions,
} from './sample-tree';

/** A run takes a few seconds, most of them to import the SDK. */
const RUN_TIMEOUT_MS = 120_000;

export type Installation = Pick<RunRequest, 'python' | 'env' | 'distDirectory'> & { signal?: AbortSignal };

export interface SampleRun {
  path: string;
  end: RunEventOfType<'runEnd'>;
  events: RunEvent[];
  steps: (RunEventOfType<'stepStart'> & { end?: RunEventOfType<'stepEnd'> })[];
  /** The tools that really executed during this run, in order. */
  executedTools: string[];
  modelCallCount: number;
}

export interface SampleRunOptions {
  request?: Partial<RunRequest>;
  laterMessages?: string[];
  waitTimeoutMs?: number;
  onStart?(run: Run): void;
}

export class SampleProject {
  readonly root: string;
  readonly tools: ReturnType<typeof getSampleTools>;

  constructor(
    parentDirectory: string,
    private readonly installation: Installation,
    private readonly isPreRelease: boolean,
  ) {
    this.root = toProjectPath(join(parentDirectory, randomUUID()));
    this.tools = getSampleTools(isPreRelease);
  }

  async writeSource(options: Omit<SampleOptions, 'isPreRelease'> = {}) {
    await mkdir(this.root, { recursive: true });
    const source = createSampleSource({ ...options, isPreRelease: this.isPreRelease });
    writeFileAtomically(join(this.root, 'main.py'), source);
    await appendFile(join(this.root, CALL_LOG_FILE), '');
  }

  async readExecutedTools() {
    return (await readFile(join(this.root, CALL_LOG_FILE), 'utf8')).split(/\s+/).filter(Boolean);
  }

  async run({ request, laterMessages, waitTimeoutMs = 60_000, onStart }: SampleRunOptions = {}) {
    const { python, distDirectory, signal } = this.installation;
    signal?.throwIfAborted();
    const earlierCallCount = (await this.readExecutedTools()).length;
    const toolPaths = [this.tools.stock.path, this.tools.order.path];
    const model = await startMockModel({ toolPaths, waitTimeoutMs });
    try {
      const path = join(this.root, `${randomUUID()}.agentrun`);
      const file = `${this.root}/main.py`;
      const run = startRun({
        python,
        distDirectory,
        env: this.createEnvironment(model.url),
        secrets: [],
        projectRoot: this.root,
        mode: 'live',
        target: { kind: 'agent', file, variable: 'agent', message: MARKERS.firstMessage, laterMessages },
        recordTo: path,
        ...request,
      });
      const events: RunEvent[] = [];
      run.onEvents((batch) => events.push(...batch));
      onStart?.(run);
      const end = await this.waitForEnd(run);
      const ends = new Map(
        events.flatMap((event) => (event.type === 'stepEnd' ? [[event.step, event] as const] : [])),
      );
      return {
        path,
        end,
        events,
        steps: events.flatMap((event) =>
          event.type === 'stepStart' ? [{ ...event, end: ends.get(event.step) }] : [],
        ),
        executedTools: (await this.readExecutedTools()).slice(earlierCallCount),
        modelCallCount: model.getCallCount(),
      } satisfies SampleRun;
    } finally {
      model.close();
    }
  }

  private async waitForEnd(run: Run) {
    const { signal } = this.installation;
    const stopRun = () => run.stop();
    let hasTimedOut = false;
    const timer = setTimeout(() => {
      hasTimedOut = true;
      stopRun();
    }, RUN_TIMEOUT_MS);
    signal?.addEventListener('abort', stopRun);
    const end = await run.ended;
    clearTimeout(timer);
    signal?.removeEventListener('abort', stopRun);
    signal?.throwIfAborted();
    if (hasTimedOut) throw new Error(`The run did not end within ${RUN_TIMEOUT_MS / 1000} s.`);
    return end;
  }

  /** Without the user's key, proxies and endpoints. */
  private createEnvironment(modelUrl: string) {
    const inherited = Object.entries(this.installation.env).filter(
      ([name]) => !ADDRESS_VARIABLE_PATTERN.test(name) && !name.startsWith('MISTRAL_'),
    );
    return {
      ...Object.fromEntries(inherited),
      MISTRAL_API_URL: modelUrl,
      [KEY_VARIABLE]: 'not-a-key',
      AGENTS_SDK_TELEMETRY_ENABLED: 'false',
    };
  }
}
