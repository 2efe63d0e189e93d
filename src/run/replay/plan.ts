/** Builds the request fields that repeat a recording. Each function throws if the recording is unsuitable. */
import { existsSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { stringifyJson } from '../../common/exact-json';
import { toProjectPath } from '../../project/paths';
import { findProjectRoot } from '../../project/project';
import { compileIgnorePattern } from '../../trace/compare/text-comparator';
import type { IsolationOptions } from '../../trace/events';
import { MASK_PREFIX } from '../../trace/masking/mask-format';
import type { Secret } from '../../trace/masking/secrets';
import { assertNoMasks, Unmasker } from '../../trace/masking/unmasker';
import type { TreeRef } from '../../tree/model';
import type { IsolatedRunRequest, ReplayOptions, RunRequest, RunTarget } from '../api';
import type { Recording } from './recording';

export type ReplayPlan = Pick<
  RunRequest,
  'projectRoot' | 'target' | 'mode' | 'replay' | 'only' | 'tools' | 'test'
>;

const approvalResultSchema = z.object({ output: z.object({ approved: z.boolean() }) });

/**
 * Stops at the home and temporary directories, in any form of their path: `C:` or `c:`, `/var` or
 * `/private/var`.
 */
function listAncestorDirectories(path: string): string[] {
  const sharedDirectories = [homedir(), tmpdir()]
    .filter(existsSync)
    .flatMap((directory) => [directory, realpathSync.native(directory)])
    .map(toProjectPath);
  const directories: string[] = [];
  for (let current = dirname(resolve(path)); dirname(current) !== current; current = dirname(current)) {
    if (sharedDirectories.includes(toProjectPath(current))) break;
    directories.push(toProjectPath(current));
  }
  return directories;
}

/**
 * Finds the project that contains the run file, which may have moved. Otherwise uses the recorded root, or
 * `fallback`.
 */
export function findRecordingProjectRoot({ path, header }: Recording, fallback: string): string {
  const { root = fallback, file, module } = header.program ?? {};
  const ancestors = listAncestorDirectories(path);
  const containsProgram = (directory: string) => existsSync(join(directory, file ?? ''));
  const isRoot = (directory: string) => findProjectRoot(`${directory}/${file ?? 'main.py'}`) === directory;
  // A module may be installed anywhere, so only `pyproject.toml` can identify its project.
  const hasProjectMarker = (directory: string) =>
    file !== undefined || existsSync(join(directory, 'pyproject.toml'));
  const candidates = [
    ...ancestors.filter((directory) => directory === root),
    ...ancestors.filter(
      (directory) => containsProgram(directory) && isRoot(directory) && hasProjectMarker(directory),
    ),
    ...(file === undefined ? [] : ancestors),
    root,
    toProjectPath(fallback),
  ];
  const projectRoot = candidates.find(containsProgram);
  if (projectRoot) return projectRoot;
  throw new Error(
    `Cannot find the program of this recording: there is no ${file ?? module} in ${root} or around ${path}.`,
  );
}

function createTarget({ header, messages }: Recording, projectRoot: string): RunTarget {
  const { file = '', variable, module, args } = header.program ?? {};
  if (module !== undefined) return { kind: 'module', module, args: args ?? [] };
  const path = toProjectPath(join(projectRoot, file));
  if (args) return { kind: 'script', file: path, args };
  const { message = '', sessionInputs } = header;
  return { kind: 'agent', file: path, variable, message, laterMessages: messages.slice(1), sessionInputs };
}

function addForkedConversation(recording: Recording, isolation: IsolationOptions): IsolatedRunRequest {
  const instance = ['/root', ...isolation.route.map(({ name }) => name)].join('/');
  return { ...isolation, conversation: recording.getForkedConversation(instance) };
}

/** Only the running process has all secret values, so the messages are unmasked during the run. */
function getMaskedMessages(message: string, laterMessages?: string[]) {
  const hasMaskedMessages = [message, ...(laterMessages ?? [])].some((text) => text.includes(MASK_PREFIX));
  return { message, laterMessages, ...(hasMaskedMessages && { hasMaskedMessages }) };
}

const containsMask = (value: unknown) => stringifyJson([value]).includes(MASK_PREFIX);

function markMaskedStubs(tools: RunRequest['tools']): RunRequest['tools'] {
  const entries = Object.entries(tools ?? {}).map(([name, mode]) => [
    name,
    containsMask(mode) ? { ...mode, isMasked: true } : mode,
  ]);
  return tools && Object.fromEntries(entries);
}

function createBasePlan(recording: Recording, projectRoot: string, secrets: Secret[], isLive: boolean) {
  const { only, tools, test } = recording.header;
  const target = createTarget(recording, projectRoot);
  const inputs = target.kind === 'agent' && {
    ...getMaskedMessages(target.message, target.laterMessages),
    sessionInputs: target.sessionInputs,
    ...(containsMask(target.sessionInputs) && { hasMaskedInputs: true }),
  };
  // A program's arguments are needed before it starts, and so before it has loaded any secret.
  const unmasked = new Unmasker(secrets).unmask({
    target: inputs ? { ...target, message: '', laterMessages: [], sessionInputs: undefined } : target,
    only: only && addForkedConversation(recording, only),
  });
  if (isLive) assertNoMasks('The recorded input', unmasked);
  for (const source of test?.ignore ?? []) compileIgnorePattern(source);
  return {
    projectRoot,
    ...unmasked,
    target: { ...unmasked.target, ...inputs },
    tools: markMaskedStubs(tools),
    test,
  };
}

/** Plans a dry run that stops at the first difference. */
export function planReplay(recording: Recording, projectRoot: string, secrets: Secret[]): ReplayPlan {
  if (!recording.isComplete) {
    throw new Error(
      `${recording.path} ends in the middle of its run, so it cannot be replayed to the end. It can be re-run, going live where it ends.`,
    );
  }
  return { ...createBasePlan(recording, projectRoot, secrets, false), mode: 'replay', replay: { recording } };
}

/** Plans a run that replays the matching steps and executes the others. */
export function planRerun(replay: ReplayOptions, projectRoot: string, secrets: Secret[]): ReplayPlan {
  const { recording, from } = replay;
  if (recording.hasMockResults) {
    throw new Error(
      "A rehearsal's answers are made up, so a live run cannot go on from them. Run it live first.",
    );
  }
  const kind = from && recording.steps.get(from.step)?.start.kind;
  if (from && !kind) throw new Error(`The recording has no step ${from.step}.`);
  if (from?.result && !['model', 'tool', 'hook', 'approval'].includes(kind ?? '')) {
    throw new Error(
      `Only the result of a model call, a tool, a hook or an approval can be changed, and this step is a ${kind}.`,
    );
  }
  if (kind === 'approval' && from?.result && !approvalResultSchema.safeParse(from.result).success)
    throw new Error('The result of an approval is {"approved": true} or {"approved": false}.');
  return { ...createBasePlan(recording, projectRoot, secrets, true), mode: 'live', replay };
}

/** Plans a run of the same program and messages, with no replayed steps. */
export function planFullRun(recording: Recording, projectRoot: string, secrets: Secret[]): ReplayPlan {
  const mode = recording.hasMockResults ? 'rehearsal' : 'live';
  return { ...createBasePlan(recording, projectRoot, secrets, true), mode };
}

/**
 * Plans an isolated run of `instance`, with its recorded route, task and forked conversation. A recording of
 * the user's own program needs `root`, the agent to start instead of the program.
 */
export function planIsolatedRun(
  recording: Recording,
  instance: string,
  projectRoot: string,
  secrets: Secret[],
  root?: TreeRef,
): ReplayPlan {
  const route: IsolationOptions['route'] = [];
  const instanceStart = recording.instances.get(instance)?.start;
  for (
    let current = instanceStart;
    current?.task !== undefined;
    current = recording.instances.get(current.parent ?? '')?.start
  ) {
    route.unshift({
      name: current.instance.slice(current.instance.lastIndexOf('/') + 1),
      config: current.config,
    });
  }
  if (!instanceStart?.task) throw new Error(`The recording has no subagent ${instance}.`);
  const basePlan = createBasePlan(recording, projectRoot, secrets, false);
  const agent: Omit<Extract<RunTarget, { kind: 'agent' }>, 'message'> | undefined =
    basePlan.target.kind === 'agent' ? basePlan.target : root && { kind: 'agent', ...root };
  if (!agent) throw new Error('A subagent of your own program cannot be run alone from its recording.');
  const target = { ...agent, ...getMaskedMessages(instanceStart.task) };
  const only = new Unmasker(secrets).unmask({
    route,
    conversation: recording.getForkedConversation(instance),
  });
  if (instanceStart.context === 'forked' && !only.conversation)
    throw new Error(`${instance} never called its model, so the recording lacks its forked conversation.`);
  assertNoMasks('The forked conversation', only);
  const taskSource = { recording, instance };
  return { projectRoot, target, tools: basePlan.tools, only: { ...only, taskSource }, mode: 'live' };
}
