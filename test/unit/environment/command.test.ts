import { expect, test } from 'vitest';
import { runCommand } from '../../../src/environment/command';

const runScript = (script: string, options = {}) => runCommand(process.execPath, ['-e', script], options);

test('returns the last three non-empty lines, and reports every line', async () => {
  const lines = [];
  const result = await runScript(String.raw`console.log('a\nb\n\n c\nd')`, {
    onOutput: (line) => lines.push(line),
  });
  expect(result).toBe('b\nc\nd');
  expect(lines).toEqual(['a', 'b', '', ' c', 'd']);
});

test('rejects with stderr, or with the spawn error', async () => {
  await expect(runScript('console.error("no space"); process.exit(1)')).rejects.toThrow('failed: no space');
  await expect(runCommand(`${process.execPath}-missing`, [])).rejects.toThrow();
});

test('aborting kills the process and rejects with the reason', async () => {
  const controller = new AbortController();
  const options = { signal: controller.signal, onOutput: () => controller.abort(new Error('cancelled')) };
  await expect(runScript('console.log(1); setTimeout(() => {}, 60_000)', options)).rejects.toThrow(
    'cancelled',
  );
});
