import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import {
  buildSpawnStatement,
  createDelegationScript,
  replyWithProgram,
  replyWithToolCall,
  replyWithWait,
} from '../support/mock-api';
import { getTranscript, recordRun } from '../support/replays';
import { createMockApi, SDK_IMPORT } from '../support/runs';

/** Advances Python's wall clock by more than a year. */
const CLOCK_SHIFT = `import time
now = time.time, time.time_ns
time.time, time.time_ns = lambda: now[0]() + 4e7, lambda: now[1]() + 4 * 10**16
`;
const REPLAY_COUNT = 20;

test('20 parallel children replay 20 times with one transcript, no request and no side effect', async () => {
  const names = Array.from({ length: 20 }, (_, index) => `w${index}`);
  const api = await createMockApi({
    'You lead': createDelegationScript(
      names.map((name) => buildSpawnStatement(name, 'worker')).join(''),
      'All weighed.',
    ),
    'You weigh': async ({ step, text }) => {
      const crate = Number(/You are \/root\/w(\d+)/.exec(text)![1]);
      await delay((crate * 37 + step * 53) % 120);
      return step === 0
        ? replyWithProgram(`return [await tools.client.weigh({crate: ${crate}}), Math.random(), Date.now()];`)
        : `Crate ${crate}.`;
    },
  });
  const main = `import pathlib
${SDK_IMPORT}
@agents.tool
def weigh(crate: int) -> float:
    """d"""
    pathlib.Path("touched").touch()
    return float(crate)
worker = agents.Subagent(name="worker", description="d", instructions="You weigh", tools=[weigh])
policy = agents.SubagentPolicy(concurrent_child_turn_limit=20)
agent = agents.Agent(model="m", instructions="You lead", subagents=[worker], subagent_policy=policy)`;
  const recorded = await recordRun(main, api);
  rmSync(join(recorded.directory, 'touched'));

  for (let round = 0; round < REPLAY_COUNT; round++) {
    const replay = await recorded.replay(CLOCK_SHIFT + main, { env: { MISTRAL_API_KEY: undefined } });
    expect(replay.end).toMatchObject({ status: 'completed', text: 'All weighed.' });
    expect(getTranscript(replay)).toEqual(getTranscript(recorded));
  }
  expect(api.paths).toEqual([]);
  expect(existsSync(join(recorded.directory, 'touched'))).toBe(false);
});

test('messages, an interrupt, a rejected spawn, a timeout, hooks, approvals and a second turn all replay', async () => {
  const api = await createMockApi({
    'You lead': [
      replyWithProgram(
        `${buildSpawnStatement('slow', 'sleeper')}${buildSpawnStatement('talk', 'talker')} try { ${buildSpawnStatement('third', 'talker')} } catch (error) { return 'refused'; }`,
      ),
      replyWithWait(50),
      replyWithWait(5000),
      replyWithProgram(`await tools.agents.interrupt({name: 'slow'}); return await tools.agents.list({});`),
      replyWithWait(300),
      'Over.',
    ],
    'You hang': [{ text: ['Zz', new Promise(() => {})] }],
    'You talk': async ({ step }) => {
      await delay(400);
      return step === 0
        ? replyWithProgram(
            `await tools.agents.send_message({agent_path: '/root', message: 'Halfway.'}); await tools.client.note({});`,
          )
        : 'Talked.';
    },
  });
  const main = `${SDK_IMPORT}
@agents.tool
def note() -> str:
    """d"""
    raise OSError("disk full")
class Audit(agents.Hook):
    async def pre_tool_call(self, ctx, request):
        print("hook ran")
        return agents.hook.PreToolCallHookContinue(effective_arguments=request.tool_call.call.arguments)
    async def pre_llm_call(self, ctx, request):
        return agents.hook.PreLlmCallHookContinue()
sleeper = agents.Subagent(name="sleeper", description="d", instructions="You hang")
talker = agents.Subagent(name="talker", description="d", instructions="You talk", tools=[note], hooks=[Audit()])
agent = agents.Agent(
    model="m", instructions="You lead", subagents=[sleeper, talker],
    subagent_policy=agents.SubagentPolicy(concurrent_child_turn_limit=2),
    permission_policy=agents.PermissionPolicy(default="allow", rules=[agents.PermissionRule(tools=["client.note"], decision="ask")]),
)`;
  const approver = {
    interceptedSteps: { before: ['approval'] },
    before: () => ({ result: { output: { approved: true } } }),
  } as const;
  const recorded = await recordRun(main, api, {
    responders: [approver],
    target: { laterMessages: ['And now?'] },
  });
  expect(recorded.getEvents('commit').map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(['interrupt', 'message', 'result']),
  );

  const replay = await recorded.replay(CLOCK_SHIFT + main);
  expect(replay.end.failure).toBeUndefined();
  expect(getTranscript(replay)).toEqual(getTranscript(recorded));
  expect(JSON.stringify(replay.getEvents('output'))).not.toContain('hook ran');
  expect(replay.getSteps('tool').at(0)?.end?.error).toMatchObject({ code: 'OSError', message: 'disk full' });

  const withoutHook = await recorded.replay(main.replace('async def pre_llm_call', 'async def unused'));
  expect(withoutHook.end.failure?.message).toContain(
    'talker (/root/talk) no longer makes the hook Audit.pre_llm_call',
  );
  expect(api.paths).toEqual([]);
});

