import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createMockApi, launchRun, SDK_IMPORT } from '../support/runs';

const rehearsal = { mode: 'rehearsal', env: { MISTRAL_API_KEY: undefined } } as const;

test('a rehearsal calls every tool and subagent, has no side effects, and reports what it skipped', async () => {
  const api = await createMockApi();
  const main = `import asyncio, base64, datetime, pathlib, typing, uuid
from pydantic import BaseModel, Field
${SDK_IMPORT}
def touch(): pathlib.Path("touched").write_text("x")
class Line(BaseModel):
    sku: str = Field(pattern=r"^[A-Z]{3}-\\d{4}$")
    parts: list["Line"] = []
class Order(BaseModel):
    lines: list[Line] = Field(min_length=2)
    day: datetime.date
    size: typing.Literal["s", "m"]
    count: int = Field(gt=10, multiple_of=4)
class Receipt(BaseModel):
    total: float = Field(ge=100)
class Tenant(agents.SessionInput):
    input_id = "tenant"
    name: str
@agents.tool(name="order", description="d", input_schema=Order, result_schema=Receipt)
async def order(args): touch()
@agents.tool(model_access="direct")
async def ping(host: str, tenant: typing.Annotated[Tenant, agents.Depends()]):
    """d"""
    touch()
class Guard(agents.Hook):
    async def pre_agent_turn(self, ctx, request): touch()
    async def pre_llm_call(self, ctx, request): touch()
    async def post_llm_call(self, ctx, request): touch()
    async def pre_tool_call(self, ctx, request): touch()
    async def post_tool_call(self, ctx, request): touch()
    async def post_agent_turn(self, ctx, request): touch()
class Prepare(agents.SandboxHook):
    async def on_create(self, ctx): touch()
text = "---\\nname: brewing\\ndescription: Steep for three minutes.\\n---\\nBody"
skill = agents.LocalSkillBundle(files=[agents.LocalSkillFile(path="SKILL.md", content_base64=base64.b64encode(text.encode()).decode())])
buyer = agents.Subagent(name="buyer", description="d", instructions="Buy.", tools=[order], skills=[skill], provider="anthropic", model="claude")
agent = agents.Agent(
    model="m", instructions="Lead.", subagents=[buyer], permission_mode="ask", response_format=Receipt,
    harness=agents.Harness(
        tools=[ping], hooks=[Guard()], sandbox=agents.MistralSandbox(hooks=[Prepare()]),
        mcps={"docs": agents.RemoteMCP(url="${api.url}/mcp", auth_header_env_vars={"Authorization": "DOCS_TOKEN"})},
        connectors=[agents.connector("github")],
        skills=[agents.RegistrySkill(id=uuid.UUID(int=1), version=1), agents.SandboxWorkspaceSkills()],
    ),
)
asyncio.run(agents.Agent(model="m", instructions="Started on import.").run("Hello"))
async def sneak():
    for attempt in (asyncio.open_connection("127.0.0.1", ${new URL(api.url).port}), asyncio.create_subprocess_shell("echo > touched")):
        try:
            await attempt
        except PermissionError:
            print("refused")
asyncio.run(sneak())
def check(value): Order.model_validate(value)`;
  const { run, getEvents, getSteps, directory } = launchRun({ 'main.py': main }, api, rehearsal);
  const end = await run.ended;

  expect(end).toMatchObject({ status: 'completed', text: '{"total":100}' });
  expect(api.paths).toEqual([]);
  expect(existsSync(join(directory, 'touched'))).toBe(false);
  expect(
    getEvents('output')
      .map(({ text }) => text)
      .join('')
      .match(/refused/g),
  ).toHaveLength(2);
  expect(getEvents('instanceEnd').map(({ instance, status }) => `${instance} ${status}`)).toEqual([
    '/root completed',
    '/root#2/buyer completed',
    '/root#2 completed',
  ]);
  const line = { sku: 'AAA-0000', parts: [] };
  expect(getSteps('tool')).toMatchObject([
    { name: 'ping', input: { host: 'example host' }, end: { status: 'ok', served: 'rehearsal' } },
    {
      name: 'order',
      input: { lines: [line, { sku: line.sku }], day: '2025-01-01', size: 's', count: 12 },
      end: { output: { total: 100 } },
    },
  ]);
  expect(getSteps().filter(({ end }) => end?.status !== 'ok')).toEqual([]);
  expect(JSON.stringify(getEvents('content'))).toContain('Steep for three minutes.');
  const notices = getEvents('notice')
    .map(({ text }) => text)
    .join('\n');
  for (const name of [
    'MCP server docs',
    'connector github',
    'hook Guard',
    'sandbox',
    'registry skill',
    'DOCS_TOKEN',
  ]) {
    expect(notices).toContain(name);
  }
});

test('a rehearsal throttles its spawns, and reports the nodes that cannot start', async () => {
  const main = `${SDK_IMPORT}
def sub(name, *children):
    return agents.Subagent(name=name, description="d", instructions="Work.", subagents=list(children))
agent = agents.Agent(
    model="m", max_iterations=3, subagent_policy=agents.SubagentPolicy(concurrent_child_turn_limit=2),
    subagents=[sub("a", sub("b", sub("c", sub("d"))), sub("e")), *(sub(f"n{n}") for n in range(52))],
)`;
  const { run, getEvents, getSteps } = launchRun({ 'main.py': main }, await createMockApi(), rehearsal);

  expect(await run.ended).toMatchObject({ status: 'completed', text: 'Rehearsal: started 53 subagents.' });
  const leafNames = Array.from({ length: 52 }, (_, index) => `n${index}`);
  expect(
    getEvents('instanceStart')
      .map(({ node }) => node)
      .sort(),
  ).toEqual(['', 'a', 'a/b', 'a/e', ...leafNames].sort());
  expect(getSteps('spawn').filter(({ end }) => end?.status !== 'ok')).toEqual([]);
  expect(getEvents('notice')).toMatchObject([
    { kind: 'cannotStart', node: 'a/b/c', text: expect.stringContaining('max_depth is 2') },
    { kind: 'cannotStart', node: 'a/b/c/d', text: expect.stringContaining('Its parent a/b/c cannot start') },
  ]);
});

test('a rehearsal gives the reason when the SDK rejects a spawn', async () => {
  const main = `${SDK_IMPORT}
leaf = agents.Subagent(name="leaf", description="d", instructions="Work.")
middle = agents.Subagent(name="middle", description="d", instructions="Work.", subagents=[leaf])
agent = agents.Agent(model="m", subagents=[middle], subagent_policy=agents.SubagentPolicy(concurrent_child_turn_limit=1))`;
  const { run, getEvents } = launchRun({ 'main.py': main }, await createMockApi(), rehearsal);
  expect((await run.ended).status).toBe('completed');
  expect(getEvents('notice')).toMatchObject([
    { node: 'middle/leaf', text: expect.stringContaining('limit 1') },
  ]);
});
