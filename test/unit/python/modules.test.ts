import { describe, expect, test } from 'vitest';
import { evaluateSource, evaluateVariableX, formatTestValue } from './evaluate-source';

describe('imports', () => {
  test.each<[string, string, Record<string, string>]>([
    ['a module', 'import a as b\nx = b.v', { 'a.py': 'v = 1' }],
    ['a src layout', 'import p.a\nx = p.a.v', { 'src/p/__init__.py': '', 'src/p/a.py': 'v = 1' }],
    [
      'a re-export',
      'from p import v as x',
      { 'p/__init__.py': 'from .a.b import v', 'p/a/b.py': 'from ..c import v', 'p/c.py': 'v = 1' },
    ],
    [
      'a directory without __init__.py',
      'import p.q.a\nfrom p.q import a\nx = p.q.a.v * a.v',
      { 'p/q/a.py': 'v = 1' },
    ],
    [
      'such a directory in a package',
      'import p.q.a\nx = p.q.a.v',
      { 'p/__init__.py': '', 'p/q/a.py': 'v = 1' },
    ],
    ['a star', 'x = 1\nfrom a import *', { 'a.py': '__all__ = ["v"]\nv = x = 2' }],
    [
      'a star of a package',
      'from p import *\nx = a.v',
      { 'p/__init__.py': '__all__ = ["a"]', 'p/a.py': 'v = 1' },
    ],
    [
      'a name that hides its module',
      'from p import a as x',
      { 'p/__init__.py': 'from .a import a', 'p/a.py': 'a = 1' },
    ],
    [
      'a side effect',
      'import a, b\n[x] = a.all',
      { 'a.py': 'all = []', 'b.py': 'from a import all\nall.append(1)' },
    ],
    ['an optional module', 'try:\n  from a import x\nexcept ImportError:\n  x = 2', { 'a.py': 'x = 1' }],
    [
      'sys.path',
      'import sys\nsys.path.insert(0, os.path.dirname(__file__) + "/lib")\nfrom a import x',
      { 'lib/a.py': 'x = 1' },
    ],
    ['importlib', 'import importlib\nx = importlib.import_module("p." + "a").v', { 'p/a.py': 'v = 1' }],
    ['a cycle that Python accepts', 'v = 1\nfrom a import x', { 'a.py': 'from main import v as x' }],
  ])('%s', (_, main, otherFiles) => expect(evaluateVariableX(main, otherFiles)).toBe('1'));

  test('externals keep their imported name', () => {
    expect(evaluateVariableX('from sdk.a import B as C\nfrom sdk.d import *\nx = [C.e(), F()(1)]')).toBe(
      '[sdk.a.B.e(), sdk.d.F()(1)]',
    );
  });

  test('a cycle that Python rejects yields an unknown', () => {
    const { globals } = evaluateSource('from a import v\nx = v', { 'a.py': 'from main import x as v' });
    expect(globals.get('x')).toMatchObject({ kind: 'unknown', reason: 'x was not found in main' });
  });

  test('probed files are dependencies, whether or not they exist', () => {
    const { dependencies } = evaluateSource('import a, later', { 'a.py': '', 'unused.py': '' });
    expect([...dependencies]).toEqual(expect.arrayContaining(['/p/main.py', '/p/a.py', '/p/src/later.py']));
    expect(dependencies).not.toContain('/p/unused.py');
  });
});

describe('data files', () => {
  const files = { 'd/a.md': ' Hello\r\n', 'd/a.json': '{"k": [1]}', '.env': 'KEY=1', '../secret': 'no' };
  test.each([
    ['(Path(__file__).resolve().parent / "d" / "a.md").read_text(encoding="utf-8")', "' Hello\\n'"],
    ['open(os.path.join(os.path.dirname(__file__), "d/a.md")).read().strip()', "'Hello'"],
    ['json.load(Path("d/a.json").open("rb"))', "{'k': [1]}"],
    ['Path("d/none.md").read_text()', '?'],
    ['Path("d/../../secret").read_text()', '?'],
    ['Path(".env").read_text()', '?'],
  ])('%s gives %s', (code, expected) => {
    expect(evaluateVariableX(`import json\nfrom pathlib import Path\nx = ${code}`, files)).toBe(expected);
  });

  test('a string records the file that it was read from', () => {
    const { globals, dependencies } = evaluateSource(
      'with open("d/a.md") as f:\n  x = f.read().strip()\ny = x + "!"',
      files,
    );
    expect(globals.get('x')).toMatchObject({ value: 'Hello', textFile: '/p/d/a.md' });
    expect(globals.get('y')).not.toHaveProperty('textFile');
    expect(dependencies).toContain('/p/d/a.md');
  });
});

