/** The signatures of the SDK's constructors, by release. `Agent` and `Subagent` are in the field table. */
import { RUN_AS } from '../read/items';
import { getSdkName, getUnqualifiedName } from '../read/sdk-calls';
import type { ReleaseId } from '../releases';
import { TOOL_ANNOTATIONS } from '../tool-ids';
import type { ValueType } from './value-type';

/** A `name` is a non-empty string, and a `schema` is a Pydantic class. */
export type ParameterType = { orNone?: true; orFalse?: true } & (
  | { kind: 'text' | 'name' | 'namespace' | 'function' | 'schema' | 'uuid' | 'switch' | 'dict' }
  /** Must be positive, unless `range` is set. */
  | { kind: 'number'; integer?: true; range?: readonly [number, number] | 'any' }
  /** `isExtensible`: a later release may accept more choices. */
  | { kind: 'choice'; choices: readonly string[]; isExtensible?: true }
  /** `isLoose`: the SDK only passes it to `tuple()`, which also accepts strings and dicts. */
  | { kind: 'list'; of: ValueType; isLoose?: true }
  | { kind: 'object'; type: ValueType; acceptsDict?: true }
);

export interface Signature {
  name: string;
  /** All accepted keywords. Undefined for the classes in the field table. */
  keywords?: readonly string[];
  /** The only parameter that may be passed positionally. */
  positional?: string;
  required?: readonly string[];
  parameterTypes?: Readonly<Record<string, ParameterType>>;
  /** Ignores unknown keywords, and also accepts its keywords in camel case. */
  isLenient?: true;
}

const splitWords = (text: string) => text.split(/\s+/);
const allowNone = (type: ParameterType): ParameterType => ({ ...type, orNone: true });
const NAME: ParameterType = { kind: 'name' };
const TEXT: ParameterType = { kind: 'text' };
const TEXT_LIST: ParameterType = { kind: 'list', of: 'str' };
const BOOLEAN: ParameterType = { kind: 'switch' };
const DICT: ParameterType = { kind: 'dict' };
const SCHEMA: ParameterType = { kind: 'schema' };
const POSITIVE: ParameterType = { kind: 'number' };
const COUNT: ParameterType = { kind: 'number', integer: true };
const createLooseListType = (of: ValueType): ParameterType => ({ kind: 'list', of, isLoose: true });
const DECISION: ParameterType = { kind: 'choice', choices: ['allow', 'deny', 'ask'] };
const MODEL_ACCESS: ParameterType = { kind: 'choice', choices: ['direct', 'programmatic', 'both'] };
const SHELL: ParameterType = { kind: 'choice', choices: ['bash', 'sh'], isExtensible: true, orNone: true };

const SANDBOX_KEYWORDS = 'hooks access default_exec_timeout_seconds';
const CONTAINER_KEYWORDS = `${SANDBOX_KEYWORDS} image supports_background_processes setup_script setup_script_timeout_seconds`;
const HOOK_TYPES = { hooks: createLooseListType('SandboxHook') };
const LOCAL_SANDBOX_TYPES = { ...HOOK_TYPES, shell: SHELL, default_exec_timeout_seconds: allowNone(COUNT) };
const COMPLETION_KEYWORDS = 'type model api_key_env_var base_url response_format retry';
const CONFIG_TYPES = {
  model: TEXT,
  api_key_env_var: TEXT,
  base_url: allowNone(TEXT),
  response_format: allowNone(DICT),
};
const SAMPLING_TYPES = {
  ...CONFIG_TYPES,
  reasoning_effort: allowNone(TEXT),
  // Its range has a rule of its own.
  temperature: allowNone({ kind: 'number', range: 'any' }),
};
const CONNECTOR_KEYWORDS = 'run_as auto_auth credentials_name allow_mcp_ui';
const RUNS_AS: ParameterType = { kind: 'choice', choices: RUN_AS, orNone: true };
const AUTH_TYPES = { auto_auth: BOOLEAN, allow_mcp_ui: BOOLEAN };
const CONNECTOR_TYPES = { ...AUTH_TYPES, run_as: RUNS_AS, credentials_name: allowNone(TEXT) };
const TOOL_OPTIONS = splitWords(`name description input_schema model_access result_schema ctx_schema ctx
  snapshot_type snapshot_schema`);
