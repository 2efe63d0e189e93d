import type { Module, SyntaxNode } from '../syntax/ast';
import { findEnclosingNodes } from '../syntax/walk';

/**
 * Like `findEnclosingNodes`, with a binary search, because an edit may look up every statement of a long
 * file.
 */
export function findNodesAtOffset({ body }: Module, start: number, end = start + 1): SyntaxNode[] {
  let [low, high] = [0, body.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if ((body[middle]?.start ?? 0) <= start) low = middle;
    else high = middle;
  }
  return findEnclosingNodes(body.slice(low, high), start, end);
}

export function findParentNode(module: Module, node: SyntaxNode): SyntaxNode | undefined {
  const ancestors = findNodesAtOffset(module, node.start, node.end);
  const isSameNode = ({ kind, start, end }: SyntaxNode) =>
    kind === node.kind && start === node.start && end === node.end;
  return ancestors[ancestors.findIndex(isSameNode) - 1];
}
