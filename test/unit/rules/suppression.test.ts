import { expect, test } from 'vitest';
import { createSuppressionEdit } from '../../../src/tree/rules/suppression';
import { createLiveTrees } from '../../support/live-trees';
import { createTempDirectory } from '../../support/temp-directory';

const RULE = 'unknown-reasoning-effort';
const createSource = (line: string) =>
  `from mistralai import agents\r\nkid = agents.Subagent(name="k", description="d", instructions="i",\r\n${line}\r\n)\r\n`;

async function isReported(line: string, files = {}, ignored: string[] = []) {
  const { first } = await createLiveTrees(
    createTempDirectory({ 'main.py': createSource(line), ...files }),
    ignored,
  );
  return first[0].problems.some(({ rule }) => rule === RULE);
}

test.each([
  ['', true],
  [`# agent-tree: ignore[${RULE}]`, false],
  [`# noqa #agent-tree:ignore[cannot-start, ${RULE}] we know`, false],
  ['# agent-tree: ignore', false],
  ['# agent-tree: ignore[cannot-start]', true],
  ['model="# agent-tree: ignore"', true],
  ['\r\n# agent-tree: ignore', true],
])('a line that ends in %j is reported: %s', async (suffix, reported) => {
  expect(await isReported(`reasoning_effort="lots", ${suffix}`)).toBe(reported);
});

test('a setting or pyproject.toml suppresses a rule everywhere', async () => {
  const line = 'reasoning_effort="lots"';
  expect(await isReported(line, {}, [RULE])).toBe(false);
  expect(
    await isReported(line, { 'pyproject.toml': `\ufeff[tool.agent-tree]\r\nignore = ["${RULE}"]\r\n` }),
  ).toBe(false);
  expect(await isReported(line, { 'pyproject.toml': `[tool.agent-tree]\nignore = "${RULE}"` })).toBe(false);
  expect(await isReported(line, { 'pyproject.toml': '[tool.agent-tree]\nignore = [' })).toBe(true);
});

test.each(['', '  ', '  # why', '  # agent-tree: ignore[cannot-start]'])(
  'the quick fix suppresses the rule on a line that ends in %j',
  async (suffix) => {
    const line = `reasoning_effort="lots",${suffix}`;
    const edit = createSuppressionEdit(line, RULE)!;
    expect(await isReported(line.slice(0, edit.start) + edit.text + line.slice(edit.end))).toBe(false);
  },
);

test('the quick fix never writes into a string', () => {
  expect(createSuppressionEdit('name="a", instructions="""Be', RULE)).toBeUndefined();
  expect(createSuppressionEdit('name="a\\', RULE)).toBeUndefined();
});
