import { spawnSync } from 'node:child_process';
import { statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWideRun, ScriptedRun } from '../support/scripted-run';
import { createTempDirectory } from '../support/temp-directory';
import { cli, sdkPython } from '../support/tools';

/** With an empty PATH, so that no Python could be found. */
const runShow = (...args: string[]) =>
  spawnSync(process.execPath, [cli, 'show', ...args], { encoding: 'utf8', env: { PATH: '' } });

test('prints a run as text, with no terminal escape sequences from the model', () => {
  const run = new ScriptedRun({ mode: 'rehearsal', program: { root: '/gone', file: 'main.py' } }).startAgent(
    '/root',
    '',
  );
  run
    .startAgent('/root/w1', 'weigher', { task: 'Weigh crate 7' })
    .addToolCall('/root/w1', 'weigh', { crate: 7 });
  run.endAgent('/root/w1', '12 kg').endAgent('/root', 'Weighed\x1b[2J').end();
  const path = run.write(join(createTempDirectory(), 'a.agentrun'));
  const { status, stdout } = runShow(path);
  expect(status).toBe(0);
  expect(stdout).toMatch(/^Rehearsal of main\.py: completed\n2 agents · 0 model calls · 1 tool call/);
  expect(stdout).toMatch(/└─ ✓ weigher \(w1\) {2}Weigh crate 7 → 12 kg.*\n {3}└─ ✓ weigh {2}crate: 7/);
  expect(stdout).not.toContain('\x1b');
  expect(runShow(path, '--agents').stdout).not.toContain('crate: 7');
  expect(runShow(path, '--ids').stdout).toMatch(/└─ s\d+ ✓ weigh {2}crate: 7/);
});

test('prints a truncated file as JSON, marked unfinished', () => {
  const path = createWideRun(100).write(join(createTempDirectory(), 'a.agentrun'));
  truncateSync(path, Math.floor(statSync(path).size * 0.75));
  expect(JSON.parse(runShow(path, '--json').stdout)).toMatchObject({
    status: 'unfinished',
    instances: [
      { path: '/root', node: '', status: 'unfinished' },
      {
        path: '/root/w0',
        status: 'completed',
        modelCalls: 25,
        toolCalls: 25,
        inputTokens: 2500,
        outputTokens: 250,
      },
      { path: '/root/w1', node: 'worker', status: 'unfinished' },
    ],
  });
});

// A file size limit simulates a full disk, and only POSIX shells can set one.
test.skipIf(process.platform === 'win32')(
  'a run continues when the disk is full, and the partial run file opens',
  () => {
    const path = join(createTempDirectory(), 'a.agentrun');
    const rehearse = ['run', 'media/examples/support-desk/main.py', '-m', 'Hello', '--rehearse', '--json'];
    const { stdout } = spawnSync(
      'sh',
      [
        '-c',
        'ulimit -f 80 && exec "$@"',
        'sh',
        process.execPath,
        cli,
        ...rehearse,
        '--python',
        sdkPython,
        '--record',
        path,
      ],
      {
        encoding: 'utf8',
        env: {
          ...process.env,
          AGENTS_SDK_TELEMETRY_ENABLED: 'false',
          MISTRAL_API_URL: 'http://127.0.0.1:9',
          PYTHONDONTWRITEBYTECODE: '1',
        },
      },
    );
    const live = JSON.parse(stdout);
    expect([live.status, live.instances.length]).toEqual(['completed', 6]);
    expect(JSON.stringify(live.notices)).toContain('EFBIG');
    const storedSummary = JSON.parse(runShow(path, '--json').stdout);
    expect(storedSummary.status).toBe('unfinished');
    expect(storedSummary.totals.modelCalls).toBeGreaterThan(0);
  },
);

test.each([
  ['newer.agentrun', /newer\.agentrun is a run file of version 7/],
  ['notes.txt', /notes\.txt is not an Agent Tree run file/],
  ['missing.agentrun', /There is no file at .*missing\.agentrun/],
])('rejects %s', (name, message) => {
  const directory = createTempDirectory({ 'newer.agentrun': '{"agentrun":7}\n', 'notes.txt': 'Buy tea\n' });
  expect(runShow(join(directory, name), '--json')).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});
