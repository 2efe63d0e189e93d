import { formatPercentTemplate } from '../library/format';
import { joinPathValues } from '../library/paths';
import type { SyntaxNode } from '../syntax/ast';
import type { SequenceItem, Value } from '../values';
import { callMethod } from './calls';
import { isEqual } from './compare';
import { mergeIntoDict } from './dicts';
import { checkTupleConcatenation } from './import-failures';
import type { InterpreterState } from './interpreter-state';
import { addItems, iterateValue, requireItemValues } from './sequences';
import { requireTruth } from './truth';
import { requireConcrete, requireInteger, resolveAssumption, tryOperation } from './try-operation';
import {
  checkAllocationSize,
  isNumeric,
  isOpaque,
  isSequence,
  makeBool,
  makeEmptyDictLike,
  makeNumber,
  makeSequence,
  makeString,
  UndecidableError,
} from './value-factories';

export function applyUnary(
  state: InterpreterState,
  operator: string,
  operand: Value,
  location: SyntaxNode,
): Value {
  return tryOperation(state, location, () => {
    if (operator === 'not') return makeBool(!requireTruth(state, operand), location);
    if (operator === '~') return makeNumber('int', -requireInteger(state, operand) - 1, location);
    const value = requireConcrete(state, operand);
    if (!isNumeric(value)) throw new UndecidableError();
    return makeNumber(
      value.kind === 'float' ? 'float' : 'int',
      operator === '-' ? -value.value : +value.value,
      location,
    );
  });
}

const METHOD_NAMES: Record<string, string> = {
  '+': 'add',
  '-': 'sub',
  '*': 'mul',
  '/': 'truediv',
  '//': 'floordiv',
  '%': 'mod',
  '**': 'pow',
  '@': 'matmul',
  '&': 'and',
  '|': 'or',
  '^': 'xor',
  '<<': 'lshift',
  '>>': 'rshift',
};

/** Calls an operator overload of a project class. `form` selects the normal, reflected or in-place method. */
export function callOperator(
  state: InterpreterState,
  form: '' | 'r' | 'i',
  operator: string,
  self: Value,
  other: Value,
  location: SyntaxNode,
) {
  if (self.kind !== 'instance') return undefined;
  const result = callMethod(state, self, `__${form}${METHOD_NAMES[operator]}__`, [other], location);
  return result?.kind === 'external' && result.name === 'builtins.NotImplemented' ? undefined : result;
}

export function applyBinary(
  state: InterpreterState,
  operator: string,
  left: Value,
  right: Value,
  location: SyntaxNode,
): Value {
  const overloadResult =
    callOperator(state, '', operator, left, right, location) ??
    callOperator(state, 'r', operator, right, left, location);
  if (overloadResult) return overloadResult;
  if (operator === '+' && left.kind !== right.kind) checkTupleConcatenation(state, left, right, location);
  const computeResult = () => {
    const joined = joinContainers(
      state,
      operator,
      resolveAssumption(state, left),
      resolveAssumption(state, right),
      location,
    );
    if (joined) return joined;
    const a = requireConcrete(state, left);
    if (operator === '%' && a.kind === 'str')
      return makeString(formatPercentTemplate(state, a.value, right), location);
    const b = requireConcrete(state, right);
    if (isNumeric(a) && isNumeric(b)) {
      const isFloat = a.kind === 'float' || b.kind === 'float';
      if (a.kind === 'bool' && b.kind === 'bool' && '&|^'.includes(operator)) {
        return makeBool(Boolean(applyArithmetic(operator, +a.value, +b.value, false)), location);
      }
      const isFloatResult = isFloat || operator === '/' || (operator === '**' && +b.value < 0);
      return makeNumber(
        isFloatResult ? 'float' : 'int',
        applyArithmetic(operator, +a.value, +b.value, isFloat),
        location,
      );
    }
    if (operator === '+' && a.kind === 'str' && b.kind === 'str') {
      checkAllocationSize(state, a.value.length + b.value.length, 'characters');
      return makeString(a.value + b.value, location);
    }
    if (operator === '*')
      return isNumeric(a) ? repeatSequence(state, b, a, location) : repeatSequence(state, a, b, location);
    if (operator === '/' && (a.kind === 'path' || b.kind === 'path'))
      return joinPathValues(state, [a, b], location);
    if (a.kind === 'set' && b.kind === 'set')
      return { ...combineSets(state, operator, a.items, b.items, location), isFrozen: a.isFrozen };
    throw new UndecidableError();
  };
  return tryOperation(state, location, computeResult, [left, right]);
}

