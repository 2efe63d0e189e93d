import type { ClassValue, Unknown, Value } from '../values';
import { getMro } from './class-hierarchy';
import { invalidateEntries } from './dicts';
import { findMutatedSelfAttributes, findOuterUses } from './global-uses';
import type { InterpreterState } from './interpreter-state';
import type { Namespace } from './scope';
import { invalidateItems } from './sequences';
import { getArgumentValues, isScalar, isSequence } from './value-factories';

/**
 * Marks `values` as passed to unknown code: all mutable state reachable from them becomes unknown, and
 * functions among them may be called. `invalidatesReads` also invalidates what those functions only read.
 */
export function markEscaped(
  state: InterpreterState,
  values: readonly Value[],
  unknownCause: Unknown,
  invalidatesReads = false,
): void {
  const reachable = new Set(values);
  const addReachable = (additionalValues: Iterable<Value | undefined> = []) => {
    for (const value of additionalValues) if (value && !isScalar(value)) reachable.add(value);
  };
  for (const value of reachable) {
    state.consumeSteps(4);
    if (isSequence(value)) {
      if (value.escaped) continue;
      addReachable(value.items.map((item) => item.value));
      if (value.kind === 'tuple') continue;
      invalidateItems(state, value, unknownCause);
      value.escaped = unknownCause;
    } else if (value.kind === 'dict') {
      if (value.escaped) continue;
      addReachable([value.rest, ...[...value.entries.values()].map((entry) => entry.value)]);
      invalidateEntries(state, value, unknownCause, true);
      value.escaped = unknownCause;
    } else if (value.kind === 'instance' || value.kind === 'module') {
      const owner = value.kind === 'module' ? value.scope : value;
      const attributeValues = [...owner.attributes.values()];
      addReachable(
        value.kind === 'module'
          ? attributeValues.filter((candidate) => candidate.kind !== 'module')
          : attributeValues,
      );
      if (value.kind === 'instance' && (value.class.frozen || value.class.members)) continue;
      if (value.kind === 'instance') value.escaped = unknownCause;
      invalidateDataAttributes(state, owner, unknownCause);
    } else if (value.kind === 'function') {
      for (const use of findOuterUses(value)) {
        state.consumeSteps(1);
        if (use.access === 'rebinds') invalidateBinding(state, use.scope, use.name, unknownCause);
        if (use.access === 'mutates' && use.value.kind === 'class' && use.member)
          addReachable(invalidateClassMember(state, use.value, use.member, unknownCause));
        if (use.access === 'mutates' || (invalidatesReads && use.value.kind !== 'module'))
          addReachable([use.value]);
      }
    } else if (value.kind === 'native') {
      addReachable(value.references);
      const [type] = value.references ?? [];
      if (type?.kind === 'class' && value.wraps?.kind === 'function')
        for (const name of findMutatedSelfAttributes(value.wraps))
          addReachable(invalidateClassMember(state, type, name, unknownCause));
    } else if (value.kind === 'call' || value.kind === 'external') {
      // The result of `random.choice(specs)` aliases an item of `specs`.
      if (!state.options.isPure(value.name))
        addReachable([value.receiver, ...(value.kind === 'call' ? getArgumentValues(value) : [])]);
    } else if (value.kind === 'unknown')
      addReachable([value.fallback, ...(value.branches ?? []), ...(value.aliases ?? [])]);
  }
}

/**
 * Invalidates empty containers and function side effects, through which an unknown module may register
 * itself.
 */
export function invalidateRegistries(state: InterpreterState, unknownCause: Unknown): void {
  const importedModules = [...state.modulesByFile].filter(([file]) => file !== state.file);
  const attributeValues = importedModules
    .flatMap(([, { scope }]) => [...scope.attributes.values()])
    .flatMap((candidate) =>
      candidate.kind === 'class' || candidate.kind === 'instance'
        ? [...candidate.attributes.values()]
        : candidate,
    );
  state.consumeSteps(attributeValues.length);
  const mayRegister = (candidate: Value) =>
    candidate.kind === 'function' ||
    (candidate.kind === 'dict'
      ? candidate.entries.size === 0
      : isSequence(candidate) && candidate.items.length === 0);
  markEscaped(state, attributeValues.filter(mayRegister), unknownCause);
}

/** Invalidates the data attributes of `owner`, which may have been reassigned. */
export function invalidateDataAttributes(
  state: InterpreterState,
  owner: Namespace,
  unknownCause: Unknown,
): void {
  for (const [name, value] of owner.attributes) {
    const isData = isScalar(value) || isSequence(value) || value.kind === 'dict' || value.kind === 'unknown';
    if (isData && !name.startsWith('__')) invalidateBinding(state, owner, name, unknownCause);
  }
}

/** Invalidates the class attribute with the unmangled name `sourceName`, and returns its previous values. */
function invalidateClassMember(
  state: InterpreterState,
  type: ClassValue,
  sourceName: string,
  unknownCause: Unknown,
): Value[] {
  const attributeValues: Value[] = [];
  for (const owner of getMro(type)) {
    if (owner.kind !== 'class') continue;
    for (const [name, value] of owner.attributes) {
      if (name !== sourceName && !(sourceName.startsWith('__') && name.endsWith(sourceName))) continue;
      attributeValues.push(value);
      invalidateBinding(state, owner, name, unknownCause);
    }
  }
  return attributeValues;
}

/** Marks `methods` as callable by unknown code, with `type` as the first argument. */
export function markClassMethodsEscaped(
  state: InterpreterState,
  type: ClassValue,
  methods: readonly Value[],
  unknownCause: Unknown,
): void {
  const boundMethods = methods.map((method): Value => {
    const wraps = (method.kind === 'native' && method.wraps) || method;
    return { kind: 'native', origin: method.origin, references: [type, wraps], wraps };
  });
  markEscaped(state, boundMethods, unknownCause);
}

function invalidateBinding(
  state: InterpreterState,
  owner: Namespace,
  name: string,
  unknownCause: Unknown,
): void {
  const oldValue = owner.attributes.get(name);
  const fallback = oldValue?.kind === 'unknown' ? oldValue.fallback : oldValue;
  state.heap.setAttribute(owner, name, {
    ...unknownCause,
    fallback,
    branches: undefined,
    aliases: oldValue && [oldValue],
  });
}
