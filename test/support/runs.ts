/** Starts runs on the real SDK, through the API or the CLI. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import type { RunRequest, RunTarget } from '../../src/run/api';
import { startRun } from '../../src/run/run';
import type { RunEvent, RunEventOfType } from '../../src/trace/events';
import { type MockApi, type Script, startMockApi } from './mock-api';
import { createTempDirectory, writeFiles } from './temp-directory';
import { cli, sdkPython } from './tools';

export const SDK_IMPORT = 'from mistralai.agents import agents';

export async function createMockApi(agents: Record<string, Script> = {}) {
  const api = await startMockApi(agents);
  onTestFinished(api.close);
  return api;
}

/** Excludes the host's API keys, proxies and server URLs from the run's environment. */
function createBaseEnv(api: MockApi) {
  const inheritedEnv = Object.entries(process.env).filter(
    ([name]) => !/MISTRAL|PROXY|^SERVER_URL$/i.test(name),
  );
  return { ...Object.fromEntries(inheritedEnv), ...api.env };
}

type Options = Omit<Partial<RunRequest>, 'target'> & { target?: Partial<RunTarget> };

let runCount = 0;

/** Runs `agent` of `main.py`, after writing `files` to a new project or to `projectRoot`. */
export function launchRun(files: Record<string, string>, api: MockApi, options: Options = {}) {
  const directory = options.projectRoot ?? createTempDirectory();
  writeFiles(directory, files);
  const recordTo = options.recordTo ?? join(directory, `${++runCount}.agentrun`);
  const run = startRun({
    python: sdkPython,
    secrets: [],
    projectRoot: directory,
    distDirectory: resolve('.'),
    mode: 'live',
    recordTo,
    ...options,
    env: { ...createBaseEnv(api), ...options.env },
    target: {
      kind: 'agent',
      file: join(directory, 'main.py'),
      message: 'Go.',
      ...options.target,
    } as RunTarget,
  });
  onTestFinished(async () => {
    run.stop();
    await run.ended;
  });
  const events: RunEvent[] = [];
  run.onEvents((batch) => events.push(...batch));
  const getEvents = <Type extends RunEvent['type']>(type: Type) =>
    events.filter((event): event is RunEventOfType<Type> => event.type === type);
  /** Returns each step start of `kind`, with its end event if there is one. */
  const getSteps = (kind?: string) =>
    getEvents('stepStart')
      .filter((start) => kind === undefined || start.kind === kind)
      .map((start) => ({ ...start, end: getEvents('stepEnd').find(({ step }) => step === start.step) }));
  const waitForInputRequest = async () => {
    await waitUntil(() => run.inputRequests.length > 0 || run.state === 'ended');
    return run.inputRequests[0] ?? expect.fail(JSON.stringify(await run.ended));
  };
  return { run, directory, recordTo, events, getEvents, getSteps, waitForInputRequest };
}

export const waitUntil = (condition: () => unknown) =>
  expect.poll(condition, { timeout: 90_000 }).toBeTruthy();

export function startCli(
  directory: string,
  args: string[],
  api: MockApi,
  env: Record<string, string | undefined> = {},
) {
  const [command = '', ...rest] = args;
  const dataEnv = {
    HOME: join(directory, 'home'),
    XDG_DATA_HOME: join(directory, 'data'),
    LOCALAPPDATA: join(directory, 'data'),
  };
  const python = rest.includes('--python') ? [] : ['--python', sdkPython];
  const child = spawn(process.execPath, [cli, command, ...python, ...rest], {
    cwd: directory,
    env: { ...createBaseEnv(api), ...dataEnv, ...env },
  });
  onTestFinished(() => void child.kill());
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  return { child, output, done: once(child, 'close').then(([code]) => ({ code, ...output })) };
}

export const runCli = (...args: Parameters<typeof startCli>) => startCli(...args).done;
