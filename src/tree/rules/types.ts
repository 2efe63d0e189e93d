/** Rules for values of a type that the SDK rejects. */

import type { SyntaxNode } from '../../python/syntax/ast';
import type { Value } from '../../python/values';
import {
  CONTAINERS,
  type DeclarationForm,
  FIELD,
  FIELDS,
  type FieldDefinition,
  type FieldId,
  getKeywordPath,
  type ItemKind,
} from '../fields';
import type { ResolvedNode } from '../inherit';
import { getDeclaration } from '../read/declarations';
import { getEffectiveCall } from '../read/sdk-calls';
import { getScalar } from '../values';
import type { RuleFinding } from './finding';
import { inferObjectType, inferStrictType, inferType, isFalsy, isOrdinaryClass } from './infer-type';
import { createFinding, resolveSpan } from './report';
import type { SdkTarget } from './sdk-target';
import { formatType, formatTypeMismatch, type ValueType } from './value-type';

const EXPECTED_ITEM_TYPES: Record<ItemKind, ValueType> = {
  tool: 'tool',
  hook: 'hook',
  mcp: 'mcp-source',
  connector: 'connector',
  skill: 'skill',
  subagent: 'Subagent',
};

const CONTAINER_ENTRIES = Object.entries(CONTAINERS);
const indexKeywordPaths = (...forms: DeclarationForm[]) =>
  new Map(FIELDS.map((field) => [field.id, forms.map((form) => getKeywordPath(field, form))]));
const ROOT_PATHS = indexKeywordPaths('documented', 'rc11');
const SUBAGENT_PATHS = indexKeywordPaths('subagent');

function getTypeAdvice(value: Value, expectedType: ValueType): string {
  const { kind, origin } = value;
  if (inferType(value) === 'tool-result') return ' Leave out the ().';
  if (inferType(value) === 'tool-decorator') return ' Put it above one, with @.';
  if (kind === 'tuple') return ' A trailing comma makes a tuple.';
  if (kind === 'list' && expectedType !== 'str') return ' Unpack it with *.';
  if (inferObjectType(value) === 'enum-member') return ' Give its .value.';
  if (kind === 'path') return ' Read it with .read_text().';
  if (kind === 'none' && origin.kind !== 'constant') return ' A function without a return gives None.';
  return '';
}

interface TypeMismatch {
  message: string;
  /** The invalid item, when the list itself is valid. */
  item?: SyntaxNode;
}

function* findListMismatches(id: string, itemKind: ItemKind, value: Value): Iterable<TypeMismatch> {
  const expectedType = EXPECTED_ITEM_TYPES[itemKind];
  const type = inferStrictType(value);
  const isEmpty = (value.kind === 'dict' || (value.kind === 'str' && itemKind !== 'mcp')) && isFalsy(value);
  const items =
    itemKind === 'mcp'
      ? value.kind === 'dict' && [...value.entries.values()]
      : 'items' in value && value.items;
  if (!items) {
    if (!type || isEmpty || (type === 'class' && !isOrdinaryClass(value))) return;
    const advice = type === expectedType || type === 'function' ? ' Put it in brackets.' : '';
    yield { message: formatTypeMismatch(id, itemKind === 'mcp' ? 'dict' : 'list', type) + advice };
    return;
  }
  for (const { value: item, node } of items) {
    const actualType = itemKind === 'mcp' ? inferType(item) : inferStrictType(item);
    if (!actualType || actualType === expectedType || (itemKind === 'tool' && actualType === 'function'))
      continue;
    const isUncalled =
      itemKind !== 'tool' && (actualType === 'class' || (actualType === 'function' && itemKind !== 'hook'));
    const advice = isUncalled ? ' Call it with ().' : getTypeAdvice(item, expectedType);
    yield {
      message: formatTypeMismatch(`Each item of ${id}`, expectedType, actualType) + advice,
      item: node,
    };
  }
}

/** The root's fields for which Pydantic coerces an enum member to its value. */
const ENUM_COERCING_FIELD =
  /^(model|description|instructions|provider|auto_compact_threshold|subagent_policy\.(max_depth|concurrent\w+))$/;
/** The root's fields that the SDK reads as `value or default`. */
const UNSET_WHEN_FALSE = new Set(FIELDS.filter(({ rc11 }) => rc11?.length === 2).map(({ id }) => id));

function inferFieldObjectType(id: FieldId, value: Value, { node }: ResolvedNode): ValueType | undefined {
  const { kind } = FIELD[id].type;
  const actualType = kind === 'text' ? inferObjectType(value) : inferStrictType(value);
  if (node.kind === 'agent' && actualType === 'enum-member' && ENUM_COERCING_FIELD.test(id)) return undefined;
  // A subagent's reasoning effort is not checked, and a sandbox or a provider may be the project's own.
  const acceptsAnyObject = id === 'reasoning_effort' ? node.kind === 'subagent' : kind === 'object';
  return acceptsAnyObject && id !== 'permission_policy' ? undefined : actualType;
}

/** Elsewhere None is the same as leaving the keyword out. */
const NEVER_NONE = /^(builtins\.(?!background_processes)|subagent_policy\.)/;
const NEVER_NONE_ON_ROOT = /^(name|provider|permission_mode|tool_errors|subagents)$/;

