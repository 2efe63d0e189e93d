import type { ExternalCall, Value } from '../values';
import { callMethod } from './calls';
import { hasOpaqueBase } from './class-hierarchy';
import type { InterpreterState } from './interpreter-state';
import { resolveAssumption } from './try-operation';
import { UndecidableError } from './value-factories';

/** Returns the truth value of `input`, or the value that prevents it from being determined. */
export function evaluateTruth(state: InterpreterState, input: Value): boolean | Value {
  const value = resolveAssumption(state, input);
  switch (value.kind) {
    case 'none':
      return false;
    case 'bool':
    case 'int':
    case 'float':
    case 'str':
      return Boolean(value.value);
    case 'list':
    case 'tuple':
    case 'set':
      return value.items.some((item) => !item.isUnknownSegment) || (value.items[0]?.value ?? false);
    case 'dict': {
      const entries = [...value.entries.values()];
      return entries.some((entry) => !entry.optional) || (value.rest ?? entries[0]?.value ?? false);
    }
    case 'instance': {
      const callSpecialMethod = (name: string) => callMethod(state, value, name, [], value.origin);
      const methodResult = callSpecialMethod('__bool__') ?? callSpecialMethod('__len__');
      if (methodResult)
        return methodResult.kind === 'instance' ? methodResult : evaluateTruth(state, methodResult);
      if (value.primitive) return evaluateTruth(state, value.primitive);
      return hasOpaqueBase(state, value.class) ? value : true;
    }
    case 'call':
      return isPureObject(state, value) || value;
    case 'external':
      return (!value.receiver && state.options.isPure(value.name)) || value;
    case 'unknown': {
      const truths = new Set(value.branches?.map((branch) => evaluateTruth(state, branch)));
      const [firstTruth] = truths;
      return truths.size === 1 && typeof firstTruth === 'boolean' ? firstTruth : value;
    }
    default:
      return true;
  }
}

export function requireTruth(state: InterpreterState, value: Value): boolean {
  const truth = evaluateTruth(state, value);
  if (typeof truth !== 'boolean') throw new UndecidableError(truth);
  return truth;
}

/**
 * Whether `call` is a pure class or decorator, which returns a new object. A function may return anything.
 */
export function isPureObject(state: InterpreterState, callSpecialMethod: ExternalCall): boolean {
  if (!state.options.isPure(callSpecialMethod.name)) return false;
  return (
    /\.[A-Z]\w*$/.test(callSpecialMethod.name) || callSpecialMethod.positional[0]?.value.kind === 'function'
  );
}
