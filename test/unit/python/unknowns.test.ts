import { describe, expect, test } from 'vitest';
import { evaluateSource, evaluateVariableX } from './evaluate-source';

describe('the environment', () => {
  test.each([
    ['x = os.getenv("M", "a")', "?='a'"],
    ['x = os.environ["M"]', '?'],
    ['x = os.environ.get("M") or "a"', "?='a'"],
    ['x = int(os.getenv("N", "4")) + 1', '?=5'],
    ["x = f\"{os.getenv('A', 'a')}-{os.getenv('B', 'b')}\".upper()", "?='A-B'"],
    ['x = "big" if os.getenv("PROD") else "small"', "?('big'|'small')='small'"],
    ['if os.getenv("E", "dev") == "dev":\n  x = 1\nelse:\n  x = 2', '?(1|2)=1'],
    ['x = {"dev": 1, "prod": 2}[os.getenv("E", "dev")]', '?(1|2)=1'],
    ['os.environ.setdefault("M", "a")\nx = os.environ["M"]', "?='a'"],
    [
      'from pydantic_settings import BaseSettings\nclass S(BaseSettings):\n  m: str = "a"\nx = S().m',
      "?='a'",
    ],
    ['if not os.getenv("KEY"):\n  raise SystemExit("no key")\nx = 1', '1'],
    ['import sys\nx = 1\nif FLAG:\n  x = 2\n  sys.exit(1)', '1'],
  ])('%j gives %s', (code, expected) => expect(evaluateVariableX(code)).toBe(expected));

  test('a setting has the attribute access as its expression, not the constructor call', () => {
    const settings = 'from pydantic_settings import BaseSettings\nclass S(BaseSettings):\n  m: str = "a"\n';
    expect(evaluateSource(`${settings}settings = S()\nx = settings.m`).globals.get('x')).toMatchObject({
      expression: 'settings.m',
    });
  });

  test('an unknown has an expression, a reason and a cause', () => {
    const evaluation = evaluateSource('m = os.getenv("MODEL")\nx = f"{m}-latest"');
    const value = evaluation.toUnknown(evaluation.globals.get('x')!);
    expect(value.expression).toBe('f"{m}-latest"');
    expect(value.reason).toBe('It depends on the environment variable MODEL');
    expect(evaluation.getSourceText(value.cause)).toBe('os.getenv("MODEL")');
  });
});

describe('undecided conditions', () => {
  test.each([
    ['x = [1]\nif FLAG:\n  x.append(2)\nx.append(3)', '[1, *(2), 3]'],
    ['x = [1]\nif FLAG:\n  x = x + [2]\nx = sdk.f(x)', 'sdk.f([1, *(2)])'],
    ['x = [1, *([2] if FLAG else [])]', '[1, *(2)]'],
    ['x = [n for n in (1, 2) if n == 1 or FLAG]', '[1, *(2)]'],
    ['x = 1\nif FLAG:\n  x = 1', '1'],
    ['x = ("a" if FLAG else "b") + "c"', "?('ac'|'bc')"],
    ['a, b = [1], [2]\n(a if FLAG else b).append(3)\nx = [a, b]', '[[1, *(3)], [2, *(3)]]'],
    ['a = [1]\nb = a if FLAG else []\nb += [2]\nx = a', '[1, *(2)]'],
    ['k = {"a": 1}\nif FLAG:\n  k["b"] = 2\nx = sdk.f(**k)', 'sdk.f(a=1, b=?)'],
    ['k = {}\nif FLAG:\n  k["b"] = 2\nx = k.get("b", 3)', '?'],
    ['x = sdk.f(a=1, **outside.options())', 'sdk.f(a=1, **)'],
    ['x = {"a": 1, **outside.options(), "b": 2}', "{'a': ?=1, 'b': 2, **}"],
    ['def f(a=1, **k): return a\nx = f(**outside.options())', '?=1'],
    ['def f():\n  if FLAG: return 1\n  return 2\nx = f()', '?(1|2)'],
    ['x = []\ndef f():\n  if FLAG: return\n  x.append(1)\nf()', '[*(1)]'],
    ['def f():\n  for n in (1, 2):\n    if FLAG: return n\n  return 3\nx = f()', '?(1|2|3)'],
    ['x = []\nfor n in (1, 2):\n  if FLAG: break\n  x.append(n)', '[*(1|2)]'],
    ['x = []\nfor n in (1, 2):\n  if n == 2 and FLAG: continue\n  x.append(n)', '[1, *(2)]'],
    ['x = sdk.Thing(a=1)\nif FLAG:\n  x.a = 2\nx = x.a', '?'],
    ['match FLAG:\n  case "a": x = 1\n  case _: x = 2', '?(1|2)'],
    ['if FLAG:\n  a = [1]\n  a.append(2)\n  x = a', '[1, 2]'],
  ])('%j gives %s', (code, expected) => expect(evaluateVariableX(code)).toBe(expected));

  test('a call under an undecided condition is not certain', () => {
    const { calls } = evaluateSource('sdk.A()\nif FLAG:\n  sdk.B()\nsdk.C()');
    expect(calls.map((call) => call.certain)).toEqual([true, false, true]);
  });
});

