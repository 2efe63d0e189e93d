/** The table of the SDK's fields, used for extraction, inheritance, display and editing. */

export const FIELD_GROUPS = [
  'identity',
  'model',
  'limits',
  'capabilities',
  'builtins',
  'sandbox',
  'tree',
] as const;
export type FieldGroup = (typeof FIELD_GROUPS)[number];

export type FieldType =
  | { kind: 'text'; multiline?: true }
  | { kind: 'choice'; choices: readonly string[] }
  /** `above` is an exclusive bound. */
  | { kind: 'number'; integer?: true; min?: number; above?: number; max?: number }
  | { kind: 'switch' }
  | { kind: 'list'; of: ItemKind; empty: '[]' | '{}' }
  /** Any Python object; `choices` are the SDK's own classes for it. */
  | { kind: 'object'; choices?: readonly string[] };

export type ItemKind = 'tool' | 'hook' | 'mcp' | 'connector' | 'skill' | 'subagent';

type Inheritance =
  /** Never inherited. */
  | 'own'
  /** Inherited unless set. A value replaces the inherited one entirely. */
  | 'replace'
  /** Like `replace`, but setting `provider` or `completion` resets all model fields. */
  | 'model'
  /** One keyword of `Builtins(...)`, replaced without touching the others. */
  | 'merge'
  /** Always the root's. */
  | 'root';

/** The keywords that lead to a field, from the declaration inward: `['harness', 'tools']`. */
export type KeywordPath = readonly [string, ...string[]];

interface FieldSpec {
  group: FieldGroup;
  type: FieldType;
  /** The value when no agent sets the field. A list defaults to empty. */
  default?: string | number | boolean;
  /** The label for a null value, where "none" would be misleading. */
  unsetLabel?: string;
  inheritance: Inheritance;
  /** Not a keyword of `Subagent`. */
  rootOnly?: true;
  requiredOn?: readonly ('agent' | 'subagent')[];
  /** The built-in without which an inherited value is dropped. */
  requiredBuiltin?: 'builtins.skills' | 'builtins.subagents';
  /** The keyword path on a root, if it differs from the id. `null`: the API variant lacks the field. */
  documented?: KeywordPath;
  rc11?: KeywordPath | null;
  help: string;
}

const createListType = (of: ItemKind) => ({ kind: 'list', of, empty: of === 'mcp' ? '{}' : '[]' }) as const;
const createChoiceType = (...choices: string[]) => ({ kind: 'choice', choices }) as const;
const TREE_WIDE_SPEC = { group: 'tree', inheritance: 'root', rootOnly: true } as const;
const CAPABILITY_SPEC = { group: 'capabilities', inheritance: 'replace' } as const;
const BUILTIN_SPEC = { group: 'builtins', type: { kind: 'switch' }, inheritance: 'merge' } as const;

