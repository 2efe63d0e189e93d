import fc from 'fast-check';
import { expect, test } from 'vitest';
import { evaluateSource, formatTestValue } from '../../unit/python/evaluate-source';
import { isConsistentWith, runInCPython } from './cpython';

const RUN_COUNT = Number(process.env.RUNS ?? 4000);
const PRELUDE = 'import textwrap, inspect, string\n';

const fragments = fc.constantFrom(
  ...['a', 'b', 'Ab', 'x y', ' ', '  ', '-', '_', ',', '1', 'é', 'ß', 'Ж', '😀', '#', '%', '$a', '{{', '}}'],
  ...String.raw`\n \t \\ \' \" \x41 \u00e9 \U0001F600 \101 \0 \d \r \xa0 \x1f \u2028`.split(' '),
);
const literal = fc
  .tuple(
    fc.constantFrom('', '', 'r', 'f', 'u', 'Rf'),
    fc.constantFrom('"', "'", '"""', "'''"),
    fc.array(fragments, { maxLength: 6 }),
    fc.constantFrom('\n', '\r\n  ', '\\\n', '\n\t', '\n    '),
  )
  .map(
    ([prefix, quote, parts, lineEnd]) =>
      prefix + quote + parts.join(quote.length === 3 ? lineEnd : '') + quote,
  );
const formatSpec = fc
  .tuple(
    ...[
      ['', '<', '>', '^', '*^', '='],
      ['', '+', ' '],
      ['', '', '0'],
      ['', '7'],
      ['', '', ','],
      ['', '.0', '.2'],
      ['', '', 's', 'd', 'f', '%'],
    ].map((options) => fc.constantFrom(...options)),
  )
  .map((parts) => parts.join(''));

const TEMPLATES = {
  str: `S + S; S * K; L L; S[I]; S[I:I]; S[::I]; S[I::-1]; S.strip(); S.strip(S); S.lstrip(); S.rstrip(S); S.upper(); S.lower();
    S.title(); S.capitalize(); S.replace(S, S); S.replace(S, S, I); S.join(T); S.removeprefix(S); S.removesuffix(S); S.zfill(K);
    S.ljust(K); S.rjust(K, "."); str(A); repr(A); f"{A}"; f"{A!r}|{K = }"; f"{S:P}"; f"{I:P}"; f"{F:P}"; f"{F:{K}.{K}f}"; f"{B:P}";
    "{} {}".format(A, A); "{a:P} {0[0]}".format(T, a=A); "%s %5d %-4s %.2f %%" % (A, I, S, F); "%(k)s %(k)r" % {"k": A}; S % S;
    textwrap.dedent(S); textwrap.indent(S, S); inspect.cleandoc(S); string.Template(S).safe_substitute(a=A); S.format();
    S if A else S; S or S; S and S; min(T); max(S, S); T[I]; D.get(S, S); S.partition(S)[I]; S.rpartition(S)[I]`,
  int: `I + I; I - I; I * I; I // I; I % I; I ** K; -I; ~I; I & I; I | I; I << K; I >> I; len(S); len(T); len(D); int(F); int(S); abs(I);
    round(F); S.count(S); S.find(S); sum([I, I, B]); B + B; min(I, I); T.index(S); len({I, I, B})`,
  float: 'F + F; F * I; I / I; F - I; F // F; F % F; F ** I; -F; round(F, K); float(I); abs(F); float(S)',
  bool: `A == A; A != A; I < F <= I; S < S; T <= T; S in S; S in T; S not in D; not A; A is None; bool(A); S.startswith(S); S.endswith((S, S));
    any(T); all(T); isinstance(A, (str, int)); S.isdigit(); S.isalpha(); B & B`,
  list: `[S, S]; [*T, S]; T + T; T * K; T[I:I]; T[::I]; S.split(); S.split(S); S.split(S, I); S.rsplit(S, I); S.split(None, I); S.splitlines();
    S.splitlines(True); sorted(T); sorted(T, key=len, reverse=B); list(S); list(reversed(T)); list(D); list(D.values());
    [v + S for v in T if v != S]; [a + b for a, b in zip(T, S)]; [f"{i}{v}" for i, v in enumerate(T, I)]; list(map(repr, range(K, K, K)));
    list(filter(None, T)); sorted({*T}); (lambda a, *b, c=S: [a, *b, c])(*T)`,
  dict: '{S: S, S: S}; {**D, S: S}; D | D; dict(D, k=S); dict(zip(T, T)); {v: k for k, v in D.items()}; dict.fromkeys(T, S)',
};

const grammar = fc.letrec((tie) => {
  const leaves = {
    str: literal,
    int: fc.oneof(
      fc.integer({ min: -4, max: 9 }).map((n) => `(${n})`),
      fc.constantFrom('1_000', '0x1F', '0o17', '0b11', '1234567'),
    ),
    float: fc.constantFrom(
      '0.5',
      '2.5',
      '.125',
      '1e-7',
      '1e16',
      '3.',
      '(-0.0)',
      '(-1.5)',
      '0.1',
      '1234.5678',
      '2.675',
    ),
    bool: fc.constantFrom('True', 'False'),
    list: fc.array(literal, { maxLength: 3 }).map((items) => `[${items}]`),
    dict: fc.constant('{"a": "b"}'),
  };
  const placeholders: Record<string, () => fc.Arbitrary<unknown>> = {
    S: () => tie('str'),
    I: () => tie('int'),
    F: () => tie('float'),
    B: () => tie('bool'),
    T: () => tie('list'),
    D: () => tie('dict'),
    A: () => tie('any'),
    L: () => literal,
    K: () => fc.integer({ min: -2, max: 6 }).map((n) => `(${n})`),
    P: () => formatSpec,
  };
  const expandTemplate = (template: string) =>
    fc
      .tuple(
        ...template
          .trim()
          .split(/\b([A-Z])\b/)
          .map((part) => placeholders[part]?.() ?? fc.constant(part)),
      )
      .map((parts) => `(${parts.join('')})`);
  const types = Object.entries(TEMPLATES).map(([type, templates]) => {
    const compound = { weight: 3, arbitrary: fc.oneof(...templates.split(';').map(expandTemplate)) };
    return [type, fc.oneof({ maxDepth: 2, depthIdentifier: 'expression' }, leaves[type as 'str'], compound)];
  });
  return {
    ...Object.fromEntries(types),
    any: fc.oneof(...Object.keys(TEMPLATES).map((type) => tie(type)), fc.constant('None')),
  };
});

test('every concrete value equals the value that CPython computes', () => {
  const expressions = fc.sample(fc.oneof(grammar.any, grammar.str, grammar.list), {
    seed: 4,
    numRuns: RUN_COUNT,
  });
  const programs = expressions.map((expression) => `${PRELUDE}x = ${expression}`);
  const actual = runInCPython(programs.map((program) => [program, '']));
  const results = programs.flatMap((program, index) =>
    actual[index]
      ? [
          {
            code: expressions[index],
            value: evaluateSource(program).globals.get('x')!,
            actual: actual[index],
          },
        ]
      : [],
  );
  const mismatches = results.filter((result) => !isConsistentWith(result.value, result.actual));
  expect(
    mismatches
      .slice(0, 8)
      .map((result) => JSON.stringify({ ...result, value: formatTestValue(result.value) })),
  ).toEqual([]);
  // An evaluator that always returns unknown would pass the check above.
  expect(results.filter(({ value }) => value.kind !== 'unknown').length / results.length).toBeGreaterThan(
    0.95,
  );
  expect(results.length).toBeGreaterThan(RUN_COUNT / 2);
});
