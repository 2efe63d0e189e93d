/**
 * A structural summary of a tree's declared fields, used to compare an edit's expected and actual results.
 */
import type { FieldId } from '../tree/fields';
import { getDeclaredValue } from '../tree/inherit-fields';
import type { FieldItem, TreeNode, TreeValue } from '../tree/model';

/** A fingerprint, or a predicate for a value that is not known before evaluation. */
export type ExpectedValue = string | ((value: TreeValue | undefined) => boolean);

export interface TreeSignature {
  /** The agent's path before the edit; absent for a new one. */
  originalPath?: string;
  name: string;
  declaredFields: Partial<Record<FieldId, ExpectedValue>>;
  /** Undefined if any children are accepted. */
  children?: TreeSignature[];
}

export const ANY_VALUE: ExpectedValue = () => true;

const fingerprintCache = new WeakMap<TreeValue, string>();

/** Equal for values that mean the same, wherever and however they are written. */
export function getValueFingerprint(value: TreeValue): string {
  const fingerprint = fingerprintCache.get(value) ?? computeFingerprint(value);
  fingerprintCache.set(value, fingerprint);
  return fingerprint;
}

export const getItemFingerprint = ({ name, details, unknown }: FieldItem) =>
  unknown ? '?' : JSON.stringify([name, details]);

function computeFingerprint(value: TreeValue): string {
  switch (value.kind) {
    case 'scalar':
      return JSON.stringify(value.value);
    case 'list':
      return `[${value.items.map(getItemFingerprint)}]`;
    case 'unknown':
      return `?${value.branches ?? ''}`;
    case 'object':
      return `${value.type}(${Object.entries(value.fields).map(([key, field]) => `${key}=${computeFingerprint(field)}`)})`;
  }
}

/** `children` represents `subagents`. Each signature is also added to `byPath`. */
export function createTreeSignature(node: TreeNode, byPath?: Map<string, TreeSignature>): TreeSignature {
  const declaredFields: TreeSignature['declaredFields'] = {};
  for (const id of Object.keys(node.declaredFields) as FieldId[]) {
    const value = getDeclaredValue(node, id);
    if (value && id !== 'subagents') declaredFields[id] = getValueFingerprint(value);
  }
  const children = node.children.map((child) => createTreeSignature(child, byPath));
  const signature = { originalPath: byPath && node.path, name: node.name, declaredFields, children };
  byPath?.set(node.path, signature);
  return signature;
}

export interface SignatureComparison {
  /** The node that matches each signature. */
  nodes: Map<TreeSignature, TreeNode>;
  /** The fields that differ from the signature. */
  differences: Map<TreeSignature, FieldId[]>;
}

export function compareSignature(expected: TreeSignature, actual: TreeNode): SignatureComparison {
  const result: SignatureComparison = { nodes: new Map(), differences: new Map() };
  const visitNode = (signature: TreeSignature, node: TreeNode): void => {
    result.nodes.set(signature, node);
    const ids = new Set([
      ...Object.keys(signature.declaredFields),
      ...Object.keys(node.declaredFields),
    ] as FieldId[]);
    const differing = [...ids].filter((id) => {
      const [expectedValue, value] = [signature.declaredFields[id], getDeclaredValue(node, id)];
      if (typeof expectedValue === 'function') return !expectedValue(value);
      return id !== 'subagents' && expectedValue !== (value && getValueFingerprint(value));
    });
    const { children } = signature;
    if (children) {
      const pairs = matchChildren(children, node.children);
      if (
        children.length !== node.children.length ||
        pairs.some((child, index) => child !== node.children[index])
      ) {
        differing.push('subagents');
      }
      for (const [index, child] of children.entries()) {
        const matchingNode = pairs[index];
        if (matchingNode) visitNode(child, matchingNode);
      }
    }
    if (differing.length > 0) result.differences.set(signature, differing);
  };
  visitNode(expected, actual);
  return result;
}

/** Matches by index, or by name if children were added, removed or reordered. */
function matchChildren(signatures: TreeSignature[], nodes: TreeNode[]): (TreeNode | undefined)[] {
  if (signatures.every(({ name }, index) => nodes[index]?.name === name))
    return nodes.slice(0, signatures.length);
  const byName = new Map(nodes.map((node) => [node.name, node]));
  const hasSameLength = signatures.length === nodes.length;
  return signatures.map(({ name }, index) => byName.get(name) ?? (hasSameLength ? nodes[index] : undefined));
}
