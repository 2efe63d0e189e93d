import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { planIsolatedRun, planReplay, planRerun } from '../../src/run/replay/plan';
import { loadRecording } from '../../src/run/replay/recording';
import { createRouteToNode } from '../../src/run/responders/isolated-run';
import {
  buildSpawnStatement,
  type ChatRequest,
  createDelegationScript,
  getChatMessageText,
  replyWithProgram,
  replyWithToolCall,
  replyWithWait,
} from '../support/mock-api';
import { recordRun } from '../support/replays';
import { createMockApi, launchRun, SDK_IMPORT } from '../support/runs';

const TREE = `import pathlib
${SDK_IMPORT}
@agents.tool
def weigh(crate: int) -> int:
    """d"""
    with open("calls.txt", "a") as file:
        file.write(f"{crate};")
    return crate + 5
leaf = agents.Subagent(name="leaf", description="d", instructions="You weigh crates.", tools=[weigh])
other = agents.Subagent(name="other", description="d", instructions="You idle.")
middle = agents.Subagent(name="middle", description="d", instructions="You relay.", model="small", subagents=[leaf])
agent = agents.Agent(model="large", temperature=0.25, instructions="You lead.", subagents=[middle, other])`;

const getInstructions = ({ body }: ChatRequest) => getChatMessageText(body.messages[0]!);
const findWeight = ({ text }: ChatRequest) => /\d+ (?:kg|lb)/.exec(text)?.[0] ?? 'nothing';
const startWeighingApi = () =>
  createMockApi({
    'You lead': createDelegationScript(
      buildSpawnStatement('m', 'middle') + buildSpawnStatement('o', 'other'),
      (request) => `Lead heard ${findWeight(request)}.`,
    ),
    'You relay': createDelegationScript(
      buildSpawnStatement('l', 'leaf', 'Weigh crate 7.'),
      (request) => `Relay heard ${findWeight(request)}.`,
    ),
    'You idle': ['Idled.'],
    'You weigh': (request) => {
      if (request.step === 0) return replyWithProgram('return await tools.client.weigh({crate: 7});');
      return getInstructions(request).includes('pounds')
        ? '26 lb'
        : `${getChatMessageText(request.body.messages.at(-1)!)} kg`;
    },
  });
const takeRequestingAgents = (requests: ChatRequest[]) =>
  [...new Set(requests.splice(0).map(({ agent }) => agent))].sort();

test('only an edited leaf goes live, and its ancestors too when its answer changes', async () => {
  const api = await startWeighingApi();
  const recorded = await recordRun(TREE, api);
  expect(recorded.end.text).toBe('Lead heard 12 kg.');

  const same = await recorded.rerun(TREE.replace('crates.', 'crates with care.'));
  expect(same.end.text).toBe('Lead heard 12 kg.');
  expect(api.requests).toHaveLength(2);
  expect(takeRequestingAgents(api.requests)).toEqual(['You weigh']);
  expect(same.getEvents('difference')).toMatchObject([{ node: 'middle/leaf' }]);
  expect(same.getEvents('run')[0]!.origin).toEqual({ id: recorded.run.id });

  const changed = await recorded.rerun(TREE.replace('crates.', 'crates in pounds.'));
  expect(changed.end.text).toBe('Lead heard 26 lb.');
  expect(takeRequestingAgents(api.requests)).toEqual(['You lead', 'You relay', 'You weigh']);

  const model = await recorded.rerun(TREE.replace('"You idle."', '"You idle.", model="tiny"'));
  expect([model.end.status, ...takeRequestingAgents(api.requests)]).toEqual(['completed', 'You idle']);
  expect(readFileSync(join(recorded.directory, 'calls.txt'), 'utf8')).toBe('7;');

  const step = recorded.getSteps('tool')[0]!.step;
  const rerunFromStep = await recorded.rerun(TREE, { from: { step, result: { output: 99 } } });
  expect(rerunFromStep.end.text).toBe('Lead heard 99 kg.');
  expect(api.requests.filter(({ step }) => step === 0).map(({ agent }) => agent)).not.toContain('You weigh');
  expect(rerunFromStep.getEvents('run')[0]!.origin?.step).toBe(step);

  const rerun = await loadRecording(changed.recordTo);
  const replay = await recorded.runAgain(
    TREE.replace('crates.', 'crates in pounds.'),
    planReplay(rerun, recorded.directory, []),
  );
  expect(replay.end).toMatchObject({ status: 'completed', text: 'Lead heard 26 lb.' });
});

