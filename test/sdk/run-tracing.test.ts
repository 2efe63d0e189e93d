import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  buildSpawnStatement,
  createDelegationScript,
  createGate,
  getChatMessageText,
  replyWithProgram,
  replyWithToolCall,
} from '../support/mock-api';
import { createMockApi, launchRun, SDK_IMPORT, waitUntil } from '../support/runs';
import { releasedPython } from '../support/tools';

test('every child is traced under its parent: own hooks, grandchild, ad hoc, sibling, outliving', async () => {
  const lateGate = createGate();
  const api = await createMockApi({
    'You lead': (request) =>
      request.text.includes('You are /root/copy')
        ? 'Copied.'
        : createDelegationScript(
            buildSpawnStatement('m', 'middle') + buildSpawnStatement('copy'),
            'Led.',
          )(request),
    'You relay': [replyWithProgram(buildSpawnStatement('g', 'leaf')), 'Relayed early.'],
    'You finish': [{ reasoning: 'Hmm.', text: ['Half', lateGate, ' and half.'] }],
  });
  const main = `${SDK_IMPORT}
class Audit(agents.Hook):
    async def pre_llm_call(self, ctx, request):
        return agents.hook.PreLlmCallHookContinue()
leaf = agents.Subagent(name="leaf", description="d", instructions="You finish")
middle = agents.Subagent(name="middle", description="d", instructions="You relay", hooks=[Audit()], subagents=[leaf])
agent = agents.Agent(model="mistral-large-4", instructions="You lead", subagents=[middle])`;
  const { run, getEvents, getSteps } = launchRun({ 'main.py': main }, api);

  await waitUntil(() => getEvents('instanceEnd').some(({ instance }) => instance === '/root'));
  await waitUntil(() => getEvents('delta').some(({ text }) => text === 'Half'));
  expect(run.state).toBe('running');
  lateGate.open();

  expect(await run.ended).toMatchObject({ status: 'completed', text: 'Led.' });
  const instanceLocations = Object.fromEntries(
    getEvents('instanceStart').map(({ instance, parent, node }) => [instance, [parent, node]]),
  );
  expect(instanceLocations).toEqual({
    '/root': [undefined, ''],
    '/root/m': ['/root', 'middle'],
    '/root/copy': ['/root', null],
    '/root/m/g': ['/root/m', 'middle/leaf'],
  });
  const grandchild = getEvents('instanceStart').find(({ node }) => node === 'middle/leaf')!;
  const start = getSteps('spawn').find(({ step }) => step === grandchild.step)!;
  expect(grandchild).toMatchObject({ task: 'Work as g.', context: 'fresh', config: 'leaf' });
  expect(getSteps('program').find(({ step }) => step === start.parent)).toMatchObject({
    instance: '/root/m',
    end: { status: 'ok' },
  });
  expect(getSteps('hook').map(({ name }) => name)).toContain('Audit.pre_llm_call');
  expect(getEvents('delta').find(({ channel }) => channel === 'reasoning')?.text).toBe('Hmm.');
  expect(getEvents('delivery')).toContainEqual(
    expect.objectContaining({ instance: '/root/m', kind: 'result', text: 'Half and half.', idle: true }),
  );
  const sumUsage = (side: 'input' | 'output') =>
    getEvents('stepEnd').reduce((sum, end) => sum + (end.usage?.[side] ?? 0), 0);
  expect({ input: sumUsage('input'), output: sumUsage('output') }).toEqual(api.served);
  expect(getSteps('model')).toHaveLength(api.requests.length);
  expect(getSteps().filter(({ end }) => !end)).toEqual([]);
});