const FIELD_SPECS = {
  name: {
    group: 'identity',
    type: { kind: 'text' },
    default: 'default_agent',
    inheritance: 'own',
    requiredOn: ['subagent'],
    help: 'What the parent calls it when starting it. Siblings need different names.',
  },
  description: {
    group: 'identity',
    type: { kind: 'text' },
    inheritance: 'own',
    requiredOn: ['subagent'],
    help: "What the parent's model reads to decide when to delegate to it.",
  },
  instructions: {
    group: 'identity',
    type: { kind: 'text', multiline: true },
    inheritance: 'own',
    requiredOn: ['subagent'],
    help: "Its system prompt, never inherited. A subagent starts with these and its task message alone, unless the parent's model forks its conversation into it, so have the parent put all that is needed in the task.",
  },
  model: {
    group: 'model',
    type: { kind: 'text' },
    inheritance: 'model',
    requiredOn: ['agent'],
    help: 'The model that it calls. Setting this alone keeps the inherited temperature and reasoning effort.',
  },
  provider: {
    group: 'model',
    type: createChoiceType('mistral', 'openai', 'anthropic'),
    default: 'mistral',
    inheritance: 'model',
    help: 'Who serves the model. Setting it needs a model too, and drops the inherited temperature and reasoning effort.',
  },
  completion: {
    group: 'model',
    type: { kind: 'object' },
    inheritance: 'model',
    help: 'A whole provider configuration, in place of provider. It replaces every inherited model setting. A temperature or reasoning effort set on the same agent replaces its own.',
  },
  reasoning_effort: {
    group: 'model',
    // The pre-release takes none to xhigh, later releases off to max.
    type: createChoiceType('off', 'none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'),
    unsetLabel: "model's default",
    inheritance: 'model',
    help: 'How much the model thinks before it answers.',
  },
  temperature: {
    group: 'model',
    type: { kind: 'number', min: 0, max: 2 },
    unsetLabel: "model's default",
    inheritance: 'model',
    help: 'How varied the answers are, from 0 to 2. The anthropic provider takes none.',
  },
  max_iterations: {
    group: 'limits',
    type: { kind: 'number', integer: true, min: 1 },
    unsetLabel: 'no limit',
    inheritance: 'replace',
    help: 'The most model calls in one turn.',
  },
  first_output_timeout_seconds: {
    group: 'limits',
    type: { kind: 'number', above: 0 },
    unsetLabel: "SDK's default",
    inheritance: 'replace',
    help: "How long to wait for a model call's first output. The default is 720 seconds.",
  },
  auto_compact_threshold: {
    group: 'limits',
    type: { kind: 'number', integer: true, min: 10_000 },
    unsetLabel: "model's default",
    inheritance: 'replace',
    help: "The size in tokens at which the conversation is summarised. The minimum is 10,000 to 50,000, by the model's context window. Only the pre-release SDK can disable compaction, with 0, its default.",
  },
  tools: {
    ...CAPABILITY_SPEC,
    type: createListType('tool'),
    rc11: ['harness', 'tools'],
    help: "Python functions that the model can call. A list replaces the parent's, and [] clears it. A tool's id is NAMESPACE.NAME, by default client.NAME, and is shared by the whole tree. Locally all tools run in one process; once deployed a subagent may run in another, so keep shared state in the sandbox or in outside storage.",
  },
  hooks: {
    ...CAPABILITY_SPEC,
    type: createListType('hook'),
    rc11: ['harness', 'hooks'],
    help: "Code that runs around turns, model calls and tool calls. A list replaces the parent's here and below, and [] clears it.",
  },
  mcps: {
    ...CAPABILITY_SPEC,
    type: createListType('mcp'),
    rc11: ['harness', 'mcps'],
    help: "MCP servers, by key. A dict replaces the parent's, and {} clears it.",
  },
  connectors: {
    ...CAPABILITY_SPEC,
    type: createListType('connector'),
    rc11: ['harness', 'connectors'],
    help: 'Services reached through Mistral. A list replaces the parent\'s, and [] leaves none. With all_connectors() or the default run_as="auto", the agent acts as the user who started the root.',
  },
  skills: {
    ...CAPABILITY_SPEC,
    type: createListType('skill'),
    requiredBuiltin: 'builtins.skills',
    rc11: ['harness', 'skills'],
    help: "Instructions and files that the model loads when it needs them. A list replaces the parent's, and [] clears it.",
  },
  subagents: {
    ...CAPABILITY_SPEC,
    type: createListType('subagent'),
    requiredBuiltin: 'builtins.subagents',
    help: "The agents that it can start; each one's result comes back to it. Left unset, it inherits the parent's list, so it can start its siblings and itself. With [] it can still start ad-hoc copies of itself.",
  },
  'builtins.skills': {
    ...BUILTIN_SPEC,
    default: true,
    help: 'The skill tool. Turning it off drops the inherited skills.',
  },
  'builtins.subagents': {
    ...BUILTIN_SPEC,
    default: true,
    help: 'Starting subagents, ad-hoc ones too. Turning it off drops the inherited subagents and makes a true leaf.',
  },
  'builtins.programmatic_tool_calling': {
    ...BUILTIN_SPEC,
    default: true,
    help: 'Calling tools from small programs. Subagents and connectors need it.',
  },
  'builtins.background_processes': {
    ...BUILTIN_SPEC,
    unsetLabel: 'automatic',
    help: 'Long-running processes. Automatic means on when the sandbox supports them and access is full.',
  },
  environment: {
    ...TREE_WIDE_SPEC,
    group: 'sandbox',
    type: {
      kind: 'object',
      choices: [
        'NoSandbox',
        'BashkitSandbox',
        'MistralSandbox',
        'LocalDockerSandbox',
        'DangerousLocalSandbox',
      ],
    },
    unsetLabel: 'no sandbox',
    rc11: ['harness', 'sandbox'],
    help: "The sandbox: always the root's, and shared by the whole tree. It opens no connection unless network= allows it; header_bindings= adds credentials to those connections.",
  },
  sandbox_access: {
    group: 'sandbox',
    type: createChoiceType('none', 'files', 'full'),
    default: 'none',
    inheritance: 'replace',
    documented: ['environment', 'access'],
    rc11: ['harness', 'sandbox', 'access'],
    help: "What it may do in the shared sandbox: nothing, use files, or also run commands. The root's is access= on its sandbox, full when left out.",
  },
  permission_mode: {
    ...TREE_WIDE_SPEC,
    type: createChoiceType('auto', 'ask', 'deny'),
    default: 'auto',
    help: "Whether tool calls go ahead, wait for approval or are refused. Always the root's.",
  },
  permission_policy: {
    ...TREE_WIDE_SPEC,
    type: { kind: 'object', choices: ['PermissionPolicy'] },
    help: "Rules that allow, ask about or deny each tool, in place of the mode. Always the root's.",
  },
  guardrails: {
    ...TREE_WIDE_SPEC,
    type: createListType('hook'),
    rc11: ['harness', 'guardrails'],
    help: 'Hooks that fire in every agent of the tree, whatever its own hooks are.',
  },
  'subagent_policy.max_depth': {
    ...TREE_WIDE_SPEC,
    type: { kind: 'number', integer: true, min: 1 },
    default: 2,
    help: 'How many levels of subagents can run below the root. Deeper ones can be declared, but not started.',
  },
  'subagent_policy.concurrent_child_turn_limit': {
    ...TREE_WIDE_SPEC,
    type: { kind: 'number', integer: true, min: 1 },
    default: 10,
    help: 'How many subagents can work at once.',
  },
  'subagent_policy.idle_message_starts': {
    ...TREE_WIDE_SPEC,
    type: createChoiceType('direct_children', 'none'),
    default: 'direct_children',
    help: 'Whether a message to an idle child starts a new turn of it.',
  },
  output_type: {
    ...TREE_WIDE_SPEC,
    type: { kind: 'object' },
    inheritance: 'own',
    rc11: ['response_format'],
    help: "The type of the root's result. A subagent has none: its result is its last answer.",
  },
  tool_errors: {
    ...TREE_WIDE_SPEC,
    type: createChoiceType('hide', 'show', 'raise'),
    default: 'hide',
    rc11: null,
    help: "When a tool raises anything but ToolError, the model reads a generic message (hide) or the exception (show), or the turn fails (raise). Always the root's.",
  },
  secrets: {
    ...TREE_WIDE_SPEC,
    type: { kind: 'object' },
    rc11: null,
    help: 'The secrets that the agent declares. Set on the root.',
  },
  redaction: {
    ...TREE_WIDE_SPEC,
    type: { kind: 'object' },
    unsetLabel: "SDK's default",
    rc11: null,
    help: 'What the SDK redacts. Set on the root.',
  },
} as const satisfies Record<string, FieldSpec>;