/** Concatenates sequences or merges dicts, preserving the known operand if the other is unknown. */
function joinContainers(
  state: InterpreterState,
  operator: string,
  a: Value,
  b: Value,
  location: SyntaxNode,
): Value | undefined {
  const concreteOperand = isOpaque(a) ? b : a;
  if (a.kind !== b.kind && !isOpaque(a) && !isOpaque(b)) return undefined;
  if (operator === '+' && (concreteOperand.kind === 'list' || concreteOperand.kind === 'tuple')) {
    const [first, second] = [iterateValue(state, a, location), iterateValue(state, b, location)];
    checkAllocationSize(state, first.length + second.length, 'items');
    return makeSequence(state, concreteOperand.kind, first.concat(second), location);
  }
  if (operator !== '|' || concreteOperand.kind !== 'dict') return undefined;
  const dict = makeEmptyDictLike(
    state,
    [a, b].find((side) => side.kind === 'dict' && (side.factory ?? side.variant)) ?? a,
    location,
  );
  mergeIntoDict(state, dict, a, location);
  mergeIntoDict(state, dict, b, location);
  return dict;
}

function applyArithmetic(operator: string, a: number, b: number, isFloat: boolean): number {
  if (b === 0 && ['/', '//', '%'].includes(operator)) throw new UndecidableError('It divides by zero');
  const remainder = a % b;
  const hasOppositeSign = remainder !== 0 && remainder < 0 !== b < 0;
  switch (operator) {
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a * b;
    case '/':
      return a / b;
    case '%':
      return hasOppositeSign ? remainder + b : remainder || Math.sign(b) * 0;
    case '//':
      return Math.round((a - remainder) / b - Number(hasOppositeSign)) || Math.sign(a / b) * 0;
    case '**':
      // Other powers are rounded differently by different C libraries.
      if (!Number.isInteger(a) || !Number.isInteger(b) || Math.abs(b) > 64) throw new UndecidableError();
      return b < 0 ? 1 / computeExactPower(a, -b) : computeExactPower(a, b);
  }
  if (isFloat || (['<<', '>>'].includes(operator) && (b < 0 || b > 64))) throw new UndecidableError();
  const [x, y] = [BigInt(a), BigInt(b)];
  const bits = { '&': x & y, '|': x | y, '^': x ^ y }[operator];
  if (bits === undefined && operator === '@') throw new UndecidableError();
  return Number(bits ?? (operator === '<<' ? x << y : x >> y));
}

function computeExactPower(base: number, exponent: number): number {
  const power = Number(BigInt(base) ** BigInt(exponent));
  if (!Number.isSafeInteger(power) || Object.is(base, -0)) throw new UndecidableError();
  return power;
}

function repeatSequence(state: InterpreterState, value: Value, times: Value, location: SyntaxNode): Value {
  const count = Math.max(requireInteger(state, times), 0);
  if (value.kind === 'str') {
    checkAllocationSize(state, value.value.length * count, 'characters');
    return makeString(value.value.repeat(count), location);
  }
  if (!isSequence(value) || value.kind === 'set' || value.kind === 'iterator') throw new UndecidableError();
  checkAllocationSize(state, Math.max(value.items.length, 1) * count, 'items');
  return makeSequence(state, value.kind, Array.from({ length: count }, () => value.items).flat(), location);
}

function combineSets(
  state: InterpreterState,
  operator: string,
  a: readonly SequenceItem[],
  b: readonly SequenceItem[],
  location: SyntaxNode,
) {
  if (!['|', '&', '-'].includes(operator)) throw new UndecidableError();
  const isInOther = (item: SequenceItem) =>
    requireItemValues(b).some((other) => isEqual(state, item.value, other));
  const set = makeSequence(state, 'set', [], location);
  addItems(
    state,
    set,
    operator === '|' ? [...a, ...b] : a.filter((item) => isInOther(item) === (operator === '&')),
    location,
  );
  return set;
}
