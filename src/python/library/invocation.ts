import { callValue } from '../evaluate/calls';
import type { InterpreterState } from '../evaluate/interpreter-state';
import { findIterators, invalidateIfStale, invalidateRemainingItems } from '../evaluate/iterators';
import { iterateValue } from '../evaluate/sequences';
import { requireTruth } from '../evaluate/truth';
import { requireInteger, requireString, resolveAssumption, tryOperation } from '../evaluate/try-operation';
import {
  checkAllocationSize,
  getArgumentValues,
  makeArguments,
  makeBool,
  makeNone,
  makeNumber,
  makeSequence,
  makeSequenceFromValues,
  makeString,
  UndecidableError,
} from '../evaluate/value-factories';
import type { SyntaxNode } from '../syntax/ast';
import type { CallArguments, SequenceItem, SequenceValue, Value } from '../values';

/** The model of a Python library function. It may throw when its result cannot be determined. */
export type Builtin = (call: Invocation) => Value;

/** One call of a library function, with helpers to read its arguments and create its result. */
export class Invocation {
  constructor(
    readonly state: InterpreterState,
    readonly args: CallArguments,
    readonly at: SyntaxNode,
  ) {}

  /** `extraAliases` lists the values, other than the arguments, that the result may alias. */
  runBuiltin(builtin: Builtin, extraAliases: readonly Value[] = []): Value {
    const { state, at } = this;
    const aliases = [...extraAliases, ...getArgumentValues(this.args)];
    const iterators = findIterators(aliases).map((iterator) => {
      invalidateIfStale(state, iterator);
      return { iterator, items: iterator.items };
    });
    if (iterators.length === 0) return tryOperation(state, at, () => builtin(this), aliases);
    // Each attempt starts from the same items. If any attempt fails, the remaining items become unknown.
    const rewindIterators = () => {
      for (const { iterator, items } of iterators) {
        state.heap.recordMutation(iterator);
        iterator.items = items;
      }
    };
    let [attemptCount, successCount] = [0, 0];
    const invokeBuiltin = () => {
      if (attemptCount++ > 0) rewindIterators();
      const value = builtin(this);
      successCount++;
      return value;
    };
    const result = tryOperation(state, at, invokeBuiltin, aliases);
    if (successCount === attemptCount) return result;
    rewindIterators();
    for (const { iterator } of iterators) invalidateRemainingItems(state, iterator, at);
    return result;
  }

  /** The argument at a position or under a keyword. A keyword-only one has position -1. */
  findArgument(position: number, keyword = ''): Value | undefined {
    const { positional, keywords, morePositional, moreKeywords } = this.args;
    const argument = positional[position] ?? keywords.get(keyword);
    const unknownCause = argument
      ? undefined
      : (position >= 0 && morePositional) || (keyword && moreKeywords);
    if (unknownCause) throw new UndecidableError(unknownCause);
    return argument && resolveAssumption(this.state, argument.value);
  }

  /** Like `findArgument`, but treats None as an omitted argument. */
  findNonNoneArgument(position: number, keyword?: string): Value | undefined {
    const value = this.findArgument(position, keyword);
    return value?.kind === 'none' ? undefined : value;
  }

  getArgument(position: number, keyword?: string): Value {
    const value = this.findArgument(position, keyword);
    if (!value) throw new UndecidableError('The call lacks an argument');
    return value;
  }

  getPositionals(): Value[] {
    if (this.args.morePositional) throw new UndecidableError(this.args.morePositional);
    return this.args.positional.map(({ value }) => resolveAssumption(this.state, value));
  }

  /**
   * Throws if there are more than `count` arguments, for functions whose later parameters are not modeled.
   */
  limitArguments(count: number): this {
    if (this.getPositionals().length + this.args.keywords.size > count) throw new UndecidableError();
    return this;
  }

  getString(position: number, keyword?: string): string {
    return requireString(this.state, this.getArgument(position, keyword));
  }

  getOptionalString(position: number, keyword?: string): string | undefined {
    return this.findNonNoneArgument(position, keyword) && this.getString(position, keyword);
  }

  getInteger(position: number, keyword?: string, defaultValue?: number): number {
    if (defaultValue !== undefined && !this.findNonNoneArgument(position, keyword)) return defaultValue;
    return requireInteger(this.state, this.getArgument(position, keyword));
  }

  getBoolean(position: number, keyword: string): boolean {
    const value = this.findArgument(position, keyword);
    return value !== undefined && requireTruth(this.state, value);
  }

  getItems(position: number, keyword?: string): readonly SequenceItem[] {
    return iterateValue(
      this.state,
      this.getArgument(position, keyword),
      this.args.positional[position]?.node ?? this.at,
    );
  }

  callFunction(callee: Value, ...values: Value[]): Value {
    return callValue(this.state, callee, makeArguments(values), this.at);
  }

  makeString(value: string): Value {
    checkAllocationSize(this.state, value.length, 'characters');
    return makeString(value, this.at);
  }

  makeInt(value: number): Value {
    return makeNumber('int', value, this.at);
  }

  makeBool(value: boolean): Value {
    return makeBool(value, this.at);
  }

  makeNone(): Value {
    return makeNone(this.at);
  }

  makeSequence(kind: SequenceValue['kind'], items: readonly SequenceItem[]): SequenceValue {
    checkAllocationSize(this.state, items.length, 'items');
    return makeSequence(this.state, kind, [...items], this.at);
  }

  makeSequenceFromValues(kind: SequenceValue['kind'], values: readonly Value[]): SequenceValue {
    checkAllocationSize(this.state, values.length, 'items');
    return makeSequenceFromValues(this.state, kind, values, this.at);
  }
}

/** Looks up a name from user code in `table`, ignoring `Object.prototype`. */
export function getOwnProperty<T>(table: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}
