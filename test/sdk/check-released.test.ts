import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { getInstalledSdkVersion } from '../../src/analysis/installed-sdk';
import { createTreeSource } from '../../src/refactor/new-tree';
import { resolveByRunning } from '../../src/run/resolve/resolve-by-running';
import { resolveTree } from '../../src/tree/inherit';
import { detectRelease } from '../../src/tree/releases';
import { analyseFiles } from '../support/analysis';
import { createTempDirectory } from '../support/temp-directory';
import { cli, releasedPython, sdkPython } from '../support/tools';

const env = { ...process.env, AGENTS_SDK_TELEMETRY_ENABLED: 'false' };

function checkSource(source: string, python: string) {
  const args = [cli, 'check', createTempDirectory({ 'main.py': source }), '--json', '--python', python];
  const { stdout } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  return JSON.parse(stdout).diagnostics.map(({ rule }) => rule);
}

test('the installed release selects the rules when the API variant is ambiguous', () => {
  const source = `from mistralai.agents import agents
from mistralai.vibe.harness.runtime.completion.providers.openai import OpenAICompletionConfig
agent = agents.Agent(model="m", auto_compact_threshold=0, temperature=0.2, completion=OpenAICompletionConfig(model="m"))`;
  expect(checkSource(source, sdkPython)).toEqual(['setting-with-completion']);
  expect(checkSource(source, releasedPython)).toEqual(['invalid-value']);
});

test('harness= is an error when the installed SDK lacks it', () => {
  const source =
    'from mistralai.agents import agents\nagent = agents.Agent(model="m", harness=agents.Harness())';
  expect(checkSource(source, sdkPython)).toEqual([]);
  const packages = 'lib/python3.13/site-packages';
  const venv = createTempDirectory({
    'pyvenv.cfg': '',
    [`${packages}/mistralai_agents-1.2.1.dist-info/RECORD`]: 'mistralai/agents/__init__.py,,\n',
    [`${packages}/mistralai/agents/__init__.py`]:
      'class Agent:\n    def __init__(self, *, model, tools): ...',
  });
  expect(checkSource(source, resolve(venv, 'bin/python'))).toEqual(['unknown-keyword']);
});

test.each([
  ['from mistralai import agents', releasedPython],
  ['from mistralai.agents import agents', sdkPython],
])('a new tree that starts with "%s" imports on its release', (importStatement, python) => {
  const source = createTreeSource(detectRelease({ getVersion: () => getInstalledSdkVersion(python) }));
  expect(source.split('\n')[0]).toBe(importStatement);
  expect(spawnSync(python, ['-c', source], { env }).status).toBe(0);
});

test('Resolve by Running keeps namespaces, annotations and the network', async () => {
  const { tree } = await analyseFiles({
    'main.py': `import os
from mistralai import agents
@agents.tool(namespace=os.environ["GROUP"], annotations=agents.ToolAnnotations(read_only_hint=True))
def search(ctx: agents.ToolCallbackContext, /, query: str) -> str:
    "Search."
def refund(order: str) -> str:
    "Refund."
agent = agents.Agent(model="m", tools=[search, refund],
    environment=eval("agents.MistralSandbox(network=agents.Network.all())"))
`,
  });
  const options = {
    python: releasedPython,
    env: { ...env, GROUP: 'billing' },
    secrets: [],
    distDirectory: resolve('dist'),
  };
  const { fields } = resolveTree(await resolveByRunning(tree, options)).root;
  expect(fields.tools.value.items).toMatchObject([
    { name: 'billing.search', details: { namespace: 'billing', read_only_hint: true } },
    { name: 'refund' },
  ]);
  expect(fields.environment.value.fields.network).toMatchObject({ fields: { mode: { value: 'all' } } });
});
