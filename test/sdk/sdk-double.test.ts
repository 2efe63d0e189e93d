/** Tests the SDK test double without Agent Tree, using a standalone script written for the released SDK. */
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { buildSpawnStatement, createDelegationScript, replyWithProgram } from '../support/mock-api';
import { createMockApi } from '../support/runs';
import { released11Python, releasedPython } from '../support/tools';

const SCRIPT = `import asyncio, json, sys
from mistralai import agents
is_lazy = "mistralai.vibe.harness" not in sys.modules
calls = []
@agents.tool(name="search", namespace="billing", annotations=agents.ToolAnnotations(read_only_hint=True))
def find_invoice(ctx: agents.ToolCallbackContext, /, query: str) -> dict:
    """Find an invoice."""
    calls.append([query, ctx.session.id != "local"])
    return {"total": 7}
class Audit(agents.Hook):
    async def pre_tool_call(self, ctx, request):
        calls.append(request.tool_id)
clerk = agents.Subagent(name="clerk", description="d", instructions="You look up", tools=[find_invoice], hooks=[Audit()])
policy = agents.PermissionPolicy(default="allow", rules=[agents.PermissionRule(tools=["billing.search"], decision="ask")])
agent = agents.Agent(model="m", instructions="You lead", subagents=[clerk], permission_policy=policy)
async def main():
    session = await agent.start_session()
    blocked = await session.run("Go.")
    busy = await session.run("Again.")
    await busy.turn.answer(blocked.callbacks[0].id, agents.AllowApproval())
    completed = await busy.turn.result()
    await session.cancel()
    states = [type(state).__name__ for state in (blocked, busy, completed)]
    print(json.dumps({"isLazy": is_lazy, "states": states, "text": completed.text, "calls": calls}))
asyncio.run(main())`;

test.each([
  ['0.1.56', releasedPython],
  ['0.1.28', released11Python],
])('the double runs a tree with a hook and an approval on runtime %s', async (_runtime, python) => {
  const api = await createMockApi({
    'You lead': createDelegationScript(buildSpawnStatement('c', 'clerk'), 'Led.'),
    'You look up': [replyWithProgram('return tools.billing.search({query: "q"});'), 'Found.'],
  });
  const { stdout, stderr } = await promisify(execFile)(python, ['-c', SCRIPT], { env: api.env });
  expect(stderr).toBe('');
  expect(JSON.parse(stdout.trim().split('\n').at(-1)!)).toEqual({
    isLazy: true,
    states: ['Blocked', 'Busy', 'Completed'],
    text: 'Led.',
    calls: expect.arrayContaining(['billing.search', ['q', true]]),
  });
});
