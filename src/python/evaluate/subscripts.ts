import { getMemberByName } from '../library/enums';
import { readEnvironment, writeEnvironment } from '../library/environment';
import { EVALUATION_LIMITS } from '../limits';
import type { Subscript, SyntaxNode } from '../syntax/ast';
import type { SequenceItem, Value } from '../values';
import { callMethod, callValue } from './calls';
import { findInClass } from './class-hierarchy';
import { encodeKey, findEntry, invalidateEntries, setEntry } from './dicts';
import { markEscaped } from './escape';
import { evaluateExpression } from './expressions';
import { checkMissingKey } from './import-failures';
import type { InterpreterState } from './interpreter-state';
import { deduplicateValues, getAlternatives } from './merge';
import type { Scope } from './scope';
import { getSegmentItem, invalidateItems, iterateValue, requireItemValues } from './sequences';
import { requireConcrete, requireInteger, resolveAssumption, tryOperation } from './try-operation';
import {
  isOpaque,
  makeArguments,
  makeNone,
  makeSequence,
  makeString,
  UndecidableError,
} from './value-factories';

export function readSubscript(state: InterpreterState, node: Subscript, scope: Scope): Value {
  const object = evaluateExpression(state, node.object, scope);
  if (node.index.kind !== 'slice')
    return getItem(state, object, evaluateExpression(state, node.index, scope), node);
  const { lower, upper, step } = node.index;
  const bounds = [lower, upper, step].map((bound) => bound && evaluateExpression(state, bound, scope));
  return tryOperation(state, node, () => sliceValue(state, requireConcrete(state, object), bounds, node), [
    object,
  ]);
}

export function getItem(state: InterpreterState, object: Value, key: Value, location: SyntaxNode): Value {
  if (object.kind === 'external' && object.name === 'os.environ')
    return readEnvironment(state, key, undefined, location);
  // `Generic[T]` and `list[str]` evaluate to the class itself.
  if (object.kind === 'class' && !object.members) {
    const customSubscript =
      findInClass(object, '__class_getitem__') ?? object.ancestors.find(({ kind }) => kind === 'unknown');
    return customSubscript ? state.deriveUnknown(location, customSubscript, { aliases: [object] }) : object;
  }
  if (object.kind === 'external' && object.name === 'sys.modules' && key.kind === 'str') {
    const module = [...state.modulesByFile.values()].find(({ name }) => name === key.value);
    if (module) return module;
  }
  if (object.kind === 'external' && /^(typing|builtins|collections\.abc)\./.test(object.name)) return object;
  const methodResult =
    object.kind === 'instance' && callMethod(state, object, '__getitem__', [key], location);
  if (methodResult) return methodResult;
  if (
    object.kind === 'dict' &&
    object.factory &&
    !object.rest &&
    !object.entries.has(encodeKey(state, key) ?? '')
  ) {
    setEntry(state, object, {
      key,
      value: callValue(state, object.factory, makeArguments([]), location),
      node: location,
    });
  }
  const result = tryOperation(
    state,
    location,
    () => lookUpItem(state, requireConcrete(state, object), key, location),
    [object],
  );
  if (object.kind === 'dict' && result.kind === 'unknown') checkMissingKey(state, object, key, location);
  const hasKnownCandidates =
    object.kind === 'dict' && !object.rest && isOpaque(key) && result.kind === 'unknown';
  if (!hasKnownCandidates || result.branches || object.entries.size > EVALUATION_LIMITS.branches)
    return result;
  return {
    ...result,
    branches: deduplicateValues([...object.entries.values()].flatMap(({ value }) => getAlternatives(value))),
  };
}

function lookUpItem(state: InterpreterState, object: Value, key: Value, location: SyntaxNode): Value {
  if (object.kind === 'class') return getMemberByName(state, object, key);
  if (object.kind === 'dict') {
    const entry = findEntry(state, object, key);
    if (!entry) throw new UndecidableError('The dict has no such key');
    return entry.value;
  }
  if (object.kind === 'str') {
    const character = [...object.value].at(requireInteger(state, key));
    if (character === undefined) throw new UndecidableError('The index is out of range');
    return makeString(character, location);
  }
  if (object.kind !== 'list' && object.kind !== 'tuple') throw new UndecidableError(object);
  return object.items[resolveIndex(object.items, requireInteger(state, key))]?.value ?? makeNone(location);
}

/**
 * Normalizes `index`, and throws if an unknown segment makes it ambiguous. Call only inside `tryOperation`.
 */
