import { compareOrder } from '../evaluate/compare';
import { recordConsumption } from '../evaluate/iterators';
import { evaluateDeferred } from '../evaluate/lazy';
import { applyBinary } from '../evaluate/operators';
import {
  getSegmentItem,
  iterateValue,
  makeUnknownSegment,
  requireItemValues,
  requireMembers,
} from '../evaluate/sequences';
import { evaluateTruth } from '../evaluate/truth';
import { UndecidableError } from '../evaluate/value-factories';
import { ABORT_REASONS, EVALUATION_LIMITS, formatLimitExceeded } from '../limits';
import type { SequenceItem, Value } from '../values';
import { groupConsecutiveItems } from './groupby';
import type { Builtin, Invocation } from './invocation';

const wrapLazyBuiltin =
  (builtin: Builtin): Builtin =>
  (call) =>
    evaluateDeferred(call.state, call.at, () => builtin(call));

export const ITERATION: Record<string, Builtin> = {
  'builtins.range': (call) => {
    const hasStart = call.findArgument(1) !== undefined;
    const [start, stop, step] = [
      hasStart ? call.getInteger(0) : 0,
      call.getInteger(hasStart ? 1 : 0),
      call.getInteger(2, '', 1),
    ];
    const length = Math.max(Math.ceil((stop - start) / step), 0);
    if (step === 0) throw new UndecidableError('The step of a range cannot be zero');
    if (length > EVALUATION_LIMITS.loopIterations)
      throw new UndecidableError(
        `It counts ${formatLimitExceeded(EVALUATION_LIMITS.loopIterations, 'turns')}`,
        'loop-iterations',
      );
    if (call.state.isExhausted) throw new UndecidableError(ABORT_REASONS.steps, 'steps');
    call.state.consumeSteps(length);
    return {
      ...call.makeSequenceFromValues(
        'tuple',
        Array.from({ length }, (_, index) => call.makeInt(start + index * step)),
      ),
      isView: true,
    };
  },
  'builtins.enumerate': wrapLazyBuiltin((call) => {
    let index: Value = call.makeInt(call.getInteger(1, 'start', 0));
    const items = call.getItems(0).map((item): SequenceItem => {
      const position = index;
      index = item.isUnknownSegment
        ? getSegmentItem(item.value)
        : applyBinary(call.state, '+', index, call.makeInt(1), call.at);
      return item.isUnknownSegment
        ? makeUnknownSegment(item.value, [])
        : { value: call.makeSequenceFromValues('tuple', [position, item.value]), node: item.node };
    });
    return call.makeSequence('iterator', items);
  }),
  'builtins.zip': wrapLazyBuiltin((call) =>
    call.makeSequenceFromValues(
      'iterator',
      zipArguments(call, 0).map((row) => call.makeSequenceFromValues('tuple', row)),
    ),
  ),
  'builtins.reversed': wrapLazyBuiltin((call) => {
    const source = call.getArgument(0);
    if (source.kind === 'instance' && !source.primitive) throw new UndecidableError(source);
    return call.makeSequence('iterator', call.getItems(0).toReversed());
  }),
  'builtins.iter': (call) =>
    call.limitArguments(1).getArgument(0).kind === 'iterator'
      ? call.getArgument(0)
      : evaluateDeferred(call.state, call.at, () => call.makeSequence('iterator', call.getItems(0))),
  'builtins.next': (call) => {
    const iterator = call.getArgument(0);
    if (iterator.kind !== 'iterator') throw new UndecidableError(iterator);
    const [first = call.getArgument(1)] = requireItemValues(iterator.items.slice(0, 1));
    recordConsumption(call.state, iterator);
    call.state.consumeSteps(iterator.items.length >> 8);
    iterator.items = iterator.items.slice(1);
    return first;
  },
  'builtins.sorted': (call) => {
    const source = call.getArgument(0);
    const items =
      source.kind === 'set' && !call.findNonNoneArgument(-1, 'key') ? source.items : call.getItems(0);
    const unknownSegment = items.find((item) => item.isUnknownSegment);
    return call.makeSequence(
      'list',
      unknownSegment
        ? [makeUnknownSegment(call.state.toUnknown(unknownSegment.value), items)]
        : sortItems(call, items),
    );
  },
  'builtins.min': (call) => findExtremum(call, 1),
  'builtins.max': (call) => findExtremum(call, -1),
  'builtins.sum': (call) => {
    const values = requireItemValues(call.getItems(0));
    // Python's `sum` uses compensated summation for floats, which simple addition does not reproduce.
    if (
      values.length > (call.findArgument(1, 'start') ? 1 : 2) &&
      values.some((value) => value.kind === 'float')
    )
      throw new UndecidableError();
    return values.reduce(
      (total, value) => applyBinary(call.state, '+', total, value, call.at),
      call.findArgument(1, 'start') ?? call.makeInt(0),
    );
  },
  'builtins.map': wrapLazyBuiltin((call) => {
    if (call.limitArguments(call.getPositionals().length).findArgument(2)) {
      return call.makeSequenceFromValues(
        'iterator',
        zipArguments(call, 1).map((row) => call.callFunction(call.getArgument(0), ...row)),
      );
    }
    const items = call.getItems(1).map((item): SequenceItem => {
      const value = call.callFunction(
        call.getArgument(0),
        item.isUnknownSegment ? getSegmentItem(item.value) : item.value,
      );
      return item.isUnknownSegment
        ? makeUnknownSegment(item.value, [{ value, node: call.at }])
        : { value, node: item.node };
    });
    return call.makeSequence('iterator', items);
  }),
  'builtins.filter': wrapLazyBuiltin((call) => {
    const test = call.findNonNoneArgument(0);
    const items = call.getItems(1).flatMap((item) => {
      const truth =
        item.isUnknownSegment ||
        evaluateTruth(call.state, test ? call.callFunction(test, item.value) : item.value);
      return truth === true
        ? [item]
        : truth === false
          ? []
          : [makeUnknownSegment(call.state.deriveUnknown(call.at, truth), [item])];
    });
    return call.makeSequence('iterator', items);
  }),
  'itertools.islice': wrapLazyBuiltin((call) => {
    const [start, stop] = call.limitArguments(3).findArgument(2)
      ? [call.getInteger(1, '', 0), call.getInteger(2, '', Infinity)]
      : [0, call.getInteger(1, '', Infinity)];
    return call.makeSequenceFromValues(
      'iterator',
      requireItemValues(call.getItems(0).slice(0, stop)).slice(start),
    );
  }),
  'itertools.chain': wrapLazyBuiltin((call) =>
    call.makeSequence(
      'iterator',
      call.getPositionals().flatMap((_, position) => call.getItems(position)),
    ),
  ),
  'itertools.chain.from_iterable': wrapLazyBuiltin((call) =>
    call.makeSequence(
      'iterator',
      requireItemValues(call.getItems(0)).flatMap((part) => iterateValue(call.state, part, call.at)),
    ),
  ),
  'itertools.product': (call) => {
    const columns = call
      .limitArguments(call.getPositionals().length)
      .getPositionals()
      .map((_, position) => requireItemValues(call.getItems(position)));
    if (columns.reduce((size, column) => size * column.length, 1) > EVALUATION_LIMITS.loopIterations)
      throw new UndecidableError();
    const rows = columns.reduce<Value[][]>(
      (partialRows, column) => partialRows.flatMap((row) => column.map((value) => [...row, value])),
      [[]],
    );
    return call.makeSequenceFromValues(
      'iterator',
      rows.map((row) => call.makeSequenceFromValues('tuple', row)),
    );
  },
  'itertools.groupby': wrapLazyBuiltin(groupConsecutiveItems),
};

