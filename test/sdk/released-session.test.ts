/** Where the released SDK's internals differ from rc11's: errors, sessions, client tools and connectors. */
import { expect, test } from 'vitest';
import { buildSpawnStatement, createGate, replyWithProgram, replyWithToolCall } from '../support/mock-api';
import { recordRun } from '../support/replays';
import { createMockApi, launchRun, waitUntil } from '../support/runs';
import { releasedPython } from '../support/tools';

const python = releasedPython;

test.each(['hide', 'raise'])(
  "a tool's exception shows its message and line, with tool_errors=%s",
  async (mode) => {
    const api = await createMockApi({
      'You weigh': [replyWithProgram('return tools.client.weigh({crate: 1});'), 'Done.'],
    });
    const main = `from mistralai import agents
def weigh(crate: int) -> int:
    """Weigh a crate."""
    raise KeyError("no such crate")
agent = agents.Agent(model="m", instructions="You weigh", tools=[weigh], tool_errors="${mode}")`;
    const { run, getSteps } = launchRun({ 'main.py': main }, api, { python });
    expect((await run.ended).status).toBe(mode === 'hide' ? 'completed' : 'failed');
    expect(getSteps('tool')[0]!.end!.error).toMatchObject({
      code: 'KeyError',
      message: "'no such crate'",
      source: { line: 3 },
      traceback: expect.stringMatching(/main\.py", line 4, in weigh/),
    });
  },
);

test('a message to a busy root is sent after its turn, and the session is cancelled', async () => {
  const [childGate, rootGate] = [createGate(), createGate()];
  const api = await createMockApi({
    'You lead': ({ step, text }) => {
      if (text.includes('Second.')) return 'Second answer.';
      if (text.includes('Progress.')) return { text: ['Reading', rootGate, ' it.'] };
      return step === 0 ? replyWithProgram(buildSpawnStatement('c', 'child')) : 'Started.';
    },
    'You report': async ({ step }) => {
      await childGate;
      const message = 'await tools.agents.send_message({agent_path: "/root", message: "Progress."});';
      return step === 0 ? replyWithProgram(message) : 'Reported.';
    },
  });
  // With the runtime's `wake_idle_on_commands`, the child wakes the root just before the message is sent.
  const main = `import asyncio
from mistralai import agents
child = agents.Subagent(name="child", description="d", instructions="You report")
agent = agents.Agent(model="m", instructions="You lead", subagents=[child])
from mistralai.vibe.harness.runtime.session.runtime import SessionRuntime
init = SessionRuntime.__init__
SessionRuntime.__init__ = lambda self, **options: init(self, **options | {"wake_idle_on_commands": True})
start_turn = agents.Session.start_turn
async def start_turn_late(session, text):
    if text == "Second." and not vars(agent).get("was_busy"):
        print("sending", flush=True)
        from mistralai.vibe_agents.sdk.transport import local
        while local.get_runtime().manager.record(session.id).state.active_turn_id is None:
            await asyncio.sleep(0.01)
        agent.was_busy = True
    result = await start_turn(session, text)
    print(type(result).__name__, flush=True)
    return result
agents.Session.start_turn = start_turn_late`;
  const { run, getEvents } = launchRun({ 'main.py': main }, api, { python, target: { keepOpen: true } });
  const getOutput = () =>
    getEvents('output')
      .map(({ text }) => text)
      .join('');
  await waitUntil(() => getEvents('instanceEnd').length > 0);
  run.send('Second.');
  await waitUntil(() => getOutput().includes('sending'));
  childGate.open();
  await waitUntil(() => getOutput().includes('Busy'));
  rootGate.open();
  await waitUntil(() => getEvents('turn').some(({ text }) => text === 'Second.'));
  run.finish();
  expect(await run.ended).toMatchObject({ status: 'completed', text: 'Second answer.' });
  expect(getOutput()).not.toContain('never cancelled');
});

test('a connector catalog is recorded and replayed, and its tool can be stubbed', async () => {
  const api = await createMockApi({
    'You search': [replyWithProgram('return tools.connector_web_search.search({query: "q"});'), 'Done.'],
  });
  Object.assign(api.pages, {
    '/v1/connectors': { names: ['web_search'] },
    '/v1/connectors/web_search/tools': { tools: [{ name: 'search', inputSchema: { type: 'object' } }] },
    '/v1/connectors/web_search/tools/search': { hits: 2 },
  });
  const main = `from mistralai import agents
agent = agents.Agent(model="m", instructions="You search", connectors=[agents.pattern.connector.WebSearch()])`;
  const recorded = await recordRun(main, api, { python });
  const name = 'connector_web_search.search';
  expect(recorded.getSteps('tool')).toMatchObject([
    { name, origin: 'connector', end: { output: { hits: 2 } } },
  ]);
  expect((await recorded.replay(main, { python })).end).toMatchObject({ status: 'completed', text: 'Done.' });
  expect(api.paths).toEqual([]);

  const stubbed = await recorded.runAgain(main, {
    python,
    tools: { [name]: { mode: 'return', value: { hits: 9 } } },
  });
  expect(stubbed.getSteps('tool')).toMatchObject([{ end: { served: 'stub', output: { hits: 9 } } }]);
  expect(api.paths).not.toContain('/v1/connectors/web_search/tools/search');
});

test('approvals and client tools of direct calls carry their namespace', async () => {
  const api = await createMockApi({ 'You ask': [replyWithToolCall('pick', { item: 'lamp' }), 'Done.'] });
  const main = `from mistralai import agents
@agents.client_tool(namespace="ui", model_access="direct")
def pick(item: str) -> str:
    """Ask for a colour."""
agent = agents.Agent(model="m", instructions="You ask", tools=[pick], permission_mode="ask")`;
  const { run, waitForInputRequest, getSteps } = launchRun({ 'main.py': main }, api, { python });
  const approval = await waitForInputRequest();
  expect(approval).toMatchObject({ kind: 'approval', tool: 'ui.pick' });
  run.answer(approval.id, { decision: 'once' });
  const clientTool = await waitForInputRequest();
  expect(clientTool).toMatchObject({ kind: 'clientTool', tool: 'ui.pick' });
  run.answer(clientTool.id, { value: 'red' });
  expect((await run.ended).status).toBe('completed');
  expect(getSteps('tool')).toMatchObject([{ name: 'ui.pick', end: { output: 'red' } }]);
});

test("a rehearsal needs no key for a base_url that is not Mistral's", async () => {
  const main = 'from mistralai import agents\nagent = agents.Agent(model="m")';
  // Without MISTRAL_API_URL, the double sets base_url to a closed loopback port.
  const env = { MISTRAL_API_URL: undefined, MISTRAL_API_KEY: undefined };
  const { run } = launchRun({ 'main.py': main }, await createMockApi(), { python, mode: 'rehearsal', env });
  expect(await run.ended).toMatchObject({ status: 'completed', text: expect.stringMatching(/^Rehearsal/) });
});
