/** Resolves one node's fields from its declared fields and those that it inherits. */
import { FIELD, FIELDS, type FieldDefinition, type FieldId } from './fields';
import type { SourceSpan, TreeNode, TreeValue, UnknownFieldValue } from './model';
import type { Release } from './releases';
import { createScalar, getListItems, getScalar, isSameValue, omitBranches } from './values';

/** `unknown`: the defining agent cannot be determined, for example under an unknown `**kwargs`. */
export type FieldState = 'default' | 'set' | 'inherited' | 'overridden' | 'cleared' | 'dropped' | 'unknown';

export interface ResolvedField {
  value: TreeValue;
  state: FieldState;
  /** The path of the node that defines the value; null for a default. */
  from: string | null;
  /** The keyword that defines the value. */
  span?: SourceSpan;
  /** The inherited field, when `state` is overridden, cleared or dropped. */
  replaced?: ResolvedField;
  /** The field that dropped this one, or the `completion` that contains its value. */
  cause?: FieldId;
}

export type ResolvedFields = Readonly<Record<FieldId, ResolvedField>>;
type MutableFields = Record<FieldId, ResolvedField>;

export const MODEL_FIELDS = FIELDS.filter((field) => field.inheritance === 'model');
const DROPPABLE_FIELDS = FIELDS.filter((field) => field.requiredBuiltin);

function createFields(createField: (field: FieldDefinition) => ResolvedField): MutableFields {
  return Object.fromEntries(FIELDS.map((field) => [field.id, createField(field)])) as MutableFields;
}

const DEFAULTS: ResolvedFields = createFields((field) => ({
  value: field.type.kind === 'list' ? { kind: 'list', items: [] } : createScalar(field.default ?? null),
  state: 'default',
  from: null,
}));

/** The default fields of a root on `release`. */
export function getRootDefaults(release: Release): ResolvedFields {
  if (!release.canDisableCompaction) return DEFAULTS;
  return {
    ...DEFAULTS,
    auto_compact_threshold: { ...DEFAULTS.auto_compact_threshold, value: createScalar(0) },
  };
}

/** The initial fields of an unattached subagent, whose parent is unknown. */
export const UNATTACHED_DEFAULTS: ResolvedFields = createFields((field) =>
  field.inheritance === 'own'
    ? DEFAULTS[field.id]
    : {
        value: { kind: 'unknown', expression: "the parent's", reason: 'no tree uses this subagent yet' },
        state: 'unknown',
        from: null,
      },
);

/** The fields of a child that declares none. */
export function getInheritableFields(fields: ResolvedFields): ResolvedFields {
  const inheritable = { ...fields };
  for (const { id, inheritance } of FIELDS) {
    const { value, state, from, span } = fields[id];
    if (inheritance === 'own') inheritable[id] = DEFAULTS[id];
    else if (from !== null && state !== 'inherited')
      inheritable[id] = { value, state: 'inherited', from, span };
  }
  return inheritable;
}

/** The value that `node` declares for field `id`. A `None` that the SDK ignores gives undefined. */
export function getDeclaredValue(node: TreeNode, id: FieldId): TreeValue | undefined {
  const value = node.declaredFields[id]?.value;
  return getScalar(value) === null && FIELD[id].inheritance !== 'merge' ? undefined : value;
}

export function resolveNodeFields(
  node: TreeNode,
  inherited: ResolvedFields,
  release: Release,
): ResolvedFields {
  const fields = { ...inherited };
  const context = { node, inherited, fields, release };
  for (const id of Object.keys(node.declaredFields) as FieldId[]) {
    const value = getDeclaredValue(node, id);
    if (value) setField(context, id, value);
  }
  applyModelSettings(context);
  for (const field of DROPPABLE_FIELDS) applyBuiltin(context, field);
  if (node.kind === 'agent') applySandbox(context);
  addHookTools(context);
  if (node.unknown) applyUnknownKeywords(context, node.unknown.value, node.unknown.span);
  applyReasoningAlias(context);
  return fields;
}

interface InheritanceContext {
  node: TreeNode;
  inherited: ResolvedFields;
  fields: MutableFields;
  release: Release;
}

function setField(
  { node, inherited, fields }: InheritanceContext,
  id: FieldId,
  value: TreeValue,
  cause?: FieldId,
): void {
  const span = node.declaredFields[cause ?? id]?.keyword;
  if (node.declaredFields[id]?.uncertain) {
    fields[id] = { value, state: 'unknown', from: node.path, span };
  } else if (node.path === '' || FIELD[id].inheritance === 'own') {
    fields[id] = { value, state: 'set', from: node.path, span, cause };
  } else {
    const state = value.kind === 'list' && value.items.length === 0 ? 'cleared' : 'overridden';
    fields[id] = { value, state, from: node.path, span, replaced: inherited[id], cause };
  }
}

function dropField(
  { node, inherited, fields }: InheritanceContext,
  id: FieldId,
  cause: FieldId,
  value = DEFAULTS[id].value,
): void {
  if (isSameValue(inherited[id].value, value)) return;
  fields[id] =
    node.kind === 'agent'
      ? { value, state: 'default', from: null }
      : {
          value,
          state: 'dropped',
          from: node.path,
          span: node.declaredFields[cause]?.keyword,
          replaced: inherited[id],
          cause,
        };
}

