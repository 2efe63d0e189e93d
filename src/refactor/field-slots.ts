/** Resolves a field to its slots, through container calls such as `Builtins(...)` or `Harness(...)`. */

import { formatBracketedList } from '../python/edit/code';
import type { EditBuilder } from '../python/edit/edit-builder';
import { EditRejectedError } from '../python/edit/edit-rejected-error';
import { findParentNode } from '../python/edit/locate';
import { detectCodeStyle } from '../python/edit/style';
import type { SyntaxNode } from '../python/syntax/ast';
import type { ExternalCall, PassedArgument } from '../python/values';
import { CONTAINERS, FIELD, FIELDS, type FieldId, getKeywordPath, type KeywordPath } from '../tree/fields';
import type { TreeNode } from '../tree/model';
import { getEffectiveCall, getKeywordValue, matchSdkCall } from '../tree/read/sdk-calls';
import { getLoopSlots } from './loop-slots';
import { ensureSdkReference } from './sdk-names';
import { getKeywordSlots, type ValueSlot } from './slots';
import { requireDeclarationCall, type TreeSnapshot } from './snapshot';
import { formatLiteral } from './value-code';

/** The fields that are keywords of the call which `keyword` takes, such as each `builtins.*`. */
export const getNestedFields = (keyword: string) =>
  FIELDS.map(({ id }) => id).filter((id) => id.startsWith(`${keyword}.`));

function requireKeywordPath(snapshot: TreeSnapshot, node: TreeNode, id: FieldId): KeywordPath {
  const field = FIELD[id];
  // Lazy, because detecting the API variant may read the installed SDK.
  const getRootVariant = () => (field.rc11 === undefined ? 'documented' : snapshot.release.id);
  const path = getKeywordPath(field, node.kind === 'agent' ? getRootVariant() : 'subagent');
  if (path) return path;
  const reason =
    node.kind === 'agent' ? `This release of the SDK has no ${id}.` : `Only the root can set ${id}.`;
  throw new EditRejectedError(reason, node.kind === 'agent' ? node.span : snapshot.tree.root.span);
}

/** The argument that gives an agent a field, if one does. */
export function findFieldArgument(
  snapshot: TreeSnapshot,
  node: TreeNode,
  id: FieldId,
): PassedArgument | undefined {
  const argument = findRawArgument(snapshot, node, id);
  return argument?.value.kind === 'none' ? undefined : argument;
}

/** The cell that holds a field's value, when the agent is made from a row of data. */
export function findDataCell(snapshot: TreeSnapshot, node: TreeNode, id: FieldId): SyntaxNode | undefined {
  const origin = findRawArgument(snapshot, node, id)?.value.origin;
  const isLiteral = origin && ['constant', 'number', 'string'].includes(origin.kind);
  return isLiteral && findParentNode(snapshot.getModule(origin.file), origin)?.kind === 'tuple'
    ? origin
    : undefined;
}

function findRawArgument(snapshot: TreeSnapshot, node: TreeNode, id: FieldId): PassedArgument | undefined {
  let call: ExternalCall | undefined = requireDeclarationCall(node);
  let argument: PassedArgument | undefined;
  for (const keyword of requireKeywordPath(snapshot, node, id)) {
    argument = call?.keywords.get(keyword);
    call = getEffectiveCall(argument?.value);
  }
  return argument;
}

export function getFieldSlots(snapshot: TreeSnapshot, node: TreeNode, id: FieldId): ValueSlot[] {
  const call = requireDeclarationCall(node);
  if (id === 'sandbox_access' && node.kind === 'agent') {
    const sandbox = findFieldArgument(snapshot, node, 'environment')?.value;
    if (!sandbox || matchSdkCall(sandbox, 'NoSandbox'))
      throw new EditRejectedError('Give the root a sandbox first.', node.span);
  }
  const path = requireKeywordPath(snapshot, node, id);
  const outer = getKeywordSlots(call, path[0]);
  return getNestedSlots(node, call, path, [...outer, ...getLoopSlots(snapshot, node, outer)]);
}

function getNestedSlots(
  node: TreeNode,
  call: ExternalCall,
  [keyword, inner, ...remainingPath]: KeywordPath,
  outer = getKeywordSlots(call, keyword),
): ValueSlot[] {
  if (inner === undefined) return outer;
  const value = getKeywordValue(call, keyword);
  const type = CONTAINERS[keyword];
  const siblings = getNestedFields(keyword);
  const retainedKeywords = siblings.flatMap((id) => {
    const [name, declaredValue] = [id.slice(keyword.length + 1), node.declaredFields[id]?.value];
    return declaredValue && name !== inner ? { name, declaredValue } : [];
  });
  const canRewrite =
    type &&
    (!value || siblings.length > 0) &&
    retainedKeywords.every(({ declaredValue }) => declaredValue.kind === 'scalar');
  const containerSlots = canRewrite
    ? outer.map((slot) => createContainerSlot(slot, type, inner, retainedKeywords))
    : [];
  if (!value) return containerSlots;
  if (matchSdkCall(value, 'Builtins.none') || (value.kind === 'dict' && canRewrite)) return containerSlots;

  const containerCall = getEffectiveCall(value);
  if (!containerCall)
    throw new EditRejectedError(`${keyword} is not a call whose keywords can be read.`, value.origin);
  const nestedSlots = getNestedSlots(node, containerCall, [inner, ...remainingPath]);
  const [first] = outer;
  const isOnlyKeyword =
    type &&
    remainingPath.length === 0 &&
    containerCall.keywords.size === 1 &&
    first?.expression === containerCall.origin;
  return [
    ...nestedSlots.map((slot) => (isOnlyKeyword ? { ...slot, remove: first.remove } : slot)),
    ...containerSlots,
  ];
}

type RetainedKeyword = {
  name: string;
  declaredValue: NonNullable<TreeNode['declaredFields'][FieldId]>['value'];
};

/** Regenerates the container call with `retainedKeywords` and `keyword`. */
function createContainerSlot(
  outer: ValueSlot,
  type: string,
  keyword: string,
  retainedKeywords: RetainedKeyword[],
): ValueSlot {
  const writeValue = (builder: EditBuilder, code?: string) => {
    const style = detectCodeStyle(builder.getOriginalModule(outer.location.file));
    const keywords = retainedKeywords.map(
      ({ name, declaredValue }) =>
        name +
        style.equals +
        formatLiteral(declaredValue.kind === 'scalar' ? declaredValue.value : null, style),
    );
    if (code !== undefined) keywords.push(keyword + style.equals + code);
    if (keywords.length === 0) return outer.remove(builder);
    outer.write(
      builder,
      formatBracketedList(`${ensureSdkReference(builder, outer.location, type)}(`, keywords, ')', style),
    );
  };
  return { location: outer.location, write: writeValue, remove: (builder) => writeValue(builder) };
}
