import type { SyntaxNode } from '../syntax/ast';
import type { Value } from '../values';
import { callMethod } from './calls';
import { findExternalBase, findInClass } from './class-hierarchy';
import { findEntry, requireEntries } from './dicts';
import type { InterpreterState } from './interpreter-state';
import { invalidateIterators } from './iterators';
import { isEquivalentValue } from './merge';
import { iterateValue, requireItemValues } from './sequences';
import { isPureObject, requireTruth } from './truth';
import { requireConcrete, requireString, resolveAssumption } from './try-operation';
import { isNumeric, isOpaque, isScalar, isSequence, UndecidableError } from './value-factories';

const MAX_DEPTH = 100;

/** Like all functions in this file, call only inside `tryOperation`. */
export function applyComparison(
  state: InterpreterState,
  operator: string,
  left: Value,
  right: Value,
  location: SyntaxNode,
): boolean {
  // Python assumes that an object equals itself only inside a container.
  if (
    left === right &&
    left.kind === 'instance' &&
    /^[=!]=$/.test(operator) &&
    findInClass(left.class, '__eq__')
  )
    throw new UndecidableError(left);
  switch (operator) {
    case '==':
      return isEqual(state, left, right);
    case '!=':
      return !isEqual(state, left, right);
    case 'is':
      return isIdentical(state, left, right);
    case 'is not':
      return !isIdentical(state, left, right);
    case 'in':
      return hasMember(state, right, left, location);
    case 'not in':
      return !hasMember(state, right, left, location);
    case '<':
      return compareOrder(state, left, right) < 0;
    case '<=':
      return compareOrder(state, left, right) <= 0;
    case '>':
      return compareOrder(state, left, right) > 0;
    default:
      return compareOrder(state, left, right) >= 0;
  }
}

/** Returns the resolved `input` if its identity is known. Otherwise throws `UndecidableError`. */
function requireIdentity(state: InterpreterState, input: Value): Value {
  const value = resolveAssumption(state, input);
  if (value.kind === 'instance' && value.mayBeAlias) throw new UndecidableError(value.attributes.get('name'));
  if (isOpaque(value) && !(value.kind === 'call' && isPureObject(state, value)))
    throw new UndecidableError(value);
  return value;
}

function isIdentical(state: InterpreterState, left: Value, right: Value): boolean {
  if (left === right || (left.kind === 'external' && isEquivalentValue(left, right))) return true;
  const [a, b] = [requireIdentity(state, left), requireIdentity(state, right)];
  if (a.kind === 'none' || a.kind === 'bool') return isEquivalentValue(a, b);
  const mayBeInterned = isScalar(a) ? isEquivalentValue(a, b) : a.kind === 'tuple' && b.kind === 'tuple';
  if (a !== b && mayBeInterned) throw new UndecidableError();
  return a === b;
}

export function isEqual(state: InterpreterState, left: Value, right: Value, depth = 0): boolean {
  if (left === right) return true;
  state.consumeSteps(1);
  if (depth > MAX_DEPTH || state.isExhausted) throw new UndecidableError();
  const [a, b] = [left, right].map((side) => {
    const value = requireIdentity(state, side);
    if (value.kind === 'tuple' && value.isView) throw new UndecidableError();
    if (value.kind !== 'instance') return value;
    if (
      findInClass(value.class, '__eq__') ??
      findInClass(value.class, '__ne__') ??
      findExternalBase(value.class)
    )
      throw new UndecidableError(value);
    return value.primitive ?? value;
  });
  if (!a || !b) return false;
  if (isNumeric(a) && isNumeric(b)) return Number(a.value) === Number(b.value);
  if (a.kind !== b.kind || isScalar(a) || a === b) return isEquivalentValue(a, b);
  if ((a.kind === 'list' || a.kind === 'tuple' || a.kind === 'set') && isSequence(b)) {
    const [leftValues, rightValues] = [requireItemValues(a.items), requireItemValues(b.items)];
    const isMatched = (value: Value, index: number) =>
      (a.kind === 'set' ? rightValues : rightValues.slice(index, index + 1)).some((other) =>
        isEqual(state, value, other, depth + 1),
      );
    return leftValues.length === rightValues.length && leftValues.every(isMatched);
  }
  if (a.kind === 'dict' && b.kind === 'dict') {
    if (a.variant && b.variant) throw new UndecidableError();
    const leftEntries = requireEntries(a);
    const isMatched = ({ key, value }: { key: Value; value: Value }) => {
      const other = findEntry(state, b, key);
      return other !== undefined && isEqual(state, value, other.value, depth + 1);
    };
    return leftEntries.length === requireEntries(b).length && leftEntries.every(isMatched);
  }
  const comparesFields =
    a.kind === 'instance' && b.kind === 'instance' && a.class === b.class && a.class.fields;
  const mayBeEqual =
    a.kind === 'call' && b.kind === 'call' && a.name === b.name && !hasDifferentKeyword(a, b);
  if (comparesFields || mayBeEqual || a.kind === 'native') throw new UndecidableError();
  return false;
}

function hasDifferentKeyword(a: Value & { kind: 'call' }, b: Value & { kind: 'call' }): boolean {
  return [...a.keywords].some(([name, { value }]) => {
    const other = b.keywords.get(name)?.value;
    return other && value.kind === 'str' && other.kind === 'str' && value.value !== other.value;
  });
}

/** Negative when `left` sorts first. */
export function compareOrder(state: InterpreterState, left: Value, right: Value): number {
  const [a, b] = [requireConcrete(state, left), requireConcrete(state, right)];
  if (isNumeric(a) && isNumeric(b)) return Number(a.value) - Number(b.value);
  if (a.kind === 'str' && b.kind === 'str') return compareCodePoints(a.value, b.value);
  if ((a.kind === 'list' || a.kind === 'tuple') && b.kind === a.kind) {
    const [leftValues, rightValues] = [requireItemValues(a.items), requireItemValues(b.items)];
    for (const [index, value] of leftValues.entries()) {
      const other = rightValues[index];
      if (other && !isEqual(state, value, other)) return compareOrder(state, value, other);
    }
    return leftValues.length - rightValues.length;
  }
  throw new UndecidableError();
}

/** Python orders strings by code point, whereas JavaScript orders them by UTF-16 code unit. */
function compareCodePoints(a: string, b: string): number {
  let index = 0;
  while (index < a.length && a[index] === b[index]) index++;
  return (a.codePointAt(index) ?? -1) - (b.codePointAt(index) ?? -1);
}

function hasMember(state: InterpreterState, container: Value, member: Value, location: SyntaxNode): boolean {
  invalidateIterators(state, [container], location);
  const concreteContainer = requireConcrete(state, container);
  if (concreteContainer.kind === 'str') return concreteContainer.value.includes(requireString(state, member));
  if (concreteContainer.kind === 'dict') return findEntry(state, concreteContainer, member) !== undefined;
  const methodResult =
    concreteContainer.kind === 'instance' &&
    callMethod(state, concreteContainer, '__contains__', [member], location);
  if (methodResult) return requireTruth(state, methodResult);
  if (concreteContainer.kind === 'iterator' || concreteContainer.kind === 'instance')
    throw new UndecidableError(concreteContainer);
  const items = isSequence(concreteContainer)
    ? concreteContainer.items
    : iterateValue(state, concreteContainer, location);
  if (items.some((item) => item.value === member && !item.isUnknownSegment)) return true;
  if (items.some((item) => !item.isUnknownSegment && isEqual(state, member, item.value))) return true;
  requireItemValues(items);
  return false;
}
