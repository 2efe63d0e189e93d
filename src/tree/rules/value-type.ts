/** Rules compare the keys, which are type codes. The labels appear only in messages. */
const TYPE_LABELS = {
  none: 'None',
  bool: 'True or False',
  number: 'a number',
  str: 'text',
  path: 'a path',
  list: 'a list',
  tuple: 'a tuple',
  set: 'a set',
  dict: 'a dict',
  module: 'a module',
  function: 'a function',
  class: 'a class',
  object: 'an object',
  enum: 'an enum',
  'enum-member': 'an enum member',
  'builtin-class': 'a built-in type',
  'pydantic-class': 'a Pydantic class',
  'non-pydantic-class': 'a class of another kind',
  tool: 'a tool',
  'tool-result': 'the result of calling one',
  'tool-decorator': 'agents.tool without a function',
  connector: 'a connector',
  hook: 'a hook',
  'mcp-source': 'an MCP source',
  skill: 'a skill',
  sandbox: 'a sandbox',
  'completion-config': 'a completion config',
  'header-binding': 'a header binding',
  Subagent: 'a Subagent',
  Harness: 'a Harness',
  Builtins: 'a Builtins',
  SubagentPolicy: 'a SubagentPolicy',
  PermissionPolicy: 'a PermissionPolicy',
  PermissionRule: 'a PermissionRule',
  BashkitNetwork: 'a BashkitNetwork',
  ToolAnnotations: 'a ToolAnnotations',
  Network: 'a Network',
  SandboxHook: 'a SandboxHook',
  Agent: 'an Agent',
  EgressPolicy: 'an EgressPolicy',
};

export type ValueType = keyof typeof TYPE_LABELS;

export function formatType(type: ValueType): string {
  return TYPE_LABELS[type];
}

/** For example, `tools must be a list, not text.` */
export function formatTypeMismatch(subject: string, expected: ValueType, actual: ValueType): string {
  return `${subject} must be ${formatType(expected)}, not ${formatType(actual)}.`;
}
