/** The CLI and the editor's analysis process must agree. */
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { resolveProgram } from '../../../src/analysis/open-trees';
import { checkTrees } from '../../../src/cli/check-trees';
import { runToCompletion } from '../../../src/common/incremental-task';
import { getRelativePath, toProjectPath } from '../../../src/project/paths';
import { applyTreePatch, collectProblemsAndHints } from '../../../src/protocol/received-tree';
import { analysisProtocol } from '../../../src/server/protocol';
import { deduplicateProblems } from '../../../src/tree/rules/deduplicate';
import { createLiveTrees } from '../../support/live-trees';
import { loadTestParser } from '../../support/python';
import { createTempDirectory } from '../../support/temp-directory';

// Unit tests share modules, and other files need them without this mock.
vi.hoisted(() => vi.resetModules());
afterAll(() => vi.resetModules());
vi.mock('../../../src/project/load-parser', () => ({ loadParser: () => loadTestParser() }));
afterEach(() => {
  vi.restoreAllMocks();
  process.exitCode = undefined;
});

const IMPORT = 'from mistralai import agents\n';
const VALID = `${IMPORT}agent = agents.Agent(model="m")\n`;
const MISSPELT = `${IMPORT}agent = agents.Agent(model="m", instructons="x")\n`;
const BROKEN = `${IMPORT}other = agents.Agent(model="m"\n`;
const SUBAGENT = 'agents.Subagent(name="a", description="", instructions="i", subagents=[])';
const createIgnoreSetting = (value: string) => `[tool.agent-tree]\nignore = ${value}\n`;
const formatDiagnostic = ({ file, line, column, rule, severity, path, message }) =>
  `${file}:${line} ${rule} | ${column} ${severity} ${path} ${message}`;

async function getCliDiagnostics(directory: string, ignore: string[] = []) {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  await checkTrees(directory, { json: true, ignore });
  return JSON.parse(log.mock.lastCall![0]).diagnostics.map(formatDiagnostic).sort();
}

async function getEditorDiagnostics(directory: string, ignoredRules: string[]) {
  const { live, first, path } = await createLiveTrees(directory, ignoredRules);
  const { fileProblems } = live.update({ files: [], runtimeTrees: [] });
  const treeProblems = first.flatMap(({ patch }) =>
    runToCompletion(collectProblemsAndHints(applyTreePatch(undefined, patch))),
  );
  return deduplicateProblems([...fileProblems, ...treeProblems])
    .map(({ span, ...problem }) => {
      const position = {
        file: getRelativePath(path, span.file),
        line: span.line + 1,
        column: span.column + 1,
      };
      return formatDiagnostic({ ...problem, ...position });
    })
    .sort();
}