export type FieldId = keyof typeof FIELD_SPECS;

export interface FieldDefinition extends FieldSpec {
  id: FieldId;
}

export const FIELDS: readonly FieldDefinition[] = Object.entries<FieldSpec>(FIELD_SPECS).map(
  ([id, spec]) => ({
    ...spec,
    id: id as FieldId,
  }),
);

export const FIELD = Object.fromEntries(FIELDS.map((field) => [field.id, field])) as Record<
  FieldId,
  FieldDefinition
>;

export function isFieldId(text: string): text is FieldId {
  return Object.hasOwn(FIELD_SPECS, text);
}

/** Maps a keyword to the SDK class whose keywords are nested fields. */
export const CONTAINERS: Readonly<Record<string, string>> = {
  harness: 'Harness',
  builtins: 'Builtins',
  subagent_policy: 'SubagentPolicy',
};

/** A root has one form per API variant. A subagent has the same form in both. */
export type DeclarationForm = 'documented' | 'rc11' | 'subagent';

/** The keyword path of `field` in `form`, or undefined if `form` does not support it. */
export function getKeywordPath(field: FieldDefinition, form: DeclarationForm): KeywordPath | undefined {
  const defaultPath = field.id.split('.') as [string, ...string[]];
  if (form === 'subagent') return field.rootOnly ? undefined : defaultPath;
  const variantPath = field[form];
  return variantPath === null ? undefined : (variantPath ?? defaultPath);
}