test('an agent goes live when the message that it waits for will never come', async () => {
  const api = await createMockApi({
    'You lead': createDelegationScript(buildSpawnStatement('m', 'middle'), 'Done.'),
    'You relay': (request) =>
      getInstructions(request).includes('alone')
        ? 'Relayed.'
        : createDelegationScript(buildSpawnStatement('l', 'leaf'), 'Relayed.')(request),
    'You weigh': [
      replyWithProgram(`await tools.agents.send_message({agent_path: '/root', message: 'From below.'});`),
      '12 kg',
    ],
  });
  const recorded = await recordRun(TREE, api);
  const rerun = await recorded.rerun(TREE.replace('You relay.', 'You relay alone.'));
  expect(rerun.end).toMatchObject({ status: 'completed', text: 'Done.' });
  expect(rerun.getEvents('difference').at(-1)?.text).toBe('The root no longer hears from /root/m/l.');
});

test('a model call that had failed is tried again', async () => {
  const api = await startWeighingApi();
  api.agents['You idle'] = [{ status: 400 }];
  const recorded = await recordRun(TREE, api);
  api.agents['You idle'] = ['Idled.'];
  const rerun = await recorded.rerun();
  expect(rerun.getEvents('instanceEnd').find(({ instance }) => instance === '/root/o')?.text).toBe('Idled.');
  expect(takeRequestingAgents(api.requests)).toEqual(['You idle', 'You lead']);
});

test('an isolated subagent sends the same request as in the full run, and its ancestors send nothing', async () => {
  const api = await startWeighingApi();
  const recorded = await recordRun(TREE, api);
  const fullRunRequest = recorded.requests.find(({ agent }) => agent === 'You weigh')!;

  const isolatedRun = await recorded.runAgain(
    TREE,
    planIsolatedRun(recorded.recording, '/root/m/l', recorded.directory, []),
  );
  expect(isolatedRun.end).toMatchObject({ status: 'completed', text: '12 kg' });
  expect(api.requests[0]!.body).toEqual(fullRunRequest.body);
  expect(takeRequestingAgents(api.requests)).toEqual(['You weigh']);
  expect([...new Set(isolatedRun.getSteps().map(({ instance }) => instance))]).toEqual(['/root/m/l']);
  const replay = await recorded.runAgain(
    TREE,
    planReplay(await loadRecording(isolatedRun.recordTo), recorded.directory, []),
  );
  expect(replay.end).toMatchObject({ status: 'completed', text: '12 kg' });

  const only = { route: createRouteToNode('middle/leaf'), model: 'other-model' };
  await recorded.runAgain(TREE, { only, target: { message: 'Typed task.', laterMessages: ['And more.'] } });
  expect(api.requests.at(-1)).toMatchObject({
    body: { model: 'other-model', temperature: 0.25 },
    text: expect.stringMatching(/Typed task\.[\s\S]*And more\./),
  });

  const rehearsed = await recorded.runAgain(TREE, {
    only: { route: createRouteToNode('middle') },
    mode: 'rehearsal',
  });
  expect(rehearsed.end.text).toBe('Rehearsal: started 1 subagent.');
  expect(rehearsed.getEvents('notice')).toEqual([]);
  const invalidRouteRun = await recorded.runAgain(TREE, { only: { route: createRouteToNode('leaf') } });
  expect(invalidRouteRun.end.failure).toMatchObject({
    kind: 'badRequest',
    message: expect.stringMatching(/^leaf cannot start\. Give its whole path: \w+\/leaf/),
  });
});

test("an edited sibling that reads a replayed child's file gets the right content, or the run stops", async () => {
  const api = await createMockApi({
    'You lead': ({ step, text }) => {
      if (step === 0) return replyWithProgram(buildSpawnStatement('w', 'writer'));
      if (text.includes('Agent result from /root/r')) return /(?:Read|Missed) it/.exec(text)![0];
      return text.includes('Agent result from /root/w') && !text.includes('reading')
        ? replyWithProgram(`${buildSpawnStatement('r', 'reader')} return 'reading';`)
        : replyWithWait();
    },
    'You write': [replyWithToolCall('bash', { command: 'echo precious > note.txt' }), 'Written.'],
    'You read': (request) => {
      const command = getInstructions(request).includes('with head') ? 'head note.txt' : 'cat note.txt';
      return request.step === 0
        ? replyWithToolCall('bash', { command })
        : request.text.includes('precious')
          ? 'Read it.'
          : 'Missed it.';
    },
  });
  const main = `${SDK_IMPORT}
writer = agents.Subagent(name="writer", description="d", instructions="You write.")
reader = agents.Subagent(name="reader", description="d", instructions="You read with cat.")
agent = agents.Agent(model="m", instructions="You lead.", subagents=[writer, reader], harness=agents.Harness(sandbox=agents.BashkitSandbox()))`;
  const recorded = await recordRun(main, api);
  const edited = main.replace('with cat', 'with head');

  expect((await recorded.rerun(edited)).end).toMatchObject({
    status: 'stopped',
    failure: {
      kind: 'staleState',
      names: [expect.stringMatching(/^\/root\/w: file_system\.bash.*precious/)],
    },
  });
  expect((await recorded.rerun(edited, { onStale: async () => 'again' })).end.text).toBe('Read it');
});

