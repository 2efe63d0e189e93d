/** Derives the run file header, the tap's launch command and the responders from a run request. */

import { ADDRESS_VARIABLE_PATTERN, MISTRAL_URL } from '../environment/environment';
import { getRelativePath, toNativePath, toProjectPath } from '../project/paths';
import type { RunEventOfType } from '../trace/events';
import type { SecretStore } from '../trace/masking/secret-store';
import type { RunRequest } from './api';
import type { TapCommand } from './protocol';
import { PROVIDER_KEY_PATTERN, replaceProviderKeys } from './provider-keys';
import { MaskGuard } from './replay/mask-guard';
import { RecordedCalls } from './replay/recorded-calls';
import { createReplayResponders } from './replay/responders';
import type { Responder } from './responder';
import { BudgetEnforcer } from './responders/budget';
import { IsolatedRunResponder } from './responders/isolated-run';
import { Rehearsal } from './responders/rehearsal';
import { ToolModes } from './responders/tool-modes';
import { createStubChecks, normalizeToolModes } from './responders/tool-requests';
import { Approvals, UnhandledApprovals, UserInputResponder } from './responders/user-input';
import { type Tap, type TapListener, TapProcess } from './tap-process';

const isDryRun = ({ mode }: RunRequest) => mode !== 'live';

const shouldAnswerProgramApprovals = (request: RunRequest) =>
  !!request.answersApprovals && request.target.kind !== 'agent' && !isDryRun(request);

export function describeProgram(
  request: RunRequest,
): Omit<RunEventOfType<'run'>, 'type' | 'at' | 'id' | 'startedAt'> {
  const { target, projectRoot, mode, python, only, test, replay } = request;
  const tools = Object.entries(request.tools ?? {}).filter(([, { mode }]) => mode !== 'real');
  const root = toProjectPath(projectRoot);
  const file = target.kind === 'module' ? undefined : getRelativePath(projectRoot, target.file);
  const fields = {
    mode,
    interpreter: python,
    tools: tools.length > 0 ? Object.fromEntries(tools) : undefined,
    // A forked conversation is in the subagent's first request.
    only: only && { route: only.route, model: only.model },
    // `realTools` is omitted: only a saved test executes real tools without being asked to.
    test: test && { ignore: test.ignore },
    origin: replay && { id: replay.recording.header.id, step: replay.from?.step },
  };
  if (target.kind === 'agent') {
    const { variable, message, sessionInputs } = target;
    return { ...fields, program: { root, file, variable }, message, sessionInputs };
  }
  const module = target.kind === 'module' ? target.module : undefined;
  return { ...fields, program: { root, file, module, args: target.args } };
}

/** A dry run gets no real API key, so that even top-level code cannot incur costs. */
function getProcessEnvironment(request: RunRequest) {
  if (!isDryRun(request)) return request.env;
  return { ...replaceProviderKeys(request.env), AGENTS_SDK_TELEMETRY_ENABLED: 'false' };
}

/** Scripts, modules and runs under debugpy always start a new process. */
const getProcessPool = ({ processPool, target, pythonDebugger }: RunRequest) =>
  target.kind === 'agent' && !pythonDebugger ? processPool : undefined;

export function startTap(request: RunRequest, listener: TapListener): Tap {
  const options = { ...request, env: getProcessEnvironment(request) };
  const pooledTap =
    'file' in request.target && getProcessPool(request)?.start(options, request.target.file, listener);
  return pooledTap || new TapProcess(options, listener);
}

export function prepareWarmProcess(request: RunRequest) {
  getProcessPool(request)?.prepare({ ...request, env: getProcessEnvironment(request) });
}

function createStoredKeyGuard({ env }: RunRequest) {
  const addresses = Object.entries(env).flatMap(([name, value]) =>
    value && ADDRESS_VARIABLE_PATTERN.test(name) ? [value] : [],
  );
  const origins = addresses.filter((value) => URL.canParse(value)).map((value) => new URL(value).origin);
  return { variables: ADDRESS_VARIABLE_PATTERN.source, addresses: [MISTRAL_URL, ...addresses, ...origins] };
}

export function createLaunchCommand(request: RunRequest, startedAt: number): TapCommand {
  const { target } = request;
  return {
    type: 'launch',
    root: toNativePath(request.projectRoot),
    target: 'file' in target ? { ...target, file: toNativePath(target.file) } : target,
    startedAt,
    dryRun: isDryRun(request),
    allowSideEffects: request.allowSideEffects,
    answersApprovals: shouldAnswerProgramApprovals(request),
    providerKeyPattern: PROVIDER_KEY_PATTERN.source,
    pythonDebugger: request.pythonDebugger && { path: request.pythonDebugger.path },
    replaying: request.replay !== undefined,
    forking: request.only?.conversation !== undefined,
    storedKey: request.keyIsStored && !isDryRun(request) ? createStoredKeyGuard(request) : undefined,
  };
}

/** In call order: the caller's responders, those that supply results, then those that guard live steps. */
export function createResponders(request: RunRequest, secrets: SecretStore): Responder[] {
  return [...createStubChecks(request), ...createStepResponders(normalizeToolModes(request), secrets)];
}

function createStepResponders(request: RunRequest, secrets: SecretStore): Responder[] {
  const { responders = [], tools = {}, budget, only, replay, target } = request;
  const approvals = new Approvals();
  const isolation = only && new IsolatedRunResponder(only);
  const leadingResponders = [...responders, ...(isolation ? [isolation] : [])];
  if (request.mode === 'rehearsal') {
    const stubs = Object.entries(tools).filter(([, { mode }]) => mode === 'return');
    return [
      ...leadingResponders,
      new ToolModes(Object.fromEntries(stubs), approvals, secrets),
      new Rehearsal(!isolation),
    ];
  }
  const rerun = replay && createReplayResponders(request, replay, secrets, isolation);
  if (rerun) leadingResponders.push(...rerun.resultProviders, new MaskGuard(secrets, isDryRun(request)));
  if (request.mode === 'replay') return leadingResponders;
  return [
    ...leadingResponders,
    ...(only?.taskSource ? [new RecordedCalls(only.taskSource, request, secrets, approvals)] : []),
    new ToolModes(tools, approvals, secrets),
    // The user's own program has its own handlers.
    ...(target.kind === 'agent' ? [new UserInputResponder(approvals, request.env)] : []),
    ...(shouldAnswerProgramApprovals(request) ? [new UnhandledApprovals(approvals)] : []),
    ...(rerun?.guards ?? []),
    ...(budget ? [new BudgetEnforcer(budget)] : []),
  ];
}