describe('loops of unknown length', () => {
  test.each([
    ['x = [0]\nfor f in outside.files():\n  x.append(sdk.A(n=f.stem))', '[0, *(sdk.A(n=?))]'],
    ['x = [sdk.A(n=f) for f in os.listdir(".")]', '[*(sdk.A(n=?))]'],
    ['x = 0\nfor _ in FLAG:\n  x += 1', '?'],
    ['x = b = c = 0\nfor _ in FLAG:\n  x = b\n  b = c\n  c = 1', '?'],
    ['def f(n):\n  for m in FLAG:\n    if FLAG: return n\n    n = 3\nx = f(1 if FLAG else 2)', '?'],
    ['x = 0\nwhile FLAG:\n  x = 1', '?'],
    ['x = 5\nwhile True:\n  if input() == "q": break', '5'],
    ['x = [n for n in {1, 2}]', '[*(?)]'],
    ['x = sorted({2, 1})', '[1, 2]'],
  ])('%j gives %s', (code, expected) => expect(evaluateVariableX(code)).toBe(expected));

  test('calls in the body are recorded once, with a reason', () => {
    const { calls, globals } = evaluateSource(
      'from pathlib import Path\nx = [sdk.A() for f in Path("d").glob("*")]',
    );
    expect(calls).toHaveLength(1);
    expect(globals.get('x')).toMatchObject({
      items: [
        {
          isUnknownSegment: true,
          value: { reason: 'It depends on which files are on disk', branches: [calls[0]] },
        },
      ],
    });
  });
});

describe('exceptions', () => {
  test.each([
    ['try:\n  from sdk import A\nexcept ImportError:\n  from other import A\nx = A()', 'sdk.A()'],
    ['try:\n  import yaml\n  x = 1\nexcept ImportError:\n  x = 2', '?(1|2)'],
    ['x = 1\ntry:\n  outside.load()\nexcept Exception:\n  pass', '1'],
    ['try:\n  x = [1]\n  outside.f()\n  x.append(2)\nexcept Exception:\n  pass', '[1, *(2)]'],
    ['try:\n  x = sdk.A(m=outside.f())\nexcept Exception:\n  raise SystemExit', 'sdk.A(m=outside.f())'],
    ['x = 0\ntry:\n  if FLAG:\n    x = 1\n    raise ValueError\nexcept ValueError:\n  pass', '?(0|1)'],
    ['import contextlib\nx = 0\nwith contextlib.suppress(Exception):\n  outside.f()\n  x = 1', '?(0|1)'],
  ])('%j gives %s', (code, expected) => expect(evaluateVariableX(code)).toBe(expected));
});

describe('what unknown code may change', () => {
  test.each([
    ['x = [1]\noutside.register(x)', '[*(1)]'],
    ['x = [1]\noutside.register({"k": (x,)})', '[*(1)]'],
    ['x = [1]\noutside.register(x)\nx.append(2)', '[*(1|2)]'],
    ['x = [1]\noutside.register(x.append)', '[*(1)]'],
    ['x = [1]\noutside.register(list(x))', '[1]'],
    ['x = [1]\nprint(x)\nimport logging\nlogging.getLogger().info("%s", x)', '[1]'],
    ['x = {"a": 1}\noutside.register(x)', "{'a': ?, **}"],
    ['x = [1]\n@outside.on_start\ndef f():\n  x.append(2)', '[*(1)]'],
    ['x = 1\ndef f():\n  global x\n  x = 2\noutside.later(f)', '?=1'],
    ['x = [1]\ndef f():\n  return len(x)\noutside.later(f)', '[1]'],
    ['x = [1]\n{"a": x}[FLAG].append(2)', '[1, 2]'],
    ['x = [1]\n[x, []][FLAG].append(2)', '[*(1)]'],
    ['x = [1, 2]\nx.remove(FLAG)', '[*(1|2)]'],
    ['x = 1\nexec(FLAG)', '?=1'],
    ['x = 1\nglobals()["x"] = 2', '?=1'],
    ['x = 1\nfrom local_settings import *', '?=1'],
    ['class C:\n  a = 1\nc = C()\noutside.configure(c)\nx = c.a', '?'],
    ['a = [1]\nx = sdk.f(a)\na.append(2)\noutside.f(a)', 'sdk.f([1])'],
  ])('%j gives %s', (code, expected) => expect(evaluateVariableX(code)).toBe(expected));
});

test.each([
  ['vars(o)["a"] = 2\nx = o.a', '2'],
  ['o.__dict__.update(a=2, b=3)\nx = [o.a, o.b]', '[2, 3]'],
  ['d = vars(o)\no.a = 2\nx = d["a"]', '2'],
  ['d = vars(o)\nif FLAG:\n  d["a"] = 2\nx = [o.a, d["a"]]', '[?(2|1), ?(2|1)]'],
  ['d = dict(vars(o))\nd["a"] = 2\nx = o.a', '1'],
  ['vars(o)[FLAG] = 2\nx = o.a', '?'],
  ['vars(o).pop("a")\nx = o.a', '?'],
  ['outside.fill(o.__dict__)\nx = o.a', '?'],
  ['o.__dict__ = {"a": 2}\nx = o.a', '?'],
  ['t = sdk.Thing(a=1)\nvars(t)["a"] = 2\nx = t.a', '2'],
])('attributes and __dict__ stay synchronized: %j', (code, value) => {
  expect(evaluateVariableX(`class O: pass\no = O()\no.a = 1\n${code}`)).toBe(value);
});

test.each(['random.choice(specs)["a"] = 2', 'collections.deque(specs).pop().update(a=2)'])(
  'the result of a library call may alias its argument: %s',
  (change) => {
    expect(
      evaluateVariableX(
        `import collections, random\nspecs = [{"a": 1}]\none = specs[0]\n${change}\nx = one["a"]`,
      ),
    ).toBe('?');
  },
);