const TOOL = {
  keywords: ['handler', ...TOOL_OPTIONS],
  parameterTypes: {
    handler: allowNone({ kind: 'function' }),
    name: allowNone(NAME),
    description: allowNone(TEXT),
    input_schema: allowNone(SCHEMA),
    result_schema: { ...allowNone(SCHEMA), orFalse: true as const },
    model_access: allowNone(MODEL_ACCESS),
  },
};

type SignatureSpec = Omit<Signature, 'name'>;

const RC11_SPECS = {
  Harness: {},
  Builtins: {},
  SubagentPolicy: {},
  ProgrammaticToolCallingConfig: { keywords: ['sleep'], parameterTypes: { sleep: BOOLEAN } },
  Hook: { keywords: ['tools'], parameterTypes: { tools: createLooseListType('tool') } },
  tool: { ...TOOL, keywords: TOOL_OPTIONS, positional: 'handler' },
  Tool: { ...TOOL, required: ['handler'] },
  ToolDefinition: { ...TOOL, required: ['handler'] },
  ClientToolDefinition: {
    keywords: splitWords('name description input_schema model_access output_schema handler'),
    parameterTypes: {
      name: NAME,
      description: TEXT,
      input_schema: SCHEMA,
      output_schema: allowNone(SCHEMA),
      model_access: allowNone(MODEL_ACCESS),
    },
  },
  connector: {
    keywords: splitWords(`name ${CONNECTOR_KEYWORDS}`),
    positional: 'name',
    required: ['name'],
    parameterTypes: { ...CONNECTOR_TYPES, name: NAME },
  },
  Connector: {
    keywords: splitWords(`connector_name ${CONNECTOR_KEYWORDS}`),
    positional: 'connector_name',
    required: ['connector_name'],
    parameterTypes: CONNECTOR_TYPES,
  },
  all_connectors: {
    keywords: splitWords('exclude max_connectors auto_auth allow_mcp_ui'),
    parameterTypes: { ...AUTH_TYPES, exclude: createLooseListType('str'), max_connectors: allowNone(COUNT) },
  },
  RemoteMCP: {
    keywords: splitWords(`url transport id name namespace auth_header_env_vars model_access disabled_tools
      startup_timeout_seconds tool_timeout_seconds`),
    required: ['url'],
    parameterTypes: {
      url: NAME,
      id: allowNone(NAME),
      name: allowNone(NAME),
      namespace: allowNone(NAME),
      auth_header_env_vars: DICT,
      transport: { kind: 'choice', choices: ['http'], isExtensible: true },
      model_access: MODEL_ACCESS,
      disabled_tools: TEXT_LIST,
      startup_timeout_seconds: POSITIVE,
      tool_timeout_seconds: POSITIVE,
    },
    isLenient: true,
  },
  RegistrySkill: {
    keywords: ['id', 'version'],
    required: ['id'],
    parameterTypes: { id: { kind: 'uuid' }, version: allowNone(COUNT) },
  },
  SandboxWorkspaceSkills: {
    keywords: ['root', 'dirs'],
    parameterTypes: { root: allowNone(TEXT), dirs: TEXT_LIST },
  },
  PermissionPolicy: {
    keywords: ['default', 'rules'],
    required: ['default'],
    parameterTypes: { default: DECISION, rules: { kind: 'list', of: 'PermissionRule' } },
  },
  PermissionRule: {
    keywords: splitWords('tools decision allowlist denylist sensitive'),
    required: ['tools', 'decision'],
    parameterTypes: {
      tools: TEXT_LIST,
      decision: DECISION,
      allowlist: TEXT_LIST,
      denylist: TEXT_LIST,
      sensitive: TEXT_LIST,
    },
  },
  NoSandbox: { keywords: ['hooks'], parameterTypes: HOOK_TYPES },
  BashkitSandbox: {
    keywords: splitWords('hooks access instance_id network'),
    parameterTypes: { ...HOOK_TYPES, network: allowNone({ kind: 'object', type: 'BashkitNetwork' }) },
  },
  BashkitNetwork: {
    keywords: splitWords('allow allow_all block_private_ips credentials'),
    parameterTypes: { allow: TEXT_LIST, allow_all: BOOLEAN, block_private_ips: BOOLEAN },
  },
  DangerousLocalSandbox: {
    keywords: splitWords(`${SANDBOX_KEYWORDS} shell`),
    parameterTypes: LOCAL_SANDBOX_TYPES,
  },
  LocalDockerSandbox: {
    keywords: splitWords(`${CONTAINER_KEYWORDS} shell`),
    parameterTypes: {
      ...LOCAL_SANDBOX_TYPES,
      image: allowNone(TEXT),
      setup_script: allowNone(TEXT),
      setup_script_timeout_seconds: allowNone(COUNT),
    },
  },
  MistralSandbox: {
    keywords:
      splitWords(`${CONTAINER_KEYWORDS} instance_type region name_prefix ttl_seconds idle_timeout_seconds privileged
      docker_daemon_enabled docker_daemon_network_mode enable_light_sleep readiness_max_retries
      readiness_interval_seconds readiness_probe_timeout_seconds wait_ready_timeout_seconds enable_mesh egress
      pre_provisioned_sandbox_id sandbox_proxy`),
    parameterTypes: { ...HOOK_TYPES, egress: allowNone({ kind: 'object', type: 'EgressPolicy' }) },
  },
  EgressPolicy: {
    keywords: ['mode', 'allow_cidrs'],
    parameterTypes: {
      mode: { kind: 'choice', choices: ['block_all', 'allow_all', 'custom'], isExtensible: true },
      allow_cidrs: TEXT_LIST,
    },
  },
  MistralCompletionConfig: {
    keywords:
      splitWords(`${COMPLETION_KEYWORDS} prompt_cache_key affinity_id reasoning_effort api_timeout max_tokens
      temperature top_p`),
    parameterTypes: {
      ...SAMPLING_TYPES,
      prompt_cache_key: allowNone(TEXT),
      api_timeout: allowNone(POSITIVE),
      max_tokens: allowNone(COUNT),
      top_p: allowNone({ kind: 'number', range: [0, 1] }),
    },
  },
  OpenAICompletionConfig: {
    keywords: splitWords(`${COMPLETION_KEYWORDS} reasoning_effort timeout temperature`),
    parameterTypes: { ...SAMPLING_TYPES, timeout: POSITIVE },
  },
  AnthropicCompletionConfig: {
    keywords: splitWords(`${COMPLETION_KEYWORDS} max_tokens thinking`),
    parameterTypes: {
      ...CONFIG_TYPES,
      max_tokens: COUNT,
      thinking: { kind: 'choice', choices: splitWords('off low medium high max'), isExtensible: true },
    },
  },
} satisfies Record<string, SignatureSpec>;

