/**
 * Maps model objects to evaluator values. Stored separately, because the model must stay JSON-serialisable.
 */
import type { Evaluation } from '../../python/evaluation';
import type { ExternalCall, Value } from '../../python/values';
import type { FieldItem, TreeNode } from '../model';

export interface NodeDeclaration {
  /** The `Agent(...)` or `Subagent(...)` call. Nodes created by one execution of it share this object. */
  call: ExternalCall;
  evaluation: Evaluation;
}

export const nodeDeclarations = new WeakMap<TreeNode, NodeDeclaration>();
export const itemSources = new WeakMap<FieldItem, Value>();

/** Undefined for a placeholder, and for a node that was deserialised or resolved at run time. */
export function getDeclaration(node: TreeNode): NodeDeclaration | undefined {
  return nodeDeclarations.get(node);
}

/** The evaluator value of `item`. Two items are the same Python object if their values are identical. */
export function getItemSource(item: FieldItem): Value | undefined {
  return itemSources.get(item);
}
