import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Responder } from '../../src/run/responder';
import {
  buildSpawnStatement,
  createDelegationScript,
  createGate,
  replyWithProgram,
  replyWithToolCall,
  replyWithWait,
} from '../support/mock-api';
import { createMockApi, launchRun, SDK_IMPORT, waitUntil } from '../support/runs';

const TOOLS = `import pathlib, typing
from pydantic import BaseModel
${SDK_IMPORT}
def log(name, target):
    with open("calls.txt", "a") as file:
        file.write(f"{name} {target};")
    return f"{name} done"
${['build', 'deploy', 'notify'].map((name) => `@agents.tool(description="d")\ndef ${name}(target: str) -> str: return log("${name}", target)`).join('\n')}
pathlib.Path("calls.txt").touch()
`;
const readCalls = (directory: string) => readFileSync(join(directory, 'calls.txt'), 'utf8');
const buildAttempts = (...calls: string[]) =>
  `const said = []; ${calls.map((text) => `try { said.push(await tools.client.${text}); } catch (error) { said.push('refused'); }`).join(' ')} return said;`;

test("a grandchild's approvals are answered once, for the rest of the run, or denied", async () => {
  const calls = ['a', 'b', 'c', 'd'].map((target) => `deploy({target: '${target}'})`);
  const api = await createMockApi({
    'You lead': createDelegationScript(buildSpawnStatement('m', 'middle'), 'Done.'),
    'You relay': createDelegationScript(buildSpawnStatement('g', 'leaf'), 'Relayed.'),
    'You deploy': [replyWithProgram(buildAttempts(...calls)), 'Deployed.'],
  });
  const main = `${TOOLS}
leaf = agents.Subagent(name="leaf", description="d", instructions="You deploy", tools=[deploy])
middle = agents.Subagent(name="middle", description="d", instructions="You relay", subagents=[leaf])
policy = agents.PermissionPolicy(default="allow", rules=[agents.PermissionRule(tools=["client.deploy"], decision="ask")])
agent = agents.Agent(model="m", instructions="You lead", subagents=[middle], permission_policy=policy)`;
  const { run, waitForInputRequest, directory, getSteps } = launchRun({ 'main.py': main }, api);

  for (const [target, decision] of [
    ['a', 'once'],
    ['b', 'deny'],
    ['c', 'always'],
  ] as const) {
    const inputRequest = await waitForInputRequest();
    expect(inputRequest).toMatchObject({
      kind: 'approval',
      instance: '/root/m/g',
      tool: 'deploy',
      input: { target },
    });
    run.answer(inputRequest.id, { decision });
  }
  expect((await run.ended).status).toBe('completed');
  expect(readCalls(directory)).toBe('deploy a;deploy c;deploy d;');
  expect(getSteps('approval').map(({ end }) => end?.output)).toEqual(
    [true, false, true, true].map((approved) => ({ approved })),
  );
});

test('tool modes are real, ask or stub; client tools and session inputs are answered', async () => {
  const api = await createMockApi({
    'You ship': [
      replyWithProgram(
        buildAttempts(
          ...['build', 'deploy', 'notify', 'notify', 'pick'].map((name) => `${name}({target: 'x'})`),
          'who({})',
        ),
      ),
      'Shipped.',
    ],
  });
  const main = `${TOOLS}
class Pick(BaseModel):
    target: str
class Tenant(agents.SessionInput):
    input_id = "tenant"
    name: str
@agents.tool
def who(tenant: typing.Annotated[Tenant, agents.Depends()]) -> str:
    """d"""
    return tenant.name
pick = agents.ClientToolDefinition(name="pick", description="d", input_schema=Pick)
tools = [build, deploy, notify, pick, who]
agent = agents.Agent(model="m", instructions="You ship", harness=agents.Harness(tools=tools))`;
  const { run, waitForInputRequest, directory, getSteps } = launchRun({ 'main.py': main }, api, {
    tools: { deploy: { mode: 'return', value: { id: 7 } }, notify: { mode: 'ask' } },
    target: { sessionInputs: { tenant: { name: 'Acme' } } },
  });
  run.answer((await waitForInputRequest()).id, { decision: 'deny' });
  run.answer((await waitForInputRequest()).id, { decision: 'once' });
  const inputRequest = await waitForInputRequest();
  expect(inputRequest).toMatchObject({ kind: 'clientTool', tool: 'pick', input: { target: 'x' } });
  run.answer(inputRequest.id, { value: 'blue' });

  expect((await run.ended).status).toBe('completed');
  expect(readCalls(directory)).toBe('build x;notify x;');
  expect(getSteps('program')[0]!.end!.output).toEqual([
    'build done',
    { id: 7 },
    'refused',
    'notify done',
    'blue',
    'Acme',
  ]);
  expect(getSteps('tool')[1]!.end!.served).toBe('stub');
  expect(getSteps('approval').map(({ parent }) => parent)).toEqual(
    getSteps('tool')
      .slice(2, 4)
      .map(({ step }) => step),
  );
});

