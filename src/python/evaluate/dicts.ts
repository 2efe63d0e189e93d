import type { SyntaxNode } from '../syntax/ast';
import type { CallArguments, DictValue, DictValueEntry, Unknown, Value } from '../values';
import { findInClass } from './class-hierarchy';
import { markEscaped } from './escape';
import { invalidateAttributesViaDict, setAttributeViaDict } from './instance-dict';
import type { InterpreterState } from './interpreter-state';
import { PathMerger } from './merge';
import { isPureObject } from './truth';
import { resolveAssumption } from './try-operation';
import { isNumeric, makeDict, makeString, UndecidableError } from './value-factories';

const MAX_KEY_DEPTH = 3;

/** Encodes a dict key so that equal keys have equal strings. Returns undefined if the key is not concrete. */
export function encodeKey(state: InterpreterState, input: Value, depth = 0): string | undefined {
  const key = resolveAssumption(state, input);
  if (isNumeric(key)) return `n${Number(key.value)}`;
  switch (key.kind) {
    case 'str':
      return `s${key.value}`;
    case 'path':
      return `p${key.value}`;
    case 'none':
      return 'none';
    case 'tuple': {
      if (depth > MAX_KEY_DEPTH) return undefined;
      const encodedKeys = key.items.map((item) =>
        item.isUnknownSegment ? undefined : encodeKey(state, item.value, depth + 1),
      );
      return encodedKeys.includes(undefined) ? undefined : JSON.stringify(encodedKeys);
    }
    case 'instance':
      if (key.mayBeAlias) return undefined;
      if (key.primitive) return encodeKey(state, key.primitive);
      if (key.class.isKeyedByFields && depth <= MAX_KEY_DEPTH) {
        const encodedKeys = [...(key.class.fields?.keys() ?? [])].map((name) =>
          encodeKey(state, key.attributes.get(name) ?? key, depth + 1),
        );
        return encodedKeys.includes(undefined)
          ? undefined
          : `r${key.class.allocationId}${JSON.stringify(encodedKeys)}`;
      }
      return key.class.fields || findInClass(key.class, '__hash__') ? undefined : `o${key.allocationId}`;
    case 'call':
      return isPureObject(state, key) ? `o${key.allocationId}` : undefined;
    case 'function':
    case 'class':
      return `o${key.allocationId}`;
    default:
      return undefined;
  }
}

/** Returns undefined only if `key` is definitely absent. Call only inside `tryOperation`. */
export function findEntry(state: InterpreterState, dict: DictValue, key: Value): DictValueEntry | undefined {
  const encodedKey = encodeKey(state, key);
  if (encodedKey === undefined) throw new UndecidableError(resolveAssumption(state, key));
  const entry = dict.entries.get(encodedKey);
  const unknownCause = entry ? entry.optional && entry.value : dict.rest;
  if (unknownCause) throw new UndecidableError(unknownCause);
  return entry;
}

/** Throws `UndecidableError` unless all keys are known. Call only inside `tryOperation`. */
export function requireEntries(dict: DictValue): DictValueEntry[] {
  const entries = [...dict.entries.values()];
  const unknownCause = dict.rest ?? entries.find((entry) => entry.optional)?.value;
  if (unknownCause) throw new UndecidableError(unknownCause);
  return entries;
}

export function setEntry(state: InterpreterState, dict: DictValue, entry: DictValueEntry): void {
  if (setAttributeViaDict(state, dict, entry)) return;
  const encodedKey = encodeKey(state, entry.key);
  if (encodedKey === undefined && state.exceptionTarget && /^(list|dict|set)$/.test(entry.key.kind))
    state.createFailure(entry.node, 'The key may not be hashable');
  if (dict.escaped) markEscaped(state, [entry.value], dict.escaped);
  else if (encodedKey === undefined)
    invalidateEntries(state, dict, state.deriveUnknown(entry.node, entry.key, { aliases: [entry.value] }));
  else {
    const oldEntry = dict.entries.get(encodedKey);
    state.heap.recordMutation(dict, oldEntry && (() => [...dict.entries.keys()].indexOf(encodedKey)));
    if (!oldEntry) dict.entries.set(encodedKey, entry);
    else if (!entry.optional) dict.entries.set(encodedKey, { ...entry, key: oldEntry.key });
    else
      dict.entries.set(encodedKey, {
        ...oldEntry,
        value: state.deriveUnknown(entry.node, entry.value, { aliases: [oldEntry.value, entry.value] }),
      });
  }
}

/** Makes every value of `dict` unknown, because any key may have been set. */
export function invalidateEntries(
  state: InterpreterState,
  dict: DictValue,
  unknownCause: Unknown,
  mayRemove = false,
): void {
  if (invalidateAttributesViaDict(state, dict, unknownCause)) return;
  state.heap.recordMutation(dict);
  state.consumeSteps(dict.entries.size);
  const widened = { ...unknownCause, fallback: undefined, branches: undefined };
  for (const [encodedKey, entry] of dict.entries) {
    const optional = entry.optional || mayRemove;
    const defaultValue = entry.value.kind === 'unknown' ? entry.value.fallback : entry.value;
    const value = {
      ...widened,
      fallback: optional ? undefined : defaultValue,
      aliases: [entry.value, unknownCause],
    };
    dict.entries.set(encodedKey, { ...entry, optional, value });
  }
  dict.rest = { ...widened, aliases: dict.rest ? [dict.rest, unknownCause] : [unknownCause] };
}

/** `{**source}` and `dict.update(source)`, for a mapping. */
export function mergeIntoDict(
  state: InterpreterState,
  dict: DictValue,
  source: Value,
  location: SyntaxNode,
): void {
  const mapping = toMapping(state, source, location);
  state.consumeSteps(mapping.entries.size);
  if (mapping.rest) invalidateEntries(state, dict, mapping.rest);
  for (const entry of [...mapping.entries.values()]) setEntry(state, dict, entry);
}

/** Returns the known entries of any value as a dict. The caller must not mutate the result. */
export function toMapping(state: InterpreterState, input: Value, location: SyntaxNode): DictValue {
  const value = resolveAssumption(state, input);
  if (value.kind === 'dict') return value;
  const dict = makeDict(state, location);
  const unknownCause = state.deriveUnknown(location, value);
  const [first, ...others] = (value.kind === 'unknown' && value.branches) || [];
  if (first?.kind !== 'dict' || !others.every((other) => other.kind === 'dict'))
    return { ...dict, rest: unknownCause };
  const merger = new PathMerger(unknownCause);
  return others.reduce<DictValue>(
    (merged, other) => ({ ...dict, ...merger.mergeContents(merged, other) }),
    first,
  );
}

export function createDictFromPairs(
  state: InterpreterState,
  pairs: Iterable<readonly [string, Value]>,
  location: SyntaxNode,
): DictValue {
  const dict = makeDict(state, location);
  for (const [name, value] of pairs)
    setEntry(state, dict, { key: makeString(name, location), value, node: location });
  return dict;
}

/** Evaluates `**mapping`. Call only inside `tryOperation`. */
export function unpackKeywords(state: InterpreterState, mapping: Value, location: SyntaxNode): CallArguments {
  const entries = requireEntries(toMapping(state, mapping, location));
  return {
    positional: [],
    keywords: new Map(
      entries.flatMap((entry) => (entry.key.kind === 'str' ? [[entry.key.value, entry]] : [])),
    ),
  };
}
