import { rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ProcessPool } from '../../src/run/process-pool';
import { createMockApi, launchRun, SDK_IMPORT } from '../support/runs';
import { createTempDirectory, writeFiles } from '../support/temp-directory';

const AGENT = `import os, sys
print("start", "warm" if "spare" in sys.orig_argv else "cold", os.getpid(), os.environ.get("SHOP"))
agent = agents.Agent(model="m", instructions=prompts.TEXT)`;

test('a run uses a warm process only when it equals a cold start, and always loads the current files', async () => {
  const processPool = new ProcessPool();
  onTestFinished(() => processPool.dispose());
  const api = await createMockApi();
  const projectRoot = createTempDirectory({ '.env': '' });
  const library = createTempDirectory({ 'sitecustomize.py': '' });
  const env = { SHOP: 'env', PYTHONPATH: library, PYTHONDONTWRITEBYTECODE: '1' };
  const pids = new Set<string>();
  const startRun = async (prelude: string, prompts: string, env = {}) => {
    const files = {
      'main.py': `"""Doc."""\nimport json\n${prelude}\nimport prompts\n${SDK_IMPORT}\n${AGENT}`,
      'prompts.py': prompts,
    };
    const { run, getEvents } = launchRun(files, api, { processPool, projectRoot, env });
    expect(await run.ended).toMatchObject({ status: 'completed', text: 'Done.' });
    const [, startMode, pid, shop] = /start (\w+) (\d+) (\w+)/.exec(
      getEvents('output')
        .map(({ text }) => text)
        .join(''),
    )!;
    expect(pids.has(pid!)).toBe(false);
    pids.add(pid!);
    return `${startMode} ${shop} ${getEvents('instanceStart')[0]!.settings.instructions}`;
  };

  expect(await startRun('', 'TEXT = "one"')).toBe('cold None one');
  expect(await startRun('', 'TEXT = "two, edited"')).toBe('warm None two, edited');
  expect(await startRun('', 'import os\nos.environ["SHOP"] = "code"\nTEXT = "three"')).toBe(
    'cold code three',
  );
  expect(await startRun('', 'TEXT = "four"', env)).toBe('cold env four');
  expect(await startRun('LIMIT = 3', 'TEXT = "the fifth"')).toBe('warm None the fifth');
  // Edits a module on PYTHONPATH that the warm process has loaded.
  writeFiles(library, { 'sitecustomize.py': '# Edited.' });
  expect(await startRun('', 'TEXT = "sixth of all"', env)).toBe('cold env sixth of all');
  // `brotlicffi` is an optional import of the SDK's dependencies.
  writeFiles(projectRoot, { 'brotlicffi.py': 'raise ImportError' });
  expect(await startRun('', 'TEXT = "seventh"')).toBe('cold None seventh');
  rmSync(join(projectRoot, 'brotlicffi.py'));
  utimesSync(join(projectRoot, '.env'), 1, 1);
  expect(await startRun('', 'TEXT = "the eighth one"')).toBe('cold None the eighth one');
});
