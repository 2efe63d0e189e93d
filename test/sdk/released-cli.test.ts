/** CLI tests on the test double of the released SDK, with the real runtimes. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadRecording } from '../../src/run/replay/recording';
import { DapClient } from '../support/dap-client';
import { createReleasedProject, findLineIndex, RELEASED_TREE } from '../support/released-tree';
import { writeFiles } from '../support/temp-directory';
import { released11Python, releasedPython } from '../support/tools';

const BOTH_CALLS = ['billing a True', 'client b'];
const RUNTIMES = [
  { runtime: '0.1.56', sdk: '1.2.1', version: '3.', python: releasedPython },
  { runtime: '0.1.28', sdk: '1.1.0', version: '3.14.', python: released11Python },
];

function readEvents(directory: string, name: string) {
  const lines = readFileSync(join(directory, name), 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line));
}
const listSteps = (events, kind: string) =>
  events.filter((entry) => entry.type === 'stepStart' && entry.kind === kind);

test.each(RUNTIMES)('$runtime: two turns run, replay, and re-run after an edit', async (release) => {
  const { runtime, sdk, version, python } = release;
  const { api, directory, runCommand, readCalls, getClerkInput } = await createReleasedProject(python);
  const first = await runCommand('run main.py -m Go. -m Again. --json --record a.agentrun');
  expect(first.code, first.stderr).toBe(0);
  expect(first.stderr).not.toMatch(/never cancelled|Warning|Traceback/);
  expect(JSON.parse(first.stdout)).toMatchObject({
    status: 'completed',
    text: 'Second answer.',
    instances: ['', 'manager', 'manager/clerk'].map((node) => ({ node, status: 'completed' })),
  });
  expect(readCalls()).toEqual(BOTH_CALLS);
  expect((await loadRecording(join(directory, 'a.agentrun'))).header.versions).toEqual({
    runtime,
    sdk,
    python: expect.stringContaining(version),
  });
  const tools = listSteps(readEvents(directory, 'a.agentrun'), 'tool');
  expect(tools).toMatchObject([
    { name: 'billing.search', origin: 'python', source: { line: findLineIndex('namespace=') } },
    { name: 'search', origin: 'python', source: { line: findLineIndex('annotations=') } },
  ]);
  expect(tools.map(({ readOnly }) => readOnly)).toEqual([undefined, true]);

  api.paths.length = 0;
  const check = await runCommand('replay a.agentrun --check');
  expect(check.code, check.stdout + check.stderr).toBe(0);
  expect([api.paths, readCalls()]).toEqual([[], BOTH_CALLS]);

  writeFiles(directory, { 'main.py': RELEASED_TREE.replace('page 3', 'page 4') });
  const rerun = await runCommand('replay a.agentrun --live-on-change --stale ignore');
  expect(rerun.code, rerun.stderr).toBe(0);
  expect(readCalls()).toEqual([...BOTH_CALLS, 'client b']);
  expect(getClerkInput()).toContain('page 4');
});

test.each(RUNTIMES)(
  '$runtime: approvals name the namespace, and --only runs a grandchild',
  async ({ python }) => {
    const policy =
      'agents.PermissionPolicy(default="allow", rules=[agents.PermissionRule(tools=["billing.search"], decision="ask")])';
    const source = RELEASED_TREE.replace('name="desk"', `name="desk", permission_policy=${policy}`);
    const { api, runCommand, readCalls } = await createReleasedProject(python, source);
    const denied = await runCommand('run main.py -m Go. --approve none');
    expect(denied.code, denied.stderr).toBe(0);
    expect(denied.stderr).toContain('denied billing.search');
    expect(readCalls()).toEqual([]);

    api.requests.length = 0;
    const isolatedRun = await runCommand('run main.py -m Go. --approve all --only manager/clerk');
    expect(isolatedRun.code, isolatedRun.stderr).toBe(0);
    expect(api.requests.map(({ agent }) => agent)).toEqual(['You look up', 'You look up']);
    expect(readCalls()).toEqual(BOTH_CALLS);
  },
);

test.each(RUNTIMES)(
  '$runtime: a rehearsal calls every tool and provisions no sandbox',
  async ({ python }) => {
    const options = `name="desk", connectors=[agents.pattern.connector.WebSearch()], tools=[search, find_contact],
    environment=agents.MistralSandbox(setup_script="make", network=agents.Network.allow(hosts=["127.0.0.1"]),
        header_bindings=[agents.WorkspaceHeaderBindings()])`;
    const directTool = `@agents.tool(name="search", namespace="crm", model_access="direct")
def find_contact(name: str) -> int:
    """Find a contact."""
    log_call("crm")
clerk =`;
    const source = RELEASED_TREE.replace('name="desk"', options).replace('clerk =', directTool);
    const { api, directory, runCommand, readCalls } = await createReleasedProject(python, source);
    const { code, stderr } = await runCommand('run main.py -m Go. --rehearse --record a.agentrun');
    expect(code, stderr).toBe(0);
    const events = readEvents(directory, 'a.agentrun');
    const getOutput = (step) =>
      events.find((entry) => entry.type === 'stepEnd' && entry.step === step).output;
    const calls = listSteps(events, 'tool').map(
      ({ instance, name, step }) => `${instance} ${name} ${typeof getOutput(step)}`,
    );
    expect(calls.sort()).toEqual([
      '/root crm.search number',
      '/root search string',
      '/root/manager crm.search number',
      '/root/manager search string',
      '/root/manager/clerk billing.search object',
      '/root/manager/clerk search string',
    ]);
    expect([api.paths, readCalls()]).toEqual([[], []]);
    expect(events.find(({ type }) => type === 'instanceStart').settings).toMatchObject({
      connectors: ['web_search'],
      'environment.network': ['127.0.0.1'],
      'environment.header_bindings': ['workspace_header_bindings'],
    });
  },
);

test.each(RUNTIMES)('$runtime: a breakpoint stops at the tool of one namespace only', async ({ python }) => {
  const { api, directory, readCalls } = await createReleasedProject(python);
  const dap = new DapClient(directory, api.env);
  const line = findLineIndex('def search_invoices') + 1;
  await dap.launch({ message: 'Go.', python }, async () => {
    await dap.request('setBreakpoints', {
      source: { path: join(directory, 'main.py') },
      breakpoints: [{ line }],
    });
    await dap.request('setFunctionBreakpoints', { breakpoints: [{ name: 'client.search' }] });
  });
  const stop = await dap.waitForStop();
  expect(stop.names).toEqual(['billing.search', 'clerk (/root/m/c)', 'manager (/root/m)', 'desk (/root)']);
  expect(stop.frames[0].line).toBe(line);
  await dap.evaluate('args.query = "edited"');
  const second = await dap.resumeUntilStop('continue', stop);
  expect([second.names[0], readCalls()]).toEqual(['search', ['billing edited True']]);
  expect(await dap.continueToExit(second)).toBe(0);
});

test('a stub applies to one namespace, and an ambiguous or unknown one stops the run before any request', async () => {
  const { api, runCommand, readCalls, getClerkInput } = await createReleasedProject(releasedPython);
  for (const [name, message] of [
    ['search', 'is ambiguous. Give one of these ids: client.search, billing.search.'],
    ['biling.search', 'has no tool named biling.search'],
  ]) {
    const result = await runCommand(`run main.py -m Go. --stub ${name}`);
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
  expect(api.requests).toEqual([]);

  expect((await runCommand('run main.py -m Go. --stub billing.search={"invoice":99}')).code).toBe(0);
  expect([readCalls(), getClerkInput()]).toEqual([['client b'], expect.stringMatching(/99.*page 3/s)]);
  expect((await runCommand('run main.py -m Go. --stub client.search="stubbed"')).code).toBe(0);
  expect([readCalls(), getClerkInput()]).toEqual([
    ['client b', 'billing a True'],
    expect.stringContaining('stubbed'),
  ]);
});

test("a stub that matches nothing stops the user's own program before a real call", async () => {
  const source = `${RELEASED_TREE}import asyncio\nasyncio.run(agent.run("Go."))`;
  const { runCommand, readCalls } = await createReleasedProject(releasedPython, source);
  const { code, stderr } = await runCommand('run main.py --stub find_invoice');
  expect([code, readCalls()]).toEqual([2, []]);
  expect(stderr).toContain('no tool named find_invoice to stub, and billing.search was about to run');

  const unstubbed = await runCommand('run main.py');
  expect([unstubbed.code, readCalls()]).toEqual([0, BOTH_CALLS]);
});
