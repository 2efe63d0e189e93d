import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../../support/temp-directory';

test.each([
  ['leaves no tree', 'def build(): return agents.Agent(model="m")\nagent = build(model="x")\ndel build'],
  ['is a misspelt root', '\nagent = agents.Agnet(model="m")'],
])('check reports an import failure that %s, once', (_title, code) => {
  const directory = createTempDirectory({ 'main.py': `from mistralai.agents import agents\n${code}\n` });
  for (const target of [directory, join(directory, 'main.py')]) {
    const { status, stdout } = spawnSync(process.execPath, ['dist/cli.js', 'check', '--json', target]);
    expect(JSON.parse(String(stdout)).diagnostics).toMatchObject([{ rule: 'import-fails', line: 3 }]);
    expect(status).toBe(1);
  }
});
