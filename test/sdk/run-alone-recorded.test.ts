import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  buildSpawnStatement,
  createDelegationScript,
  getChatMessageText,
  replyWithProgram,
} from '../support/mock-api';
import { createMockApi, runCli } from '../support/runs';
import { createTempDirectory, writeFiles } from '../support/temp-directory';
import { releasedPython } from '../support/tools';

const MAIN = `from mistralai import agents
from pydantic import BaseModel
class Receipt(BaseModel):
    paid: int
def log(text):
    with open("calls.txt", "a") as file:
        file.write(text + ";")
@agents.tool
def pay(amount: int) -> Receipt:
    """d"""
    log(f"pay {amount}")
    return Receipt(paid=amount)
@agents.tool(annotations=agents.ToolAnnotations(read_only_hint=True))
def look(order: int) -> int:
    """d"""
    log(f"look {order}")
    return order
clerk = agents.Subagent(name="clerk", description="d", instructions="You pay.", tools=[pay, look])
agent = agents.Agent(model="m", instructions="You lead.", subagents=[clerk])`;

test('replay --only reuses recorded results, asks before other writes, and accepts valid stubs', async () => {
  let calls = ['look({order: 1})', 'pay({amount: 10})'];
  const api = await createMockApi({
    'You lead': createDelegationScript(buildSpawnStatement('c', 'clerk'), 'Done.'),
    'You pay': ({ step, body }) => {
      const results = calls.map((call) => `await tools.client.${call}.catch(() => 'denied')`);
      return step === 0
        ? replyWithProgram(`return [${results}];`)
        : getChatMessageText(body.messages.at(-1)!);
    },
  });
  const directory = createTempDirectory({ 'main.py': MAIN });
  const runCommand = async (command: string) => {
    writeFiles(directory, { 'calls.txt': '' });
    api.requests.length = 0;
    const result = await runCli(directory, [...command.split(' '), '--python', releasedPython], api);
    const answer = api.requests.at(-1)?.body.messages.at(-1);
    const executed = readFileSync(join(directory, 'calls.txt'), 'utf8');
    return { ...result, executed, results: answer && getChatMessageText(answer).replace(/\s/g, '') };
  };
  expect(await runCommand('run main.py -m Go. --record a.agentrun')).toMatchObject({
    executed: 'look 1;pay 10;',
  });
  const isolatedCommand = 'replay a.agentrun --only clerk';

  calls = [...calls, 'look({order: 2})', 'pay({amount: 10})', 'pay({amount: 20})'];
  expect(await runCommand(isolatedCommand)).toMatchObject({
    code: 0,
    executed: 'look 2;',
    results: expect.stringContaining('[1,{"paid":10},2,"denied","denied"]'),
    stderr: expect.stringContaining('denied pay. Allow it with --approve all'),
  });
  expect(await runCommand(`${isolatedCommand} --approve all`)).toMatchObject({
    code: 0,
    executed: 'look 2;pay 10;pay 20;',
  });

  calls = ['pay({amount: 10})'];
  expect(await runCommand(`${isolatedCommand} --stub pay={"paid":1}`)).toMatchObject({
    code: 0,
    executed: '',
    results: expect.stringContaining('[{"paid":1}]'),
  });
  expect(await runCommand(`${isolatedCommand} --stub pay={"paid":"all"}`)).toMatchObject({
    code: 2,
    results: undefined,
    stderr: expect.stringContaining('result/paid must be integer'),
  });
  expect(await runCommand('replay a.agentrun --stub pay')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--stub needs --only'),
  });

  writeFiles(directory, { 'main.py': MAIN.replace('paid=amount', 'paid=amount * 2') });
  expect(await runCommand(isolatedCommand)).toMatchObject({
    executed: '',
    results: expect.stringContaining('["denied"]'),
    stdout: expect.stringContaining('The code of pay has changed'),
  });
});
