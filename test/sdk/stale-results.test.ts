import { copyFileSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import type { ReplayOptions } from '../../src/run/api';
import { acceptChanges } from '../../src/run/replay/accept-changes';
import { planReplay, planRerun } from '../../src/run/replay/plan';
import { loadRecording } from '../../src/run/replay/recording';
import { type ChatRequest, getChatMessageText, replyWithProgram } from '../support/mock-api';
import { recordRun } from '../support/replays';
import { createMockApi, launchRun, runCli, SDK_IMPORT } from '../support/runs';
import { createTempDirectory, writeFiles } from '../support/temp-directory';
import { releasedPython } from '../support/tools';

const SHOP = `import json
from pathlib import Path
${SDK_IMPORT}

VAT = 0.20

class Pricing:
    def fee(self):
        return 5

@agents.tool
def price(item: str) -> float:
    """Prices an item."""
    with open("calls.txt", "a") as file:
        file.write(item)
    Path("calls.txt").read_text(), Path("cache/rates.txt").read_text()
    return json.loads(Path(__file__).with_name("prices.json").read_text())[item] * (1 + VAT) + Pricing().fee()

agent = agents.Agent(model="m", instructions="You sell.", harness=agents.Harness(tools=[price]))
`;
const RELEASED_SHOP = SHOP.replace('harness=agents.Harness(tools=[price])', 'tools=[price]');
const DATA = { 'prices.json': '{"lamp":\n100}\n', '.gitignore': 'cache/\n', 'cache/rates.txt': '1' };
const getLastMessage = ({ body }: ChatRequest) => getChatMessageText(body.messages.at(-1)!);

const startShopApi = () =>
  createMockApi({
    'You sell': (request) => {
      const item = getChatMessageText(request.body.messages[0]!).includes('desks') ? 'desk' : 'lamp';
      return request.step === 0
        ? replyWithProgram(`return await tools.client.price({item: '${item}'});`)
        : getLastMessage(request);
    },
  });

test('a check fails on an edited tool or data file, and real tools accept equal results', async () => {
  const api = await startShopApi();
  const original = createTempDirectory({ 'main.py': SHOP, ...DATA });
  await runCli(original, ['run', 'main.py', '-m', 'Go.', '--record', 't.agentrun'], api);
  api.requests.length = 0;

  const directory = createTempDirectory({
    'main.py': `\uFEFF# A comment.\n${SHOP}`.replaceAll('\n', '\r\n'),
    ...DATA,
    'prices.json': DATA['prices.json'].replaceAll('\n', '\r\n'),
    'cache/rates.txt': '2',
  });
  copyFileSync(join(original, 't.agentrun'), join(directory, 't.agentrun'));
  const runCheck = (...flags: string[]) =>
    runCli(directory, ['replay', 't.agentrun', '--check', ...flags], api);
  expect(await runCheck()).toMatchObject({ code: 0, stdout: '✓ t.agentrun\n' });

  writeFiles(directory, { 'main.py': SHOP.replace('return 5', 'return 2 + 3') });
  expect(await runCheck()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('The code of price has changed (main.py).'),
  });
  expect(await runCheck('--real-tools')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Accepted the changes to price'),
  });

  // The code now counts as unchanged, so only the file is named.
  writeFiles(directory, { 'prices.json': '{"lamp": 1000}' });
  expect(await runCheck()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('A file that price reads has changed (prices.json).'),
  });
  const accepted = readFileSync(join(directory, 't.agentrun'), 'utf8');
  expect((await runCheck('--real-tools')).code).toBe(1);
  expect([readFileSync(join(directory, 't.agentrun'), 'utf8'), api.requests]).toEqual([accepted, []]);
});

test('a recording from 0.1.1 passes, and says that its tools could not be verified', async () => {
  const directory = createTempDirectory();
  cpSync('test/fixtures/run-v1', directory, { recursive: true });
  expect(
    await runCli(directory, ['replay', 'harbour.agentrun', '--check'], await createMockApi()),
  ).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('could not be verified'),
  });
});

test('an accepted stale result or a manual result applies to one run, also after an edit to the prompt', async () => {
  const api = await startShopApi();
  const projectRoot = createTempDirectory(DATA);
  const options = { projectRoot, python: releasedPython };
  const recorded = await recordRun(RELEASED_SHOP, api, options);
  const rerun = async (source: string, path: string, replay: Partial<ReplayOptions> = {}) => {
    writeFiles(projectRoot, { 'calls.txt': '' });
    const plan = planRerun({ recording: await loadRecording(path), ...replay }, projectRoot, []);
    const { run, recordTo } = launchRun({ 'main.py': source }, api, { ...options, ...plan });
    return { ...(await run.ended), recordTo, calls: readFileSync(join(projectRoot, 'calls.txt'), 'utf8') };
  };

  const edited = RELEASED_SHOP.replace('0.20', '0.50');
  const ignoredStaleRun = await rerun(edited, recorded.recordTo, { onStale: async () => 'ignore' });
  expect(ignoredStaleRun).toMatchObject({ text: recorded.end.text, calls: '' });
  expect((await rerun(edited, ignoredStaleRun.recordTo)).failure).toMatchObject({
    kind: 'staleState',
    message: expect.stringContaining('The code of price has changed'),
  });

  const from = { step: recorded.getSteps('tool')[0]!.step, result: { output: 99 } };
  const newPrompt = RELEASED_SHOP.replace('You sell.', 'You sell politely.');
  const manualResultRun = await rerun(newPrompt, recorded.recordTo, { from });
  expect(manualResultRun).toMatchObject({ status: 'completed', text: '99', calls: '' });
  expect((await rerun(newPrompt, manualResultRun.recordTo)).failure).toMatchObject({
    kind: 'staleState',
    message: expect.stringContaining('The result of price was entered by hand'),
  });
  expect(
    await rerun(RELEASED_SHOP.replace('You sell.', 'You sell desks.'), recorded.recordTo, { from }),
  ).toMatchObject({
    calls: '',
    failure: { kind: 'badRequest', message: expect.stringContaining('stopped before that call') },
  });

  const answer = { step: recorded.getSteps('model')[1]!.step, result: { output: 'Typed.' } };
  const manualAnswerRun = await rerun(newPrompt, recorded.recordTo, { from: answer });
  expect(manualAnswerRun.text).toBe('Typed.');
  expect(await rerun(newPrompt, manualAnswerRun.recordTo)).toMatchObject({
    text: recorded.end.text,
    calls: '',
  });
});