/** Marks field `id` as unknown, because it depends on `cause`, whose value is unknown. */
function invalidateField(
  { node, fields }: InheritanceContext,
  id: FieldId,
  cause: FieldId,
  value: UnknownFieldValue,
): void {
  const span = node.declaredFields[cause]?.keyword;
  fields[id] = {
    value: omitBranches(value),
    state: 'unknown',
    from: node.path,
    span,
    cause,
  };
}

function applyModelSettings(context: InheritanceContext): void {
  const { node, inherited } = context;
  const cause = getDeclaredValue(node, 'completion') ? 'completion' : 'provider';
  const reset = getDeclaredValue(node, cause);
  if (!reset) return;
  for (const { id } of MODEL_FIELDS) {
    if (getDeclaredValue(node, id)) continue;
    if (cause === 'completion') applyCompletion(context, id, reset);
    // An unknown provider may be None, which would keep the inherited values.
    else if (reset.kind !== 'unknown') dropField(context, id, cause);
    else if (getScalar(inherited[id].value) !== null) invalidateField(context, id, cause, reset);
  }
}

function applyReasoningAlias(context: InheritanceContext): void {
  const { node, fields } = context;
  const aliases = context.release.reasoningAliases;
  const effort = aliases.names.get(String(getScalar(getDeclaredValue(node, 'reasoning_effort'))));
  if (!effort) return;
  const provider = fields.provider.value;
  if (!aliases.provider || getScalar(provider) === aliases.provider) {
    setField(context, 'reasoning_effort', createScalar(effort));
  } else if (provider.kind === 'unknown' && fields.provider.from !== null) {
    setField(context, 'reasoning_effort', { ...provider, branches: undefined });
  }
}

function applyCompletion(context: InheritanceContext, id: FieldId, completion: TreeValue): void {
  if (completion.kind === 'unknown') invalidateField(context, id, 'completion', completion);
  if (completion.kind !== 'object') return;
  const { fields, rest } = completion;
  const value =
    id === 'provider' ? fields.type : (fields[id] ?? (id === 'reasoning_effort' && fields.thinking));
  if (value && getScalar(value) !== null) setField(context, id, value, 'completion');
  else if (rest) invalidateField(context, id, 'completion', rest);
  else if (id === 'reasoning_effort' && getScalar(fields.type) === 'anthropic') {
    dropField(context, id, 'completion', createScalar(context.release.defaultAnthropicThinking));
  } else dropField(context, id, 'completion');
}

function applyBuiltin(context: InheritanceContext, { id, requiredBuiltin }: FieldDefinition): void {
  const { node, inherited, fields } = context;
  if (
    !requiredBuiltin ||
    node.kind === 'agent' ||
    getDeclaredValue(node, id) ||
    !node.declaredFields[requiredBuiltin]
  )
    return;
  const enabled = fields[requiredBuiltin].value;
  if (getScalar(enabled) === false) dropField(context, id, requiredBuiltin);
  else if (enabled.kind === 'unknown' && !isSameValue(inherited[id].value, DEFAULTS[id].value)) {
    invalidateField(context, id, requiredBuiltin, enabled);
  }
}

function applySandbox({ node, fields }: InheritanceContext): void {
  const sandbox = fields.environment.value;
  if (
    sandbox.kind === 'object' &&
    sandbox.type !== 'NoSandbox' &&
    !getDeclaredValue(node, 'sandbox_access')
  ) {
    fields.sandbox_access = { value: createScalar('full'), state: 'default', from: null };
  }
}

function addHookTools({ node, fields }: InheritanceContext): void {
  // The SDK rejects a subagent whose hooks provide tools unless it also sets `tools`.
  if (!node.declaredFields.guardrails && !node.declaredFields.hooks) return;
  if (node.kind !== 'agent' && !getDeclaredValue(node, 'tools')) return;
  const hooks = [
    ...getListItems(node.declaredFields.guardrails?.value),
    ...getListItems(node.declaredFields.hooks?.value),
  ];
  const hookTools = hooks.flatMap((hook) => hook.tools ?? []);
  const { value, state } = fields.tools;
  if (hookTools.length === 0 || value.kind !== 'list') return;
  fields.tools = {
    ...fields.tools,
    value: { ...value, items: [...value.items, ...hookTools] },
    state: state === 'cleared' ? 'overridden' : state,
  };
}

function applyUnknownKeywords(
  { node, fields }: InheritanceContext,
  value: UnknownFieldValue,
  span: SourceSpan,
): void {
  const unknown: ResolvedField = { value, state: 'unknown', from: node.path, span };
  const containers = new Set(Object.keys(node.declaredFields).map(getContainerKeyword));
  for (const { id, rootOnly } of FIELDS) {
    // Python rejects a repeated keyword, so `**kwargs` cannot change a declared field or any part of
    // `builtins=`.
    const container = getContainerKeyword(id);
    const isDeclared = container ? containers.has(container) : getDeclaredValue(node, id);
    if (isDeclared || fields[id].cause === 'completion' || (rootOnly && node.kind !== 'agent')) continue;
    fields[id] = unknown;
  }
}

function getContainerKeyword(id: string): string {
  return id.slice(0, Math.max(id.indexOf('.'), 0));
}