test('a responder changes a task, arguments and results, and the originals are kept', async () => {
  const api = await createMockApi({
    'You lead': createDelegationScript(buildSpawnStatement('c', 'child', 'Old task.'), ({ text }) =>
      text.includes('New answer.') ? 'Heard.' : 'Deaf.',
    ),
    'You work': [replyWithProgram(`return await tools.client.build({target: 'old'});`), 'Old answer.'],
  });
  const editingResponder: Responder = {
    interceptedSteps: { before: ['spawn', 'tool'], after: ['tool', 'model'] },
    before: ({ kind, input }) => ({
      input: kind === 'tool' ? { target: 'new' } : { ...(input as object), message: 'New task.' },
    }),
    after: ({ kind }, { answer }) => {
      if (kind === 'tool') return { output: 'New result.' };
      return JSON.stringify(answer).includes('Old answer.')
        ? { answer: [{ type: 'text', text: 'New answer.' }] }
        : undefined;
    },
  };
  const main = `${TOOLS}
child = agents.Subagent(name="child", description="d", instructions="You work", tools=[build])
agent = agents.Agent(model="m", instructions="You lead", subagents=[child])`;
  const { run, getEvents, directory } = launchRun({ 'main.py': main }, api, {
    responders: [editingResponder],
  });

  expect((await run.ended).text).toBe('Heard.');
  expect(readCalls(directory)).toBe('build new;');
  expect(api.requests.findLast(({ agent }) => agent === 'You work')!.text).toMatch(
    /New task\.[\s\S]*New result\./,
  );
  expect(getEvents('change').map(({ original }) => original)).toEqual([
    expect.objectContaining({ message: 'Old task.' }),
    { target: 'old' },
    'build done',
    [{ type: 'text', text: 'Old answer.' }],
  ]);
  expect(getEvents('stepEnd').reduce((sum, { usage }) => sum + (usage?.input ?? 0), 0)).toBe(
    api.served.input,
  );
});

/**
 * Advances every clock of the process by the seconds in `skew.txt`, and wakes the event loop so that expired
 * timers fire.
 */
const CLOCK_SKEW_SOURCE = `import asyncio, pathlib, threading, time
skew, loops = 0, []
real = time.time, time.time_ns, time.monotonic
time.time, time.time_ns, time.monotonic = lambda: real[0]() + skew, lambda: real[1]() + skew * 10**9, lambda: real[2]() + skew
async def report():
    for _ in range(50):
        await asyncio.sleep(0)
    print("moved")
def follow():
    global skew
    while not (pathlib.Path("skew.txt").exists() and (text := pathlib.Path("skew.txt").read_text())):
        time.sleep(0.02)
    skew = int(text)
    asyncio.run_coroutine_threadsafe(report(), loops[0])
threading.Thread(target=follow, daemon=True).start()
`;

test('a pause longer than every wait and program timeout does not change the requests', async () => {
  const main = `${CLOCK_SKEW_SOURCE}${SDK_IMPORT}
@agents.tool
async def weigh(crate: int) -> int:
    """d"""
    loops.append(asyncio.get_running_loop())
    print("weighing", crate)
    while not pathlib.Path("go.txt").exists():
        await asyncio.sleep(0.01)
    return crate + 5
child = agents.Subagent(name="child", description="d", instructions="You weigh", tools=[weigh])
agent = agents.Agent(model="m", instructions="You lead", subagents=[child])`;

  async function runConversations(pause: boolean) {
    const api = await createMockApi({
      'You lead': ({ step, text }) =>
        step === 0
          ? replyWithProgram(buildSpawnStatement('c', 'child'))
          : text.includes('Agent result')
            ? 'Done.'
            : replyWithWait(50_000),
      'You weigh': [
        replyWithProgram(
          'return await tools.client.weigh({crate: 1}) + await tools.client.weigh({crate: 2});',
        ),
        'Weighed.',
      ],
    });
    const { run, getEvents, getSteps, directory } = launchRun({ 'main.py': main }, api);
    const hasPrinted = (text: string) =>
      getEvents('output')
        .map((output) => output.text)
        .join('')
        .includes(text);
    await waitUntil(() => hasPrinted('weighing 1') && getSteps('wait').length > 0);
    if (pause) run.pause();
    writeFileSync(join(directory, 'go.txt'), '');
    if (pause) {
      await waitUntil(() => getSteps('tool')[0]?.end);
      const pausedStepCount = getSteps().length;
      writeFileSync(join(directory, 'skew.txt'), '3600');
      await waitUntil(() => hasPrinted('moved'));
      expect([run.state, getSteps().length]).toEqual(['paused', pausedStepCount]);
      run.resume();
    }
    const end = await run.ended;
    expect(end.status).toBe('completed');
    expect(end.at).toBeLessThan(1_000_000);
    return api.requests.map(({ agent, text }) => `${agent}: ${text}`).sort();
  }

  const [paused, unpaused] = await Promise.all([runConversations(true), runConversations(false)]);
  expect(paused).toEqual(unpaused);
  expect(unpaused).toHaveLength(5);
});

