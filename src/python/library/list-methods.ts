import { isEqual } from '../evaluate/compare';
import { addItems, requireItemValues } from '../evaluate/sequences';
import { resolveIndex } from '../evaluate/subscripts';
import { UndecidableError } from '../evaluate/value-factories';
import type { SequenceItem, SequenceValue, Value } from '../values';
import type { Invocation } from './invocation';
import { sortItems } from './iteration';

type Method = (call: Invocation, self: SequenceValue) => Value;

export const SEQUENCE_READERS: Record<string, Method> = {
  copy: (call, self) => call.makeSequence(self.kind, self.items),
  index: (call, self) => call.makeInt(findArgumentIndex(call.limitArguments(1), self)),
  count: (call, self) =>
    call.makeInt(
      requireItemValues(self.items).filter((value) => isEqual(call.state, value, call.getArgument(0))).length,
    ),
};

/** Each method resolves all of its arguments before it mutates the sequence. */
export const SEQUENCE_WRITERS: Record<string, Method> = {
  append: appendItem,
  add: appendItem,
  extend: appendItems,
  update: appendItems,
  insert: (call, self) => {
    const index = call.getInteger(0);
    if (index !== 0) requireItemValues(index > 0 ? self.items.slice(0, index) : self.items.slice(index));
    return replaceItems(call, self, self.items.toSpliced(index, 0, getArgumentItem(call, 1)));
  },
  pop: (call, self) => {
    if (self.kind === 'set') throw new UndecidableError();
    const position = resolveIndex(self.items, call.getInteger(0, '', -1));
    call.state.heap.recordMutation(self);
    return self.items.splice(position, 1)[0]?.value ?? call.makeNone();
  },
  remove: (call, self) => replaceItems(call, self, self.items.toSpliced(findArgumentIndex(call, self), 1)),
  clear: (call, self) => replaceItems(call, self, []),
  reverse: (call, self) => replaceItems(call, self, self.items.toReversed()),
  sort: (call, self) => replaceItems(call, self, sortItems(call, self.items)),
};

function getArgumentItem(call: Invocation, position: number): SequenceItem {
  const node = call.args.positional[position]?.node ?? call.at;
  return { value: call.getArgument(position), node: node.kind === 'argument' ? node.value : node };
}

function appendItem(call: Invocation, self: SequenceValue): Value {
  addItems(call.state, self, [getArgumentItem(call, 0)], call.at);
  return call.makeNone();
}

function appendItems(call: Invocation, self: SequenceValue): Value {
  addItems(call.state, self, call.limitArguments(1).getItems(0), call.at);
  return call.makeNone();
}

function replaceItems(call: Invocation, self: SequenceValue, items: SequenceItem[]): Value {
  if (self.escaped) throw new UndecidableError(self.escaped);
  call.state.heap.recordMutation(self);
  call.state.consumeSteps(items.length >> 4);
  self.items = items;
  return call.makeNone();
}

function findArgumentIndex(call: Invocation, self: SequenceValue): number {
  const index = self.items.findIndex((item) =>
    requireItemValues([item]).some((value) => isEqual(call.state, value, call.getArgument(0))),
  );
  if (index === -1) throw new UndecidableError('The list has no such item');
  return index;
}