/** `spec` with additional `keywords`, and with `parameterTypes` overriding its own. */
function extendSpec(
  spec: SignatureSpec,
  keywords: string,
  parameterTypes: SignatureSpec['parameterTypes'] = {},
): SignatureSpec {
  return {
    ...spec,
    keywords: [...(spec.keywords ?? []), ...splitWords(keywords)],
    parameterTypes: { ...spec.parameterTypes, ...parameterTypes },
  };
}

const omitKeyword = (spec: SignatureSpec, omitted: string): SignatureSpec => ({
  ...spec,
  keywords: spec.keywords?.filter((keyword) => keyword !== omitted),
});

const PYTHON_TOOL_OPTIONS = splitWords(
  'name namespace description input_schema output_schema model_access result_schema annotations',
);
const PYTHON_TOOL_TYPES: SignatureSpec['parameterTypes'] = {
  ...TOOL.parameterTypes,
  namespace: { kind: 'namespace' },
  output_schema: allowNone(SCHEMA),
  annotations: allowNone({ kind: 'object', type: 'ToolAnnotations', acceptsDict: true }),
};
const NETWORK_KEYWORDS = 'network header_bindings';
const NETWORK_TYPES: SignatureSpec['parameterTypes'] = {
  network: { kind: 'object', type: 'Network', orNone: true, orFalse: true, acceptsDict: true },
  header_bindings: createLooseListType('header-binding'),
};
const MODEL_CAPABILITY_KEYWORDS = 'context_window max_output_tokens input_modalities max_images';
const TOP_P = { top_p: RC11_SPECS.MistralCompletionConfig.parameterTypes.top_p };

