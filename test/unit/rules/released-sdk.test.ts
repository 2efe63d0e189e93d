/** Expectations come from the source of SDK 1.1, which cannot be installed. */
import { describe, expect, test } from 'vitest';
import { formatFieldValue } from '../../../src/tree/format';
import { resolveTree } from '../../../src/tree/inherit';
import { detectRelease } from '../../../src/tree/releases';
import { getToolId } from '../../../src/tree/tool-ids';
import { findUnknown } from '../../../src/tree/values';
import { createLiveTrees } from '../../support/live-trees';
import { createTempDirectory } from '../../support/temp-directory';

const PROVIDERS = 'mistralai.vibe.harness.runtime.completion.providers';
const IMPORTS = `from mistralai import agents
from pydantic import BaseModel
from ${PROVIDERS}.anthropic import AnthropicCompletionConfig
from ${PROVIDERS}.openai import OpenAICompletionConfig
class Args(BaseModel):
    query: str`;

async function analyseAgent(keywords, definitions = '', files = {}) {
  const source = `${IMPORTS}\n${definitions}\nagent = agents.Agent(model="m", ${keywords})\n`;
  const project = await createLiveTrees(createTempDirectory({ 'main.py': source, ...files }));
  const findings = project.findings().filter(({ severity }) => severity !== 'hint');
  const { fields } = resolveTree(project.trees()[0]).root;
  return { findings, ruleIds: findings.map(({ rule }) => rule), fields };
}

const defineTool = (options, parameters = 'query: str', name = 'search') =>
  `@agents.tool(${options})\nasync def ${name}(${parameters}) -> str:\n    "Search."\n`;

test.each([
  [undefined, undefined, 'documented'],
  [undefined, '1.1.0rc11', 'rc11'],
  [undefined, '1.1.0rc2', 'rc11'],
  [undefined, '1.0.4', 'rc11'],
  [undefined, '1.1.0rc14', 'documented'],
  [undefined, '1.1.0', 'documented'],
  [undefined, '1.10.0', 'documented'],
  [undefined, '1.3.0rc1', 'documented'],
  ['documented', '1.1.0rc11', 'documented'],
  ['rc11', '1.2.1', 'rc11'],
])('API variant %s with version %s is release %s', (apiVariant, version, expected) => {
  expect(detectRelease({ apiVariant, getVersion: () => version }).id).toBe(expected);
});

describe('a tool context', () => {
  test.each([
    ['', 'ctx: agents.ToolCallbackContext, /, query: str'],
    ['', '_ctx: agents.ToolCallbackContext, /'],
    ['', 'ctx: "agents.ToolCallbackContext", /, query: str'],
    ['', 'ctx: Context, /, query: str'],
    ['', 'ctx: shared.Context, /, query: str'],
    ['input_schema=Args', 'call: agents.ToolCallbackContext, /, args: Args'],
  ])('is valid in tool(%s) with (%s)', async (options, parameters) => {
    const definitions = `import shared\nfrom shared import Context\n${defineTool(options, parameters)}`;
    const files = { 'shared.py': 'from mistralai.agents import ToolCallbackContext as Context\n' };
    expect((await analyseAgent('tools=[search]', definitions, files)).findings).toEqual([]);
  });

  test.each([
    ['', 'ctx: agents.ToolCallbackContext, query: str', 'first, positional-only'],
    ['', 'query: str, ctx: agents.ToolCallbackContext, /', 'first, positional-only'],
    ['', 'ctx: agents.HookCallbackContext, /', 'cannot take a HookCallbackContext'],
    ['', 'query: str, /', 'query cannot be positional-only'],
    ['', 'ctx: agents.ToolCallbackContext, query: str, /', 'query cannot be positional-only'],
    ['input_schema=Args', 'ctx: agents.ToolCallbackContext, /, query: str', 'named args'],
  ])('is invalid in tool(%s) with (%s)', async (options, parameters, message) => {
    expect((await analyseAgent('tools=[search]', defineTool(options, parameters))).findings).toMatchObject([
      { rule: 'invalid-tool', message: expect.stringContaining(message) },
    ]);
  });
});

