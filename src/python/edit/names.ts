/** Which names code binds and reads, from its syntax alone. */

import type { FunctionDefinition, Module, Name, Statement, SyntaxNode } from '../syntax/ast';
import { getAssignmentTargets } from '../syntax/targets';
import { getChildNodes, walkNodes } from '../syntax/walk';
import { findNodesAtOffset } from './locate';
import { containsRange } from './text-edit';

export interface Binding {
  id: string;
  /** The binding node: a statement, a parameter or a comprehension clause. */
  node: SyntaxNode;
  /** The function, lambda or comprehension that it is local to. */
  scope?: SyntaxNode;
}

/** `+=` and `del` require an existing binding and do not create one. */
function getBoundNames(node: SyntaxNode): Name[] {
  return node.kind === 'augmented' || node.kind === 'del'
    ? []
    : getAssignmentTargets(node).filter((target) => target.kind === 'name');
}

const isScope = (node: SyntaxNode) => ['def', 'lambda', 'comprehension'].includes(node.kind);
const bindingCache = new WeakMap<object, Map<string, Binding[]>>();

/** Returns the bindings of a module or scope, in source order. */
export function getScopeBindings(owner: Module | SyntaxNode): ReadonlyMap<string, Binding[]> {
  const cached = bindingCache.get(owner);
  if (cached) return cached;
  const scope = 'kind' in owner ? owner : undefined;
  const bindings = new Map<string, Binding[]>();
  const outerNames: Name[] = [];
  const addBinding = (id: string, node: SyntaxNode) =>
    bindings.get(id)?.push({ id, node, scope }) ?? bindings.set(id, [{ id, node, scope }]);
  walkNodes('kind' in owner ? getChildNodes(owner) : owner.body, (node) => {
    for (const { id } of getBoundNames(node)) addBinding(id, node);
    if (node.kind === 'parameter') addBinding(node.name, node);
    if (node.kind === 'global' || node.kind === 'nonlocal') outerNames.push(...node.names);
    if (node.kind === 'import' || node.kind === 'from') {
      for (const { name, alias } of node.names) addBinding(alias ?? name.replace(/\..*/, ''), node);
    }
    return !isScope(node) && !['class', 'assignment', 'expression'].includes(node.kind);
  });
  for (const { id } of outerNames) bindings.delete(id);
  bindingCache.set(owner, bindings);
  return bindings;
}

/** Defaults, decorators and a comprehension's first iterable belong to the scope outside. */
function isInsideScope(scope: SyntaxNode, offset: number): boolean {
  const range = { start: offset, end: offset };
  if (scope.kind === 'def') return offset >= (scope.body[0]?.start ?? scope.end);
  if (scope.kind === 'lambda') return containsRange(scope.body, range);
  return (
    scope.kind === 'comprehension' && !(scope.clauses[0] && containsRange(scope.clauses[0].value, range))
  );
}

/** The scopes whose names can be seen at `offset`, from the innermost outwards. */
export function getVisibleScopes(module: Module, offset: number): (Module | SyntaxNode)[] {
  const scopes = findNodesAtOffset(module, offset).filter((node) => isInsideScope(node, offset));
  return [...scopes.reverse(), module];
}

/** Resolves `id` at `offset` to the last preceding binding, or else the first following one. */
export function resolveBinding(module: Module, id: string, offset: number): Binding | undefined {
  for (const scope of getVisibleScopes(module, offset)) {
    const bindings = getScopeBindings(scope).get(id);
    if (bindings) return bindings.findLast(({ node }) => node.end <= offset) ?? bindings[0];
  }
  return undefined;
}

/** Returns the free variables of `nodes`. With `eager`, omits those read only inside a function body. */
export function findFreeNames(nodes: readonly SyntaxNode[], eager = false): Name[] {
  const names: Name[] = [];
  const targets = new Set<SyntaxNode>();
  walkNodes(nodes, (node) => {
    if (node.kind === 'name' && !targets.has(node)) names.push(node);
    for (const target of getBoundNames(node)) targets.add(target);
    if (!isScope(node)) return true;
    const isDeferred = eager && node.kind !== 'comprehension';
    for (const name of findFreeNames(getChildNodes(node), eager)) {
      const isLocal = isInsideScope(node, name.start) && (isDeferred || getScopeBindings(node).has(name.id));
      if (!isLocal && !targets.has(name)) names.push(name);
    }
    return false;
  });
  return names;
}

export function resolveFunction(module: Module, name: Name): FunctionDefinition | undefined {
  const node = resolveBinding(module, name.id, name.start)?.node;
  return node?.kind === 'def' ? node : undefined;
}

/** Returns the target of an assignment to a single name. */
export function getAssignedName(statement: Statement | SyntaxNode): Name | undefined {
  const [target, ...others] = statement.kind === 'assignment' ? statement.targets : [];
  return target?.kind === 'name' && others.length === 0 ? target : undefined;
}
