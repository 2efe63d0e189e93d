import type { Expression, SyntaxNode } from './ast';

/** The names, attributes and items that a node assigns or deletes. */
export function getAssignmentTargets(node: SyntaxNode): Expression[] {
  if (node.kind === 'def' || node.kind === 'class') return [node.name];
  const targets = 'targets' in node ? node.targets : 'target' in node && node.target ? [node.target] : [];
  return targets.flatMap(flattenTarget);
}

function flattenTarget(target: Expression): Expression[] {
  if (target.kind === 'tuple' || target.kind === 'list') return target.items.flatMap(flattenTarget);
  return target.kind === 'starred' || target.kind === 'group' ? flattenTarget(target.value) : [target];
}
