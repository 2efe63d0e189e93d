import { expect, test } from 'vitest';
import { replyWithProgram } from '../support/mock-api';
import { createMockApi, runCli, SDK_IMPORT } from '../support/runs';
import { createTempDirectory } from '../support/temp-directory';
import { releasedPython, sdkPython } from '../support/tools';

const COMMON = `import asyncio
@agents.tool
def pay(amount: int) -> int:
    """d"""
    print("paid", amount)
    return amount
policy = agents.PermissionPolicy(default="allow", rules=(agents.PermissionRule(tools=("client.pay",), decision="ask"),))`;

const RC11 = `${SDK_IMPORT}
from mistralai.vibe.harness.app_server.session import CallbackResult, TextContentBlock
${COMMON}
agent = agents.Agent(model="m", instructions="You pay.", permission_policy=policy, harness=agents.Harness(tools=[pay]))
async def deny(callback):
    print("handler")
    return CallbackResult(callback_id=callback.id, output={"decision": "deny"})
async def main():
    async with await agent.create_session() as client, client.provide_callbacks(kinds=["approval"], handler=deny):
        async for _ in client.run_turn([TextContentBlock(text="1")]):
            pass
    await agent.run("2")
asyncio.run(main())`;

const RELEASED = `from mistralai import agents
${COMMON}
agent = agents.Agent(model="m", instructions="You pay.", permission_policy=policy, tools=[pay])
async def deny(request):
    print("handler")
    return agents.DenyApproval()
async def main():
    await agent.run("1", on_approval=deny)
    await agent.run("2")
asyncio.run(main())`;

test.each([
  ['rc11', 'all', 'handler paid 2', sdkPython, RC11],
  ['the released SDK', 'all', 'handler paid 2', releasedPython, RELEASED],
  ['the released SDK', 'none', 'handler', releasedPython, RELEASED],
])(
  'on %s, --approve %s answers only where the program has no handler',
  async (_, choice, expected, python, main) => {
    const api = await createMockApi({
      'You pay': ({ step, text }) =>
        step === 0 ? replyWithProgram(`await tools.client.pay({amount: ${text.trim().at(-1)}});`) : 'Done.',
    });
    const args = ['run', 'main.py', '--approve', choice, '--python', python];
    const { code, stdout } = await runCli(createTempDirectory({ 'main.py': main }), args, api);
    expect([code, stdout.trim().replace(/\s+/g, ' ')]).toEqual([0, expected]);
    expect(api.requests).toHaveLength(4);
  },
);
