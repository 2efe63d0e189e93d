import { encodeKey, findEntry, invalidateEntries, mergeIntoDict, setEntry } from '../evaluate/dicts';
import { iterateValue, mapEntriesToItems } from '../evaluate/sequences';
import { isOpaque, makeEmptyDictLike, makeString, UndecidableError } from '../evaluate/value-factories';
import type { DictValue, DictValueEntry, Value } from '../values';
import type { Invocation } from './invocation';

type Method = (call: Invocation, self: DictValue) => Value;

export const DICT_READERS: Record<string, Method> = {
  get: (call, self) =>
    findEntry(call.state, self, call.getArgument(0))?.value ?? call.findArgument(1) ?? call.makeNone(),
  keys: (call, self) => createDictView(call, self, ({ key }) => key),
  values: (call, self) => createDictView(call, self, ({ value }) => value),
  items: (call, self) =>
    createDictView(call, self, ({ key, value }) => call.makeSequenceFromValues('tuple', [key, value])),
  copy: (call, self) => ({
    ...makeEmptyDictLike(call.state, self, call.at),
    entries: new Map(self.entries),
    rest: self.rest,
  }),
};

/** Each method resolves all of its arguments before it mutates the dict. */
export const DICT_WRITERS: Record<string, Method> = {
  update: (call, self) => {
    updateDict(call, self);
    return call.makeNone();
  },
  setdefault: (call, self) => {
    const [key, value] = [call.getArgument(0), call.findArgument(1) ?? call.makeNone()];
    const entry = findEntry(call.state, self, key);
    if (!entry) setEntry(call.state, self, { key, value, node: call.at });
    return entry?.value ?? value;
  },
  pop: (call, self) => {
    if (call.state.dictOwners.has(self)) throw new UndecidableError();
    const value = findEntry(call.state, self, call.getArgument(0))?.value ?? call.getArgument(1);
    call.state.heap.recordMutation(self);
    self.entries.delete(encodeKey(call.state, call.getArgument(0)) ?? '');
    return value;
  },
  clear: (call, self) => {
    if (call.state.dictOwners.has(self)) throw new UndecidableError();
    call.state.heap.recordMutation(self);
    self.entries.clear();
    self.rest = self.escaped;
    return call.makeNone();
  },
};

/** Creates a live view, which reflects later changes to the dict. */
function createDictView(
  call: Invocation,
  self: DictValue,
  selectValue: (entry: DictValueEntry) => Value,
): Value {
  const { state } = call;
  let [items, writeCount] = [mapEntriesToItems(state, self, selectValue), state.heap.writeCount];
  return {
    ...call.makeSequence('tuple', []),
    isView: true,
    viewedDict: self,
    trackReplacements() {
      const before = [...self.entries];
      return (index) => {
        const [key = '', old] = before[index] ?? [];
        const entry = self.entries.get(key);
        return entry && entry !== old ? { value: selectValue(entry), node: entry.node } : undefined;
      };
    },
    get items() {
      if (writeCount !== state.heap.writeCount)
        [items, writeCount] = [mapEntriesToItems(state, self, selectValue), state.heap.writeCount];
      return items;
    },
  };
}

/** Adds what `dict(...)` and `update(...)` take: a mapping or pairs, then keywords. */
export function updateDict(call: Invocation, dict: DictValue): void {
  const { state, at, args } = call;
  const source = call.findArgument(0);
  if (source?.kind === 'instance') throw new UndecidableError(source);
  if (source && (source.kind === 'dict' || isOpaque(source))) mergeIntoDict(state, dict, source, at);
  else if (source) {
    for (const pair of call.getItems(0)) {
      const [key, value, extra] = pair.isUnknownSegment ? [] : iterateValue(state, pair.value, at);
      if (!key || !value || key.isUnknownSegment || value.isUnknownSegment || extra)
        invalidateEntries(state, dict, state.deriveUnknown(at, pair.value));
      else setEntry(state, dict, { key: key.value, value: value.value, node: pair.node });
    }
  }
  if (args.moreKeywords) invalidateEntries(state, dict, args.moreKeywords);
  for (const [name, { value, node, optional }] of args.keywords) {
    setEntry(state, dict, { key: makeString(name, node), value, node, optional });
  }
}