const { Tool, ToolDefinition, ClientToolDefinition, BashkitNetwork, ...SHARED_SPECS } = RC11_SPECS;

/** From the source of SDK 1.1, and for the completion configs from runtime 0.1.56. */
const DOCUMENTED_SPECS: Record<string, SignatureSpec> = {
  ...SHARED_SPECS,
  tool: { keywords: PYTHON_TOOL_OPTIONS, parameterTypes: PYTHON_TOOL_TYPES, positional: 'handler' },
  PythonTool: {
    keywords: ['handler', ...PYTHON_TOOL_OPTIONS],
    parameterTypes: PYTHON_TOOL_TYPES,
    required: ['handler'],
  },
  ToolAnnotations: { keywords: TOOL_ANNOTATIONS },
  RemoteMCP: {
    keywords: omitKeyword(SHARED_SPECS.RemoteMCP, 'transport').keywords,
    required: ['url'],
    parameterTypes: {
      ...Object.fromEntries(
        Object.entries<ParameterType>(SHARED_SPECS.RemoteMCP.parameterTypes).map(([keyword, type]) => [
          keyword,
          allowNone(type),
        ]),
      ),
      url: NAME,
    },
  },
  BashkitSandbox: extendSpec(SHARED_SPECS.BashkitSandbox, 'header_bindings block_private_ips', NETWORK_TYPES),
  DangerousLocalSandbox: extendSpec(
    SHARED_SPECS.DangerousLocalSandbox,
    `${NETWORK_KEYWORDS} workspace delete_on_cleanup`,
    NETWORK_TYPES,
  ),
  LocalDockerSandbox: extendSpec(SHARED_SPECS.LocalDockerSandbox, NETWORK_KEYWORDS, NETWORK_TYPES),
  MistralSandbox: extendSpec(
    omitKeyword(SHARED_SPECS.MistralSandbox, 'sandbox_proxy'),
    NETWORK_KEYWORDS,
    NETWORK_TYPES,
  ),
  MistralCompletionConfig: extendSpec(
    SHARED_SPECS.MistralCompletionConfig,
    `${MODEL_CAPABILITY_KEYWORDS} bypass_guardrails`,
    {
      api_key_env_var: allowNone(TEXT),
    },
  ),
  OpenAICompletionConfig: extendSpec(
    SHARED_SPECS.OpenAICompletionConfig,
    `${MODEL_CAPABILITY_KEYWORDS} prompt_cache_key max_tokens top_p tool_result_images reasoning_field`,
    { ...TOP_P, max_tokens: allowNone(COUNT) },
  ),
  AnthropicCompletionConfig: extendSpec(
    SHARED_SPECS.AnthropicCompletionConfig,
    `${MODEL_CAPABILITY_KEYWORDS} top_p cache_ttl`,
    {
      ...TOP_P,
      max_tokens: allowNone(COUNT),
      thinking: allowNone(TEXT),
    },
  ),
};

const indexSpecs = (specs: Record<string, SignatureSpec>) =>
  new Map(Object.entries(specs).map(([name, spec]) => [name, { name, ...spec }]));

export const SIGNATURES: Readonly<Record<ReleaseId, ReadonlyMap<string, Signature>>> = {
  documented: indexSpecs(DOCUMENTED_SPECS),
  rc11: indexSpecs(RC11_SPECS),
};

/** The completion configs are imported from the runtime, not from the SDK. */
export function getSignature(dottedName: string, release: ReleaseId): Signature | undefined {
  const isConfig = dottedName.endsWith('CompletionConfig') && dottedName.startsWith('mistralai.vibe.');
  return SIGNATURES[release].get(isConfig ? getUnqualifiedName(dottedName) : (getSdkName(dottedName) ?? ''));
}