/** Zips the positional arguments from index `first` onwards. */
function zipArguments(call: Invocation, first: number): Value[][] {
  const sources = call.getPositionals().slice(first);
  const iterators = sources.filter((value) => value.kind === 'iterator');
  if (new Set(iterators).size < iterators.length) throw new UndecidableError();
  const columns = sources.map((_, index) => requireItemValues(call.getItems(first + index)));
  if (call.getBoolean(-1, 'strict') && new Set(columns.map(({ length }) => length)).size > 1)
    throw new UndecidableError('The lengths differ');
  const length = columns.length > 0 ? Math.min(...columns.map((column) => column.length)) : 0;
  return Array.from({ length }, (_, row) => columns.flatMap((column) => column[row] ?? []));
}

/** Sorts by the call's `key` and `reverse`. */
export function sortItems(call: Invocation, items: readonly SequenceItem[]): SequenceItem[] {
  const key = call.findNonNoneArgument(-1, 'key');
  const direction = call.getBoolean(-1, 'reverse') ? -1 : 1;
  requireItemValues(items);
  call.state.consumeSteps(items.length * 8);
  return items
    .map((item) => ({ item, rank: key ? call.callFunction(key, item.value) : item.value }))
    .sort((a, b) => direction * compareOrder(call.state, a.rank, b.rank))
    .map(({ item }) => item);
}

function findExtremum(call: Invocation, direction: number): Value {
  const key = call.findNonNoneArgument(-1, 'key');
  const getIterableItems = () =>
    key ? requireItemValues(call.getItems(0)) : requireMembers(call.state, call.getArgument(0), call.at);
  const ranked = (call.findArgument(1) ? call.getPositionals() : getIterableItems()).map((value) => ({
    value,
    rank: key ? call.callFunction(key, value) : value,
  }));
  if (ranked.length === 0) return call.getArgument(-1, 'default');
  return ranked.reduce((best, next) =>
    direction * compareOrder(call.state, next.rank, best.rank) < 0 ? next : best,
  ).value;
}
