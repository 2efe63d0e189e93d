export type Severity = 'error' | 'warning' | 'hint';

export interface Rule {
  readonly severity: Severity;
  /** What the rule catches, in Markdown. docs/rules.md repeats it word for word. */
  readonly explanation: string;
}

const defineError = (explanation: string): Rule => ({ severity: 'error', explanation });
const defineWarning = (explanation: string): Rule => ({ severity: 'warning', explanation });
const defineHint = (explanation: string): Rule => ({ severity: 'hint', explanation });

/**
 * Severities. Error: the SDK rejects the code. Warning: it runs incorrectly. Hint: it runs, with possibly
 * unexpected behaviour.
 */
export const rules = {
  'syntax-error': defineError(
    'A file cannot be parsed or read, so it cannot be checked. The editor omits this error while it shows the last valid tree.',
  ),
  'blank-field': defineError(
    "A subagent's `name`, `description`, `instructions` or `model` is empty or only spaces.",
  ),
  'missing-required-field': defineError(
    'A subagent lacks `name`, `description` or `instructions`, the root lacks `model`, or a connector, an MCP source or a permission rule lacks what it needs.',
  ),
  'unknown-keyword': defineError(
    'A keyword looks like a typo of a known one, the installed SDK lacks it, or an argument is positional. Any other keyword that Agent Tree does not know is a warning, since a newer SDK may accept it.',
  ),
  'repeated-keyword': defineError(
    'A keyword is written in a call, and also comes from a `**` in it. Python rejects the call.',
  ),
  'assigned-to-subagent': defineError(
    'An attribute of a `Subagent` is assigned after construction. They are all read-only.',
  ),
  'assigned-to-frozen': defineError(
    'An attribute of a `Builtins`, a `SubagentPolicy` or a `PermissionPolicy` is assigned after construction.',
  ),
  'undefined-name': defineError(
    "A declaration uses a name that is never defined, is defined only later, or looks like a typo of the SDK's, such as `agents.SubAgent`.",
  ),
  'import-fails': defineError(
    "Importing the file is certain to raise: a `raise` of an error at the top level of a module (an exit counts as intentional), a name that a project module lacks, a circular `from` import, a call that does not fit its function, a key that a dict lacks, a subagent's tuple added to a list, `dataclasses.replace` on an SDK object, a misspelt `Agent`. A missing file, or a module missing from a package of the project, is a warning, since it may be there when the code runs.",
  ),
  'wrong-type': defineError(
    'A value is of a type that the SDK rejects: one tool where a list belongs, an `Agent` among the subagents, a class that was not called, a tool that was, a tuple made by a stray comma, `None` where it does not mean unset.',
  ),
  'root-only-keyword': defineError(
    'A subagent sets something that only the root can, such as `permission_mode` or `environment`.',
  ),
  'output-type-on-subagent': defineError(
    'A subagent sets `output_type`. Its result is always its last answer.',
  ),
  'permission-policy-with-mode': defineError(
    'The root has a `permission_policy` and a `permission_mode` other than `"auto"`.',
  ),
  'invalid-value': defineError(
    'A value is not one that the SDK takes: an unknown `provider`, `permission_mode`, `run_as` or permission decision, an unknown `reasoning_effort` on the root, a timeout of 0, an `auto_compact_threshold` below 10,000 or outside the range for the `context_window`, a tool `namespace` that is reserved or that an MCP source of the same agent uses, `Network.allow()` on a sandbox that cannot enforce it, a `max_depth` below 1.',
  ),
  'duplicate-sibling-name': defineError('Two subagents in one list have the same name.'),
  'duplicate-tool-name': defineError(
    'Two different tools anywhere in one tree have the same name and namespace. Wrapping a function twice with `agents.tool(f)` makes two.',
  ),
  'tool-listed-twice': defineError('One `tools` list holds the same tool twice.'),
  'invalid-tool': defineError(
    "A tool's function has no docstring or `description`, is not at the top of its module, has a parameter that lacks a type that the model can fill or cannot be passed by name, takes its `ToolCallbackContext` other than first and positional-only, or has an `input_schema` and takes any other argument than `args`.",
  ),
  'hook-tools-without-tools': defineError(
    'A subagent has a hook that brings tools, and does not set `tools` itself.',
  ),
  'provider-with-completion': defineError('An agent sets both `provider` and `completion`.'),
  'provider-without-model': defineError('A subagent sets `provider` without `model`.'),
  'completion-model-mismatch': defineError(
    '`model` differs from the model of the `completion` config beside it.',
  ),
  'setting-with-completion': defineError(
    'On the pre-release SDK, an agent sets `temperature` or `reasoning_effort` beside `completion`. Later releases accept both.',
  ),
  'max-iterations-not-positive': defineError('`max_iterations` is 0 or less.'),
  'temperature-out-of-range': defineError('`temperature` is below 0 or above 2.'),
  'temperature-with-anthropic': defineError(
    'An agent sets `temperature`, and its provider, own or inherited, is Anthropic.',
  ),
  'subagents-with-builtin-off': defineError(
    'An agent lists subagents or sets a `subagent_policy` while its `subagents` built-in is off.',
  ),
  'skills-with-builtin-off': defineError('An agent lists skills while its `skills` built-in is off.'),
  'programmatic-off-with-subagents': defineError(
    '`programmatic_tool_calling` is off while the `subagents` built-in, which needs it, is on. Each `Builtins(...)` must also be valid by itself.',
  ),
  'connectors-without-programmatic': defineError(
    'An agent has connectors, own or inherited, while `programmatic_tool_calling` is off.',
  ),
  'sandbox-access-without-sandbox': defineError(
    'A subagent asks for `"files"` or `"full"` access, and the root has no sandbox.',
  ),
  'invalid-sandbox-access': defineError('The access level is not `"none"`, `"files"` or `"full"`.'),
  'skills-without-sandbox': defineError(
    'An agent lists skills, and the root has no sandbox to hold their files.',
  ),
  'duplicate-connector': defineError(
    'One `connectors` list names a connector twice, or holds `all_connectors()` twice.',
  ),
  'mixed-connector-identity': defineError(
    'One `connectors` list mixes connectors that act as the user with ones that act as the deployment.',
  ),

  'deeper-than-max-depth': defineWarning(
    'A subagent is declared deeper than `max_depth`. The SDK accepts the tree, and fails each attempt to start it.',
  ),
  'cannot-start': defineWarning(
    'A subagent passes every check and then cannot start: its built-ins rule out a subagent that it inherits, such as a sibling with skills.',
  ),
  'sandbox-access-above-parent': defineWarning(
    'A subagent has more sandbox access than its parent, or than a sibling that can start it.',
  ),
  'spawn-always-denied': defineWarning(
    'The root has subagents, and its permissions always deny `agents.spawn`.',
  ),
  'permission-matches-no-tool': defineWarning(
    'A permission rule names a tool in the wrong namespace, so it never applies: `"client.search"` for `billing.search`. A pattern that the SDK rejects, such as one without a namespace, is an `invalid-value`.',
  ),
  'unknown-reasoning-effort': defineWarning(
    '`reasoning_effort` is a word that no SDK release takes. On a subagent the SDK does not validate it.',
  ),
  'shared-mutable-global': defineWarning(
    'Tools of different agents share a module global that one of them changes. Once deployed, they may run in different processes.',
  ),
  'past-limit': defineWarning(
    'A value exceeds one of the [analysis limits](reading.md#limits), so it is shown as unknown and is not checked. For a file or a tree that is rejected entirely, it is an error.',
  ),
  'invalid-setting': defineWarning(
    '`pyproject.toml` has an unknown rule id under `ignore`, or a value of the wrong type for `ignore`, `read-only` or `entrypoint`.',
  ),
  'model-deprecated': defineWarning(
    'The account lists the model as deprecated. The fix is its replacement. Only in the editor, with a stored API key.',
  ),
  'model-not-in-account': defineWarning(
    'The account has no model of that name. Only in the editor, with a stored API key.',
  ),
  'model-cannot-call-tools': defineWarning(
    'The model cannot call tools, and an agent that uses it has tools, subagents, MCP servers, connectors or skills. Only in the editor, with a stored API key.',
  ),

  'can-start-siblings': defineHint(
    "A subagent leaves `subagents` unset, so it inherits its parent's list and can start its siblings and itself.",
  ),
  'empty-subagents-not-leaf': defineHint(
    '`subagents=[]` does not make a leaf: the agent can still start copies of itself.',
  ),
  'hooks-replace-inherited': defineHint("`hooks=` drops the parent's hooks, in this agent and below it."),
  'redundant-override': defineHint('An override equals the value that the agent would inherit.'),
} as const satisfies Record<string, Rule>;

export type RuleId = keyof typeof rules;