describe('origins', () => {
  test('an argument records its node, its origin and its call stack', () => {
    const evaluation = evaluateSource('from a import M\ndef make(**k):\n  return sdk.A(**k)\nx = make(m=M)', {
      'a.py': '\nM = "m"',
    });
    const call = evaluation.calls[0]!;
    const { node, value, unpackedBy } = call.keywords.get('m')!;
    const texts = [node, value.origin, unpackedBy!, call.caller!.call, call.variable!].map(
      evaluation.getSourceText,
    );
    expect(texts).toEqual(['m=M', '"m"', '**k', 'make(m=M)', 'x']);
    expect(evaluation.getPosition(value.origin.file, value.origin.start)).toEqual({ line: 1, column: 4 });
  });

  test('a subclass of an external class keeps the call of its base', () => {
    const { globals } = evaluateSource(
      'class C(sdk.A):\n  def __init__(self, n):\n    super().__init__(m=n + 1)\nx = C(1)',
    );
    const instance = globals.get('x');
    expect(instance?.kind === 'instance' && formatTestValue(instance.baseCall)).toBe('sdk.A(m=2)');
  });
});

describe('after the import', () => {
  test('each call starts from the imported state', () => {
    const { globals, call } = evaluateSource(
      'all = []\ndef build(a, b=2):\n  all.append(b)\n  return sdk.A(all, a=a)',
    );
    const build = globals.get('build')!;
    expect([formatTestValue(call(build)), formatTestValue(call(build))]).toEqual([
      'sdk.A([2], a=?)',
      'sdk.A([2], a=?)',
    ]);
  });

  test('the main block runs only on request', () => {
    const evaluation = evaluateSource(
      'import asyncio\nasync def main():\n  sdk.A(n=1)\nif __name__ == "__main__":\n  x = asyncio.run(main())',
    );
    expect(evaluation.calls).toEqual([]);
    expect(evaluation.runMain().map(formatTestValue)).toEqual(['sdk.A(n=1)']);
    expect(evaluation.globals.has('x')).toBe(false);
  });

  test.each([
    ['cart.append(1)', ['cart']],
    ['cart[0] = 1', ['cart']],
    ['mine = cart; mine.clear()', ['cart']],
    ['global count; count += 1', ['count']],
    ['state.seen.add(1)', ['seen']],
    ['state.total = 1', ['total']],
    ['store.put_away(1)', ['store']],
    ['helper()', ['cart']],
    ['cart = []; cart.append(1)', []],
    ['return len(cart) + count', []],
  ])('a body of %j changes %j', (body, names) => {
    const { globals, findGlobalUses } = evaluateSource(
      `import state\ncart, count = [], 0\nclass Store:\n  def put_away(self, v): self.last = v\nstore = Store()
def helper(): cart.pop()\ndef tool():\n  ${body}`,
      { 'state.py': 'seen = set()\ntotal = 0' },
    );
    const tool = globals.get('tool');
    const uses = tool?.kind === 'function' ? findGlobalUses(tool) : [];
    expect([...new Set(uses.filter((use) => use.access !== 'reads').map((use) => use.name))]).toEqual(names);
  });
});

test('YAML is read as PyYAML reads it, and what is rare in it is unknown', () => {
  const yaml = '[no, "no", 1e3, 1.0, 1_0, ~, 010, 1:30, 2027-01-02, {1: a}, &a [1], *a]';
  expect(evaluateVariableX(`import yaml\nx = yaml.safe_load('${yaml}')`)).toBe(
    "[False, 'no', '1e3', 1.0, 10, None, ?, ?, ?, ?, [1], [1]]",
  );
});

test('a module that is imported by an unknown name may fill a registry', () => {
  const main =
    'import importlib, registry\nimportlib.import_module(outside.name())\nx = [registry.TEAM, registry.MODELS]';
  expect(evaluateVariableX(main, { 'registry.py': 'TEAM = []\nMODELS = ["m"]' })).toBe("[[*], ['m']]");
});

test('a module in a directory without __init__.py has its dotted name', () => {
  expect(evaluateVariableX('from crew.team import N as x', { 'crew/team.py': 'N = __name__' })).toBe(
    "'crew.team'",
  );
});

describe('a module that is first imported under an undecided condition', () => {
  const files = {
    'registry.py': 'TEAM = []\nMODELS = ["m"]',
    'plugin.py': 'import registry\nregistry.TEAM.append(1)',
  };

  test('may not have changed the modules that it imports', () => {
    const main = 'if FLAG: import plugin\nimport registry\nx = [registry.TEAM, registry.MODELS]';
    expect(evaluateVariableX(main, files)).toBe("[[*(1)], ['m']]");
  });

  test('may run at a later import', () => {
    const main = 'from registry import TEAM as x\nif FLAG: import plugin\nx.clear()\nimport plugin';
    expect(evaluateVariableX(main, files)).toBe('[*]');
  });
});

test.each([
  ['from crew.modles import M as x', "crew.modles.M, which was not found in the project's package crew"],
  ['from other.models import M as x', 'other.models.M, which is outside the project'],
])('%s says where the module is missing', (line, reason) => {
  const value = evaluateSource(`${line}\nx = x + "!"`, { 'crew/__init__.py': '' }).globals.get('x');
  expect(value).toMatchObject({ reason: `It comes from ${reason}` });
});
