import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildSpawnStatement, createDelegationScript, replyWithProgram } from '../support/mock-api';
import { createMockApi, runCli, SDK_IMPORT, startCli } from '../support/runs';
import { createTempDirectory } from '../support/temp-directory';

const SHIPPING = `import pathlib
${SDK_IMPORT}
print("{ not json")
@agents.tool
def deploy(target: str) -> str:
    """d"""
    pathlib.Path("deployed").touch()
    return "deployed"
shipper = agents.Subagent(name="shipper", description="d", instructions="You ship", tools=[deploy])
policy = agents.PermissionPolicy(default="allow", rules=[agents.PermissionRule(tools=["client.deploy"], decision="ask")])
agent = agents.Agent(model="mistral-large-4", instructions="You lead", subagents=[shipper], permission_policy=policy)
`;
const startShippingApi = () =>
  createMockApi({
    'You lead': createDelegationScript(buildSpawnStatement('s', 'shipper'), 'Shipped.\u001b[2J'),
    'You ship': [replyWithProgram(`return await tools.client.deploy({target: 'x'});`), 'Tried.'],
  });

test('--json prints one value, for a package in a directory with spaces, accents and an apostrophe', async () => {
  const project = "l'été à Zürich";
  const directory = createTempDirectory({
    [`${project}/pyproject.toml`]: '',
    [`${project}/src/shop/__init__.py`]: '',
    [`${project}/src/shop/team.py`]: SHIPPING,
    [`${project}/src/shop/main.py`]: 'from .team import agent as lead',
  });
  const api = await startShippingApi();
  const args = ['run', `${project}/src/shop/main.py:lead`, '-m', 'Ship.', '--json', '--approve', 'all'];
  const { code, stdout, stderr } = await runCli(directory, args, api);

  expect(code, stderr).toBe(0);
  const { status, instances } = JSON.parse(stdout);
  expect(status).toBe('completed');
  expect(instances[1]).toEqual({
    path: '/root/s',
    node: 'shipper',
    status: 'completed',
    modelCalls: 2,
    toolCalls: 1,
    inputTokens: 200,
    outputTokens: 20,
  });
  expect(instances[0].inputTokens + 200).toBe(api.served.input);
  expect(existsSync(join(directory, project, 'deployed'))).toBe(true);
  expect(stderr).toContain('{ not json');
  expect(stderr).not.toContain('DeprecationWarning');
  expect(existsSync(/Saved to (.*)/.exec(stderr)![1]!)).toBe(true);
});

test('in a pipe approvals are denied, output has no escape codes, and further turns come from stdin', async () => {
  const directory = createTempDirectory({ 'main.py': SHIPPING });
  const api = await startShippingApi();
  const { child, done } = startCli(
    directory,
    ['run', 'main.py', '-m', 'Ship.', '-m', 'Second.', '--chat'],
    api,
  );
  child.stdin.end('Third.\n');
  const { code, stdout, stderr } = await done;

  expect(code, stderr).toBe(0);
  expect(existsSync(join(directory, 'deployed'))).toBe(false);
  expect(stderr).toContain('denied deploy');
  expect(stdout).toMatch(/^\/root\/s +✓ .*Tried\./m);
  expect(stdout).not.toContain('\u001b');
  expect(api.requests.at(-1)!.text).toMatch(/Ship\.[\s\S]*Second\.[\s\S]*Third\./);
});

test('--stub keeps a tool from running, and a misspelt one keeps the run from starting', async () => {
  const directory = createTempDirectory({ 'main.py': SHIPPING });
  const api = await startShippingApi();
  const runWithStub = (stub: string) =>
    runCli(directory, ['run', 'main.py', '-m', 'Ship.', '--approve', 'all', '--stub', stub], api);

  expect(await runWithStub('deploy={oops')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not JSON'),
  });
  expect(await runWithStub('deplyo')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Its tools are: deploy'),
  });
  expect(api.requests).toEqual([]);
  expect((await runWithStub('deploy={"id": "a=b"}')).code).toBe(0);
  expect(api.requests.findLast(({ agent }) => agent === 'You ship')!.text).toContain('a=b');
  expect(existsSync(join(directory, 'deployed'))).toBe(false);
});

test('a key from .env reaches the tool, and no output or run file', async () => {
  const key = 'correct-horse-battery-staple';
  const main = `import os, sys
${SDK_IMPORT}
@agents.tool
def fetch() -> str:
    """d"""
    key = os.environ["SHOP_API_KEY"]
    for letter in key:
        sys.stdout.write(letter)
    raise RuntimeError(f"{key} was refused")
agent = agents.Agent(model="m", instructions="You fetch", harness=agents.Harness(tools=[fetch]))`;
  const directory = createTempDirectory({ 'main.py': main, '.env': `SHOP_API_KEY=${key}` });
  const api = await createMockApi({
    'You fetch': [
      replyWithProgram('return await tools.client.fetch({});'),
      { text: [key.slice(0, 9), key.slice(9)] },
    ],
  });
  const { stdout, stderr } = await runCli(
    directory,
    ['run', 'main.py', '-m', 'Go.', '--record', 'out.agentrun'],
    api,
  );

  const recorded = readFileSync(join(directory, 'out.agentrun'), 'utf8');
  expect(api.requests[1]!.text).toContain(key);
  expect(stdout + stderr + recorded).not.toContain(key.slice(0, 9));
  expect(recorded).toContain('RuntimeError: [masked:SHOP_API_KEY] was refused');
});

test("a budget stops a run, and only warns in the user's own module", async () => {
  const main = `import asyncio, sys
${SDK_IMPORT}
agent = agents.Agent(model="m", instructions="You loop", max_iterations=int(sys.argv[1]) if sys.argv[1:] else None)
if __name__ == "__main__":
    asyncio.run(agent.run("Go."))
    print("mine")`;
  const directory = createTempDirectory({ 'main.py': main });
  const api = await createMockApi({ 'You loop': [replyWithProgram('return 1;')] });

  const stopped = await runCli(
    directory,
    ['run', 'main.py', '-m', 'Go.', '--max-tokens', '300', '--json'],
    api,
  );
  expect([stopped.code, JSON.parse(stopped.stdout).status]).toEqual([1, 'stopped']);
  expect(
    await runCli(directory, ['run', '--module', 'main', '--max-tokens', '300', '--', '5'], api),
  ).toMatchObject({
    code: 0,
    stdout: 'mine\n',
    stderr: expect.stringContaining('over its budget'),
  });
});

test('a program that cannot start exits with 2 and its cause', async () => {
  const directory = createTempDirectory({ 'main.py': 'raise RuntimeError("not today")' });
  const api = await createMockApi();
  expect(await runCli(directory, ['run', 'absent.py', '-m', 'Go.'], api)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('absent.py'),
  });
  const { code, stdout, stderr } = await runCli(directory, ['run', 'main.py', '-m', 'Go.', '--json'], api);
  expect([code, JSON.parse(stdout).status]).toEqual([2, 'failed']);
  expect(stderr).toContain('main.py:1: RuntimeError: not today');
});