describe('a tool namespace', () => {
  const defineSearch = (variable, namespace) =>
    defineTool(`name="search", namespace=${namespace}`, 'query: str', variable);

  test('is part of the name, unless it is the default', async () => {
    const definitions =
      defineSearch('a', '"billing"') + defineSearch('b', '"docs"') + defineSearch('c', '"client"');
    const { findings, fields } = await analyseAgent('tools=[a, b, c]', definitions);
    expect(findings).toEqual([]);
    expect(formatFieldValue('tools', fields.tools.value)).toBe('billing.search, docs.search, search');
    expect(fields.tools.value.items.map(getToolId)).toEqual([
      'billing.search',
      'docs.search',
      'client.search',
    ]);
  });

  test('cannot contain one name twice', async () => {
    const definitions = defineSearch('a', '"billing"') + defineSearch('b', '"billing"');
    expect((await analyseAgent('tools=[a, b]', definitions)).ruleIds).toEqual(['duplicate-tool-name']);
    expect(
      (await analyseAgent('tools=[search, b]', defineTool('') + defineSearch('b', '"client"'))).ruleIds,
    ).toEqual(['duplicate-tool-name']);
  });

  test('that is unknown makes the tool unknown', async () => {
    const definitions = `import os\n${defineTool('')}${defineSearch('b', 'os.environ["GROUP"]')}`;
    const { findings, fields } = await analyseAgent('tools=[search, b]', definitions);
    expect(findings).toEqual([]);
    expect(fields.tools.value.items.map(({ unknown }) => Boolean(unknown))).toEqual([false, true]);
  });

  test.each(['"agents"', '"connector_drive"', '"my-tools"', '""'])('cannot be %s', async (namespace) => {
    expect((await analyseAgent('tools=[a]', defineSearch('a', namespace))).ruleIds).toEqual([
      'invalid-value',
    ]);
  });
});

test("a tool's annotations are read, and output_schema is no typo for input_schema", async () => {
  const options = 'output_schema=Args, annotations=agents.ToolAnnotations(read_only_hint=True)';
  const { findings, fields } = await analyseAgent('tools=[search]', defineTool(options));
  expect(findings).toEqual([]);
  expect(fields.tools.value.items[0].details).toEqual({ description: 'Search.', read_only_hint: true });
  const typo = defineTool('annotations=agents.ToolAnnotations(readonly_hint=True)');
  expect((await analyseAgent('tools=[search]', typo)).findings).toMatchObject([
    { fixes: [{ title: 'Change to read_only_hint' }] },
  ]);
});

test('temperature and reasoning_effort replace those of the completion config', async () => {
  const { findings, fields } = await analyseAgent(
    `temperature=0.2, reasoning_effort="low", completion=OpenAICompletionConfig(model="m", temperature=1,
      base_url="http://localhost:8000/v1", context_window=128000, input_modalities=["text"])`,
  );
  expect(findings).toEqual([]);
  expect([fields.temperature.value.value, fields.reasoning_effort.value.value]).toEqual([0.2, 'low']);
});

test('compaction is enabled by default', async () => {
  const { fields } = await analyseAgent('');
  expect(formatFieldValue('auto_compact_threshold', fields.auto_compact_threshold.value)).toBe(
    "model's default",
  );
});

const SMALL_CONTEXT = 'completion=OpenAICompletionConfig(model="m", context_window=32_000)';

