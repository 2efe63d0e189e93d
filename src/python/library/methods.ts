import { invalidateEntries } from '../evaluate/dicts';
import { MUTATING_METHODS } from '../evaluate/global-uses';
import type { InterpreterState } from '../evaluate/interpreter-state';
import { invalidateItems } from '../evaluate/sequences';
import { getArgumentValues, isSequence, makeNative, UndecidableError } from '../evaluate/value-factories';
import type { SyntaxNode } from '../syntax/ast';
import type { DictValue, SequenceValue, Value } from '../values';
import { DICT_READERS, DICT_WRITERS } from './dict-methods';
import { type Builtin, getOwnProperty, Invocation } from './invocation';
import { SEQUENCE_READERS, SEQUENCE_WRITERS } from './list-methods';
import { STRING_METHODS } from './string-methods';

/** A method of a string, list, tuple, set or dict. */
export function getBuiltinMethod(
  state: InterpreterState,
  self: Value,
  name: string,
  at: SyntaxNode,
): Value | undefined {
  if (
    state.exceptionTarget &&
    ((!isReadOnlyMethod(name) && !MUTATING_METHODS.has(name)) || isMethodOfOtherType(self, name))
  )
    state.recordPossibleRaise(state.createUnknown(at, `It depends on whether there is an attribute ${name}`));
  if (self.kind === 'str') {
    const method = getOwnProperty(STRING_METHODS, name);
    return bindMethod(state, self, at, (call) => (method ?? throwUnsupported)(call, self.value, self));
  }
  if (self.kind === 'dict')
    return bindContainerMethod(
      state,
      self,
      getOwnProperty(DICT_READERS, name),
      getOwnProperty(DICT_WRITERS, name),
      at,
    );
  if (!isSequence(self)) return undefined;
  const isReadOnly = self.kind === 'tuple' || /^(union|intersection|difference|is\w+)$/.test(name);
  const reader = getOwnProperty(SEQUENCE_READERS, name) ?? (isReadOnly ? throwUnsupported : undefined);
  return bindContainerMethod(state, self, reader, getOwnProperty(SEQUENCE_WRITERS, name), at);
}

/** Lists and sets share their tables of methods. */
function isMethodOfOtherType({ kind }: Value, name: string): boolean {
  if (kind === 'list') return /^(add|discard|update)$/.test(name);
  return kind === 'set' && /^(append|extend|insert|sort|reverse|index|count)$/.test(name);
}

/** Whether a method named `name` can be assumed not to mutate an unknown receiver. */
export function isReadOnlyMethod(name: string): boolean {
  return [STRING_METHODS, DICT_READERS, SEQUENCE_READERS].some((table) => Object.hasOwn(table, name));
}

export function bindMethod(state: InterpreterState, self: Value, at: SyntaxNode, method: Builtin): Value {
  return makeNative(at, [self], (args, callSite) =>
    new Invocation(state, args, callSite).runBuiltin(method, [self]),
  );
}

function throwUnsupported(): Value {
  throw new UndecidableError();
}

function bindContainerMethod<T extends SequenceValue | DictValue>(
  state: InterpreterState,
  self: T,
  reader: ((call: Invocation, self: T) => Value) | undefined,
  writer: (call: Invocation, self: T) => Value = throwUnsupported,
  at: SyntaxNode,
): Value {
  if (reader) return bindMethod(state, self, at, (call) => reader(call, self));
  // Unlike a read, a mutation is not retried for each possible value of an unknown argument.
  return makeNative(at, [self], (args, callSite) => {
    try {
      return writer(new Invocation(state, args, callSite), self);
    } catch (error) {
      if (!(error instanceof UndecidableError)) throw error;
      const cause =
        typeof error.cause === 'string'
          ? state.createUnknown(callSite, error.cause, { limit: error.limit })
          : error.cause;
      const unknownCause = state.deriveUnknown(callSite, cause, { aliases: getArgumentValues(args) });
      if (self.kind === 'dict') invalidateEntries(state, self, unknownCause, true);
      else invalidateItems(state, self, unknownCause);
      state.recordPossibleRaise(unknownCause);
      return { ...unknownCause, aliases: [self, unknownCause] };
    }
  });
}
