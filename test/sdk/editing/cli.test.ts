import { spawnSync } from 'node:child_process';
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readCaseFiles } from '../../support/edited-project';
import { createTempDirectory } from '../../support/temp-directory';
import { cli, sdkPython } from '../../support/tools';

const MAIN = `from mistralai import agents

SMALL = "nano"

a = agents.Subagent(name="a", description="D", instructions="I", model=SMALL)
b = agents.Subagent(name="b", description="D", instructions="I", model=SMALL)
agent = agents.Agent(model="large", subagents=[a, b])
`;

function createProject(files: Record<string, string | Uint8Array> = { 'main.py': MAIN }) {
  const directory = createTempDirectory(files);
  return {
    directory,
    read: (name = 'main.py') => readFileSync(join(directory, name), 'utf8'),
    edit: (...args: string[]) =>
      spawnSync(process.execPath, [cli, 'edit', 'main.py', ...args], { cwd: directory, encoding: 'utf8' }),
  };
}

test('every documented edit command applies in sequence', () => {
  const { edit, read, directory } = createProject();
  const steps = [
    ['/', 'add', 'c', '--description', 'D', '--instructions', '- be brief'],
    ['c', 'set', 'temperature', '0.5'],
    ['c', 'set', 'description', '- a list'],
    ['c', 'clear', 'tools'],
    ['c', 'set', 'builtins.skills', 'False'],
    ['c', 'rename', 'd'],
    ['a', 'reset', 'model'],
    ['/d', 'move', 'a'],
    ['b', 'remove'],
  ];
  for (const step of steps) expect(edit(...step), step.join(' ')).toMatchObject({ status: 0, stderr: '' });
  expect(read()).toBe(`from mistralai import agents

SMALL = "nano"

c = agents.Subagent(name="d", description="- a list", instructions="- be brief", temperature=0.5, tools=[], builtins=agents.Builtins(skills=False))

a = agents.Subagent(name="a", description="D", instructions="I", subagents=[c])
agent = agents.Agent(model="large", subagents=[a])
`);
  expect(readdirSync(directory)).toEqual(['main.py']);
});

test('a shared constant changes for one agent, or with --all for all, and --dry-run writes nothing', () => {
  const { edit, read } = createProject();
  expect(edit('a', 'set', 'model', 'x', '--dry-run').stdout).toContain(
    '\n+a = agents.Subagent(name="a", description="D", instructions="I", model="x")\n',
  );
  expect(read()).toBe(MAIN);
  expect(edit('a', 'set', 'model', 'x', '--all').stdout).toBe(
    'Set model of a: changed main.py.\n  a: model nano → x\n  b: model nano → x\n',
  );
  expect(read()).toBe(MAIN.replace('nano', 'x'));
});

test.each([
  [['a', 'rename', 'b'], /main\.py:\d+: That would add an error/],
  [['c', 'remove'], /no agent at c/],
  [['a', 'set', 'model'], /set FIELD VALUE/],
  [['a', 'remove', '--force'], /does not take --force/],
  [['a', 'add', 'c'], /needs --description/],
  [['a', 'drop'], /not an edit/],
])('%j exits with 2 and changes nothing', (args, message) => {
  const { edit, read } = createProject();
  expect(edit(...args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(message) });
  expect(read()).toBe(MAIN);
});

test('a BOM, line endings, permissions and a symbolic link are preserved', () => {
  const addBomAndCrlf = (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`;
  const { edit, read, directory } = createProject({ 'real.txt': addBomAndCrlf(MAIN) });
  symlinkSync('real.txt', join(directory, 'main.py'));
  chmodSync(join(directory, 'real.txt'), 0o750);
  const { mode } = statSync(join(directory, 'real.txt'));
  expect(edit('/', 'set', 'model', 'x').status).toBe(0);
  expect(read('real.txt')).toBe(addBomAndCrlf(MAIN.replace('large', 'x')));
  expect([
    lstatSync(join(directory, 'main.py')).isSymbolicLink(),
    statSync(join(directory, 'real.txt')).mode,
  ]).toEqual([true, mode]);
});

test('a file that is not UTF-8 is not modified', () => {
  const bytes = Buffer.from(`# coding: latin-1\n# café\n${MAIN}`, 'latin1');
  const { edit, directory } = createProject({ 'main.py': bytes });
  expect(edit('/', 'set', 'model', 'x')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('UTF-8'),
  });
  expect(readFileSync(join(directory, 'main.py'))).toEqual(bytes);
});

test('an edit across files writes each of them', () => {
  const { edit, read } = createProject(readCaseFiles('shape-sibling-modules'));
  expect(edit('gift-adviser', 'move', 'stock-clerk').stdout).toContain('changed team.py, main.py.');
  expect(read('team.py')).toContain('subagents=[gift_adviser]');
  expect(read()).not.toContain('gift_adviser');
});

test("where the file does not determine the API variant, the project's SDK decides", () => {
  const { edit, read, directory } = createProject({
    'main.py': 'from mistralai.agents import agents\n\nagent = agents.Agent(model="m")\n',
  });
  symlinkSync(join(sdkPython, '../..'), join(directory, '.venv'), 'junction');
  expect(edit('/', 'set', 'environment', 'agents.BashkitSandbox()').status).toBe(0);
  expect(read()).toContain('model="m", harness=agents.Harness(sandbox=agents.BashkitSandbox()))');
});
