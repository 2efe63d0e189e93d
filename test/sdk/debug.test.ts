import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DapClient } from '../support/dap-client';
import { createGate, startMockApi } from '../support/mock-api';
import { isProcessAlive } from '../support/processes';
import {
  createRefundScripts,
  findRefundTreeLine,
  parsePaidAmounts,
  REFUND_TREE,
} from '../support/refund-tree';
import { runCli } from '../support/runs';
import { createTempDirectory } from '../support/temp-directory';

const BANK_TOKEN = 'bank-secret-0123456789';

async function startSession(scripts = {}) {
  const api = await startMockApi(scripts);
  onTestFinished(api.close);
  const directory = createTempDirectory({ 'main.py': REFUND_TREE });
  const dap = new DapClient(directory, { ...api.env, BANK_TOKEN });
  const setBreakpoints = async (...breakpoints) =>
    (await dap.request('setBreakpoints', { source: { path: join(directory, 'main.py') }, breakpoints }))
      .breakpoints;
  const readLedger = () => readFileSync(join(directory, 'ledger.txt'), 'utf8');
  return { api, directory, dap, setBreakpoints, readLedger };
}

test("a grandchild's tool stops with its chain of delegation, and a changed argument reaches the root", async () => {
  const { dap, directory, setBreakpoints, readLedger } = await startSession(createRefundScripts([40]));
  await dap.launch({ message: 'Refund me.' }, async () => {
    const [header, body] = await setBreakpoints(
      { line: findRefundTreeLine('async def refund') },
      { line: findRefundTreeLine('ledger.write') },
    );
    expect(header.verified).toBe(true);
    expect(body).toMatchObject({ verified: false, message: expect.stringContaining('Python Debugger') });
  });
  const stop = await dap.waitForStop();
  expect(stop.names).toEqual(['refund', 'clerk (/root/m/c1)', 'manager (/root/m)', 'desk (/root)']);
  expect(stop.frames[0].line).toBe(findRefundTreeLine('async def refund'));
  expect(stop.frames[1].line).toBe(findRefundTreeLine('clerk = '));
  expect((await dap.getScopeVariables(stop.frames[0], 'Settings')).temperature.value).toBe(
    '0.2 (inherited from manager)',
  );
  expect(await dap.evaluate('task')).toBe('"Refund 40."');
  expect(await dap.evaluate('tokens.input == 100 and "Refund 40" in conversation[-1].text')).toBe('True');

  const { args } = await dap.getScopeVariables(stop.frames[0], 'Step');
  await dap.request('setVariable', {
    variablesReference: args.variablesReference,
    name: 'amount',
    value: '25',
  });
  const stepOutStop = await dap.resumeUntilStop('stepOut', stop);
  expect(stepOutStop.names[0]).toBe('answer to /root/m');
  expect(await dap.evaluate('result')).toBe('"Receipts: paid-25"');
  await dap.evaluate('result = result + " paid-extra"');
  expect(await dap.continueToExit(stepOutStop)).toBe(0);
  expect(dap.output).toContain('Receipts: paid-25 paid-extra');
  expect(parsePaidAmounts(readLedger())).toEqual([25]);

  const recording = readdirSync(directory, { recursive: true }).find((name) => name.endsWith('.agentrun'));
  expect(readFileSync(join(directory, recording), 'utf8')).toContain('"original":{"amount":40}');
});

test('each of three parallel instances is reported, and a stop costs no model call', async () => {
  const { api, dap, setBreakpoints, readLedger } = await startSession(createRefundScripts([1, 2, 3]));
  await dap.launch({ message: 'Refund us.' }, () =>
    setBreakpoints({ line: findRefundTreeLine('@agents.tool') }),
  );
  const stops = [await dap.waitForStop()];
  while (stops.length < 3) stops.push(await dap.resumeUntilStop('continue', stops.at(-1)));
  expect(new Set(stops.map(({ threadId }) => threadId)).size).toBe(3);
  expect(await dap.continueToExit(stops[2])).toBe(0);
  expect(parsePaidAmounts(readLedger()).sort()).toEqual([1, 2, 3]);
  expect(api.requests.filter(({ agent }) => agent === 'You are the clerk')).toHaveLength(6);
  expect(api.requests.filter(({ agent }) => agent === 'You are the desk')).toHaveLength(3);
});

test('scenario 7: continuing from a stop repeats no side effect; a task is edited and a tool skipped', async () => {
  const { dap, setBreakpoints, readLedger } = await startSession(
    createRefundScripts([5], 'await tools.client.refund({amount: 9});'),
  );
  await dap.launch({ message: 'Refund me.' }, () =>
    setBreakpoints({ line: findRefundTreeLine('Pays refunds') }),
  );
  const spawn = await dap.waitForStop();
  expect(spawn.names).toEqual(['start clerk', 'manager (/root/m)', 'desk (/root)']);
  await dap.evaluate('task = "Refund 6."');
  const entry = await dap.resumeUntilStop('stepIn', spawn);
  expect(entry.names.slice(0, 2)).toEqual(['model mistral-large-4', 'clerk (/root/m/c1)']);
  const tool = await dap.resumeUntilStop('next', entry);
  expect(await dap.evaluate('args.amount')).toBe('6');
  await dap.evaluate('result = {"receipt": "paid-never"}');
  expect(await dap.continueToExit(tool)).toBe(0);
  expect(dap.output).toContain('paid-never');
  expect(parsePaidAmounts(readLedger())).toEqual([9]);
});

