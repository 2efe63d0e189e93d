import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { rules } from '../../../src/tree/rules/table';
import { createLiveTrees } from '../../support/live-trees';
import { createRuleProject, parseRuleMarkers, ruleCases } from '../../support/rule-cases';
import { createTempDirectory } from '../../support/temp-directory';

const CASES = 'test/fixtures/conformance/cases';
const caseNames = readdirSync(CASES);
const readCaseSource = (name: string) => readFileSync(join(CASES, name, 'main.py'), 'utf8');

async function getFindingLines(directory: string, hints = false) {
  return (await createLiveTrees(directory))
    .findings()
    .filter(({ severity }) => (severity === 'hint') === hints)
    .map(({ rule, span }) => ({ rule, line: span.line + 1 }));
}

describe('conformance', () => {
  test.each(caseNames.filter((name) => name.startsWith('bad-')))(
    '%s has its one error, on its line',
    async (name) => {
      const findings = (await createLiveTrees(join(CASES, name)))
        .findings()
        .filter(({ severity }) => severity !== 'hint');
      const [mark] = parseRuleMarkers(readCaseSource(name), 'expect');
      expect(findings).toMatchObject([{ rule: mark.rule, severity: 'error', span: { line: mark.line - 1 } }]);
    },
  );

  const expectedWarnings: Record<string, string[]> = {
    'rule-deeper-than-max-depth': ['deeper-than-max-depth'],
    'shape-rc11-harness-variable': ['sandbox-access-above-parent'],
    'rule-sandbox-access': ['sandbox-access-above-parent', 'sandbox-access-above-parent'],
  };
  test.each(caseNames.filter((name) => !name.startsWith('bad-')))('%s passes', async (name) => {
    expect((await getFindingLines(join(CASES, name))).map(({ rule }) => rule)).toEqual(
      expectedWarnings[name] ?? [],
    );
  });
});

test.each(Object.entries(ruleCases))('%s', async (_title, body) => {
  const files = createRuleProject(body);
  const directory = createTempDirectory(files);
  expect(await getFindingLines(directory)).toEqual(parseRuleMarkers(files['main.py'], 'expect'));
  const hints = parseRuleMarkers(files['main.py'], 'hint');
  if (hints.length > 0) expect(await getFindingLines(directory, true)).toEqual(hints);
});

test('a sandbox that comes with a later harness is a sandbox', async () => {
  const tree = 'kid = S(name="kid", **TEXT, sandbox_access="files")\nagent = A(model="m", subagents=[kid])';
  const start =
    'async def main():\n    await agent.create_session(harness=agents.Harness(sandbox=agents.BashkitSandbox()))';
  expect(await getFindingLines(createTempDirectory(createRuleProject(tree)))).toHaveLength(1);
  expect(await getFindingLines(createTempDirectory(createRuleProject(`${tree}\n${start}`)))).toEqual([]);
});

test('every rule that needs only a tree has a case', () => {
  const sources = [
    ...caseNames.filter((name) => name.startsWith('bad-')).map(readCaseSource),
    ...Object.values(ruleCases),
  ].join('\n');
  const coveredRules = [...parseRuleMarkers(sources, 'expect'), ...parseRuleMarkers(sources, 'hint')].map(
    ({ rule }) => rule,
  );
  expect(Object.keys(rules).filter((rule) => !coveredRules.includes(rule))).toEqual([
    'syntax-error',
    'invalid-setting',
    'model-deprecated',
    'model-not-in-account',
    'model-cannot-call-tools',
  ]);
});

test('docs/rules.md has every rule, under its severity, with the same explanation', () => {
  const sections = readFileSync('docs/rules.md', 'utf8').split(/^## /m);
  const documented = sections.flatMap((section) =>
    [...section.matchAll(/^\| `([a-z-]+)` +\| (.*?) +\|$/gm)].map(([, id, explanation]) => [
      id,
      { severity: section.slice(0, section.search(/s\s/)).toLowerCase(), explanation },
    ]),
  );
  expect(Object.fromEntries(documented)).toEqual(rules);
});

describe('a keyword that the field table lacks', () => {
  const createSdkFinder =
    (...keywords: string[]) =>
    () => ({ version: '9.0', keywords: new Map([['Agent', new Set(keywords)]]) });
  const getSeveritiesAndFixes = async (keywords: string, installed?: ReturnType<typeof createSdkFinder>) => {
    const directory = createTempDirectory({
      'main.py': `from mistralai import agents\nagent = agents.Agent(model="m", ${keywords})\n`,
    });
    const findings = (await createLiveTrees(directory)).findings(installed);
    return findings.map(({ severity, fixes }) => [severity, ...(fixes ?? []).map(({ title }) => title)]);
  };

  test('is a warning while nothing shows that it is wrong', async () => {
    expect(await getSeveritiesAndFixes('top_p=1')).toEqual([['warning']]);
    expect(await getSeveritiesAndFixes('goals=[]')).toEqual([['warning']]);
    expect(await getSeveritiesAndFixes('top_p=1', createSdkFinder('top_p'))).toEqual([['warning']]);
  });

  test('is an error when the installed SDK lacks it', async () => {
    expect(await getSeveritiesAndFixes('top_p=1', createSdkFinder('model'))).toEqual([['error']]);
  });

  test('is an error when it is a likely typo, unless the installed SDK has it', async () => {
    expect(await getSeveritiesAndFixes('sub_agents=[]')).toEqual([['error', 'Change to subagents']]);
    expect(await getSeveritiesAndFixes('models=[]')).toEqual([['error']]);
    expect(await getSeveritiesAndFixes('models=[]', createSdkFinder('models'))).toEqual([['warning']]);
  });

  test('is only a warning where the SDK ignores it', async () => {
    expect(await getSeveritiesAndFixes('subagent_policy=agents.SubagentPolicy(maxdepth=3)')).toEqual([
      ['warning', 'Change to max_depth'],
    ]);
  });
});

test("a problem that only a test's tree has in shared code names the test", async () => {
  const importLine = 'from mistralai import agents\n';
  const { findings } = await createLiveTrees(
    createTempDirectory({
      'main.py': `${importLine}kid = agents.Subagent(name="k", description="d", instructions="i", sandbox_access="files", temperature=3)\nagent = agents.Agent(model="m", subagents=[kid], environment=agents.BashkitSandbox())\n`,
      'test_kid.py': `${importLine}from main import kid\nalone = agents.Agent(model="m", subagents=[kid])\n`,
    }),
  );
  const errors = findings().filter(({ severity }) => severity === 'error');
  expect(errors.map(({ rule, message }) => [rule, message.endsWith('test_kid.py.')])).toEqual([
    ['temperature-out-of-range', false],
    ['sandbox-access-without-sandbox', true],
  ]);
});