test('each placement of a leaf reports the settings that the model server received', async () => {
  const api = await createMockApi({
    'You lead': createDelegationScript(
      buildSpawnStatement('near', 'leaf') + buildSpawnStatement('m', 'middle'),
      'Done.',
    ),
    'You relay': createDelegationScript(buildSpawnStatement('far', 'leaf'), 'Relayed.'),
    'You finish': (request) =>
      request.text.includes('You are /root/near.')
        ? createDelegationScript(buildSpawnStatement('again', 'leaf'), 'Near.')(request)
        : 'Far.',
  });
  const main = `import os
${SDK_IMPORT}
leaf = agents.Subagent(name="leaf", description="d", instructions="You finish")
middle = agents.Subagent(name="middle", description="d", instructions="You relay", model="mistral-5-nano", subagents=[leaf])
agent = agents.Agent(model=os.environ["MODEL"], temperature=0.25, instructions="You lead", subagents=[middle, leaf])`;
  const { run, getEvents } = launchRun({ 'main.py': main }, api, { env: { MODEL: 'from-the-environment' } });
  expect((await run.ended).status).toBe('completed');

  const leaves = getEvents('instanceStart').filter(({ config }) => config === 'leaf');
  expect(leaves.map(({ instance, node, settings }) => [instance, node, settings.model]).sort()).toEqual([
    ['/root/m/far', 'middle/leaf', 'mistral-5-nano'],
    ['/root/near', 'leaf', 'from-the-environment'],
    ['/root/near/again', 'leaf', 'from-the-environment'],
  ]);
  for (const { instance, settings } of leaves) {
    const received = api.requests.find(({ text }) => text.includes(`You are ${instance}.`))!;
    expect(received.body).toMatchObject({ model: settings.model, temperature: settings.temperature });
  }
});

test('a file that uses the documented API runs several turns, and its requests are deduplicated losslessly', async () => {
  const createLongText = (step: number) => `${step} ${'words '.repeat(2000)}`;
  const api = await createMockApi({
    'You weigh': ({ step }) =>
      step === 0
        ? replyWithProgram(
            'try { await tools.client.weigh({crate: -1}); } catch {} return await tools.client.weigh({crate: 7});',
          )
        : step === 1
          ? replyWithToolCall('no_such_tool')
          : createLongText(step),
  });
  const main = `from mistralai import agents
def weigh(crate: int) -> dict:
    """Weigh a crate."""
    print("weighing", crate)
    if crate < 0:
        raise ValueError("no such crate")
    return {"kg": crate + 5}
def build():
    return agents.Agent(model="m", instructions="You weigh", tools=[weigh])`;
  const { run, getEvents, getSteps, recordTo } = launchRun({ 'main.py': main }, api, {
    python: releasedPython,
    target: { variable: 'build', keepOpen: true },
  });
  await waitUntil(() => run.state === 'idle' || run.state === 'ended');
  for (let turn = 2; turn <= 12; turn++) run.send(`Turn ${turn}.`);
  run.finish();
  expect(await run.ended).toMatchObject({ status: 'completed', text: createLongText(13) });

  expect(getEvents('run')[0]).toMatchObject({
    program: { file: 'main.py', variable: 'build' },
    versions: { sdk: '1.2.1' },
  });
  expect(getEvents('turn')).toHaveLength(12);
  const [failed, weighed] = getSteps('tool');
  expect(failed!.end!.error).toMatchObject({
    code: 'ValueError',
    message: 'no such crate',
    source: { line: 5 },
  });
  expect(failed!.end!.error!.traceback).toMatch(/main\.py", line 6, in weigh/);
  expect(weighed).toMatchObject({ name: 'weigh', source: { line: 1 }, end: { output: { kg: 12 } } });
  expect(getSteps('builtin')).toMatchObject([{ name: 'no_such_tool', end: { status: 'error' } }]);
  expect(
    getEvents('output')
      .map(({ text }) => text)
      .join(''),
  ).toContain('weighing 7');

  const getMessageIds = (id: string): string[] => {
    const { prefix, messages } = getSteps('model').find(({ step }) => step === id)!.request!;
    return [...(prefix ? getMessageIds(prefix.step).slice(0, prefix.count) : []), ...messages];
  };
  const rebuiltMessages = getMessageIds(getSteps('model').at(-1)!.step).map((id) => {
    const { role, parts } = getEvents('content').find((content) => content.id === id)!.message!;
    return [role, parts.map((part) => (part.type === 'text' ? part.text : '')).join('')];
  });
  expect(rebuiltMessages).toEqual(
    api.requests.at(-1)!.body.messages.map((message) => [message.role, getChatMessageText(message)]),
  );
  const sentLength = api.requests.reduce((sum, { body }) => sum + JSON.stringify(body).length, 0);
  expect(statSync(recordTo).size).toBeLessThan(sentLength * 0.7);

  const committedSteps = getEvents('commit').flatMap(({ step }) => step ?? []);
  expect(committedSteps).toEqual(
    getSteps()
      .filter(({ kind }) => kind === 'model' || kind === 'tool')
      .map(({ step }) => step),
  );
});