test('a budget pauses a runaway tree and asks', async () => {
  const nextGate = createGate();
  const api = await createMockApi({
    'You loop': ({ step }) =>
      (step === 3 ? nextGate : Promise.resolve()).then(() => replyWithProgram('return 1;')),
  });
  const main = `${SDK_IMPORT}\nagent = agents.Agent(model="m", instructions="You loop")`;
  const budget = { tokens: 250, usd: 5, estimateCost: () => undefined, onExceeded: 'ask' } as const;
  const { run, waitForInputRequest } = launchRun({ 'main.py': main }, api, { budget });

  const inputRequest = await waitForInputRequest();
  expect([inputRequest, run.state]).toMatchObject([
    { kind: 'budget', text: expect.stringContaining('330 tokens') },
    'paused',
  ]);
  run.answer(inputRequest.id, { decision: 'once' });
  nextGate.open();
  const secondRequest = await waitForInputRequest();
  expect(secondRequest).toMatchObject({ text: expect.stringContaining('660 tokens') });
  run.answer(secondRequest.id, { decision: 'deny' });
  expect(await run.ended).toMatchObject({ status: 'stopped', failure: { kind: 'budget' } });
});

test("the user's own program keeps its arguments, its roots and its approval handler", async () => {
  const api = await createMockApi({ 'You ship': [replyWithToolCall('deploy', { target: 'x' }), 'Shipped.'] });
  const main = `${TOOLS}
import asyncio, sys
from mistralai.vibe.harness.app_server.session import CallbackResult, TextContentBlock
deploy.model_access = "direct"
agent = agents.Agent(model="m", instructions="You ship", permission_mode="ask", harness=agents.Harness(tools=[deploy]))
async def allow(callback):
    print("my handler", sys.argv[1:])
    return CallbackResult(callback_id=callback.id, output={"decision": "allow"})
async def converse():
    async with await agent.create_session() as client, client.provide_callbacks(kinds=["approval"], handler=allow):
        async for _ in client.run_turn([TextContentBlock(text="Ship.")]):
            pass
if __name__ == "__main__":
    asyncio.run(converse())
    asyncio.run(converse())
    sys.exit(3)`;
  const { run, getEvents, getSteps, directory } = launchRun({ 'main.py': main }, api, {
    target: { kind: 'script', args: ['--fast', 'a b'] },
  });

  expect(await run.ended).toMatchObject({ status: 'failed', exitCode: 3, text: 'Shipped.' });
  expect(getEvents('instanceStart').map(({ instance }) => instance)).toEqual(['/root', '/root#2']);
  expect(
    getEvents('output')
      .map(({ text }) => text)
      .join(''),
  ).toContain("my handler ['--fast', 'a b']");
  expect(getSteps('approval').map(({ end }) => end?.output)).toEqual([
    { approved: true },
    { approved: true },
  ]);
  expect(readCalls(directory)).toBe('deploy x;deploy x;');
});

test("a connector's sign-in request has its URL, and its tools are available afterwards", async () => {
  const api = await createMockApi({
    'You file': [replyWithToolCall('ask_enable_connector', { connectorIds: ['github'] }), 'Filed.'],
  });
  const setConnectorState = (state: object) => {
    api.pages['/v1/connectors/bootstrap'] = { connectors: [{ id: 'c1', name: 'github', ...state }] };
  };
  setConnectorState({ auth_action: {} });
  api.pages['/v1/connectors/github/auth_url'] = { auth_url: `${api.url}/sign-in`, ttl: 600 };
  const main = `${SDK_IMPORT}
agent = agents.Agent(model="m", instructions="You file.", harness=agents.Harness(connectors=[agents.all_connectors()]))`;
  const { run, waitForInputRequest, getEvents } = launchRun({ 'main.py': main }, api);

  const inputRequest = await waitForInputRequest();
  expect(inputRequest).toMatchObject({ kind: 'signIn', connector: 'github', url: `${api.url}/sign-in` });
  setConnectorState({
    status: { is_ready: true },
    tools: [{ name: 'open_issue', inputSchema: { type: 'object' } }],
  });
  run.answer(inputRequest.id, { decision: 'once' });
  expect(await run.ended).toMatchObject({ status: 'completed', text: 'Filed.' });
  expect(getEvents('content').findLast(({ tools }) => tools)!.tools).toContainEqual(
    expect.objectContaining({ name: 'open_issue' }),
  );
});