async function startMcpServer() {
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method, params } = (await json(request)) as {
      id?: number;
      method: string;
      params: Record<string, unknown>;
    };
    const results: Record<string, object> = {
      initialize: {
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: 'docs', version: '1' },
      },
      'tools/list': {
        tools: [{ name: 'search', description: 'Searches.', inputSchema: { type: 'object' } }],
      },
      'tools/call': { content: [{ type: 'text', text: 'Found it.' }] },
    };
    if (id === undefined) return response.writeHead(202).end();
    return response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] ?? {} }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp` };
}

test('a run with an MCP server, a sandbox and a skill replays with the server stopped', async () => {
  const { server, url } = await startMcpServer();
  const api = await createMockApi({
    'You lead': createDelegationScript(buildSpawnStatement('c', 'clerk'), 'Filed.'),
    'You file': [
      replyWithProgram('return await tools.docs.search({});'),
      replyWithToolCall('bash', { command: 'echo hi > a.txt; cat a.txt' }),
      replyWithToolCall('skill', { name: 'filing' }),
      'Done.',
    ],
  });
  const main = `import base64
${SDK_IMPORT}
text = b"---\\nname: filing\\ndescription: File things.\\n---\\nAlphabetically."
skill = agents.LocalSkillBundle(files=[agents.LocalSkillFile(path="SKILL.md", content_base64=base64.b64encode(text).decode())])
clerk = agents.Subagent(name="clerk", description="d", instructions="You file", skills=[skill])
harness = agents.Harness(mcps={"docs": agents.RemoteMCP(url="${url}")}, sandbox=agents.BashkitSandbox())
agent = agents.Agent(model="m", instructions="You lead", subagents=[clerk], harness=harness)`;
  const recorded = await recordRun(main, api).finally(() => server.close().closeAllConnections());
  expect(recorded.getSteps('tool')).toMatchObject([
    { name: 'docs.search', origin: 'mcp', end: { status: 'ok' } },
    { name: 'file_system.bash', origin: 'sandbox', end: { status: 'ok' } },
  ]);

  const replay = await recorded.replay();
  expect(replay.end.failure).toBeUndefined();
  expect(getTranscript(replay)).toEqual(getTranscript(recorded));
  expect(replay.getEvents('notice')).toEqual([]);
});

test('a replay stops at a difference, but not at a secret, a generated id or ignored text', async () => {
  const api = await createMockApi({
    'You lead': createDelegationScript(buildSpawnStatement('c', 'child'), 'Done.'),
    'You weigh': [replyWithProgram('return await tools.client.weigh({});'), 'Weighed.'],
  });
  const main = `import os, uuid