export function resolveIndex(items: readonly SequenceItem[], index: number): number {
  const position = index < 0 ? items.length + index : index;
  const [from, to] =
    index < 0 ? [Math.max(position, 0), items.length - 1] : [0, Math.min(position, items.length - 1)];
  for (let itemIndex = from; itemIndex <= to; itemIndex++) {
    const item = items[itemIndex];
    if (item?.isUnknownSegment) throw new UndecidableError(getSegmentItem(item.value));
  }
  if (!items[position]) throw new UndecidableError('The index is out of range');
  return position;
}

function sliceValue(
  state: InterpreterState,
  object: Value,
  bounds: (Value | undefined)[],
  location: SyntaxNode,
): Value {
  const [lower, upper, step = 1] = bounds.map((bound) =>
    !bound || resolveAssumption(state, bound).kind === 'none' ? undefined : requireInteger(state, bound),
  );
  if (step === 0) throw new UndecidableError('The step of a slice cannot be zero');
  const applySlice = <T>(elements: readonly T[]) => {
    const [minIndex, maxIndex] = step > 0 ? [0, elements.length] : [-1, elements.length - 1];
    const clampIndex = (index: number) =>
      Math.min(Math.max(index < 0 ? index + elements.length : index, minIndex), maxIndex);
    const from = lower === undefined ? (step > 0 ? minIndex : maxIndex) : clampIndex(lower);
    const to = upper === undefined ? (step > 0 ? maxIndex : minIndex) : clampIndex(upper);
    const selected = step > 0 ? elements.slice(from, to) : elements.slice(to + 1, from + 1).reverse();
    state.consumeSteps(selected.length >> 4);
    return selected.filter((_, index) => index % step === 0);
  };
  if (object.kind === 'str') return makeString(applySlice([...object.value]).join(''), location);
  if (object.kind !== 'list' && object.kind !== 'tuple') throw new UndecidableError(object);
  if (lower !== undefined || upper !== undefined || Math.abs(step) !== 1) requireItemValues(object.items);
  return { ...makeSequence(state, object.kind, applySlice(object.items), location), isView: object.isView };
}

/** `object[key] = value`, or `del object[key]` without a value. A slice has no key. */
export function setItem(
  state: InterpreterState,
  object: Value,
  key: Value | undefined,
  value: Value | undefined,
  location: Subscript,
) {
  const createUnknownCause = () =>
    key && isOpaque(key)
      ? state.deriveUnknown(location, key, { aliases: value && [value] })
      : state.createUnknown(location, 'It is modified by an operation that cannot be analyzed', {
          aliases: value && [value],
        });
  if (object.kind === 'dict' && key) {
    const encodedKey = encodeKey(state, key);
    if (object.variant === 'proxied') state.recordPossibleRaise(createUnknownCause());
    if (value) setEntry(state, object, { key, value, node: location });
    else if (encodedKey === undefined || state.dictOwners.has(object))
      invalidateEntries(state, object, createUnknownCause(), true);
    else {
      if (object.entries.get(encodedKey)?.optional !== undefined || !object.entries.has(encodedKey))
        state.recordPossibleRaise(createUnknownCause());
      state.heap.recordMutation(object);
      object.entries.delete(encodedKey);
    }
  } else if (object.kind === 'list' && !object.escaped) {
    const items =
      value && !key ? [...iterateValue(state, value, location)] : value ? [{ value, node: location }] : [];
    const isFullSlice =
      location.index.kind === 'slice' &&
      !location.index.lower &&
      !location.index.upper &&
      !location.index.step;
    const isKnownIndex =
      key?.kind === 'int' &&
      object.items.at(key.value) &&
      !object.items.some((item) => item.isUnknownSegment);
    if (!isFullSlice && !isKnownIndex) state.recordPossibleRaise(createUnknownCause());
    state.heap.recordMutation(object, isKnownIndex && value && key.value >= 0 ? () => key.value : undefined);
    if (isFullSlice) object.items = items;
    else if (isKnownIndex) object.items.splice(key.value, 1, ...items);
    else invalidateItems(state, object, createUnknownCause());
  } else if (object.kind === 'external' && object.name === 'os.environ') {
    if (key) writeEnvironment(state, key, value);
  } else {
    const [method, args] = value ? ['__setitem__', [key, value]] : ['__delitem__', [key]];
    const isCustom =
      object.kind === 'instance' &&
      key &&
      callMethod(
        state,
        object,
        method,
        args.filter((arg) => !!arg),
        location,
      );
    if (isCustom) return;
    markEscaped(state, value ? [object, value] : [object], createUnknownCause());
    state.recordPossibleRaise(createUnknownCause());
  }
}