test('a re-run executes changed read-only tools and hooks without asking, and a replay does not', async () => {
  const api = await createMockApi({
    'You sell': (request) =>
      request.step === 0 ? replyWithProgram('return await tools.shop.stock({});') : getLastMessage(request),
  });
  const main = `${SDK_IMPORT}
STOCK = 3
@agents.tool(namespace="shop", annotations=agents.ToolAnnotations(read_only_hint=True))
def stock() -> int:
    """d"""
    return STOCK
class Audit(agents.Hook):
    async def pre_tool_call(self, *_):
        print("audited", STOCK)
agent = agents.Agent(model="m", instructions="You sell.", tools=[stock], hooks=[Audit()])`;
  const python = releasedPython;
  const projectRoot = createTempDirectory({ 'pyproject.toml': '[tool.agent-tree]\nread-only = ["Audit"]\n' });
  const recorded = await recordRun(main, api, { python, projectRoot });
  const edited = main.replace('= 3', '= 4');

  const onStale = vi.fn();
  const rerun = await recorded.rerun(edited, { onStale }, { python });
  expect([rerun.end.text, onStale.mock.calls]).toEqual(['4', []]);
  expect(rerun.getSteps('hook').map(({ end }) => end?.served)).toEqual([undefined]);

  const replay = await recorded.replay(edited, { python });
  expect(replay.end).toMatchObject({
    text: '3',
    verification: {
      changes: [
        { text: 'The code of Audit has changed (main.py)' },
        { text: 'The code of shop.stock has changed (main.py)' },
      ],
    },
  });

  const hookEdit = main.replace('"audited"', '"checked"');
  const acceptingRun = await recorded.replay(hookEdit, { python, test: { realTools: true } });
  expect(await acceptChanges(recorded.recording, acceptingRun.end)).toContain(
    'Accepted the changes to Audit:',
  );
  const accepted = planReplay(await loadRecording(recorded.recordTo), projectRoot, []);
  const { end } = await recorded.runAgain(hookEdit, { ...accepted, python });
  expect(end).toMatchObject({ status: 'completed', verification: { changes: [], unverified: [] } });
});

test('a live result after Continue Without Re-executing is valid for that run only, and an entered integer stays exact', async () => {
  const api = await createMockApi({
    'You count': (request) =>
      [
        replyWithProgram('return await tools.client.add({});'),
        replyWithProgram('return await tools.client.count({});'),
      ][request.step] ?? getLastMessage(request),
  });
  const main = `${SDK_IMPORT}
import os
ITEMS = []
@agents.tool
def add() -> None:
    """d"""
    ITEMS.append(os.path.exists("open.flag"))
@agents.tool
def count() -> dict:
    """d"""
    return {"count": len(ITEMS)}
agent = agents.Agent(model="m", instructions="You count.", tools=[add, count])`;
  const python = releasedPython;
  const projectRoot = createTempDirectory({ 'open.flag': '' });
  const recorded = await recordRun(main, api, { python, projectRoot });
  const { step } = recorded.getSteps('tool')[1]!;

  writeFiles(projectRoot, { 'open.flag': 'The content is no dependency.' });
  const onStale = vi.fn(async () => 'ignore' as const);
  const partialRun = await recorded.rerun(main, { from: { step }, onStale }, { python });
  expect(onStale.mock.calls).toMatchObject([[{ about: 'earlier' }]]);
  expect(partialRun.end.text).toMatch(/"count": ?0/);
  const plan = planRerun({ recording: await loadRecording(partialRun.recordTo) }, projectRoot, []);
  expect((await recorded.runAgain(main, { ...plan, python })).end.failure).toMatchObject({
    kind: 'staleState',
    message: expect.stringContaining('The result of count was already out of date'),
  });

  const flags = ['--python', python, '--from', step, '--result', '{"count":9007199254740993}'];
  // The model's program is JavaScript and rounds it, so the step's own output is checked.
  expect(await runCli(projectRoot, ['replay', recorded.recordTo, ...flags], api)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('count: 9007199254740993'),
  });
});