test('a masked secret is restored before any live call, or the run stops', async () => {
  const api = await createMockApi({
    'You fetch': [replyWithProgram('return await tools.client.fetch({});'), 'Fetched.'],
  });
  const main = `import os
${SDK_IMPORT}
@agents.tool
def fetch() -> str:
    """d"""
    open("fetched", "x").close()
    return os.environ["SHOP_KEY"]
agent = agents.Agent(model="m", instructions="You fetch.", harness=agents.Harness(tools=[fetch]))`;
  const withSecret = (value: string) => ({
    env: { SHOP_KEY: value },
    secrets: [{ name: 'SHOP_KEY', value }],
  });
  const recorded = await recordRun(main, api, withSecret('yesterdays-value'));
  rmSync(join(recorded.directory, 'fetched'));
  const edited = main.replace('You fetch.', 'You fetch fast.');

  expect((await recorded.rerun(edited)).end.failure).toMatchObject({
    kind: 'staleState',
    message: expect.stringContaining('masked secret (SHOP_KEY)'),
  });
  expect((await recorded.rerun(edited, { onStale: async () => 'ignore' })).end.failure).toMatchObject({
    kind: 'secretMissing',
    names: ['SHOP_KEY'],
  });
  expect(JSON.stringify(api.requests)).not.toContain('masked');
  expect((await recorded.rerun(edited, {}, withSecret('todays-own-value'))).end.status).toBe('completed');
  expect(api.requests.at(-1)!.text).toContain('todays-own-value');
});

test('an unchanged agent reads what an edited one wrote, and requests approval again', async () => {
  const api = await createMockApi({
    'You lead': ({ step, text }) => {
      if (step === 0) return replyWithProgram(buildSpawnStatement('w', 'writer'));
      if (text.includes('Agent result from /root/r')) return /Price \d+/.exec(text)![0];
      const read = `await tools.agents.spawn({name: 'r', config_name: 'reader', message: 'Read.', fork_turns: 'all'});`;
      return text.includes('Agent result from /root/w') && !text.includes('reading')
        ? replyWithProgram(`${read} return 'reading';`)
        : replyWithWait();
    },
    'You write': (request) =>
      request.step === 0
        ? replyWithProgram(
            `await tools.client.set_price({price: ${/You write (\d)/.exec(getInstructions(request))![1]}});`,
          )
        : 'Written.',
    'You read': ({ body }) => {
      const last = body.messages.at(-1)!;
      return last.role === 'tool'
        ? `Price ${getChatMessageText(last)}`
        : replyWithProgram('return await tools.client.get_price({});');
    },
  });
  const main = `${SDK_IMPORT}
prices = []
@agents.tool
def set_price(price: int) -> None:
    """d"""
    prices.append(price)
@agents.tool
def get_price() -> int:
    """d"""
    return prices[-1]
writer = agents.Subagent(name="writer", description="d", instructions="You write 5.", tools=[set_price])
reader = agents.Subagent(name="reader", description="d", instructions="You read.", tools=[get_price])
agent = agents.Agent(
    model="m", instructions="You lead.", subagents=[writer, reader],
    permission_policy=agents.PermissionPolicy(default="allow", rules=[agents.PermissionRule(tools=["client.get_price"], decision="ask")]),
)`;
  const first = launchRun({ 'main.py': main }, api);
  first.run.answer((await first.waitForInputRequest()).id, { decision: 'once' });
  expect((await first.run.ended).text).toBe('Price 5');
  const recording = await loadRecording(first.recordTo);
  const takeFirstReaderRequest = () => api.requests.splice(0).find(({ agent }) => agent === 'You read')!;
  const forkedRequest = takeFirstReaderRequest();
  expect(forkedRequest.text).toContain('Agent result from /root/w');
  const isolatedRun = launchRun({}, api, planIsolatedRun(recording, '/root/r', first.directory, []));
  expect((await isolatedRun.run.ended).text).toBe('Price 5');
  expect(takeFirstReaderRequest().body).toEqual(forkedRequest.body);
  const truncatedRecording = await loadRecording(first.recordTo);
  truncatedRecording.instances.get('/root/r')!.steps = [];
  expect(() => planIsolatedRun(truncatedRecording, '/root/r', first.directory, [])).toThrow(
    'lacks its forked conversation',
  );

  const approval = first.getSteps('approval')[0]!.step;
  const invalidApprovalOptions = { recording, from: { step: approval, result: { output: true } } };
  expect(() => planRerun(invalidApprovalOptions, first.directory, [])).toThrow('{"approved": true}');

  const onStale = vi.fn(async () => 'again' as const);
  const rerun = launchRun(
    { 'main.py': main.replace('write 5', 'write 8') },
    api,
    planRerun({ recording, onStale }, first.directory, []),
  );
  rerun.run.answer((await rerun.waitForInputRequest()).id, { decision: 'once' });
  expect((await rerun.run.ended).text).toBe('Price 8');
  expect(onStale.mock.calls).toMatchObject([[{ about: 'later', calls: ['/root/r: get_price({})'] }]]);
  expect(rerun.getSteps('model').find(({ instance }) => instance === '/root/r')!.end!.served).toBe(
    'recording',
  );
});

