import { spawnSync } from 'node:child_process';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../support/temp-directory';
import { cli } from '../support/tools';

const MB = 2 ** 20;
const writeRunFile = (lines: string) =>
  join(createTempDirectory({ 'a.agentrun': `{"agentrun":1}\n${lines}` }), 'a.agentrun');
const repeatLine = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join('');
const formatStep = (id: number, extraFields = '') =>
  `{"type":"stepStart","at":0,"step":"${id}","instance":"/root","kind":"wait","name":""${extraFields}}\n`;

function runWithMemoryLimit(...args: string[]) {
  const options = { encoding: 'utf8', timeout: 60_000, maxBuffer: 200 * MB } as const;
  return spawnSync(process.execPath, ['--max-old-space-size=512', cli, ...args], options);
}

test.each([
  [
    'A value is larger than 64 MB.',
    64 * MB - formatStep(0, ',"input":""').trim().length,
    (size: number) => formatStep(0, `,"input":"${'x'.repeat(size)}"`),
  ],
  [
    'A value is nested more than 500 deep.',
    499,
    (depth: number) => formatStep(0, `,"input":${'['.repeat(depth)}${']'.repeat(depth)}`),
  ],
  [
    "The run's agents and steps are nested more than 500 deep.",
    499,
    (depth: number) => repeatLine(depth, (index) => formatStep(index, `,"parent":"${index - 1}"`)),
  ],
  [
    'The run has more than 500,000 steps.',
    499_999,
    (count: number) => repeatLine(count, (index) => formatStep(index)),
  ],
])('opens a run at the limit, and over it reports: %s', (reason, limit, lines) => {
  expect(runWithMemoryLimit('show', writeRunFile(lines(limit)), '--agents')).toMatchObject({
    status: 0,
    stderr: '',
  });
  const path = writeRunFile(lines(limit + 1));
  expect(runWithMemoryLimit('show', path)).toMatchObject({
    status: 2,
    stdout: '',
    stderr: `agent-tree: ${path} cannot be opened. ${reason}\n`,
  });
});

// The file is sparse, so it uses no disk space except on Windows.
test.skipIf(process.platform === 'win32').each([
  ['a.agentrun', '{"agentrun":1}\n', 2048, 'The run is larger than 2 GB.'],
  ['a.json', '{"resourceSpans":', 500, 'The file is larger than 500 MB.'],
])('rejects %s by its size, without reading it', (name, start, megabytes, reason) => {
  const path = join(createTempDirectory({ [name]: start }), name);
  truncateSync(path, megabytes * MB + 1);
  expect(runWithMemoryLimit('diff', path, path)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(reason),
  });
});
