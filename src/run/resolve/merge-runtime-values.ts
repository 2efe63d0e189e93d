/**
 * Replaces the unknown values of `tree` with those of the imported `agent`, and marks them. Static values are
 * kept.
 */
import { type DeclarationForm, FIELDS, type FieldDefinition, getKeywordPath } from '../../tree/fields';
import { formatPythonValue } from '../../tree/format';
import type { FieldItem, SourceSpan, Tree, TreeNode, TreeValue } from '../../tree/model';
import { NodePathAllocator } from '../../tree/node-paths';
import { DEFAULT_TOOL_NAMESPACE, formatToolName, TOOL_ANNOTATIONS } from '../../tree/tool-ids';
import { findUnknown, getDeclaredText, getListItems } from '../../tree/values';
import type { RuntimeObject, RuntimeValue } from './report';

export function mergeRuntimeValues(tree: Tree, agent: RuntimeObject): Tree {
  const paths = new NodePathAllocator();

  function mergeNode(node: TreeNode, runtimeValue: RuntimeObject, parent?: string): TreeNode {
    const forms: DeclarationForm[] = parent === undefined ? ['documented', 'rc11'] : ['subagent'];
    const declaredFields = { ...node.declaredFields };
    for (const field of FIELDS) {
      const declaredField = declaredFields[field.id];
      const location = declaredField
        ? findUnknown(declaredField.value) && declaredField
        : node.unknown && createFieldLocation(node.unknown.span);
      if (!location) continue;
      const value = forms
        .map((form) => getValueAtPath(runtimeValue, getKeywordPath(field, form)))
        .find((candidate) => candidate !== undefined);
      // `Builtins(background_processes=None)` is a choice, so a built-in that was left out must not read as None.
      if (value === undefined && (!declaredField || field.inheritance === 'merge'))
        delete declaredFields[field.id];
      else
        declaredFields[field.id] = {
          ...location,
          uncertain: undefined,
          value: toValue(value ?? null, field, declaredField?.value),
        };
    }
    const mergedNode = { ...node, declaredFields, unknown: undefined };
    const name = getDeclaredText(mergedNode, 'name');
    const path = parent === undefined ? '' : paths.allocatePath(parent, name);
    const children = pairChildren(node, filterObjects(runtimeValue.keywords.subagents));
    return {
      ...mergedNode,
      path,
      name: name ?? node.name,
      children: children.map((pair) => mergeNode(...pair, path)),
    };
  }

  return { ...tree, root: mergeNode(tree.root, agent) };
}

function createFieldLocation(span: SourceSpan) {
  return { keyword: span, span };
}

/**
 * Pairs each runtime child with its declaring node: by position, else by name, else a new node at the
 * placeholder.
 */
function pairChildren(parent: TreeNode, runtimeChildren: RuntimeObject[]): [TreeNode, RuntimeObject][] {
  const declared = parent.children.filter((child) => child.kind === 'subagent');
  if (declared.length === parent.children.length && declared.length === runtimeChildren.length) {
    return declared.map((child, index) => [child, runtimeChildren[index] as RuntimeObject]);
  }
  const byName = new Map(declared.map((child) => [getDeclaredText(child, 'name'), child]));
  const placeholder = parent.children.find((child) => child.kind === 'placeholder');
  const span = placeholder?.span ?? parent.declaredFields.subagents?.span ?? parent.span;
  const unknown = { value: { kind: 'unknown', expression: '', reason: '' }, span } as const;
  const defaultNode: TreeNode = {
    path: '',
    kind: 'subagent',
    name: '',
    span,
    declaredFields: {},
    unknown,
    runtimeResolved: true,
    children: [],
  };
  return runtimeChildren.map((runtimeValue) => [
    byName.get(runtimeValue.name ?? '') ?? defaultNode,
    runtimeValue,
  ]);
}

function isObject(runtimeValue: RuntimeValue | undefined): runtimeValue is RuntimeObject {
  return typeof runtimeValue === 'object' && runtimeValue !== null && !Array.isArray(runtimeValue);
}

function filterObjects(runtimeValue: RuntimeValue | undefined): RuntimeObject[] {
  return Array.isArray(runtimeValue) ? runtimeValue.filter(isObject) : [];
}

function getValueAtPath(agent: RuntimeObject, path: readonly string[] | undefined): RuntimeValue | undefined {
  return path?.reduce<RuntimeValue | undefined>(
    (runtimeValue, keyword) => (isObject(runtimeValue) ? runtimeValue.keywords[keyword] : undefined),
    agent,
  );
}

function toValue(
  runtimeValue: RuntimeValue,
  { type }: FieldDefinition,
  staticValue: TreeValue | undefined,
): TreeValue {
  if (runtimeValue !== null && type.kind === 'list') {
    const items = isObject(runtimeValue)
      ? Object.keys(runtimeValue.keywords).map((name) => ({ name }))
      : filterObjects(runtimeValue).map(toItem);
    const staticItems = new Map(
      getListItems(staticValue).flatMap((item) => (item.unknown ? [] : [[item.name, item]])),
    );
    return {
      kind: 'list',
      items: items.map((item) => staticItems.get(item.name) ?? item),
      runtimeResolved: true,
    };
  }
  // Giving a built-in its options turns it on.
  return {
    ...convertRuntimeValue(type.kind === 'switch' && isObject(runtimeValue) ? true : runtimeValue),
    runtimeResolved: true,
  };
}

function toItem({ name, type, keywords }: RuntimeObject): FieldItem {
  const tools = name === null ? filterObjects(keywords.tools).map(toItem) : [];
  const namespace = typeof keywords.namespace === 'string' ? keywords.namespace : DEFAULT_TOOL_NAMESPACE;
  const details: NonNullable<FieldItem['details']> =
    namespace === DEFAULT_TOOL_NAMESPACE ? {} : { namespace };
  for (const keyword of ['run_as', ...TOOL_ANNOTATIONS]) {
    const detail = keywords[keyword];
    if (typeof detail === 'string' || typeof detail === 'boolean') details[keyword] = detail;
  }
  return {
    name: formatToolName(namespace, name ?? type),
    ...(Object.keys(details).length > 0 && { details }),
    ...(tools.length > 0 && { tools }),
  };
}

function convertRuntimeValue(runtimeValue: RuntimeValue): Exclude<TreeValue, { kind: 'unknown' }> {
  if (Array.isArray(runtimeValue))
    return {
      kind: 'list',
      items: runtimeValue.map((item) => ({ name: formatPythonValue(convertRuntimeValue(item)) })),
    };
  if (!isObject(runtimeValue)) return { kind: 'scalar', value: runtimeValue };
  const fields = Object.entries(runtimeValue.keywords).map(([keyword, value]) => [
    keyword,
    convertRuntimeValue(value),
  ]);
  return { kind: 'object', type: runtimeValue.type, fields: Object.fromEntries(fields) };
}