test('conditions, hit counts, logpoints and filters choose the stops; secrets stay masked', async () => {
  const { dap, setBreakpoints } = await startSession(createRefundScripts([50, 150, -1]));
  await dap.launch({ message: 'Refund us.' }, async () => {
    const [, , invalidBreakpoint] = await setBreakpoints(
      { line: findRefundTreeLine('async def refund'), condition: 'args.amount > 100' },
      { line: findRefundTreeLine('You are the clerk'), hitCondition: '% 3', logMessage: 'asking at {node}' },
      { line: findRefundTreeLine('manager = '), condition: 'args.amount >' },
    );
    expect(invalidBreakpoint.verified).toBe(false);
    await dap.request('setExceptionBreakpoints', { filters: ['toolError'] });
  });
  const seenValues = {};
  let stop = await dap.waitForStop();
  seenValues[stop.reason] = await dap.evaluate('[args.amount, error]');
  stop = await dap.resumeUntilStop('continue', stop);
  seenValues[stop.reason] = await dap.evaluate('[args.amount, error]');
  expect(seenValues).toEqual({
    breakpoint: '[150,null]',
    exception: expect.stringMatching(/^\[-1,.*\[masked:BANK_TOKEN\]/),
  });
  await dap.continueToExit(stop);
  expect(dap.output.match(/asking at manager\/clerk/g)).toHaveLength(2);
  expect(JSON.stringify(dap.events)).not.toContain(BANK_TOKEN);
});

test('a rehearsal stops by name, and calls the real tools only when asked to', async () => {
  const { api, dap, directory } = await startSession();
  await dap.launch({ rehearse: true, realTools: true }, () =>
    dap.request('setFunctionBreakpoints', {
      breakpoints: [{ name: 'manager/clerk' }, { name: 'refund', hitCondition: '1' }],
    }),
  );
  const tool = await dap.waitForStop();
  expect([tool.reason, tool.names[0]]).toEqual(['function breakpoint', 'refund']);
  expect(existsSync(join(directory, 'ledger.txt'))).toBe(false);
  await dap.evaluate('args.amount = 7');
  await dap.resumeUntilStop('stepIn', tool);
  expect(await dap.evaluate('result.receipt')).toBe('"paid-7"');
  const spawn = await dap.resumeUntilStop('continue', tool);
  expect(spawn.names[0]).toBe('start clerk');
  expect(await dap.continueToExit(spawn)).toBe(0);
  expect(api.paths).toEqual([]);
});

test('Pause works during a model call, and killing the debug adapter ends the process', async () => {
  const responseGate = createGate();
  const scripts = createRefundScripts([5], 'await tools.client.refund({amount: 9});');
  const { api, dap, readLedger } = await startSession({
    ...scripts,
    'You are the clerk': [{ text: ['Think', responseGate] }],
  });
  await dap.launch({ message: 'Refund me.' });
  await expect.poll(() => api.requests.some(({ agent }) => agent === 'You are the clerk')).toBe(true);
  const { threads } = await dap.request('threads');
  expect(threads.map(({ name }) => name)).toEqual([
    'desk (/root)',
    'manager (/root/m)',
    'clerk (/root/m/c1)',
  ]);
  await dap.request('pause', { threadId: threads[2].id });
  expect(await dap.waitForStop()).toMatchObject({ reason: 'pause', names: { 0: 'model mistral-large-4' } });
  await expect(dap.evaluate('result = "x"')).rejects.toThrow(/can be changed/);

  dap.process.kill('SIGKILL');
  const pid = Number(readLedger().split(' ')[1]);
  await expect.poll(() => isProcessAlive(pid)).toBe(false);
});

test('breakpoints work in a replay, and in an isolated subagent run', async () => {
  const { api, dap, directory, setBreakpoints, readLedger } = await startSession(createRefundScripts([40]));
  await runCli(directory, ['run', 'main.py', '-m', 'Refund me.', '--record', 'one.agentrun'], api);
  const requestCount = api.requests.length;
  await dap.launch({ replay: 'one.agentrun' }, () =>
    setBreakpoints({ line: findRefundTreeLine('async def refund') }),
  );
  const stop = await dap.waitForStop();
  expect(await dap.evaluate('args.amount')).toBe('40');
  expect(await dap.continueToExit(stop)).toBe(0);
  expect([api.requests.length, parsePaidAmounts(readLedger())]).toEqual([requestCount, [40]]);

  const isolatedClient = new DapClient(directory, api.env);
  await isolatedClient.launch({ only: 'manager/clerk', message: 'Refund 3.' }, () =>
    isolatedClient.request('setExceptionBreakpoints', { filters: ['result'] }),
  );
  const answer = await isolatedClient.waitForStop();
  expect(await isolatedClient.evaluate('[node, result]')).toBe('["manager/clerk","Receipts: paid-3"]');
  expect(await isolatedClient.continueToExit(answer)).toBe(0);
});

test('an invalid launch request is rejected with the reason', async () => {
  const { dap } = await startSession();
  await dap.request('initialize');
  await expect(dap.request('launch', { program: 'main.py' })).rejects.toThrow(/"message"/);
  await expect(dap.request('launch', { program: 'gone.py', rehearse: true })).rejects.toThrow(
    /gone.py does not exist/,
  );
  await expect(dap.request('launch', { program: 7 })).rejects.toThrow(/program/);
  await expect(dap.request('stepBack')).rejects.toThrow(/does not support the request/);
});
