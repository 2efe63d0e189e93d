import type { GlobalUse } from '../evaluation';
import type { Expression, FunctionDefinition, Lambda, Name, SyntaxNode } from '../syntax/ast';
import { getAssignmentTargets } from '../syntax/targets';
import { walkNodes } from '../syntax/walk';
import type { FunctionValue, Value } from '../values';
import { findInClass } from './class-hierarchy';
import type { Scope } from './scope';

/** A name and its attribute chain, up to the first subscript or call. */
interface NameReference {
  readonly root: Name;
  readonly attributes: readonly string[];
  readonly access: GlobalUse['access'];
  readonly span: SyntaxNode;
}

interface FunctionSummary {
  readonly locals: ReadonlySet<string>;
  readonly references: readonly NameReference[];
}

export interface OuterUse extends GlobalUse {
  readonly scope: Scope;
  /** The attribute that is accessed on the variable. */
  readonly member: string | undefined;
}

export const MUTATING_METHODS = new Set(
  `append extend insert remove pop clear sort reverse update setdefault popitem add discard appendleft extendleft
  popleft put put_nowait subtract move_to_end difference_update intersection_update`.split(/\s+/),
);

const summaryCache = new WeakMap<SyntaxNode, FunctionSummary>();

/** Finds the non-local variables used by `callee` and, transitively, by the functions that it references. */
export function findOuterUses(callee: FunctionValue): OuterUse[] {
  const uses: OuterUse[] = [];
  const functions = new Set([callee]);
  for (const { origin, closure } of functions) {
    const { locals, references } = getFunctionSummary(origin);
    for (const reference of references) {
      const use = locals.has(reference.root.id) ? undefined : resolveReference(reference, closure);
      if (!use) continue;
      const inner = unwrapFunction(use.value);
      if (inner) functions.add(inner);
      else uses.push(use);
    }
  }
  return uses;
}

function resolveReference(
  { root, attributes, access, span }: NameReference,
  closure: Scope,
): OuterUse | undefined {
  let scope = closure.findDefiningScope(root.id);
  let name = root.id;
  let value = scope?.attributes.get(name);
  let resolvedCount = 0;
  for (const attribute of attributes) {
    if (value?.kind !== 'module') break;
    [scope, name, value] = [value.scope, attribute, value.scope.attributes.get(attribute)];
    resolvedCount++;
  }
  if (!scope || !value) return undefined;
  const member = attributes[resolvedCount];
  const method = member && value.kind === 'instance' ? findInClass(value.class, member) : undefined;
  const mutatesSelf = method?.kind === 'function' && findMutatedSelfAttributes(method).length > 0;
  const isMutation = member !== undefined && (access === 'rebinds' || mutatesSelf);
  return { scope, file: scope.file, name, value, member, span, access: isMutation ? 'mutates' : access };
}

function unwrapFunction(value: Value): FunctionValue | undefined {
  const inner =
    value.kind === 'call' ? value.positional[0]?.value : value.kind === 'native' ? value.wraps : value;
  return inner?.kind === 'function' ? inner : undefined;
}

export function isLocalVariable({ origin }: FunctionValue, name: string): boolean {
  return getFunctionSummary(origin).locals.has(name);
}

/**
 * Returns the attributes of its first parameter that a method mutates. An empty name means the object itself.
 */
export function findMutatedSelfAttributes({ origin }: FunctionValue): string[] {
  const self = origin.parameters[0]?.name;
  return getFunctionSummary(origin)
    .references.filter(({ root, access }) => root.id === self && access !== 'reads')
    .map(({ attributes }) => attributes[0] ?? '');
}

function getFunctionSummary(definition: FunctionDefinition | Lambda): FunctionSummary {
  const cached = summaryCache.get(definition);
  if (cached) return cached;
  const locals = new Set(definition.parameters.map(({ name }) => name));
  const nonlocalNames = new Set<string>();
  const aliases = new Map<string, Expression>();
  const references: NameReference[] = [];
  const recordAccess = (target: Expression, access: NameReference['access'], span: SyntaxNode = target) => {
    const reference = toNameReference(target, access, span);
    if (reference) references.push(reference);
    const aliased = reference && access !== 'reads' && aliases.get(reference.root.id);
    const original =
      aliased &&
      (access === 'mutates' || target.kind !== 'name') &&
      toNameReference(aliased, 'mutates', span);
    if (original) references.push(original);
  };
  walkNodes(definition.kind === 'lambda' ? [definition.body] : definition.body, (node) => {
    if (node.kind === 'global' || node.kind === 'nonlocal')
      for (const { id } of node.names) nonlocalNames.add(id);
    else if (node.kind === 'parameter') locals.add(node.name);
    else if (node.kind === 'imported') locals.add(node.alias ?? node.name.replace(/\..*/, ''));
    else if (node.kind === 'name' || node.kind === 'attribute') recordAccess(node, 'reads');
    else if (
      node.kind === 'call' &&
      node.callee.kind === 'attribute' &&
      MUTATING_METHODS.has(node.callee.name)
    ) {
      recordAccess(node.callee.object, 'mutates', node);
    }
    for (const target of getAssignmentTargets(node)) {
      recordAccess(target, 'rebinds');
      if (target.kind !== 'name') continue;
      locals.add(target.id);
      if (node.kind === 'assignment' && node.value) aliases.set(target.id, node.value);
    }
  });
  for (const name of nonlocalNames) locals.delete(name);
  const summary = { locals, references };
  summaryCache.set(definition, summary);
  return summary;
}

function toNameReference(
  target: Expression,
  access: NameReference['access'],
  span: SyntaxNode,
): NameReference | undefined {
  if (target.kind === 'name') return { root: target, attributes: [], access, span };
  const objectAccess = access === 'reads' ? access : 'mutates';
  if (target.kind === 'subscript') return toNameReference(target.object, objectAccess, span);
  if (
    target.kind === 'call' &&
    target.callee.kind === 'attribute' &&
    /^(get|setdefault)$/.test(target.callee.name)
  ) {
    return toNameReference(target.callee.object, objectAccess, span);
  }
  if (target.kind !== 'attribute') return undefined;
  const inner = toNameReference(target.object, access, span);
  return inner && { ...inner, attributes: [...inner.attributes, target.name] };
}
