import fc from 'fast-check';
import { expect, test } from 'vitest';
import { evaluateSource, formatTestValue } from '../../unit/python/evaluate-source';
import { isConsistentWith, runInCPython } from './cpython';

const RUN_COUNT = Number(process.env.RUNS ?? 600);
const ENVIRONMENTS = ['', 'A', 'B', 'C', 'AB', 'AC', 'BC', 'ABC'];

const PLACEHOLDERS: Record<string, string[]> = {
  N: [
    'n',
    'm',
    'box.v',
    '1',
    '2',
    '3',
    'len(p)',
    'd.get("a", 0)',
    'n + 1',
    '(1 if E else 2)',
    'int(os.getenv("A", "7"))',
  ],
  V: ['n', 'm', 'box.v', 'd["a"]', 'd["b"]'],
  L: ['p', 'q', 'box.items', '(p if E else q)', '[p, q][len(os.getenv("B", ""))]'],
  E: ['os.getenv("A")', 'os.getenv("B")', 'not os.getenv("C")', 'n > 1', 'q', '"b" in d', 'm == n', '2 in p'],
};
const SIMPLE_STATEMENTS =
  `V = N; V = N; n += N; L.append(N); L.append(N); p += [N]; q = L; p = L + [N]; q = [*L]; q = L[:1]; L.insert(0, N); L.pop();
  L.clear(); L.sort(); L.remove(N); L[0] = N; box.items = L; d.pop("b", None); d.setdefault("b", N); d.update(c=N); d = {**d, "b": N};
  d[os.getenv("C", "a")] = N; n, m = m, n; n = N or N; m = helper(L); q = [v + 1 for v in L if E]; outside.shuffle(L); m = sum(d.values());
  n = int(os.environ["B"]); q = list(d.values()); if E: raise ValueError; if E: return N; if E: BREAK; if E: CONTINUE`.split(
    ';',
  );
const COMPOUND_STATEMENTS = [
  ['if E:'],
  ['if E:', 'else:'],
  ['if E:', 'elif E:', 'else:'],
  ['for m in (1, 2):'],
  ['for m in list(L)[:3]:', 'else:'],
  ['for _ in os.getenv("A", "") * 3:'],
  ['try:', 'except Exception:'],
  ['try:', 'except KeyError:', 'else:', 'finally:'],
];

function generateProgram(random: () => number): string {
  const pickRandom = <T>(options: T[]) => options[random() % options.length]!;
  const expandTemplate = (template: string): string =>
    template
      .trim()
      .replace(/(?<!")\b[NVLE]\b/g, (placeholder) => expandTemplate(pickRandom(PLACEHOLDERS[placeholder]!)));
  const generateBlock = (depth: number, isInLoop: boolean): string[] =>
    Array.from({ length: 1 + (random() % 3) }, () => {
      if (depth === 0 || random() % 2)
        return expandTemplate(pickRandom(SIMPLE_STATEMENTS)).replace(/BREAK|CONTINUE/, (jump) =>
          isInLoop ? jump.toLowerCase() : 'pass',
        );
      return pickRandom(COMPOUND_STATEMENTS).flatMap((header) => [
        expandTemplate(header),
        ...generateBlock(depth - 1, isInLoop || header.startsWith('for')),
      ]);
    })
      .flat()
      .map((line) => `  ${line}`);
  return `class Box:
  v = 0
box = Box()
box.items = [5]
n, m, p, q, d = 1, 2, [1, 2], [], {"a": 1}
def helper(items):
  if os.getenv("C"):
    items.append(9)
    return 4
  return 5
def main():
  global n, m, p, q, d
${generateBlock(3, false).join('\n')}
result = main()
x = [result, n, m, p, q, d, box.v, box.items]`;
}

test('the evaluation of a program is consistent with CPython in every environment', () => {
  const programs = fc
    .sample(fc.infiniteStream(fc.noBias(fc.nat())), { seed: 7, numRuns: RUN_COUNT })
    .map((stream) => generateProgram(() => stream.next().value));
  const actual = runInCPython(
    programs.flatMap((code) => ENVIRONMENTS.map((variables): [string, string] => [code, variables])),
  );
  const mismatches: string[] = [];
  let comparisonCount = 0;
  for (const [index, code] of programs.entries()) {
    const value = evaluateSource(code).globals.get('x')!;
    for (const [offset, variables] of ENVIRONMENTS.entries()) {
      const actualValue = actual[index * ENVIRONMENTS.length + offset];
      if (!actualValue) continue;
      comparisonCount++;
      if (isConsistentWith(value, actualValue)) continue;
      mismatches.push(
        `${code.slice(code.indexOf('def main'))}\nwith "${variables}": ${formatTestValue(value)}\nbut ${JSON.stringify(actualValue).replace(/"(int|list|str)",|"/g, '')}`,
      );
      break;
    }
  }
  expect(
    mismatches
      .sort((a, b) => a.length - b.length)
      .slice(0, 2)
      .join('\n\n'),
  ).toBe('');
  expect(comparisonCount).toBeGreaterThan(RUN_COUNT * 4);
});
