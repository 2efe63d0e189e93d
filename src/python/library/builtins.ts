import { callMethod } from '../evaluate/calls';
import { findInClass } from '../evaluate/class-hierarchy';
import { requireEntries } from '../evaluate/dicts';
import { applyBinary } from '../evaluate/operators';
import { addItems, requireItemValues, requireMembers } from '../evaluate/sequences';
import { requireTruth } from '../evaluate/truth';
import { requireConcrete } from '../evaluate/try-operation';
import {
  isNumeric,
  isSequence,
  makeDict,
  makeEmptyDictLike,
  makeNumber,
  UndecidableError,
} from '../evaluate/value-factories';
import type { Value } from '../values';
import { updateDict } from './dict-methods';
import { applyFormatSpec, formatFixed } from './format';
import type { Builtin, Invocation } from './invocation';

const FLOAT_PATTERN = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

export const BUILTINS: Record<string, Builtin> = {
  'builtins.str': (call) =>
    call.makeString(
      call.limitArguments(1).findArgument(0) ? applyFormatSpec(call.state, call.getArgument(0), '', 's') : '',
    ),
  'builtins.repr': (call) => call.makeString(applyFormatSpec(call.state, call.getArgument(0), '', 'r')),
  'builtins.format': (call) =>
    call.makeString(applyFormatSpec(call.state, call.getArgument(0), call.getOptionalString(1) ?? '')),
  'builtins.bool': (call) => call.makeBool(call.getBoolean(0, '')),
  'builtins.int': (call) => call.makeInt(Math.trunc(getNumberArgument(call, /^[+-]?\d+$/))),
  'builtins.float': (call) => makeNumber('float', getNumberArgument(call, FLOAT_PATTERN), call.at),
  'builtins.abs': (call) => makeNumber(getNumberKind(call), Math.abs(getNumberArgument(call)), call.at),
  'math.ceil': (call) => call.makeInt(Math.ceil(getNumberArgument(call))),
  'math.floor': (call) => call.makeInt(Math.floor(getNumberArgument(call))),
  'builtins.divmod': (call) =>
    call.makeSequenceFromValues(
      'tuple',
      ['//', '%'].map((operator) =>
        applyBinary(call.state, operator, call.getArgument(0), call.getArgument(1), call.at),
      ),
    ),
  'builtins.round': (call) => {
    const number = requireConcrete(call.state, call.getArgument(0));
    const digits = call.findNonNoneArgument(1, 'ndigits') && call.getInteger(1, 'ndigits');
    if (!isNumeric(number) || (digits ?? 0) < 0) throw new UndecidableError();
    const rounded = Number(formatFixed(Number(number.value), digits ?? 0));
    return makeNumber(digits === undefined ? 'int' : getNumberKind(call), rounded, call.at);
  },
  'builtins.chr': (call) => {
    const code = call.getInteger(0);
    if (code < 0 || code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) throw new UndecidableError();
    return call.makeString(String.fromCodePoint(code));
  },
  'builtins.ord': (call) =>
    call.makeInt([...call.getString(0)].length === 1 ? (call.getString(0).codePointAt(0) ?? 0) : Number.NaN),
  'builtins.len': (call) => {
    const value = requireConcrete(call.state, call.getArgument(0));
    const customLength = value.kind === 'instance' && callMethod(call.state, value, '__len__', [], call.at);
    if (customLength) return customLength;
    if (value.kind === 'iterator' || value.kind === 'instance') throw new UndecidableError(value);
    if (value.kind === 'str') return call.makeInt([...value.value].length);
    return call.makeInt(
      (value.kind === 'dict' ? requireEntries(value) : requireMembers(call.state, value, call.at)).length,
    );
  },
  'builtins.list': (call) => call.makeSequence('list', call.findArgument(0) ? call.getItems(0) : []),
  'builtins.tuple': (call) => call.makeSequence('tuple', call.findArgument(0) ? call.getItems(0) : []),
  'builtins.set': makeSet,
  'builtins.frozenset': (call) => ({ ...makeSet(call), isFrozen: true }),
  'builtins.dict': makeDictFromArguments,
  'collections.OrderedDict': (call) => ({ ...makeDictFromArguments(call), variant: 'ordered' }),
  'types.MappingProxyType': (call) => {
    const dict = call.getArgument(0);
    if (dict.kind === 'dict') dict.variant = 'proxied';
    return dict;
  },
  'builtins.dict.fromkeys': (call) => {
    const value = call.findArgument(1) ?? call.makeNone();
    const pairs = requireItemValues(call.getItems(0)).map((key) =>
      call.makeSequenceFromValues('tuple', [key, value]),
    );
    return call.callFunction(
      { kind: 'external', origin: call.at, name: 'builtins.dict' },
      call.makeSequenceFromValues('list', pairs),
    );
  },
  'builtins.any': (call) => call.makeBool(hasItemWithTruth(call, true)),
  'builtins.all': (call) => call.makeBool(!hasItemWithTruth(call, false)),
  'copy.copy': (call) => copyValue(call, call.getArgument(0), undefined),
  'copy.deepcopy': (call) => copyValue(call, call.getArgument(0), new Map()),
};

