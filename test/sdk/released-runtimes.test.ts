/** What runtimes 0.1.28 and 0.1.56 do differently from 0.1.10: queued inputs, the model catalog, stop reasons. */
import { describe, expect, test } from 'vitest';
import type { RunEvent } from '../../src/trace/events';
import { collectFindings } from '../../src/trace/findings';
import { RunIndex } from '../../src/trace/run-index';
import {
  buildSpawnStatement,
  type ChatRequest,
  createGate,
  replyWithProgram,
  replyWithWait,
} from '../support/mock-api';
import { getTranscript, recordRun } from '../support/replays';
import { createMockApi, launchRun, runCli, SDK_IMPORT, waitUntil } from '../support/runs';
import { createTempDirectory } from '../support/temp-directory';
import { released11Python, releasedPython, sdkPython } from '../support/tools';

const RELEASED_RUNTIMES = [
  ['0.1.56', releasedPython],
  ['0.1.28', released11Python],
] as const;

const TEAM = `${SDK_IMPORT}
clerk = agents.Subagent(name="clerk", description="d", instructions="You look up")
agent = agents.Agent(model="m", name="lead", instructions="You lead", subagents=[clerk])`;

function getFindings(events: RunEvent[]) {
  const index = new RunIndex();
  for (const event of events) index.add(event);
  return collectFindings(index).map(({ text }) => text);
}

/** The root spawns a child and ends its turn. The child answers only after `childGate` opens. */
async function startOutlivingChild() {
  const childGate = createGate();
  const api = await createMockApi({
    'You lead': [replyWithProgram(buildSpawnStatement('c', 'clerk')), 'Started.', 'Received.'],
    'You look up': async ({ step }: ChatRequest) => {
      await childGate;
      return step > 0
        ? 'Found.'
        : replyWithProgram('await tools.agents.send_message({agent_path: "/root", message: "Halfway."});');
    },
  });
  return { api, childGate };
}

describe.for([...RELEASED_RUNTIMES, ['0.1.10', sdkPython] as const])('runtime %s', ([, python]) => {
  test('a message and a result for an idle root are recorded on arrival, and replay over two turns', async () => {
    const { api, childGate } = await startOutlivingChild();
    const live = launchRun({ 'main.py': TEAM }, api, { python, target: { keepOpen: true } });
    await waitUntil(() => live.run.state === 'idle');
    childGate.open();
    await waitUntil(() => live.getEvents('delivery').some(({ kind }) => kind === 'result'));
    live.run.send('And now?');
    live.run.finish();
    expect(await live.run.ended).toMatchObject({ status: 'completed', text: 'Received.' });
    expect(live.getEvents('delivery').filter(({ instance }) => instance === '/root')).toMatchObject([
      { from: '/root/c', kind: 'message', text: 'Halfway.', idle: true },
      { from: '/root/c', kind: 'result', text: 'Found.', idle: true },
    ]);
    expect(live.getEvents('turn').at(-1)).not.toHaveProperty('from');
    expect(getFindings(live.events)).toEqual(['lead ended its turn without waiting for clerk (c).']);
    const check = await runCli(live.directory, ['replay', '--python', python, live.recordTo, '--check'], api);
    expect(check).toMatchObject({ code: 0 });
  });
});

describe('runtime 0.1.56', () => {
  const python = releasedPython;

  test('a child that outlives the only turn is a finding, live and in a replay', async () => {
    const { api, childGate } = await startOutlivingChild();
    api.agents['You lead'] = ({ step }) => {
      if (step === 0) return replyWithProgram(buildSpawnStatement('c', 'clerk'));
      setTimeout(childGate.open, 500);
      return 'Started.';
    };
    const live = await recordRun(TEAM, api, { python });
    const replay = await live.replay(TEAM, { python });
    expect(replay.end).toMatchObject({ status: 'completed', text: 'Started.' });
    for (const { events } of [live, replay])
      expect(getFindings(events)).toEqual(['lead ended its turn without waiting for clerk (c).']);
  });

  test('an interrupt of a subtree, and a result that wakes the idle root, replay', async () => {
    const main = `${SDK_IMPORT}
from mistralai.vibe.harness.runtime.session.runtime import SessionRuntime
init = SessionRuntime.__init__
SessionRuntime.__init__ = lambda self, **options: init(self, **options | {"wake_idle_on_commands": True})
digger = agents.Subagent(name="digger", description="d", instructions="You dig")
manager = agents.Subagent(name="manager", description="d", instructions="You manage", subagents=[digger])
clerk = agents.Subagent(name="clerk", description="d", instructions="You look up")
agent = agents.Agent(model="m", instructions="You lead", subagents=[manager, clerk])`;
    const [diggerStarted, rootAnswered] = [createGate(), createGate()];
    const api = await createMockApi({
      'You lead': async ({ step, text }) => {
        if (step === 0)
          return replyWithProgram(buildSpawnStatement('m', 'manager') + buildSpawnStatement('c', 'clerk'));
        await diggerStarted;
        if (step === 1) return replyWithProgram('await tools.agents.interrupt({agent_path: "/root/m"});');
        setTimeout(rootAnswered.open, 1500);
        return text.includes('Found.') ? 'Woken.' : 'Idle.';
      },
      'You manage': [replyWithProgram(buildSpawnStatement('d', 'digger')), replyWithWait(), 'Managed.'],
      'You dig': () => {
        diggerStarted.open();
        return { text: ['Dug', rootAnswered, '.'] };
      },
      'You look up': [{ text: ['Found', rootAnswered, '.'] }],
    });
    const live = await recordRun(main, api, { python });
    expect(live.end).toMatchObject({ status: 'completed', text: 'Woken.' });
    expect(live.getEvents('commit').map(({ kind }) => kind)).toContain('interrupt');
    expect(live.recording.messages).toEqual(['Go.']);
    const replay = await live.replay(main, { python });
    expect(replay.end.failure).toBeUndefined();
    expect(getTranscript(replay)).toEqual(getTranscript(live));
  });
});

