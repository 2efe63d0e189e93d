import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { buildModuleSource, buildSubagentSource } from '../support/analysis';
import { createTempDirectory } from '../support/temp-directory';
import { cli } from '../support/tools';

const CASES = resolve('test/fixtures/conformance/cases');
const runInspect = (cwd: string, ...args: string[]) =>
  spawnSync(process.execPath, [cli, 'inspect', ...args], { cwd, encoding: 'utf8' });

describe('conformance', () => {
  test.each(readdirSync(CASES).filter((name) => !name.startsWith('bad-')))('%s', (name) => {
    const { agents } = JSON.parse(readFileSync(join(CASES, name, 'expected.json'), 'utf8'));
    const { stdout, stderr, status } = runInspect(CASES, name, '--json');
    expect({ stderr, status }).toEqual({ stderr: '', status: 0 });
    expect(JSON.parse(stdout)).toMatchObject({
      roots: [{ file: 'main.py', variable: 'agent', agents }],
    });
  });
});

test('an unknown value is null with its expression, and so is what inherits it', () => {
  const directory = createTempDirectory({
    'main.py': buildModuleSource(`model=os.getenv("M", "small"), subagents=[${buildSubagentSource('a')}]`),
  });
  const [root, child] = JSON.parse(runInspect(directory, '--json').stdout).roots[0].agents;
  const unknown = { value: null, from: '', expression: 'os.getenv("M", "small")' };
  expect(root.fields.model).toMatchObject({ ...unknown, state: 'set' });
  expect(child).toMatchObject({ file: 'main.py', line: 4, description: 'd', instructions: 'i' });
  expect(child.fields.model).toMatchObject({ ...unknown, state: 'inherited' });
});

test('the text output shows the tree, with no terminal escape sequences', () => {
  const children = [
    buildSubagentSource('a\\x1b[2J', 'provider="openai", model="o"'),
    buildSubagentSource('b', 'subagents=[]'),
  ];
  const directory = createTempDirectory({
    'main.py': buildModuleSource(`model="m", temperature=0.2, subagents=[${children}]`),
  });
  const { stdout } = runInspect(directory);
  expect(stdout).toMatch(/^main.py:agent {2}3 agents · entry point/);
  expect(stdout).toMatch(/temperature +model's default +dropped by provider, was 0.2/);
  expect(stdout).toMatch(/└─ b {2}main.py:4\n.*\n.*model +m +inherited from agent/);
  expect(stdout).not.toContain('\x1b');
});

test('FILE:NAME picks a variable or a builder, and a wrong name lists the choices', () => {
  const directory = createTempDirectory({
    'team.py': buildModuleSource('model="a"', 'def build():\n    return agents.Agent(model="b")'),
  });
  const { roots } = JSON.parse(runInspect(directory, 'team.py:build', '--json').stdout);
  expect(roots).toMatchObject([{ variable: 'build', agents: [{ fields: { model: { value: 'b' } } }] }]);
  expect(runInspect(directory, 'team.py:other')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/no agent named other.*\n {2}team.py:agent\n {2}team.py:build/),
  });
});

test('a missing path and a syntax error are reported', () => {
  const directory = createTempDirectory({ 'main.py': buildModuleSource('model="a",, ') });
  expect(runInspect(directory, 'nowhere')).toMatchObject({
    status: 2,
    stderr: 'agent-tree: nowhere does not exist.\n',
  });
  expect(runInspect(directory)).toMatchObject({ status: 1, stderr: expect.stringMatching(/^main.py:4: /) });
});

test('a pyproject.toml whose entry point cannot be read is reported, and the trees are still shown', () => {
  const directory = createTempDirectory({
    'main.py': buildModuleSource('model="a"'),
    'pyproject.toml': '[tool.mistralai.agents]\nentrypoint = "zoo',
  });
  expect(runInspect(directory)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('main.py:agent'),
    stderr: expect.stringMatching(/^pyproject.toml:2: The entry point cannot be read/),
  });
});