test.each<[string, Record<string, string>, string[], string[]?]>([
  ['a valid project', { 'main.py': VALID }, []],
  ['a misspelt keyword', { 'main.py': MISSPELT }, ['main.py:2 unknown-keyword']],
  [
    'a rule that the front end ignores',
    { 'main.py': MISSPELT, 'b.py': BROKEN },
    [],
    ['unknown-keyword', 'syntax-error'],
  ],
  ['an ignore comment', { 'main.py': `${MISSPELT.trim()}  # agent-tree: ignore\n` }, []],
  [
    'a subagent that two trees share',
    {
      'shared.py': `${IMPORT}child = ${SUBAGENT}\n`,
      'main.py': `${IMPORT}from shared import child\nagent = agents.Agent(model="m", subagents=[child])\n`,
      'test_a.py': `${IMPORT}from shared import child\nroot = agents.Agent(model="m", subagents=[child])\n`,
    },
    ['shared.py:2 blank-field', 'shared.py:2 empty-subagents-not-leaf'],
  ],
  ['a syntax error', { 'main.py': VALID, 'b.py': BROKEN }, ['b.py:2 syntax-error']],
  [
    'syntax-error ignored in pyproject.toml',
    { 'main.py': VALID, 'b.py': BROKEN, 'pyproject.toml': createIgnoreSetting('["syntax-error"]') },
    [],
  ],
  [
    'syntax-error ignored in one of two projects',
    {
      'a/main.py': BROKEN,
      'a/pyproject.toml': createIgnoreSetting('"syntax-error"'),
      'b/main.py': BROKEN,
      'b/pyproject.toml': '',
    },
    ['b/main.py:2 syntax-error'],
  ],
  [
    'a failing import with no tree',
    { 'main.py': `${IMPORT}raise ValueError("x")\n` },
    ['main.py:2 import-fails'],
  ],
  [
    'a failing import with a tree',
    { 'main.py': `${VALID}raise ValueError("x")\n` },
    ['main.py:3 import-fails'],
  ],
  [
    'invalid TOML',
    { 'main.py': VALID, 'pyproject.toml': createIgnoreSetting('= 1') },
    ['pyproject.toml:2 syntax-error'],
  ],
  [
    'a misspelt rule id that also occurs in a comment, another table and a valid id',
    {
      'main.py': MISSPELT,
      'pyproject.toml': `\ufeff[tool.ruff]\r\nignore = ["unknown-keywor"]\r\n[tool.agent-tree]\r\nignore = [ # "unknown-keywor"\r\n\t"unknown-keyword",\r\n\t'unknown-keywor',\r\n]\r\n`,
    },
    ['pyproject.toml:6 invalid-setting'],
  ],
  [
    'an empty rule id',
    { 'main.py': VALID, 'pyproject.toml': createIgnoreSetting('[""]') },
    ['pyproject.toml:2 invalid-setting'],
  ],
  [
    'a setting of the wrong type beside a valid one',
    {
      'main.py': MISSPELT,
      'pyproject.toml': `${createIgnoreSetting('["unknown-keyword"]')}read-only = true\n`,
    },
    ['pyproject.toml:3 invalid-setting'],
  ],
])(
  'the CLI and the editor give the same diagnostics for %s',
  async (_name, files, expected, ignoredRules = []) => {
    const directory = createTempDirectory(files);
    const diagnostics = await getCliDiagnostics(directory, ignoredRules);
    expect(diagnostics.map((diagnostic) => diagnostic.split(' | ')[0])).toEqual(expected);
    expect(await getEditorDiagnostics(directory, ignoredRules)).toEqual(diagnostics);
  },
);

test('a misspelt rule id gets a suggestion', async () => {
  const directory = createTempDirectory({
    'main.py': VALID,
    'pyproject.toml': createIgnoreSetting('["can-start-sibling"]'),
  });
  expect(await getCliDiagnostics(directory)).toEqual([
    expect.stringMatching(/^pyproject.toml:2 .* 12 warning .*Did you mean "can-start-siblings"\?$/),
  ]);
});

test('the CLI and the editor resolve a program to the same tree', async () => {
  const directory = createTempDirectory({
    'main.py': `${VALID}alias = agent\nsecond = agents.Agent(model="n")\n`,
    'exports.py': 'from main import second\n',
  });
  const { live, path } = await createLiveTrees(directory);
  const externalFile = `${toProjectPath(createTempDirectory({ 'team.py': VALID }))}/team.py`;
  for (const [program, file, variable, isListed] of [
    [`${path}/main.py`, `${path}/main.py`, 'agent', true],
    [`${path}/main.py:alias`, `${path}/main.py`, 'agent', true],
    [`${path}/main.py:second`, `${path}/main.py`, 'second', true],
    [`${path}/exports.py:second`, `${path}/exports.py`, 'second', false],
    [externalFile, externalFile, 'agent', false],
  ] as const) {
    const { tree } = await resolveProgram(program);
    expect(tree.ref).toEqual({ file, variable });
    const response = analysisProtocol.resolveProgram.result.parse(await live.resolveProgram(program));
    expect([response.ref, response.unlistedTree?.ref]).toEqual([tree.ref, isListed ? undefined : tree.ref]);
  }
  await expect(live.resolveProgram(`${path}/main.py:missing`)).rejects.toThrow('has no agent named missing');
});
