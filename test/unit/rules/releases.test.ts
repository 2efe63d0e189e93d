import { expect, test } from 'vitest';
import { resolveTree } from '../../../src/tree/inherit';
import { createLiveTrees } from '../../support/live-trees';
import { createTempDirectory } from '../../support/temp-directory';

const DOCUMENTED_IMPORT = 'from mistralai import agents';
const PORTABLE_IMPORT = 'from mistralai.agents import agents';

const analyzeAgent = (preamble, keywords) =>
  createLiveTrees(
    createTempDirectory({ 'main.py': `${preamble}\nagent = agents.Agent(model="m", ${keywords})\n` }),
  );

async function getProblems(preamble, keywords, version?) {
  const findSdk = () => version && { version, keywords: new Map() };
  return (await analyzeAgent(preamble, keywords))
    .findings(findSdk)
    .map(({ severity, rule }) => `${severity} ${rule}`);
}

test('None on the root is an error, but for auto_compact_threshold on a later release', async () => {
  for (const version of [undefined, '1.1.0rc11', '1.2.1'])
    expect(await getProblems(PORTABLE_IMPORT, 'subagents=None', version)).toEqual(['error wrong-type']);
  expect(await getProblems(PORTABLE_IMPORT, 'auto_compact_threshold=None', '1.1.0rc11')).toEqual([
    'error wrong-type',
  ]);
  expect(await getProblems(DOCUMENTED_IMPORT, 'auto_compact_threshold=None')).toEqual([]);
});

test("a dot in the root's name is an error only on later releases", async () => {
  expect(await getProblems(DOCUMENTED_IMPORT, 'name="shop.desk"')).toEqual(['error invalid-value']);
  expect(await getProblems(PORTABLE_IMPORT, 'name="shop.desk"', '1.2.1')).toEqual(['error invalid-value']);
  expect(await getProblems(PORTABLE_IMPORT, 'name="shop.desk"', '1.1.0rc11')).toEqual([]);
  expect(await getProblems(PORTABLE_IMPORT, 'name="shop.desk"')).toEqual(['error invalid-value']);
});

test('a later release may have keywords and choices that the pre-release lacks', async () => {
  const mcps = 'mcps={"d": agents.RemoteMCP(url="u", headers={}, transport="sse")}';
  expect(await getProblems(DOCUMENTED_IMPORT, mcps)).toEqual([]);
  expect(await getProblems(PORTABLE_IMPORT, `harness=agents.Harness(${mcps})`)).toEqual([
    'warning unknown-keyword',
    'error invalid-value',
  ]);
});

test('hooks and plain functions are validated against the pre-release when the tree is written for it', async () => {
  const preamble = `${PORTABLE_IMPORT}\nclass Audit(agents.Hook):\n  level: int\ndef look():\n  "Looks."`;
  const subagentsArgument =
    'subagents=[agents.Subagent(name="k", description="d", instructions="i", tools=[look], builtins=agents.Builtins.none())]';
  expect(await getProblems(preamble, `hooks=[Audit(level=1)], ${subagentsArgument}`, '1.1.0rc11')).toEqual(
    [],
  );
  expect(
    await getProblems(preamble, `harness=agents.Harness(hooks=[Audit(level=1)]), ${subagentsArgument}`),
  ).toEqual(['error unknown-keyword', 'error wrong-type']);
  expect(await getProblems(PORTABLE_IMPORT, 'hooks=[agents.Hook(tool=[])]')).toEqual([
    'error unknown-keyword',
  ]);
});

test('a typo in an MCP source has a fix, and is only a warning where the SDK ignores it', async () => {
  const mcps = 'mcps={"d": agents.RemoteMCP(url="u", disabled_tool=["a"])}';
  const fixes = [{ title: 'Change to disabled_tools' }];
  expect((await analyzeAgent(DOCUMENTED_IMPORT, mcps)).findings()).toMatchObject([
    { severity: 'error', fixes },
  ]);
  expect((await analyzeAgent(PORTABLE_IMPORT, `harness=agents.Harness(${mcps})`)).findings()).toMatchObject([
    { severity: 'warning', fixes },
  ]);
});

test('a connector whose identity does not exist is shown as unknown', async () => {
  const { trees } = await analyzeAgent(
    DOCUMENTED_IMPORT,
    'connectors=[agents.connector("g", run_as="user")]',
  );
  expect(resolveTree(trees()[0]).root.fields.connectors.value.items).toMatchObject([
    { unknown: { reason: expect.stringContaining('run_as') } },
  ]);
});
