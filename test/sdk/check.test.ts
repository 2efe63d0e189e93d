import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getInstalledSdk } from '../../src/analysis/installed-sdk';
import { SIGNATURES } from '../../src/tree/rules/signatures';
import { type RuleId, rules } from '../../src/tree/rules/table';
import { loadTestParser } from '../support/python';
import { createRuleProject, parseRuleMarkers, ruleCases } from '../support/rule-cases';
import { createTempDirectory } from '../support/temp-directory';
import { cli, sdkPython } from '../support/tools';

function runCheck(...args: string[]) {
  return spawnSync(process.execPath, [cli, 'check', ...args], { encoding: 'utf8' });
}

test('the real SDK rejects exactly the cases that are marked with an error', () => {
  const cases = Object.entries(ruleCases);
  const directories = cases.map(([, body]) => createTempDirectory(createRuleProject(body)));
  const env = { ...process.env, AGENTS_SDK_TELEMETRY_ENABLED: 'false' };
  const output = execFileSync(sdkPython, ['test/sdk/rule_verdicts.py', ...directories], {
    encoding: 'utf8',
    env,
  });
  const sdkResults: string[] = JSON.parse(output);
  for (const [index, [title, body]] of cases.entries()) {
    const rule = parseRuleMarkers(body, 'expect')[0]?.rule as RuleId | undefined;
    const expectsWarning = rule === 'spawn-always-denied' && body.includes('permission_policy');
    const nonErrorResult = rule === 'cannot-start' ? rule : expectsWarning ? 'warns' : 'accepts';
    const expected = rule && rules[rule].severity === 'error' ? 'rejects' : nonErrorResult;
    expect.soft(sdkResults[index], title).toMatch(new RegExp(`^${expected}`));
  }
});

test('an error gives its location as JSON, and exit code 1', () => {
  const { status, stdout } = runCheck('test/fixtures/conformance/cases/bad-duplicate-tool-name', '--json');
  expect(status).toBe(1);
  expect(JSON.parse(stdout).diagnostics.filter(({ severity }) => severity !== 'hint')).toMatchObject([
    { rule: 'duplicate-tool-name', severity: 'error', file: 'main.py', line: 20 },
  ]);
});

test('a warning is printed as text, exits with 0, and can be suppressed', () => {
  const directory = 'test/fixtures/conformance/cases/rule-deeper-than-max-depth';
  expect(runCheck(directory)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(
      /^main.py:6:5: warning: "soil-tester" is at depth 3.*\[deeper-than-max-depth]\n0 errors, 1 warning, 0 hints in 1 tree.\n$/,
    ),
  });
  expect(runCheck(directory, '--ignore', 'deeper-than-max-depth').stdout).toMatch(/^0 errors, 0 warnings/);
});

test("the installed SDK's source validates a keyword that Agent Tree does not know", () => {
  const directory = createTempDirectory({
    'main.py': 'from mistralai import agents\nagent = agents.Agent(model="m", tools=[], top_p=1)\n',
  });
  const getCheckResult = (python: string) =>
    JSON.parse(runCheck(directory, '--json', '--python', python).stdout).diagnostics;
  expect(getCheckResult(sdkPython)).toMatchObject([
    { severity: 'error', message: expect.stringContaining('1.1.0rc11') },
  ]);
  expect(getCheckResult(join(directory, 'none/bin/python'))).toMatchObject([{ severity: 'warning' }]);
});

test("the installed SDK's source has the keywords of every constructor that the rules know", async () => {
  const sdk = getInstalledSdk(sdkPython, await loadTestParser());
  for (const { name, keywords } of SIGNATURES.rc11.values()) {
    expect.soft(sdk.keywords.get(name), name).toEqual(keywords ? new Set(keywords) : expect.any(Set));
  }
});

test("a later release's source defines the keywords of the constructors in a declaration", () => {
  const packages = 'env/lib/python3.13/site-packages';
  const directory = createTempDirectory({
    'env/pyvenv.cfg': '',
    [`${packages}/mistralai_agents-1.3.0.dist-info/RECORD`]: 'mistralai/agents/__init__.py,,\n',
    [`${packages}/mistralai/agents/__init__.py`]: `from ..boxes import Box as BashkitSandbox
def connector(name, **options): ...`,
    [`${packages}/mistralai/boxes.py`]: `from pydantic import BaseModel
class Base(BaseModel):
    networks: list
class Box(Base):
    memory: int`,
    'main.py': `from mistralai import agents
agent = agents.Agent(model="m", connectors=[agents.connector("g", region="eu")],
    environment=agents.BashkitSandbox(networks=[], memory=1, cores=2))`,
  });
  const { stdout } = runCheck(directory, '--json', '--python', join(directory, 'env/bin/python'));
  expect(JSON.parse(stdout).diagnostics).toMatchObject([
    { severity: 'error', message: 'BashkitSandbox has no keyword "cores" in the installed SDK, 1.3.0.' },
  ]);
});

test('a file that crashes before it creates a tree fails both inspect and check', () => {
  const directory = createTempDirectory({
    'main.py': 'from mistralai import agents\nfrom team import biuld\nagent = biuld()\n',
    'team.py': 'build = 1\n',
  });
  for (const path of [directory, join(directory, 'main.py'), join(directory, 'main.py:agent')]) {
    const { status, stdout, stderr } = spawnSync(process.execPath, [cli, 'inspect', path], {
      encoding: 'utf8',
    });
    expect([status > 0, stdout]).toEqual([true, '']);
    expect(stderr).toContain('main.py:2: team has no biuld to import. The import stops here.');
  }
  expect(runCheck(directory).stdout).toContain('[import-fails]');
});

test('code that cannot be parsed does not pass', () => {
  const { status, stdout } = runCheck(
    createTempDirectory({ 'main.py': 'from mistralai import agents\nagent = agents.Agent(model=\n' }),
  );
  expect(status).toBe(1);
  expect(stdout).toContain('[syntax-error]');
});

test('a missing path or an unknown rule is rejected with exit code 2', () => {
  expect(runCheck('nowhere')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('nowhere does not exist'),
  });
  expect(runCheck('--ignore', 'nope')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no rule "nope"'),
  });
});