function findNoneMismatches(
  id: FieldId,
  none: Value,
  { node }: ResolvedNode,
  target: SdkTarget,
): TypeMismatch[] {
  const isRejected =
    NEVER_NONE.test(id) ||
    (node.kind === 'agent' &&
      (NEVER_NONE_ON_ROOT.test(id) ||
        (id === 'auto_compact_threshold' && target.getRelease().canDisableCompaction)));
  if (!isRejected) return [];
  const advice =
    none.origin.kind === 'call' ? 'The call that it comes from returns nothing.' : 'Leave it out.';
  return [{ message: `${id} cannot be None${NEVER_NONE.test(id) ? '' : ' on the root'}. ${advice}` }];
}

function* findFieldMismatches(
  { id, type }: FieldDefinition,
  value: Value,
  agent: ResolvedNode,
): Iterable<TypeMismatch> {
  // Only the root's completion is validated by Pydantic, which builds it from a dict.
  const acceptsDict = agent.node.kind === 'agent' && id === 'completion';
  const mayBeFalse = agent.node.kind === 'agent' ? UNSET_WHEN_FALSE.has(id) : id === 'provider';
  if (mayBeFalse && isFalsy(value)) return;
  if (id === 'reasoning_effort' && agent.node.kind === 'subagent' && value.kind === 'path') return;
  if (type.kind === 'list') return yield* findListMismatches(id, type.of, value);
  const actualType = inferType(value) ?? inferFieldObjectType(id, value, agent);
  if (!actualType) return;
  const createMismatch = (expectedType: ValueType, advice = '') => ({
    message: formatTypeMismatch(id, expectedType, actualType) + advice,
  });
  if ((type.kind === 'text' || type.kind === 'choice') && actualType !== 'str') {
    yield createMismatch('str', getTypeAdvice(value, 'str'));
  } else if (type.kind === 'number') {
    // Extraction has already coerced strings to numbers wherever the SDK does.
    const number = getScalar(agent.node.declaredFields[id]?.value);
    if (typeof number !== 'number' && value.kind !== 'bool')
      yield createMismatch('number', getTypeAdvice(value, 'str'));
    else if (type.integer && typeof number === 'number' && !Number.isInteger(number)) {
      yield { message: `${id} must be an integer, not ${number}.` };
    }
  } else if (id === 'environment' || id === 'completion') {
    const expectedType = id === 'environment' ? 'sandbox' : 'completion-config';
    if (actualType !== expectedType && !(actualType === 'dict' && acceptsDict))
      yield createMismatch(expectedType, actualType === 'class' ? ' Call it with ().' : '');
  } else if (id === 'permission_policy') {
    if (actualType !== 'PermissionPolicy' && actualType !== 'dict') yield createMismatch('PermissionPolicy');
  } else if (type.kind === 'switch') {
    const isOptions = id === 'builtins.programmatic_tool_calling' && actualType === 'dict';
    if (typeof getScalar(agent.node.declaredFields[id]?.value) !== 'boolean' && !isOptions)
      yield createMismatch('bool');
  }
}

/** A fast path that avoids looking up the evaluator's value for most fields. */
function isValidScalar(type: FieldDefinition['type'], declaredValue: unknown): boolean {
  if (typeof declaredValue === 'string') return type.kind === 'text' || type.kind === 'choice';
  if (typeof declaredValue === 'boolean') return type.kind === 'switch';
  return (
    typeof declaredValue === 'number' &&
    type.kind === 'number' &&
    (!type.integer || Number.isInteger(declaredValue))
  );
}

function getNestedValue(start: Value, path: readonly string[] | undefined): Value | undefined {
  let value: Value | undefined = path && start;
  for (const keyword of path ?? []) value = getEffectiveCall(value)?.keywords.get(keyword)?.value;
  return value;
}

export function* checkTypes(agent: ResolvedNode, target: SdkTarget): Iterable<RuleFinding> {
  const { node } = agent;
  const call = getDeclaration(node)?.call;
  if (!call) return;
  const paths = node.kind === 'agent' ? ROOT_PATHS : SUBAGENT_PATHS;
  for (const id of Object.keys(node.declaredFields) as FieldId[]) {
    const field = FIELD[id];
    if (isValidScalar(field.type, getScalar(node.declaredFields[id]?.value))) continue;
    const value = paths
      .get(id)
      ?.map((path) => getNestedValue(call, path))
      .find(Boolean);
    if (!value) continue;
    const isNone = value.kind === 'none';
    const mismatches = isNone
      ? findNoneMismatches(id, value, agent, target)
      : findFieldMismatches(field, value, agent);
    for (const { message, item } of mismatches) {
      const location = item
        ? resolveSpan(node, item)
        : (isNone && node.declaredFields[id]?.keyword) || [field.id];
      yield createFinding('wrong-type', agent, location, message, { field: field.id });
    }
  }
  for (const [keyword, name] of CONTAINER_ENTRIES) {
    const argument = call.keywords.get(keyword);
    const actualType = argument && inferStrictType(argument.value);
    const isUnknownHere = node.kind !== 'agent' && keyword !== 'builtins';
    // The root validates a dict into the class; a subagent does not.
    if (
      !actualType ||
      actualType === 'none' ||
      actualType === name ||
      isUnknownHere ||
      (actualType === 'dict' && node.kind === 'agent' && keyword !== 'harness')
    )
      continue;
    const message = `${keyword} must be made by agents.${name}(...), and is ${formatType(actualType)}.`;
    yield createFinding('wrong-type', agent, resolveSpan(node, argument.node), message);
  }
}