describe.for(RELEASED_RUNTIMES)('runtime %s', ([, python]) => {
  test('a run that compacts for a small context replays, with its hooks, and sends no request', async () => {
    const main = `${SDK_IMPORT}
import time
@agents.tool
def read_page(number: int) -> str:
    """Read a page."""
    time.sleep(0.02 * number)
    return "word " * 20
from mistralai.vibe.harness.runtime.capabilities import models
from mistralai.vibe_agents.sdk.authoring.hooks import DEFAULT_RESULTS
if hasattr(models, "PostCompactionHookContinue"):
    DEFAULT_RESULTS["post_compaction"] = lambda _: models.PostCompactionHookContinue(additional_context="Be brief.")
    agents.Hook.post_compaction = None
class Audit(agents.Hook):
    async def post_compaction(self, ctx, request): pass
    async def post_tool_call(self, ctx, request): pass
    async def post_llm_call(self, ctx, request): pass
agent = agents.Agent(model="small", instructions="You lead", tools=[read_page], hooks=[Audit()])`;
    const readPage = replyWithProgram('return tools.client.read_page({number: 1});');
    const api = await createMockApi({
      'You lead': () =>
        api.requests.length === 1
          ? { ...(readPage as object), text: 'word '.repeat(26_000), usage: { input: 2000, output: 28_000 } }
          : '<summary>Page 1 was read.</summary>',
    });
    api.pages['/v1/models/small'] = { id: 'small', max_context_length: 32_768 };
    const live = await recordRun(main, api, { python });
    expect(live.getSteps('model').map(({ request }) => request?.purpose)).toContain('compaction');
    const replay = await live.replay(main, { python, test: { realTools: true } });
    expect(replay.end.failure).toBeUndefined();
    expect(getTranscript(replay)).toEqual(getTranscript(live));
    expect(api.paths).toEqual([]);
  });

  test('stop reasons fail their turns and are reported, and the last one fails the command', async () => {
    const main = `${SDK_IMPORT}
from mistralai.vibe.harness.runtime.session.turn_policy import DEFAULT_TURN_EXECUTION_POLICY
object.__setattr__(DEFAULT_TURN_EXECUTION_POLICY, "max_identical_tool_failures", 2)
@agents.tool
def charge() -> str:
    """Charge."""
    raise ValueError("declined")
class Censor(agents.Hook):
    async def post_llm_call(self, ctx, request):
        return agents.reject("No.") if "secret" in request.text else None
agent = agents.Agent(model="m", name="lead", instructions="You lead", tools=[charge], hooks=[Censor()])`;
    const api = await createMockApi({
      'You lead': ({ text, step }) => {
        if (text.includes('Third')) return { text: 'It was cut', finishReason: 'length' };
        if (text.includes('Second')) return 'A secret.';
        return step < 5 ? replyWithProgram('return tools.client.charge({});') : 'Gave up.';
      },
    });
    const directory = createTempDirectory({ 'main.py': main });
    const messages = ['-m', 'First', '-m', 'Second', '-m', 'Third'];
    const run = await runCli(directory, ['run', '--python', python, 'main.py', ...messages, '--json'], api);
    const summary = JSON.parse(run.stdout);
    expect(run.code).toBe(1);
    expect(summary).toMatchObject({ status: 'failed', failure: { code: 'output_limit' } });
    expect(run.stderr).toContain('output_limit (the model reached its output token limit)');
    const findings = summary.findings.filter(({ kind }: { kind: string }) => kind === 'stopReason');
    expect(findings).toMatchObject(
      ['repeated_tool_failure', 'rejected', 'output_limit'].map((reason) => ({
        text: expect.stringContaining(reason),
      })),
    );
  });
});
