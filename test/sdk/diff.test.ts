import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildSpawnStatement, createDelegationScript, getChatMessageText } from '../support/mock-api';
import { recordRun } from '../support/replays';
import { createMockApi, SDK_IMPORT, waitUntil } from '../support/runs';
import { ScriptedRun } from '../support/scripted-run';
import { createTempDirectory } from '../support/temp-directory';
import { cli } from '../support/tools';

const runDiff = (...args: string[]) =>
  spawnSync(process.execPath, [cli, 'diff', ...args], { encoding: 'utf8' });

const TREE = `${SDK_IMPORT}
leaf = agents.Subagent(name="leaf", description="d", instructions="You weigh crates.")
agent = agents.Agent(model="mistral-large-4", instructions="You lead.", subagents=[leaf])`;

test('two real runs are the same whichever child finishes first, and differ after an edit', async () => {
  let [slow, fast] = ['crate 1', 'crate 2'];
  const api = await createMockApi({
    'You lead': createDelegationScript(
      buildSpawnStatement('a', 'leaf', 'Weigh crate 1.') + buildSpawnStatement('b', 'leaf', 'Weigh crate 2.'),
      'Weighed.',
    ),
    'You weigh': async ({ text, body }) => {
      if (text.includes(slow))
        await waitUntil(() => api.requests.some(({ text }) => text.includes(`${fast} is`)));
      const unit = getChatMessageText(body.messages[0]!).includes('pounds') ? 'lb' : 'kg';
      return `${/crate \d/.exec(text)} is 12 ${unit}`;
    },
  });
  const first = await recordRun(TREE, api);
  [slow, fast] = [fast, slow];
  const second = await first.runAgain(TREE, {});
  const getCompletionOrder = (run: typeof second | typeof first) =>
    run.getEvents('instanceEnd').map(({ instance }) => instance);
  expect([getCompletionOrder(first)[0], getCompletionOrder(second)[0]]).toEqual(['/root/b', '/root/a']);
  expect(runDiff(first.recordTo, second.recordTo)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('The runs do not differ.'),
  });

  const edited = await first.runAgain(TREE.replace('crates.', 'crates in pounds.'), {});
  const { status, stdout } = runDiff(first.recordTo, edited.recordTo);
  expect(status).toBe(1);
  expect(stdout).toContain(
    'First difference. leaf (a): instructions\n  - You weigh crates.\n  + You weigh crates in pounds.',
  );
  expect(stdout).toMatch(/~ {3}leaf \(b\) +1 +0 +110 +\$0\.0001 /);
  const { same, instances } = JSON.parse(runDiff(first.recordTo, edited.recordTo, '--json').stdout);
  expect(same).toBe(false);
  expect(instances).toMatchObject([
    { node: '', changes: [] },
    {
      node: 'leaf',
      changes: [{ subject: 'instructions' }, { subject: 'answer', after: 'crate 1 is 12 lb' }],
    },
    { node: 'leaf', before: { path: '/root/b', tokens: 110 } },
  ]);
});

test('a missing, invalid or truncated file is reported, and terminal control codes are escaped', () => {
  const directory = createTempDirectory();
  const writeRunWithAnswer = (name: string, answer: string) =>
    new ScriptedRun().startAgent('/root', '').endAgent('/root', answer).end().write(join(directory, name));
  const [unescaped, escaped] = [
    writeRunWithAnswer('a.agentrun', 'Hello'),
    writeRunWithAnswer('b.agentrun', '\x1b[2JHello'),
  ];
  expect(runDiff(unescaped, escaped).stdout).toContain('+ \\x1b[2JHello');

  const otherPath = join(directory, 'other.agentrun');
  expect(runDiff(unescaped, otherPath)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('There is no file'),
  });
  writeFileSync(otherPath, 'notes\n');
  expect(runDiff(unescaped, otherPath)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('other.agentrun'),
  });
  writeFileSync(otherPath, readFileSync(unescaped, 'utf8').slice(0, -10));
  expect(runDiff(unescaped, otherPath)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('+ unfinished'),
  });
});
