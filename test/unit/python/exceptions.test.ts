import { describe, expect, test } from 'vitest';
import { Analyser } from '../../../src/analysis/analyser';
import { Workspace } from '../../../src/analysis/workspace';
import { toProjectPath } from '../../../src/project/paths';
import { checkTree } from '../../../src/tree/rules/check';
import { loadTestParser } from '../../support/python';
import { createTempDirectory } from '../../support/temp-directory';

const parser = await loadTestParser();
const PRELUDE = `import contextlib, dataclasses, os, pytest
from pathlib import Path
from mistralai.agents import agents
def S(name="s", **more): return agents.Subagent(name=name, description="d", instructions="i", **more)
def make(name): return S(name)
@agents.tool
async def look(word: str) -> str:
    "Looks."
M = {"small": "x"}
kids = []
`;

function analyzeSource(code: string, otherFiles: Record<string, string> = {}) {
  const main = `${PRELUDE}${code}\nagent = agents.Agent(model="m", subagents=kids)\n`;
  const directory = toProjectPath(
    createTempDirectory({ 'main.py': main, 'team.py': 'billing = 1\n', ...otherFiles }),
  );
  const trees = new Analyser(new Workspace([directory], parser, 'mistralai')).analyse();
  const findings = trees.flatMap((tree) => checkTree(tree)).filter(({ severity }) => severity !== 'hint');
  return {
    children: trees[0].root.children.map((child) => child.unknown?.value.branches ?? child.name),
    problems: [...new Set(findings.map(({ severity, rule }) => `${severity} ${rule}`))],
    findings,
  };
}

const indentCode = (code: string) => code.replace(/^/gm, '    ');

describe('a declaration in a try', () => {
  const analyzeTry = (call: string, exceptionTypes = 'Exception', handler = 'kid = S("b")') =>
    analyzeSource(`try:\n    kid = ${call}\nexcept ${exceptionTypes}:\n    ${handler}\nkids = [kid]`);

  test.each(['model=""', 'temperature=3', 'modle="x"', 'subagents=[S(), S()]', 'model=os.getenv("M", "")'])(
    'may be replaced by the fallback: %s',
    (keyword) => {
      const { children, problems } = analyzeTry(`S("a", ${keyword})`);
      expect([[...children[0]].sort(), problems]).toEqual([['a', 'b'], []]);
    },
  );

  test.each([
    ['agents.tool(bare)', [['a', 'b']]],
    ['agents.tool(name="x", model_access="drect")(fine)', [['a', 'b']]],
    ['agents.connector("g", run_as=os.getenv("WHO"))', [['a', 'b']]],
    ['agents.tool(name="x")(fine)', ['a']],
  ])('follows a tool or a connector into the except only if it may be rejected: %s', (call, expected) => {
    const { children, problems } = analyzeSource(`def bare(word): ...
def fine(word: str):
    "Looks."
try:
    part = ${call}
    kids = [S("a")]
except ValueError:
    kids = [S("b")]
kids = [kids[0]]`);
    expect([children.map((child) => (Array.isArray(child) ? child.toSorted() : child)), problems]).toEqual([
      expected,
      [],
    ]);
  });

  test('stays known when it is definitely valid', () => {
    const call = 'S("a", model="m", temperature=0.5, tools=[look], subagents=[S("c", tools=[look])])';
    expect(analyzeTry(call)).toMatchObject({ children: ['a'], problems: [] });
  });

  test('keeps its error when the handler does not suppress it', () => {
    expect(analyzeTry('S("a", model="")', '(ImportError, KeyError)').problems).toEqual(['error blank-field']);
    expect(analyzeTry('S("a", model="")', 'Exception', 'raise').problems).toEqual(['error blank-field']);
  });

  test('has a warning when the handler only continues', () => {
    expect(analyzeTry('S("a", model="")', 'Exception', 'print("oh")').problems).toEqual([
      'warning blank-field',
    ]);
  });

  test.each(['contextlib.suppress(Exception)', 'pytest.raises(agents.SdkError)'])(
    'has no problem under %s',
    (manager) => {
      expect(analyzeSource(`with ${manager}:\n    S("a", model="")`).problems).toEqual([]);
      expect(
        analyzeSource(`with ${manager}:\n    agents.Agent(model="m", subagents=[S(), S()])`).problems,
      ).toEqual([]);
    },
  );
});

