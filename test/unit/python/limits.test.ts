import { expect, test } from 'vitest';
import { evaluateSource, formatTestValue } from './evaluate-source';

test.each([
  ['a factory that calls itself', 'def f(): return [f(), f()]\nx = f()[0]', /calls itself without end/],
  ['recursion with no base', 'def f(n): return f(n + 1) + f(n + 2)\nx = f(0)', /calls itself without end/],
  ['recursion on an unknown', 'def f(n): return 1 if n < 2 else f(n - 1) + f(n - 2)\nx = f(FLAG)', /outside/],
  ['a costly recursion', 'def f(n): return 1 if n < 2 else f(n - 1) + f(n - 2)\nx = f(90)', /too many steps/],
  ['a loop that does not end', 'x = 0\nwhile x >= 0:\n  x += 1', /too many steps/],
  ['a list that grows under its loop', 'a = [0]\nfor x in a:\n  a.append(x)', /too many steps/],
  ['nested loops', 'x = [1 for a in range(9999) for b in range(9999)]', /too many steps/],
  ['a huge range', 'x = sum(range(10**12))', /counts more than 100,000 turns/],
  ['a huge string', 'x = "a" * 10**12', /more than 16,000,000 characters/],
  [
    'a string that doubles',
    'x = "a"\nfor _ in range(99):\n  x = f"{x}{x}"',
    /more than 16,000,000 characters/,
  ],
  ['a list that doubles', 'a = [0]\nfor _ in range(99):\n  a += a\nx = a[0]', /more than 1,000,000 items/],
  ['a huge number', 'x = 9 ** 9 ** 9', /cannot be evaluated/],
  ['a list that contains itself', 'a = []\na.append(a)\nsdk.f(a)\nx = str(a)', /cannot be evaluated/],
  ['a tuple that doubles', 'a = ()\nfor _ in range(60):\n  a = (a, a)\nx = {a: 1}[a]', /cannot be evaluated/],
])('%s terminates with a reason', (_, code, reason) => {
  const { globals } = evaluateSource(`${code}\nafter = [n for n in (1, 2)]`);
  expect(globals.get('x')).toMatchObject({ kind: 'unknown', reason: expect.stringMatching(reason) });
  expect(formatTestValue(globals.get('after'))).toBe('[1, 2]');
});

test.each([
  ['steps', 'x = 0\nwhile x >= 0:\n  x += 1'],
  ['call-depth', 'def f(n): return f(n + 1)\nx = f(0)'],
  ['loop-iterations', 'x = sum(range(10**12))'],
  ['value-size', 'x = "a" * 10**12'],
  [undefined, 'import os\nx = os.environ[", the analysis limit"]'],
])('an unknown and a value derived from it have the limit code %s', (limit, code) => {
  const { globals } = evaluateSource(`${code}\nderived = f"{x}!"`);
  for (const name of ['x', 'derived']) expect(globals.get(name)).toMatchObject({ kind: 'unknown', limit });
});

test.each([
  ['past-limit', `a = ${'['.repeat(5000)}${']'.repeat(5000)}`],
  ['syntax-error', 'a = [1'],
  ['syntax-error', 'a = = 1'],
])('a source error has the code %s', (expectedCode, source) => {
  expect(evaluateSource(source).errors.map(({ code }) => code)).toEqual([expectedCode]);
});

test('nesting past the limit is an error in that statement alone', () => {
  const { errors, globals } = evaluateSource(`a = ${'['.repeat(5000)}${']'.repeat(5000)}\nb = 1`);
  expect(errors.map(({ message }) => message)).toEqual([expect.stringMatching(/nested more than/)]);
  expect(formatTestValue(globals.get('b'))).toBe('1');
});

test('nesting that Python accepts is read', () => {
  const { errors, calls } = evaluateSource(
    `a = ${'sdk.A(c=['.repeat(99)}${'])'.repeat(99)}\nb = ${'"a" + '.repeat(500)}"a"`,
  );
  expect([errors, calls.length]).toEqual([[], 99]);
});

test('20,000 objects from a factory are all known', () => {
  const { calls } = evaluateSource(
    'def f(n): return sdk.A(name=f"a{n}", tools=[n])\nx = []\nfor n in range(20000):\n  x.append(f(n))',
  );
  expect([calls.length, formatTestValue(calls.at(-1))]).toEqual([
    20_000,
    "sdk.A(name='a19999', tools=[19999])",
  ]);
});

test('thousands of undecided items stay listed', () => {
  const { globals } = evaluateSource('x = [sdk.A(n=n) for n in range(2000) if os.getenv(f"A{n}")]');
  expect(globals.get('x')).toMatchObject({
    items: [{ isUnknownSegment: true, value: { branches: { length: 2000 } } }],
  });
});

test('an expensive function is fully evaluated only if a record depends on it', () => {
  const countSource = 'def count():\n  n = 0\n  for _ in range(90000):\n    n += 1\n  return n\n';
  const evaluation = evaluateSource(
    `${countSource}def main():\n  n = count()\n  return [n, sdk.Thing(a=1)]\ndef build():\n  return sdk.Thing(a=count())`,
  );
  const callAndFormat = (name: string) => formatTestValue(evaluation.call(evaluation.globals.get(name)!));
  expect([callAndFormat('main'), callAndFormat('build')]).toEqual([
    '[?, sdk.Thing(a=1)]',
    'sdk.Thing(a=90000)',
  ]);
});
