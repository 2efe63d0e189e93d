import { readAttribute } from '../evaluate/attributes';
import { callMethod } from '../evaluate/calls';
import { findInClass } from '../evaluate/class-hierarchy';
import { findEntry, requireEntries } from '../evaluate/dicts';
import type { InterpreterState } from '../evaluate/interpreter-state';
import { requireItemValues } from '../evaluate/sequences';
import { getItem } from '../evaluate/subscripts';
import { requireConcrete, requireString, resolveAssumption } from '../evaluate/try-operation';
import {
  checkAllocationSize,
  isNumeric,
  makeNumber,
  makeString,
  UndecidableError,
} from '../evaluate/value-factories';
import { formatFloatRepr, formatRepr, formatStringRepr } from '../repr';
import type { InstanceValue, Value } from '../values';
import { formatEnumMember } from './enums';

// These functions throw when an operand is unknown. The caller converts that to an unknown value.

const SPECIFICATION = /^(?:(.)?([<>^=]))?([-+ ])?(0)?(\d*)([,_])?(?:\.(\d+))?([sdf%])?$/su;
const PERCENT = /%(?:\(([^)]*)\))?([-0+]?)(\d*)(\.\d+)?(.?)/gs;
const REPLACEMENT = /\{\{|\}\}|\{([^{}!:]*)(?:!(.))?(?::([^{}]*))?\}|[{}]/g;
const MAX_DEPTH = 50;

/** `format(value, specification)`, after the conversion of `!r` or `!s` if there is one. */
export function applyFormatSpec(
  state: InterpreterState,
  input: Value,
  specification: string,
  conversion?: string,
): string {
  const currentValue = resolveAssumption(state, input);
  if (conversion === 'a') throw new UndecidableError();
  const value =
    conversion === 'r'
      ? makeString(formatExactRepr(state, currentValue, 0), currentValue.origin)
      : toPrintable(state, currentValue);
  if (!specification)
    return value.kind === 'str' || value.kind === 'path' ? value.value : formatExactRepr(state, value, 0);
  const parts = SPECIFICATION.exec(specification);
  if (!parts) throw new UndecidableError(`The format ${specification} is not supported`);
  const [, fill, align, sign, zero, width, grouping, precision, type] = parts;
  const padding = { fill: fill ?? zero ?? ' ', width: Number(width) };
  checkAllocationSize(state, padding.width, 'characters');
  if (value.kind === 'str' || conversion) {
    if (sign || grouping || align === '=' || (type && type !== 's')) throw new UndecidableError();
    const text = [...applyFormatSpec(state, value, '')]
      .slice(0, precision ? Number(precision) : undefined)
      .join('');
    return padText('', text, { ...padding, align: align ?? '<' });
  }
  if (!isNumeric(value) || (grouping && padding.fill === '0')) throw new UndecidableError();
  const number = Number(value.value);
  const digits = formatDigits(Math.abs(number), value.kind === 'float', type, precision);
  const signPrefix = number < 0 || Object.is(number, -0) ? '-' : sign === '-' ? '' : (sign ?? '');
  const grouped = grouping
    ? digits.replace(/^\d+/, (match) => match.replace(/\B(?=(\d{3})+$)/g, grouping))
    : digits;
  return padText(signPrefix, grouped, { ...padding, align: align ?? (zero ? '=' : '>') });
}

function toPrintable(state: InterpreterState, value: Value): Value {
  return value.kind === 'instance' ? formatInstance(state, value) : requireConcrete(state, value);
}

function formatInstance(state: InterpreterState, self: InstanceValue): Value {
  if (findInClass(self.class, '__format__')) throw new UndecidableError(self);
  const custom = callMethod(state, self, '__str__', [], self.origin);
  if (custom) return makeString(requireString(state, custom), self.origin);
  if (!self.class.members) throw new UndecidableError(self);
  return formatEnumMember(self);
}

function formatDigits(
  magnitude: number,
  isFloat: boolean,
  type: string | undefined,
  precision: string | undefined,
): string {
  if (type === 'f') return formatFixed(magnitude, Number(precision ?? 6));
  if (type === '%') return `${formatFixed(magnitude * 100, Number(precision ?? 6))}%`;
  if (precision || type === 's' || (type && isFloat)) throw new UndecidableError();
  return isFloat ? formatFloatRepr(magnitude) : String(magnitude);
}