test.each([
  ['auto_compact_threshold=0', ['invalid-value']],
  ['auto_compact_threshold=9_999', ['invalid-value']],
  ['auto_compact_threshold=10_000', []],
  ['auto_compact_threshold="60000"', ['wrong-type']],
  [`auto_compact_threshold=15_999, ${SMALL_CONTEXT}`, ['invalid-value']],
  [`auto_compact_threshold=16_000, ${SMALL_CONTEXT}`, []],
  [`auto_compact_threshold=24_000, ${SMALL_CONTEXT}`, []],
  [`auto_compact_threshold=24_001, ${SMALL_CONTEXT}`, ['invalid-value']],
  ['tool_errors="loud"', ['invalid-value']],
  ['tool_errors="show"', []],
  ['temperature="0.5"', ['wrong-type']],
  ['temperature=1, completion=AnthropicCompletionConfig(model="m")', ['temperature-with-anthropic']],
  ['completion=AnthropicCompletionConfig(model="m", max_tokens=None, thinking=None, top_p=0.5)', []],
  ['output_type=dict', ['wrong-type']],
  ['output_type=Args', []],
  ['mcps={"d": agents.RemoteMCP(url="https://d.test", model_access=None, disabled_tools=None)}', []],
  ['environment=agents.MistralSandbox(network=agents.Network.allow(hosts=["a.test"]))', ['invalid-value']],
  ['connectors=[agents.pattern.connector.WebSearch(), agents.connector("g", run_as="deployment")]', []],
  ['tools=[agents.pattern.connector.WebSearch()]', ['wrong-type']],
  ['tools=[agents.pattern.tool.web_search, agents.pattern.tool.web_fetch]', []],
  ['environment=agents.LocalDockerSandbox()', []],
  [
    'environment=agents.MistralSandbox(network=agents.Network.all(), header_bindings=[agents.GitHubBinding()])',
    [],
  ],
  [
    'environment=agents.BashkitSandbox(network=agents.Network.allow(hosts=("a.test",)), block_private_ips=False)',
    [],
  ],
  ['environment=agents.MistralSandbox(network="all")', ['wrong-type']],
  ['environment=agents.MistralSandbox(header_binding=[])', ['unknown-keyword']],
  ['environment=agents.MistralSandbox(header_bindings=agents.GitHubBinding())', ['wrong-type']],
])('Agent(%s) reports %j', async (keywords, expected) => {
  expect((await analyseAgent(keywords)).ruleIds).toEqual(expected);
});

describe('a permission pattern', () => {
  const definitions = defineTool('namespace="billing"');
  const checkPattern = async (pattern, keywords = 'tools=[search]') => {
    const rule = `agents.PermissionRule(tools=["${pattern}"], decision="ask")`;
    const policy = `permission_policy=agents.PermissionPolicy(default="allow", rules=[${rule}])`;
    const { findings } = await analyseAgent(`${keywords}, ${policy}`, `import os\n${definitions}`);
    return findings.map(({ rule, fixes }) => [rule, fixes?.[0].to]);
  };

  test.each([
    ['billing.search', []],
    ['billing.*', []],
    ['*', []],
    ['client.*', []],
    ['connector_drive.search', []],
    ['billing.serch', [['invalid-value', 'billing.search']]],
    ['billing.refund_*', [['invalid-value', undefined]]],
    ['client.search', [['permission-matches-no-tool', 'billing.search']]],
    ['search', [['invalid-value', 'billing.search']]],
  ])('%s reports %j', async (pattern, expected) => {
    expect(await checkPattern(pattern)).toEqual(expected);
  });

  test('is not checked while a tool is unknown', async () => {
    expect(await checkPattern('billing.refund', 'tools=[search, *eval(os.environ["TOOLS"])]')).toEqual([]);
  });
});

test("web search and a sandbox's network are read as known values", async () => {
  const { fields } = await analyseAgent(`connectors=[agents.pattern.connector.WebSearch()],
    environment=agents.MistralSandbox(network=agents.Network.all(), header_bindings=[agents.GitHubBinding()])`);
  expect([findUnknown(fields.connectors.value), findUnknown(fields.environment.value)]).toEqual([
    undefined,
    undefined,
  ]);
  expect(formatFieldValue('connectors', fields.connectors.value)).toBe('web_search');
  expect(formatFieldValue('environment', fields.environment.value, 200)).toBe(
    'MistralSandbox(network=Network.all(), header_bindings=[agents.GitHubBinding()])',
  );
});

test.each([
  ['docs', '', ['invalid-value']],
  ['other', 'namespace="docs"', ['invalid-value']],
  ['other', '', []],
  ['docs', 'namespace="other"', []],
  ['docs', 'namespace=input()', []],
  ['docs', '**json.loads(input())', []],
])('a tool in the namespace docs beside the MCP source %s(%s) gives %j', async (key, keywords, expected) => {
  const { ruleIds } = await analyseAgent(
    `tools=[search], mcps={"${key}": agents.RemoteMCP(url="http://localhost", ${keywords})}`,
    `import json\n${defineTool('namespace="docs"')}`,
  );
  expect(ruleIds).toEqual(expected);
});
