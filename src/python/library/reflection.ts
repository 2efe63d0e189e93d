/** Built-ins for type checks and attribute access by name. */

import { findAttribute, writeAttribute } from '../evaluate/attributes';
import { findExternalBase, findInClass, getMro } from '../evaluate/class-hierarchy';
import { invalidateDataAttributes, markEscaped } from '../evaluate/escape';
import { getInstanceDict } from '../evaluate/instance-dict';
import type { InterpreterState } from '../evaluate/interpreter-state';
import { isEquivalentValue } from '../evaluate/merge';
import { requireItemValues } from '../evaluate/sequences';
import { isPureObject } from '../evaluate/truth';
import { requireConcrete } from '../evaluate/try-operation';
import { isOpaque, isScalar, isSequence, UndecidableError } from '../evaluate/value-factories';
import type { Value } from '../values';
import type { Builtin, Invocation } from './invocation';

const BUILTIN_TYPES = /^builtins\.(str|int|float|bool|list|tuple|dict|set)$/;

export const REFLECTION: Record<string, Builtin> = {
  'builtins.issubclass': (call) => call.makeBool(isSubclass(call.getArgument(0), call.getArgument(1))),
  'builtins.isinstance': (call) =>
    call.makeBool(isInstance(call.state, call.getArgument(0), call.getArgument(1))),
  'builtins.callable': (call) => {
    const value = requireConcrete(call.state, call.getArgument(0));
    if (value.kind === 'instance' || value.kind === 'native') throw new UndecidableError(value);
    return call.makeBool(value.kind === 'function' || value.kind === 'class');
  },
  'builtins.type': (call) => {
    const value = call.limitArguments(1).getArgument(0);
    if (value.kind !== 'instance') throw new UndecidableError(value);
    return value.class;
  },
  'builtins.vars': (call) => {
    const value = call.getArgument(0);
    if (value.kind !== 'instance' && value.kind !== 'call') throw new UndecidableError(value);
    return getInstanceDict(call.state, value, call.at);
  },
  'builtins.getattr': (call) => {
    const attribute = lookUpAttribute(call, call.findArgument(2) !== undefined) ?? call.findArgument(2);
    if (!attribute) throw new UndecidableError(`The attribute ${call.getString(1)} was not found`);
    return attribute;
  },
  'builtins.hasattr': (call) => call.makeBool(lookUpAttribute(call, true) !== undefined),
  'builtins.setattr': (call) => setAttribute(call, false),
  'builtins.object.__setattr__': (call) => setAttribute(call, true),
};

/** Throws if the result cannot be determined. */
export function isInstance(state: InterpreterState, value: Value, type: Value): boolean {
  if (type.kind === 'tuple')
    return requireItemValues(type.items).some((element) => isInstance(state, value, element));
  if (value.kind === 'call' && isPureObject(state, value)) {
    if (type.kind === 'external' && type.name === value.name) return true;
    if (type.kind === 'external' && BUILTIN_TYPES.test(type.name)) return false;
  }
  if (isOpaque(value)) throw new UndecidableError(value);
  const ancestors = value.kind === 'instance' ? getMro(value.class) : [];
  if (ancestors.some((ancestor) => isEquivalentValue(ancestor, type))) return true;
  const isBuiltinValue =
    isScalar(value) || isSequence(value) || value.kind === 'dict' || value.kind === 'function';
  if (
    type.kind === 'class' &&
    type.ancestors.every((base) => base.kind === 'class' || type.fields || type.members)
  )
    return false;
  if (type.kind === 'external' && isBuiltinValue && state.options.isPure(type.name)) return false;
  if (type.kind === 'external' && type.name === 'pathlib.Path' && isBuiltinValue)
    return value.kind === 'path';
  if (type.kind !== 'external' || !BUILTIN_TYPES.test(type.name)) throw new UndecidableError(type);
  if (value.kind === 'instance' && findExternalBase(value.class)) throw new UndecidableError(value);
  const concreteValue = requireConcrete(state, value);
  const { kind } = concreteValue;
  if ((kind === 'tuple' && concreteValue.isView) || (kind === 'set' && concreteValue.isFrozen)) return false;
  if (kind === 'dict' && concreteValue.variant === 'proxied' && type.name === 'builtins.dict')
    throw new UndecidableError();
  return type.name === `builtins.${kind}` || (kind === 'bool' && type.name === 'builtins.int');
}

function isSubclass(type: Value, base: Value): boolean {
  if (base.kind === 'tuple')
    return requireItemValues(base.items).some((element) => isSubclass(type, element));
  if (type.kind !== 'class') throw new UndecidableError(type);
  if (getMro(type).some((ancestor) => isEquivalentValue(ancestor, base))) return true;
  // An abstract class or a protocol can have virtual subclasses.
  if (base.kind !== 'class' || base.ancestors.some((element) => element.kind !== 'class'))
    throw new UndecidableError(base);
  return false;
}

/** With `requireCertainty`, throws if it is unknown whether the attribute exists. */
function lookUpAttribute(call: Invocation, requireCertainty: boolean): Value | undefined {
  const [object, name] = [call.getArgument(0), call.getString(1)];
  const { possibleRaiseCount: initialRaiseCount } = call.state;
  const attribute = findAttribute(call.state, object, name, call.at);
  const type = object.kind === 'instance' ? object.class : object;
  const isDeclared =
    ('attributes' in object && object.attributes.has(name)) ||
    (type.kind === 'class' && findInClass(type, name));
  // Library types resolve every name to a method, and a property may raise AttributeError.
  const isAssumed = attribute?.kind === 'native' && object.kind !== 'module' && !isDeclared;
  const isUncertain =
    isAssumed ||
    call.state.possibleRaiseCount > initialRaiseCount ||
    (object.kind === 'module' &&
      (object.scope.maybeUnbound?.has(name) || (!attribute && object.scope.starImports)));
  const hasKnownAttributes =
    ['module', 'instance', 'class'].includes(object.kind) && !/^(__|_\w+_$|mro$)/.test(name);
  if (
    requireCertainty &&
    (isUncertain ||
      (attribute ? attribute.kind === 'unknown' || attribute.kind === 'external' : !hasKnownAttributes))
  ) {
    throw new UndecidableError(attribute?.kind === 'unknown' ? attribute : object);
  }
  return attribute;
}

function setAttribute(call: Invocation, isDirect: boolean): Value {
  const [object, name, value] = [call.getArgument(0), call.getArgument(1), call.getArgument(2)];
  if (name.kind !== 'str' && object.kind === 'class')
    invalidateDataAttributes(call.state, object, call.state.deriveUnknown(call.at, name));
  if (name.kind !== 'str') markEscaped(call.state, [object, value], call.state.deriveUnknown(call.at, name));
  else if (isDirect && object.kind === 'instance') call.state.heap.setAttribute(object, name.value, value);
  else writeAttribute(call.state, object, name.value, value, call.at);
  return call.makeNone();
}