/**
 * Short-circuits at the first item whose truth value is `truth`, so an iterator keeps its remaining items.
 */
function hasItemWithTruth(call: Invocation, truth: boolean): boolean {
  const source = call.getArgument(0);
  if (source.kind === 'iterator') source.applyDeferredEffects = undefined;
  const before = source.kind === 'iterator' ? source.items : [];
  const index = requireMembers(call.state, source, call.at).findIndex(
    (value) => requireTruth(call.state, value) === truth,
  );
  if (source.kind === 'iterator' && index !== -1) source.items = before.slice(index + 1);
  return index !== -1;
}

function getNumberArgument(call: Invocation, stringPattern?: RegExp): number {
  const value = requireConcrete(call.state, call.limitArguments(1).getArgument(0));
  if (isNumeric(value)) return Number(value.value);
  if (value.kind === 'str' && stringPattern?.test(value.value.trim())) return Number(value.value);
  throw new UndecidableError('It is not a number');
}

function getNumberKind(call: Invocation) {
  return requireConcrete(call.state, call.getArgument(0)).kind === 'float' ? 'float' : 'int';
}

function makeSet(call: Invocation) {
  const source = call.findArgument(0);
  const set = call.makeSequence('set', []);
  if (source) addItems(call.state, set, source.kind === 'set' ? source.items : call.getItems(0), call.at);
  return set;
}

function makeDictFromArguments(call: Invocation) {
  const dict = makeDict(call.state, call.at);
  updateDict(call, dict);
  return dict;
}

/** `copies` is the memo of a deep copy, and undefined for a shallow copy. */
export function copyValue(call: Invocation, value: Value, copies: Map<Value, Value> | undefined): Value {
  const existingCopy = copies?.get(value);
  if (existingCopy) return existingCopy;
  const copyChild = (element: Value) => (copies ? copyValue(call, element, copies) : element);
  const allocationId = call.state.heap.allocateId();
  call.state.consumeSteps(1);
  if (isSequence(value)) {
    const copy = { ...call.makeSequence(value.kind, []), isFrozen: value.isFrozen, isView: value.isView };
    copies?.set(value, copy);
    copy.items = value.items.map((item) =>
      item.isUnknownSegment ? item : { ...item, value: copyChild(item.value) },
    );
    return copy;
  }
  if (value.kind === 'dict') {
    const copy = { ...makeEmptyDictLike(call.state, value, call.at), rest: value.rest };
    copies?.set(value, copy);
    for (const [code, entry] of value.entries)
      copy.entries.set(code, { ...entry, value: copyChild(entry.value) });
    return copy;
  }
  if ((value.kind !== 'instance' || value.class.members) && value.kind !== 'call') return value;
  if (value.kind === 'instance' && findInClass(value.class, copies ? '__deepcopy__' : '__copy__'))
    return call.state.createUnknown(call.at, `${value.class.name} copies itself in its own way`, {
      aliases: [value],
    });
  const copy = { ...value, allocationId, attributes: new Map<string, Value>(), variable: undefined };
  copies?.set(value, copy);
  for (const [name, referenced] of value.attributes) copy.attributes.set(name, copyChild(referenced));
  return copy;
}
