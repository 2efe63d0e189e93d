import { EVALUATION_LIMITS } from '../limits';
import type { SyntaxNode } from '../syntax/ast';
import type { Unknown, Value } from '../values';
import { findInClass } from './class-hierarchy';
import type { InterpreterState } from './interpreter-state';
import { deduplicateValues, getAlternatives } from './merge';
import { filterAliases, isOpaque, UndecidableError } from './value-factories';

const MAX_NESTED_BRANCHINGS = 2;
const MAX_NESTED_FALLBACKS = 32;
/** An enum member or named tuple that defines one of these no longer behaves like its primitive value. */
const OVERRIDING_METHODS = ['__len__', '__lt__', '__le__', '__gt__', '__ge__', '__contains__'];

/**
 * Runs a side-effect-free `operation`. If it requires an unknown value, the result is unknown, and
 * `operation` is retried with that value's fallback and branches to compute those of the result.
 */
export function tryOperation(
  state: InterpreterState,
  location: SyntaxNode,
  operation: () => Value,
  aliases?: readonly Value[],
): Value {
  try {
    return operation();
  } catch (error) {
    if (!(error instanceof UndecidableError)) throw error;
    const { cause } = error;
    if (typeof cause === 'string') return { ...state.createFailure(location, cause, error.limit), aliases };
    const result = state.deriveUnknown(location, cause, {
      aliases: filterAliases([cause, ...(aliases ?? [])]),
    });
    if (cause.kind !== 'unknown' || !cause.branches) state.recordPossibleRaise(result);
    if (cause.kind !== 'unknown' || state.assumptions.has(cause) || state.isExhausted) return result;
    return evaluateAlternatives(state, cause, result, () =>
      tryOperation(state, location, operation, aliases),
    );
  }
}

function evaluateAlternatives(
  state: InterpreterState,
  unknown: Unknown,
  result: Unknown,
  retry: () => Value,
): Value {
  const evaluateAssuming = (alternative: Value) => {
    state.assumptions.set(unknown, alternative);
    const value = retry();
    state.assumptions.delete(unknown);
    return value;
  };
  const depth = state.assumptions.size;
  const outcomes = depth < MAX_NESTED_BRANCHINGS ? unknown.branches?.map(evaluateAssuming) : undefined;
  const branches = outcomes && deduplicateValues(outcomes.flatMap(getAlternatives));
  if (branches?.length === 1 && branches[0] && branches[0].kind !== 'unknown') return branches[0];
  const defaultValue =
    unknown.fallback && depth < MAX_NESTED_FALLBACKS ? evaluateAssuming(unknown.fallback) : undefined;
  return {
    ...result,
    fallback: defaultValue?.kind === 'unknown' ? defaultValue.fallback : defaultValue,
    branches: branches && branches.length <= EVALUATION_LIMITS.branches ? branches : undefined,
  };
}

/** Returns the alternative that is currently assumed for `value`, or else `value`. */
export function resolveAssumption(state: InterpreterState, value: Value): Value {
  return value.kind === 'unknown' ? (state.assumptions.get(value) ?? value) : value;
}

/** Returns `value` as concrete data or throws `UndecidableError`. Call only inside `tryOperation`. */
export function requireConcrete(state: InterpreterState, value: Value): Value {
  const resolvedValue = resolveAssumption(state, value);
  if (isOpaque(resolvedValue)) throw new UndecidableError(resolvedValue);
  if (resolvedValue.kind !== 'instance' || !resolvedValue.primitive) return resolvedValue;
  if (OVERRIDING_METHODS.some((name) => findInClass(resolvedValue.class, name)))
    throw new UndecidableError(resolvedValue);
  return resolvedValue.primitive;
}

export function requireString(state: InterpreterState, value: Value): string {
  const resolvedValue = requireConcrete(state, value);
  if (resolvedValue.kind !== 'str') throw new UndecidableError('Python requires a string here');
  return resolvedValue.value;
}

export function requireInteger(state: InterpreterState, value: Value): number {
  const resolvedValue = requireConcrete(state, value);
  if (resolvedValue.kind !== 'int' && resolvedValue.kind !== 'bool')
    throw new UndecidableError('Python requires an integer here');
  return Number(resolvedValue.value);
}
