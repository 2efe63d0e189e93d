import type { SyntaxNode } from './ast';

/** Returns the direct children of `node`, grouped by field, which is not always source order. */
export function getChildNodes(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  for (const field of Object.values(node)) {
    if (Array.isArray(field)) {
      for (const item of field) if (typeof item === 'object') children.push(item);
    } else if (typeof field === 'object' && field !== null) children.push(field);
  }
  return children;
}

/** Pre-order traversal. `visit` returns false to skip a node's children. */
export function walkNodes(nodes: readonly SyntaxNode[], visit: (node: SyntaxNode) => unknown): void {
  for (const node of nodes) if (visit(node) !== false) walkNodes(getChildNodes(node), visit);
}

/** Returns the nodes that contain the range `start` to `end`, outermost first. */
export function findEnclosingNodes(nodes: readonly SyntaxNode[], start: number, end = start): SyntaxNode[] {
  const container = nodes.find((node) => node.start <= start && end <= node.end);
  return container ? [container, ...findEnclosingNodes(getChildNodes(container), start, end)] : [];
}