/** Rounds an exact half to the even digit, where JavaScript rounds it up. */
export function formatFixed(value: number, digits: number): string {
  if (digits > 20 || Math.abs(value) >= 1e21) throw new UndecidableError();
  const exact = value.toFixed(100);
  const cutIndex = exact.indexOf('.') + 1 + digits;
  const truncated = exact.slice(0, cutIndex).replace(/\.$/, '');
  if (Object.is(value, -0)) return `-${truncated}`;
  return /^50*$/.test(exact.slice(cutIndex)) && /[02468]$/.test(truncated)
    ? truncated
    : value.toFixed(digits);
}

export function padText(
  sign: string,
  text: string,
  options: { fill: string; width: number; align: string },
): string {
  const { fill, width, align } = options;
  const paddingLength = Math.max(width - sign.length - [...text].length, 0);
  if (align === '=') return sign + fill.repeat(paddingLength) + text;
  const before = align === '<' ? 0 : align === '>' ? paddingLength : paddingLength >> 1;
  return fill.repeat(before) + sign + text + fill.repeat(paddingLength - before);
}

function formatExactRepr(state: InterpreterState, input: Value, depth: number): string {
  const value = resolveAssumption(state, input);
  state.consumeSteps(1);
  if (depth > MAX_DEPTH || state.isExhausted) throw new UndecidableError();
  const formatChild = (element: Value) => formatExactRepr(state, element, depth + 1);
  if (value.kind === 'str') return formatStringRepr(value.value);
  if (value.kind === 'none' || isNumeric(value)) return formatRepr(value);
  if (value.kind === 'dict' && !value.factory && !value.variant) {
    return `{${requireEntries(value)
      .map((entry) => `${formatChild(entry.key)}: ${formatChild(entry.value)}`)
      .join(', ')}}`;
  }
  if ((value.kind !== 'list' && value.kind !== 'tuple') || value.isView) throw new UndecidableError(value);
  const items = requireItemValues(value.items).map(formatChild).join(', ');
  return value.kind === 'list' ? `[${items}]` : `(${items}${value.items.length === 1 ? ',' : ''})`;
}

/** `template % operand`. */
export function formatPercentTemplate(state: InterpreterState, template: string, operand: Value): string {
  const input = requireConcrete(state, operand);
  if (input.kind === 'tuple' && input.isView) throw new UndecidableError();
  const values = input.kind === 'tuple' ? requireItemValues(input.items) : [operand];
  const text = template.replace(
    PERCENT,
    (match, key: string | undefined, flag, width, precision = '', type) => {
      if (match === '%%') return '%';
      const isNamed = key !== undefined && input.kind === 'dict';
      const value = isNamed ? findEntry(state, input, makeString(key, input.origin))?.value : values.shift();
      if (!value || (key !== undefined && !isNamed)) throw new UndecidableError('The format lacks a value');
      if (type === 's' || type === 'r')
        return applyFormatSpec(
          state,
          value,
          `${flag === '-' ? '<' : '>'}${Number(width) || ''}${precision}`,
          type,
        );
      if (type !== 'd' && type !== 'f') throw new UndecidableError(`The format ${match} is not supported`);
      return applyFormatSpec(
        state,
        requireConcrete(state, value),
        `${flag === '-' ? '<' : flag}${width}${precision}${type}`,
      );
    },
  );
  if (values.length > 0 && input.kind !== 'dict')
    throw new UndecidableError('The format has too many values');
  return text;
}

/** `template.format(...)`. `getArgument` returns an argument by position or keyword. */
export function formatBraceTemplate(
  state: InterpreterState,
  template: string,
  getArgument: (key: number | string) => Value,
): string {
  let nextAutoIndex = 0;
  return template.replace(REPLACEMENT, (match, field?: string, conversion?: string, specification = '') => {
    if (match === '{{' || match === '}}') return match.slice(1);
    if (field === undefined) throw new UndecidableError('The braces of the template do not match');
    const [head = '', ...steps] = /^[.[]/.test(field)
      ? ['', ...field.split(/(?=[.[])/)]
      : field.split(/(?=[.[])/);
    let value = getArgument(head === '' ? nextAutoIndex++ : /^\d+$/.test(head) ? Number(head) : head);
    for (const step of steps) {
      const { origin } = value;
      const key = step.slice(1, -1);
      const index = /^\d+$/.test(key) ? makeNumber('int', Number(key), origin) : makeString(key, origin);
      value =
        step[0] === '.'
          ? readAttribute(state, value, step.slice(1), origin)
          : getItem(state, value, index, origin);
    }
    return applyFormatSpec(state, value, specification, conversion);
  });
}
