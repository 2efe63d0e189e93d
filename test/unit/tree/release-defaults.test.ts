import { expect, test } from 'vitest';
import { formatFieldValue } from '../../../src/tree/format';
import { resolveTree } from '../../../src/tree/inherit';
import { addInstalledRelease } from '../../../src/tree/releases';
import { createLiveTrees } from '../../support/live-trees';
import { createTempDirectory } from '../../support/temp-directory';

const SOURCE = `from mistralai.agents import agents
from mistralai.vibe.harness.runtime.completion.providers.anthropic import AnthropicCompletionConfig
TEXT = dict(description="d", instructions="i")
agent = agents.Agent(model="m", reasoning_effort="minimal", subagents=[
    agents.Subagent(name="xhigh", **TEXT, model="c", provider="anthropic", reasoning_effort="xhigh"),
    agents.Subagent(name="config", **TEXT, completion=AnthropicCompletionConfig(model="c")),
])`;

test('defaults and reasoning aliases are those of the release', async () => {
  const [tree] = (await createLiveTrees(createTempDirectory({ 'main.py': SOURCE }))).trees();
  const formatField = (variant, id) =>
    resolveTree(variant).nodes.map(({ fields }) => formatFieldValue(id, fields[id].value));
  const installVersion = (variant, version) => addInstalledRelease(variant, () => version);

  for (const rc11 of [installVersion(tree, '1.1.0rc11'), { ...tree, apiVariant: 'rc11' }]) {
    expect(formatField(rc11, 'reasoning_effort')).toEqual(['minimal', 'max', 'off']);
    expect(formatField(rc11, 'auto_compact_threshold')).toEqual(['off', 'off', 'off']);
  }
  const documented = installVersion({ ...tree, apiVariant: 'documented' }, '1.1.0rc11');
  for (const released of [tree, installVersion(tree, '1.2.1'), documented]) {
    expect(formatField(released, 'reasoning_effort')).toEqual(['low', 'xhigh', "model's default"]);
    expect(formatField(released, 'auto_compact_threshold')).toEqual(Array(3).fill("model's default"));
  }
});