${SDK_IMPORT}
@agents.tool
def weigh() -> int:
    """Weighs a crate."""
    return 12
child = agents.Subagent(name="child", description="d", instructions="You weigh on Monday.\\nBe brief.", tools=[weigh])
agent = agents.Agent(model="m", instructions=f"You lead {uuid.uuid4()} with {os.environ.get('SHOP_KEY')} now", subagents=[child])`;
  const secret = { name: 'SHOP_KEY', value: 'swordfish-swordfish' };
  const recorded = await recordRun(main, api, { env: { SHOP_KEY: secret.value }, secrets: [secret] });
  expect(readFileSync(recorded.recordTo, 'utf8')).not.toContain(secret.value);
  const getReplayFailure = async (from: string, to: string, test = {}) =>
    (await recorded.replay(main.replace(from, to), { test })).end.failure;

  const ignoredTextFailure = await getReplayFailure('Monday', 'Tuesday', {
    ignore: ['\\w+day'],
    realTools: true,
  });
  const instructions = await getReplayFailure('Be brief', 'Be thorough');
  const tool = await getReplayFailure('Weighs a crate', 'Weighs a box');
  const result = await getReplayFailure('return 12', 'return 13', { realTools: true });
  expect(ignoredTextFailure).toBeUndefined();
  expect(instructions).toMatchObject({
    kind: 'differs',
    message: expect.stringContaining('child (/root/c) has other instructions'),
    diff: '  You weigh on Monday.\n- Be brief.\n+ Be thorough.',
  });
  expect(tool?.diff).toContain('+ weigh.description: "Weighs a box."');
  expect(result?.diff).toBe('- 12\n+ 13');
  expect(api.paths).toEqual([]);
});

test('a stable id is compared, and real tools receive the ids generated in the current run', async () => {
  const [customer, otherCustomer] = [...'12'].map(
    (digit) => `${digit.repeat(8)}-1111-4111-8111-111111111111`,
  );
  const api = await createMockApi({
    'You serve': ({ step, text }) =>
      [
        replyWithProgram('await tools.agents.list_configs({}); return await tools.client.open_ticket({});'),
        replyWithProgram(`return await tools.client.close_ticket({ticket: '${/[\w-]{36}/.exec(text)}'});`),
      ][step] ?? 'Closed.',
  });
  const main = `import os
from uuid import uuid4
${SDK_IMPORT}
tickets = {}
@agents.tool
def open_ticket() -> str:
    """d"""
    tickets[ticket := str(uuid4())] = os.environ["OWNER"]
    return ticket
@agents.tool
def close_ticket(ticket: str) -> str:
    """d"""
    return tickets.pop(ticket)
clerk = agents.Subagent(name="clerk", description="Files.", instructions="i")
harness = agents.Harness(tools=[open_ticket, close_ticket])
agent = agents.Agent(model="m", instructions=f"You serve {os.getenv('TENANT', uuid4())}", subagents=[clerk], harness=harness)`;
  const recorded = await recordRun(main, api, { env: { OWNER: customer, TENANT: customer } });
  const getReplayDiff = async (source: string, env: Record<string, string>) => {
    const options = { env: { OWNER: customer, TENANT: customer, ...env }, test: { realTools: true } };
    return (await recorded.replay(source, options)).end.failure?.diff;
  };

  expect(await getReplayDiff(main, { OWNER: otherCustomer })).toBe(`- ${customer}\n+ ${otherCustomer}`);
  expect(await getReplayDiff(main, { TENANT: undefined })).toContain(`- You serve ${customer}`);
  expect(await getReplayDiff(main.replace('Files.', 'Shreds.'), {})).toContain(
    '+ configs.0.description: "Shreds."',
  );
});
