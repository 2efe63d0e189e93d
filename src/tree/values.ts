/** Constructors, accessors and predicates for the model's values. */
import type { FieldItem, Scalar, TreeNode, TreeValue, UnknownFieldValue } from './model';

export function createScalar(value: Scalar): TreeValue {
  return { kind: 'scalar', value };
}

/** The scalar, or undefined when the value is unknown or of another kind. */
export function getScalar(value: TreeValue | undefined): Scalar | undefined {
  return value?.kind === 'scalar' ? value.value : undefined;
}

export function getListItems(value: TreeValue | undefined): readonly FieldItem[] {
  return value?.kind === 'list' ? value.items : [];
}

/** The first unknown part of `value`. */
export function findUnknown(value: TreeValue): UnknownFieldValue | undefined {
  switch (value.kind) {
    case 'scalar':
      return undefined;
    case 'unknown':
      return value;
    case 'list':
      return value.items.find((item) => item.unknown)?.unknown;
    case 'object':
      return value.rest ?? Object.values(value.fields).map(findUnknown).find(Boolean);
  }
}

/** For a value that is unknown for the same reason, but has other possible outcomes. */
export function omitBranches({ branches, ...unknown }: UnknownFieldValue): UnknownFieldValue {
  return unknown;
}

/** Whether two values are certainly the same; never true of an unknown one. */
export function isSameValue(a: TreeValue, b: TreeValue): boolean {
  if (a.kind === 'scalar') return b.kind === 'scalar' && a.value === b.value;
  if (a.kind === 'list' && b.kind === 'list') {
    return a.items.length === b.items.length && a.items.every((item, i) => isSameItem(item, b.items[i]));
  }
  if (a.kind !== 'object' || b.kind !== 'object' || a.type !== b.type || a.rest || b.rest) return false;
  const entries = Object.entries(a.fields);
  return (
    entries.length === Object.keys(b.fields).length &&
    entries.every(([key, value]) => b.fields[key] && isSameValue(value, b.fields[key]))
  );
}

function isSameItem(a: FieldItem, b: FieldItem | undefined): boolean {
  if (!b || a.unknown || b.unknown) return false;
  return a.name === b.name && JSON.stringify(a.details) === JSON.stringify(b.details);
}

/** The string that `node` declares for `field`, or undefined if it is absent or unknown. */
export function getDeclaredText(
  node: TreeNode,
  field: 'name' | 'description' | 'instructions',
): string | undefined {
  const text = getScalar(node.declaredFields[field]?.value);
  return typeof text === 'string' ? text : undefined;
}

/** Whether the node or a descendant has an unknown value that Resolve by Running could supply. */
export function hasUnknowns({ unknown, declaredFields, children }: TreeNode): boolean {
  return (
    Boolean(unknown) ||
    Object.values(declaredFields).some(({ value }) => findUnknown(value)) ||
    children.some(hasUnknowns)
  );
}
