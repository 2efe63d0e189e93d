import { EVALUATION_LIMITS, formatLimitExceeded, type LimitCode } from '../limits';
import type { SyntaxNode } from '../syntax/ast';
import type {
  BoolValue,
  CallArguments,
  DictValue,
  NativeValue,
  NoneValue,
  NumberValue,
  PassedArgument,
  SequenceItem,
  SequenceValue,
  StringValue,
  Value,
} from '../values';
import type { InterpreterState } from './interpreter-state';

/** Thrown inside `tryOperation` by an operation that has an unknown operand or that would raise in Python. */
export class UndecidableError {
  constructor(
    readonly cause: Value | string = 'It cannot be evaluated without running the code',
    readonly limit?: LimitCode,
  ) {}
}

export function makeNone(origin: SyntaxNode): NoneValue {
  return { kind: 'none', origin };
}

export function makeBool(value: boolean, origin: SyntaxNode): BoolValue {
  return { kind: 'bool', origin, value };
}

export function makeString(value: string, origin: SyntaxNode): StringValue {
  return { kind: 'str', origin, value };
}

export function makeNumber(kind: 'int' | 'float', value: number, origin: SyntaxNode): NumberValue {
  if (kind === 'int' ? !Number.isSafeInteger(value) : !Number.isFinite(value)) {
    throw new UndecidableError('The number is too large, or is not a number');
  }
  // Adding 0 turns -0, which integers lack, into 0.
  return { kind, origin, value: kind === 'int' ? value + 0 : value };
}

export function makeSequence(
  state: InterpreterState,
  kind: SequenceValue['kind'],
  items: SequenceItem[],
  origin: SyntaxNode,
) {
  const sequence: SequenceValue = { kind, origin, allocationId: state.heap.allocateId(), items };
  return sequence;
}

export function makeSequenceFromValues(
  state: InterpreterState,
  kind: SequenceValue['kind'],
  values: readonly Value[],
  origin: SyntaxNode,
) {
  const items = values.map((value) => ({ value, node: origin }));
  return makeSequence(state, kind, items, origin);
}

export function makeDict(state: InterpreterState, origin: SyntaxNode): DictValue {
  return { kind: 'dict', origin, allocationId: state.heap.allocateId(), entries: new Map() };
}

/** An empty dict of the same type. */
export function makeEmptyDictLike(state: InterpreterState, template: Value, origin: SyntaxNode): DictValue {
  const dict = makeDict(state, origin);
  return template.kind === 'dict' ? { ...dict, factory: template.factory, variant: template.variant } : dict;
}

export function makeNative(
  origin: SyntaxNode,
  references: readonly Value[],
  call: NativeValue['call'],
): NativeValue {
  return { kind: 'native', origin, references, call };
}

const NO_KEYWORDS: ReadonlyMap<string, PassedArgument> = new Map();

/** Builds the arguments of an implicit call: `values`, followed by those of `rest`. */
export function makeArguments(values: readonly Value[], rest?: CallArguments): CallArguments {
  const positional = values.map((value) => ({ value, node: value.origin }));
  return rest
    ? { ...rest, positional: [...positional, ...rest.positional] }
    : { positional, keywords: NO_KEYWORDS };
}

export function getArgumentValues(args: CallArguments): Value[] {
  const argumentValues = [...args.positional, ...args.keywords.values()].map(({ value }) => value);
  return [...argumentValues, args.morePositional, args.moreKeywords].filter((value) => value !== undefined);
}

/** Call before allocating a value of `size` units. Throws if `size` exceeds the limit. */
export function checkAllocationSize(
  state: InterpreterState,
  size: number,
  unit: 'items' | 'characters',
): void {
  if (size > EVALUATION_LIMITS[unit])
    throw new UndecidableError(`It has ${formatLimitExceeded(EVALUATION_LIMITS[unit], unit)}`, 'value-size');
  state.consumeSteps(size >> (unit === 'items' ? 4 : 10));
}

export function isSequence(value: Value): value is SequenceValue {
  return value.kind === 'list' || value.kind === 'tuple' || value.kind === 'set' || value.kind === 'iterator';
}

export function isNumeric(value: Value): value is NumberValue | BoolValue {
  return value.kind === 'int' || value.kind === 'float' || value.kind === 'bool';
}

export function isScalar(value: Value) {
  return value.kind === 'str' || value.kind === 'none' || value.kind === 'path' || isNumeric(value);
}

/** Keeps the `values` that can reach mutable state, which keeps alias chains short. */
export function filterAliases(values: readonly (Value | undefined)[]): Value[] | undefined {
  const canReachMutable = (value: Value | undefined): value is Value =>
    value?.kind === 'unknown'
      ? value.aliases !== undefined || [value.fallback, ...(value.branches ?? [])].some(canReachMutable)
      : value !== undefined && !isScalar(value) && value.kind !== 'external';
  return values.some(canReachMutable) ? values.filter(canReachMutable) : undefined;
}

/** Whether the contents and behaviour of `value` are unknown. */
export function isOpaque(value: Value) {
  return value.kind === 'unknown' || value.kind === 'call' || value.kind === 'external';
}
