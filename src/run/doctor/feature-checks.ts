/** Each check runs the sample tree, and throws when the feature does not behave as the manual says. */
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { planReplay } from '../replay/plan';
import { loadRecording } from '../replay/recording';
import type { Responder, RunControl } from '../responder';
import { MOCK_USAGE } from './mock-model';
import type { SampleProject, SampleRun } from './sample-project';
import { CHILD_NAME, MARKERS } from './sample-tree';

/** The pause outlasts the root's `wait`, which times out unless the runtime's clock is stopped. */
const WAIT_TIMEOUT_MS = 1000;
const PAUSE_MS = 1500;

/** Returns the plain run that several checks examine. It is made once, in a project of its own. */
type GetRecordedRun = () => Promise<SampleRun>;

function assertEqual(subject: string, actual: unknown, expected: unknown) {
  if (isDeepStrictEqual(actual, expected)) return;
  throw new Error(`${subject}: expected ${JSON.stringify(expected)}, got ${JSON.stringify(actual)}.`);
}

function assertCompleted({ end }: SampleRun, expectedMarkers: string[]) {
  if (end.status !== 'completed') throw new Error(end.failure?.message ?? `The run ${end.status}.`);
  const markers = [MARKERS.firstMessage, MARKERS.childAnswer, ...expectedMarkers];
  assertEqual("The root's answer", end.text, markers.sort().join(' '));
}

export async function recordRun(project: SampleProject) {
  await project.writeSource();
  const run = await project.run();
  assertCompleted(run, [MARKERS.stock, MARKERS.order]);
  return run;
}

async function replayRun(project: SampleProject, { path }: SampleRun) {
  return project.run({ request: planReplay(await loadRecording(path), project.root, []) });
}

async function checkTracing(project: SampleProject, getRecordedRun: GetRecordedRun) {
  const { events, steps, modelCallCount } = await getRecordedRun();
  const nodes = events.flatMap((event) => (event.type === 'instanceStart' ? [event.node] : []));
  assertEqual('Traced agents', nodes, ['', CHILD_NAME]);
  const toolSteps = steps.filter(({ kind }) => kind === 'tool');
  assertEqual(
    'Traced tool calls',
    toolSteps.map(({ name, end }) => [name, end?.output]),
    [
      [project.tools.stock.name, MARKERS.stock],
      [project.tools.order.name, MARKERS.order],
    ],
  );
  assertEqual('Tool calls with a source line', toolSteps.filter(({ source }) => source).length, 2);
  const inputTokens = steps.reduce((sum, { end }) => sum + (end?.usage?.input ?? 0), 0);
  assertEqual('Traced input tokens', inputTokens, modelCallCount * MOCK_USAGE.input);
  assertEqual(
    'Streamed text is traced',
    events.some(({ type }) => type === 'delta'),
    true,
  );
}

async function checkTurns(project: SampleProject) {
  await project.writeSource();
  const run = await project.run({ laterMessages: [MARKERS.secondMessage] });
  assertCompleted(run, [MARKERS.stock, MARKERS.order, MARKERS.secondMessage]);
}

async function checkStubs(project: SampleProject) {
  await project.writeSource();
  const tools = { [project.tools.order.name]: { mode: 'return', value: MARKERS.stub } } as const;
  const run = await project.run({ request: { tools } });
  if (run.end.status === 'completed') assertEqual('Executed tools', run.executedTools, ['read_stock']);
  assertCompleted(run, [MARKERS.stock, MARKERS.stub]);
}

async function checkApprovals(project: SampleProject) {
  await project.writeSource({ needsApproval: true });
  const result = await project.run({
    onStart: (run) =>
      run.onChange(() => {
        for (const request of run.inputRequests) {
          const isOrder = request.kind === 'approval' && request.tool === project.tools.order.name;
          run.answer(request.id, { decision: isOrder ? 'deny' : 'once' });
        }
      }),
  });
  if (result.end.status === 'completed') assertEqual('Executed tools', result.executedTools, ['read_stock']);
  assertCompleted(result, [MARKERS.stock]);
}

async function checkPause(project: SampleProject) {
  await project.writeSource();
  let control: RunControl;
  let executedWhilePaused: string[] | undefined;
  // Releases the call immediately, so that only the pause can delay it.
  const pauser: Responder = {
    interceptedSteps: { before: ['tool'] },
    attach(runControl) {
      control = runControl;
    },
    before({ name }) {
      if (name !== project.tools.stock.name) return undefined;
      const resume = control.pause('user');
      void delay(PAUSE_MS)
        .then(async () => {
          executedWhilePaused = await project.readExecutedTools();
        })
        .then(resume, resume);
      return undefined;
    },
  };
  const run = await project.run({ request: { responders: [pauser] }, waitTimeoutMs: WAIT_TIMEOUT_MS });
  assertCompleted(run, [MARKERS.stock, MARKERS.order]);
  assertEqual('Tools executed during the pause', executedWhilePaused, []);
  // Trace time excludes pauses, so a wait that a slow machine times out still has its full length.
  const earlyTimeouts = run.steps.filter(
    ({ kind, at, end }) =>
      kind === 'wait' &&
      isDeepStrictEqual(end?.output, { reason: 'timeout' }) &&
      (end?.at ?? at) - at < WAIT_TIMEOUT_MS * 0.8,
  );
  assertEqual('Waits that the pause timed out', earlyTimeouts.length, 0);
}

async function checkReplay(project: SampleProject, getRecordedRun: GetRecordedRun) {
  await project.writeSource();
  const replay = await replayRun(project, await getRecordedRun());
  assertCompleted(replay, [MARKERS.stock, MARKERS.order]);
  assertEqual('Model calls in the replay', replay.modelCallCount, 0);
  assertEqual('Tools executed in the replay', replay.executedTools, []);
}

async function checkChangeDetection(project: SampleProject, getRecordedRun: GetRecordedRun) {
  await project.writeSource({ stockResult: MARKERS.edited });
  const { end } = await replayRun(project, await getRecordedRun());
  assertEqual('Tools that could not be verified', end.verification?.unverified, []);
  assertEqual('Detected a change after an edit to a tool', !!end.verification?.changes.length, true);
}

export const FEATURE_CHECKS = {
  tracing: checkTracing,
  turns: checkTurns,
  stubs: checkStubs,
  approvals: checkApprovals,
  pause: checkPause,
  replay: checkReplay,
  'change detection': checkChangeDetection,
};
