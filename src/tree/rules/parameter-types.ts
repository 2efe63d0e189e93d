/** Validates one argument of an SDK constructor against its parameter type. */
import { hasExternalAncestor } from '../../python/evaluate/class-hierarchy';
import type { OffsetSpan as Offsets } from '../../python/span';
import type { PassedArgument, Value } from '../../python/values';
import { coerceBoolean, parseNumericString } from '../read/field-values';
import { toScalar } from '../read/items';
import type { Violation } from './arguments';
import { inferNonPydanticType, inferStrictType, isFalsy, isOrdinaryClass } from './infer-type';
import { quoteText } from './report';
import type { SdkTarget } from './sdk-target';
import type { ParameterType } from './signatures';
import { findTypoCorrection } from './typo-correction';
import { formatTypeMismatch, type ValueType } from './value-type';

const TYPES_BY_KIND: Record<Exclude<ParameterType['kind'], 'object'>, ValueType> = {
  text: 'str',
  name: 'str',
  namespace: 'str',
  choice: 'str',
  uuid: 'str',
  list: 'list',
  dict: 'dict',
  function: 'function',
  schema: 'pydantic-class',
  switch: 'bool',
  number: 'number',
};

export function checkArgumentValue(
  keyword: string,
  { value, node }: PassedArgument,
  expected: ParameterType,
  target: SdkTarget,
): Violation | undefined {
  const actualType = expected.kind === 'schema' ? inferNonPydanticType(value) : inferStrictType(value);
  if (!actualType || (value.kind === 'none' && expected.orNone) || (expected.orFalse && isFalsy(value)))
    return undefined;
  const type = expected.kind === 'object' ? expected.type : TYPES_BY_KIND[expected.kind];
  if (actualType === type || isCoercible(value, actualType, expected))
    return checkValueConstraints(keyword, value, node, expected, target);
  const advice = expected.kind === 'list' && actualType === expected.of ? ' Put it in brackets.' : '';
  return {
    rule: 'wrong-type',
    offsets: node,
    message: formatTypeMismatch(keyword, type, actualType) + advice,
  };
}

/** Whether Pydantic or Python coerces `value` to the `expected` type. */
function isCoercible(value: Value, actualType: ValueType, expected: ParameterType): boolean {
  const isMember = actualType === 'enum-member';
  switch (expected.kind) {
    case 'text':
    case 'name':
    case 'namespace':
      return isMember || (value.kind === 'int' && value.isEnumMember === true);
    case 'number':
      // Accepts any string with a digit, because Python has more numeric formats than the analysis parses.
      if (value.kind === 'str') return /\d|inf|nan/i.test(value.value);
      return value.kind === 'bool' || (isMember && expected.integer === true);
    case 'switch':
      return coerceBoolean(toScalar(value) ?? null) !== undefined;
    case 'schema':
    case 'object':
      if (expected.kind === 'object' && expected.acceptsDict && value.kind === 'dict') return true;
      // The SDK only calls Pydantic's methods on it, which any instance of a model has.
      return (
        actualType === 'Builtins' ||
        (value.kind === 'instance' && hasExternalAncestor(value.class, /^pydantic/))
      );
    case 'function':
      return actualType === 'class' || actualType === 'tool';
    case 'list':
      if (actualType === 'class') return !isOrdinaryClass(value);
      return expected.isLoose === true && (value.kind === 'str' || value.kind === 'dict');
    default:
      return false;
  }
}

export function checkItemType(
  keyword: string,
  { value, node }: PassedArgument,
  type: ValueType,
): Violation | undefined {
  const actualType = inferStrictType(value);
  if (!actualType || actualType === type) return undefined;
  if (actualType === (type === 'tool' ? 'function' : type === 'str' && 'enum-member')) return undefined;
  return {
    rule: 'wrong-type',
    offsets: node,
    message: formatTypeMismatch(`Each item of ${keyword}`, type, actualType),
  };
}

function checkValueConstraints(
  keyword: string,
  value: Value,
  offsets: Offsets,
  expected: ParameterType,
  target: SdkTarget,
): Violation | undefined {
  const createViolation = (
    requirement: string | undefined,
    typo?: Violation['typo'],
  ): Violation | undefined =>
    requirement
      ? {
          rule: 'invalid-value',
          offsets: typo ? value.origin : offsets,
          message: `${keyword} must ${requirement}.`,
          typo,
        }
      : undefined;
  if (expected.kind === 'number') return createViolation(findNumberViolation(value, expected));
  if (value.kind !== 'str') return undefined;
  const text = value.value;
  if (expected.kind === 'uuid') {
    const isUuid = /^[\da-f]{32}$/i.test(text.replace(/^urn:uuid:|[-{}]/g, ''));
    return isUuid ? undefined : createViolation(`be a UUID, not ${quoteText(text)}`);
  }
  if (expected.kind === 'namespace') return createViolation(findNamespaceViolation(text));
  if (expected.kind === 'name' && !text) return createViolation('not be empty');
  if (expected.kind !== 'choice' || expected.choices.includes(text)) return undefined;
  if (expected.isExtensible && !target.getRelease().isFrozen) return undefined;
  const suggestion = findTypoCorrection(text, expected.choices);
  const isLiteral =
    value.origin.kind === 'string' && value.origin.end - value.origin.start === text.length + 2;
  const typo = suggestion && isLiteral ? { from: text, to: suggestion } : undefined;
  return createViolation(`be one of ${expected.choices.join(', ')}, not ${quoteText(text)}`, typo);
}

/** The namespaces of the built-in, connector and guardrail tools. */
const RESERVED_NAMESPACE =
  /^(self|file_system|skill|process|agents|subagent|connectors|guardrail|connector_.*)$/;

function findNamespaceViolation(namespace: string): string | undefined {
  if (RESERVED_NAMESPACE.test(namespace)) return `not be ${quoteText(namespace)}, which the SDK reserves`;
  return /^[A-Za-z_$][\w$]*$/.test(namespace) ? undefined : `be an identifier, not ${quoteText(namespace)}`;
}

function findNumberViolation(
  value: Value,
  { integer, range }: ParameterType & { kind: 'number' },
): string | undefined {
  const primitive = toScalar(value);
  const number =
    typeof primitive === 'string'
      ? parseNumericString(primitive)
      : primitive === undefined
        ? primitive
        : Number(primitive);
  if (number === undefined || range === 'any') return undefined;
  if (integer && !Number.isInteger(number)) return `be an integer, not ${number}`;
  if (!range) return number > 0 ? undefined : `be more than 0, not ${number}`;
  return number >= range[0] && number <= range[1]
    ? undefined
    : `be from ${range[0]} to ${range[1]}, not ${number}`;
}
