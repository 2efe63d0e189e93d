/**
 * Python runs a module or a cached call once. If that happened on an undecided path, other paths must still
 * run it.
 */
import type { SyntaxNode } from '../syntax/ast';
import type { Value } from '../values';
import { findOuterUses } from './global-uses';
import type { HeapSnapshot } from './heap';
import type { InterpreterState } from './interpreter-state';
import type { Namespace } from './scope';
import { isSequence, makeNone } from './value-factories';

/** The changes that an import made outside its own module. */
export interface ConditionalImport {
  readonly changes: HeapSnapshot;
  readonly hasRun: () => boolean;
}

/** Returns a predicate for whether the path that is current at that time has definitely passed this point. */
export function createPathMarker(state: InterpreterState, location: SyntaxNode): () => boolean {
  const marker: Namespace = { allocationId: 0, attributes: new Map() };
  state.heap.setAttribute(marker, 'mark', makeNone(location));
  return () => marker.attributes.get('mark')?.kind === 'none';
}

/** Returns a predicate for whether calling `callee` again would have the same result and no side effects. */
export function watchInputs(state: InterpreterState, callee: Value): () => boolean {
  if (callee.kind !== 'function') return () => callee.kind === 'class';
  const checks = findOuterUses(callee).map(({ scope, name, value, access }) => {
    const hasChanged =
      isSequence(value) || value.kind === 'dict' ? state.heap.watchContainer(value) : undefined;
    return () => access === 'reads' && scope.attributes.get(name) === value && !hasChanged?.();
  });
  return () => checks.every((check) => check());
}