test('stale guardrails prompt like tools, so an unchanged agent sees state that a live agent changed', async () => {
  const api = await createMockApi({
    'You lead': createDelegationScript(buildSpawnStatement('w', 'writer'), 'Done.'),
    'You write': (request) =>
      request.step < (getInstructions(request).includes('twice') ? 2 : 1)
        ? replyWithProgram('await tools.client.write({});')
        : 'Written.',
  });
  const main = `${SDK_IMPORT}
writes = []
@agents.tool
def write() -> None:
    """d"""
class Count(agents.Hook):
    async def pre_tool_call(self, ctx, request):
        writes.extend([1] if getattr(request.tool_call.call, "tool_name", "") == "write" else [])
        return agents.hook.PreToolCallHookContinue(effective_arguments=request.tool_call.call.arguments)
    async def pre_agent_turn(self, ctx, request):
        return agents.hook.PreAgentTurnHookContinue(user_content=[{"type": "text", "text": f"{len(writes)} writes"}])
writer = agents.Subagent(name="writer", description="d", instructions="You write once.", tools=[write])
agent = agents.Agent(model="m", instructions="You lead.", subagents=[writer], harness=agents.Harness(guardrails=[Count()]))`;
  const recorded = await recordRun(main, api, { target: { laterMessages: ['How many?'] } });
  expect(recorded.requests.at(-1)!.text).toContain('1 writes');
  expect(recorded.recording.messages).toEqual(['Go.', 'How many?']);

  const onStale = vi.fn(async () => 'again' as const);
  const rerun = await recorded.rerun(main.replace('once', 'twice'), { onStale });
  expect(rerun.end.status).toBe('completed');
  expect(api.requests.at(-1)).toMatchObject({ agent: 'You lead', text: expect.stringContaining('2 writes') });
  expect(onStale.mock.calls).toMatchObject([
    [
      {
        about: 'earlier',
        calls: expect.arrayContaining([expect.stringContaining('/root: Count.pre_agent_turn')]),
      },
    ],
    [{ about: 'later' }],
  ]);
});

test('a re-run detects an edited tool, a subagent that can start now, and a higher limit', async () => {
  const buildSpawnAttempt = (name: string, config: string) =>
    `try { ${buildSpawnStatement(name, config)} } catch (error) { said.push('no ${name}'); }`;
  const api = await createMockApi({
    'You lead': ({ step, body }) =>
      step === 0
        ? replyWithProgram(
            `const said = [await tools.client.fee({})]; ${buildSpawnAttempt('a', 'idler') + buildSpawnAttempt('b', 'idler') + buildSpawnAttempt('c', 'scribe')} return said.join();`,
          )
        : getChatMessageText(body.messages[3]!),
    'You idle': async () => {
      await expect.poll(() => api.requests.some(({ step }) => step > 0)).toBe(true);
      return 'Idled.';
    },
  });
  const main = `${SDK_IMPORT}
@agents.tool
def fee() -> int:
    """d"""
    return 1 + 1
idler = agents.Subagent(name="idler", description="d", instructions="You idle.")
policy = agents.SubagentPolicy(concurrent_child_turn_limit=1)
agent = agents.Agent(model="m", instructions="You lead.", subagents=[idler], subagent_policy=policy, harness=agents.Harness(tools=[fee]))`;
  const recorded = await recordRun(main, api);
  expect(recorded.end.text).toBe('"2,no b,no c"');

  const onStale = vi.fn(async () => 'again' as const);
  const higherLimitRun = await recorded.rerun(main.replace('limit=1', 'limit=2'), { onStale });
  expect([higherLimitRun.end.text, onStale.mock.calls]).toEqual(['"2,no c"', []]);

  const withScribe = main.replace(
    '[idler]',
    '[idler, agents.Subagent(name="scribe", description="d", instructions="i")]',
  );
  const edited = await recorded.rerun(withScribe.replace('1 + 1', 'len("ab")'), { onStale });
  expect(edited.end.text).toBe('"2,no b"');
  expect(onStale.mock.calls).toMatchObject([
    [{ text: expect.stringContaining('The code of fee has changed') }],
  ]);
});