describe.each([
  ['from team import biling', 'team has no biling to import'],
  ['make("a", model="x")', 'does not take the keyword model'],
  ['make()', 'no value for the parameter name'],
  ['M["smal"]', 'The dict has no key'],
  ['S(tools=[look]).tools + [look]', 'is a tuple'],
  ['dataclasses.replace(S(), name="b")', 'Subagent is not a dataclass'],
  ['other = agents.Agnet(model="m")', 'The SDK has no Agnet. Write Agent'],
])('%s', (code, reason) => {
  test('is reported as an error at its location', () => {
    const { problems, findings } = analyzeSource(code);
    expect(problems).toEqual(['error import-fails']);
    expect(findings[0]).toMatchObject({ message: expect.stringContaining(reason), span: { line: 10 } });
  });

  test('is not reported where it may not run, or may be caught', () => {
    const body = indentCode(code);
    const guardedSources = [
      `if os.getenv("A"):\n${body}`,
      `try:\n${body}\nexcept Exception:\n    pass`,
      `with pytest.raises(Exception):\n${body}`,
      `def unused():\n${body}`,
      `def lazy():\n${body}\n    yield\nlazy()`,
      `async def later():\n${body}\nlater()`,
    ];
    expect(analyzeSource(guardedSources.join('\n')).problems).toEqual([]);
  });
});

test.each<[string, Record<string, string>?]>([
  ['from team import late', { 'team.py': 'def __getattr__(name): return 1' }],
  ['from team import late', { 'team.py': 'from outside import *' }],
  ['from team import late', { 'team.py': 'globals()["late"] = 1' }],
  ['from pack import folder', { 'pack/__init__.py': '' }],
  ['import lib.use', { 'lib/use.py': 'from github import Github', 'lib/github.py': '' }],
  ['try:\n    import broken\nexcept ImportError:\n    pass', { 'broken.py': 'from team import biling' }],
  ['import outside\nmake(**outside.options())'],
  ['import outside\noutside.fill(M)\nM["large"]'],
  ['import importlib\nimportlib.import_module(os.getenv("PLUGIN"))\nM["large"]'],
  ['M[os.getenv("SIZE", "large")]'],
  ['S(tools=[look]).tools + (look,)'],
  ['import guard', { 'guard.py': 'import os\nif not os.getenv("KEY"):\n    raise RuntimeError("no key")' }],
  ['try:\n    import boom\nexcept ImportError:\n    pass', { 'boom.py': 'raise ImportError' }],
  ['import loop', { 'loop.py': 'from main import M' }],
  ['import loop', { 'loop.py': 'def later():\n    from main import agent' }],
  ['from pack.folder import part', { 'pack/__init__.py': '', 'pack/folder/part.py': '' }],
])('no import failure is reported for %s %j', (code, otherFiles) => {
  expect(analyzeSource(code, otherFiles).problems).toEqual([]);
});

test.each([
  ['import boom', { 'boom.py': 'raise RuntimeError("boom")' }, 'error', 'This line raises RuntimeError'],
  ['import loop', { 'loop.py': 'from main import agent' }, 'error', 'main has not yet defined agent'],
  [
    'from pack.taem import part',
    { 'pack/__init__.py': '' },
    'warning',
    'The project has no module pack.taem',
  ],
])('%s with %j is an import failure', (code, otherFiles, severity, reason) => {
  expect(analyzeSource(code, otherFiles).findings).toMatchObject([
    { rule: 'import-fails', severity, message: expect.stringContaining(reason) },
  ]);
});

test('a missing file is only a warning', () => {
  expect(analyzeSource('Path("nope.md").read_text()').problems).toEqual(['warning import-fails']);
});

test('a generator passed to two subagents is exhausted by the first', () => {
  const code = 'g = (S(n) for n in "ab")\nS("p", subagents=g)\nkids = g';
  expect(analyzeSource(code).children).toEqual([]);
});
