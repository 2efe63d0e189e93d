import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { buildModuleSource, buildSubagentSource } from '../support/analysis';
import { createTempDirectory } from '../support/temp-directory';
import { cli } from '../support/tools';

/** Runs `check` on `source` with memory and time limits, and returns its exit code and messages. */
function runCheck(source: string) {
  const cwd = createTempDirectory({ 'main.py': source });
  const args = [
    '--max-old-space-size=512',
    cli,
    'check',
    '--json',
    '--ignore',
    'can-start-siblings,deeper-than-max-depth',
  ];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd,
    encoding: 'utf8',
    timeout: 60_000,
  });
  expect(stderr).toBe('');
  const { diagnostics } = JSON.parse(stdout);
  expect(diagnostics.filter(({ rule }) => rule !== 'past-limit')).toEqual([]);
  return { status, messages: diagnostics.map(({ message }) => message) };
}

const buildTeam = (count: number, keywords = '') =>
  `[agents.Subagent(name=f"a{n}", description="d", instructions="i", ${keywords}) for n in range(${count})]`;
const buildPaddedSource = (bytes: number) =>
  buildModuleSource('model="m"').padEnd(bytes, `#${'-'.repeat(998)}\n`);
/** Builds 1 + 369 + 369 × 270 = 100,000 nodes, plus any in `extraSubagents`. */
const buildWideTree = (extraSubagents = '') =>
  buildModuleSource(
    `model="m", subagents=[*${buildTeam(369, 'subagents=leaves')}, ${extraSubagents}]`,
    `leaves = ${buildTeam(270)}`,
  );
const buildDeepTree = (levels: number) =>
  buildModuleSource(
    'model="m", subagents=level',
    `level = None\nfor _ in range(${levels}):\n  level = [${buildSubagentSource('a', 'subagents=level')}]`,
  );
const buildConcatenation = (terms: number) => buildModuleSource(`model=${'"m" + '.repeat(terms)}"m"`);

test.each([
  ['file size', buildPaddedSource(16 * 2 ** 20), buildPaddedSource(16 * 2 ** 20 + 1), /larger than 16 MB/],
  ['nodes', buildWideTree(), buildWideTree(buildSubagentSource('last')), /more than 100,000 nodes/],
  ['levels', buildDeepTree(200), buildDeepTree(201), /more than 200 levels/],
  ['nesting', buildConcatenation(990), buildConcatenation(1000), /nested more than 1,000 levels/],
])(
  '%s: a file at the limit is read, and one over it is rejected',
  (_, sourceAtLimit, sourceOverLimit, expectedError) => {
    expect(runCheck(sourceAtLimit)).toEqual({ status: 0, messages: [] });
    expect(runCheck(sourceOverLimit)).toEqual({
      status: 1,
      messages: [expect.stringMatching(expectedError)],
    });
  },
);

test('a file of too many tokens is rejected before it is parsed', () => {
  const messages = [expect.stringMatching(/more than 1,500,000 tokens/)];
  expect(runCheck(buildModuleSource('model="m"', 'x=1\n'.repeat(500_000)))).toEqual({ status: 1, messages });
});

test('a value at a limit is read, and one past it is reported', () => {
  const source = (excess: number) => {
    const values = [
      `"a" * ${16_000_000 + excess}`,
      `str(len([0] * ${1_000_000 + excess}))`,
      `str(len(range(${100_000 + excess})))`,
      `down(${199 + excess})`,
      `work(${excess ? 330 : 310})`,
    ];
    const prelude = `def down(n): return down(n - 1) if n else "a"
def work(times):
  for _ in range(times): "a" * 16_000_000
  return "a"
${values.map((value, index) => `a${index} = agents.Subagent(name="a${index}", description="d", instructions=${value})`).join('\n')}`;
    return buildModuleSource(`model="m", subagents=[${values.map((_, index) => `a${index}`)}]`, prelude);
  };
  expect(runCheck(source(0))).toEqual({ status: 0, messages: [] });
  const reasons = [
    /16,000,000 characters/,
    /1,000,000 items/,
    /100,000 turns/,
    /200 nested calls/,
    /too many steps/,
  ];
  expect(runCheck(source(1)).messages).toEqual(reasons.map((reason) => expect.stringMatching(reason)));
});
