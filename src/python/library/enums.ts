import { callMethod } from '../evaluate/calls';
import { findInClass, hasExternalAncestor } from '../evaluate/class-hierarchy';
import { isEqual } from '../evaluate/compare';
import { encodeKey } from '../evaluate/dicts';
import { compareValues } from '../evaluate/expressions';
import type { InterpreterState } from '../evaluate/interpreter-state';
import { requireConcrete, requireString } from '../evaluate/try-operation';
import { isOpaque, makeString, UndecidableError } from '../evaluate/value-factories';
import type { SyntaxNode } from '../syntax/ast';
import type { CallArguments, ClassValue, InstanceValue, Value } from '../values';
import { Invocation } from './invocation';

export function isEnum(type: ClassValue): boolean {
  return hasExternalAncestor(type, /^enum\.(Int|Str)?Enum$/);
}

/** Flags, and enums that customize membership or contain a `partial`. */
export function usesUnsupportedEnumFeature(
  state: InterpreterState,
  ancestors: readonly Value[],
  node: SyntaxNode,
): boolean {
  const bases = ancestors.flatMap((base) =>
    base.kind === 'external' && /^enum\./.test(base.name) ? base.name : [],
  );
  if (bases.length === 0) return false;
  return (
    bases.some((name) => name.endsWith('Flag')) ||
    /\b_ignore_\b|\b(nonmember|partial)\(|[@.=] ?member\b/.test(state.getSourceText(node))
  );
}

export function defineMembers(state: InterpreterState, type: ClassValue): void {
  const hasPrimitiveBase = hasExternalAncestor(type, /^(builtins\.(str|int|float)|enum\.(Int|Str)Enum)$/);
  const isCustom =
    findInClass(type, '__new__') ??
    findInClass(type, '_generate_next_value_') ??
    /\._value_ *=[^=]/.test(state.getSourceText(type.origin));
  const isConverted = ({ kind }: Value) =>
    hasPrimitiveBase &&
    !hasExternalAncestor(type, new RegExp(`^(builtins\\.${kind}|enum\\.${kind}Enum)$`, 'i'));
  const byValue = new Map<string | undefined, InstanceValue>();
  const members: InstanceValue[] = [];
  let lastValue: Value | undefined;
  let unknownMember: Value | undefined;
  for (const [name, declaredValue] of type.attributes) {
    if (
      /^__|^_\w+_$/.test(name) ||
      name.startsWith(`_${type.name}__`) ||
      declaredValue.kind === 'function' ||
      declaredValue.kind === 'native'
    )
      continue;
    const { origin } = declaredValue;
    const isAutomatic = declaredValue.kind === 'call' && declaredValue.name === 'enum.auto';
    const value =
      isCustom || (!isOpaque(declaredValue) && isConverted(declaredValue))
        ? state.deriveUnknown(origin, type)
        : isAutomatic
          ? getAutoValue(state, type, name, lastValue, origin)
          : declaredValue;
    if (value.kind !== 'int' || lastValue?.kind !== 'int' || value.value > lastValue.value) lastValue = value;
    const key = encodeKey(state, value);
    const aliasedMember =
      key === undefined ? members.find((member) => hasEqualValue(state, member, value)) : byValue.get(key);
    if (declaredValue.kind === 'unknown') unknownMember = declaredValue;
    const unknownCause = members.length > 0 && unknownMember && state.deriveUnknown(origin, unknownMember);
    const attributes = new Map<string, Value>()
      .set('name', unknownCause || makeString(name, origin))
      .set('value', value);
    const primitiveValue = hasPrimitiveBase ? value : undefined;
    const member: InstanceValue = aliasedMember ?? {
      kind: 'instance',
      origin,
      allocationId: state.heap.allocateId(),
      class: type,
      attributes,
      primitive: primitiveValue,
      mayBeAlias: !!unknownCause,
    };
    if (!aliasedMember) members.push(member);
    byValue.set(key, member);
    type.attributes.set(name, member);
    callMethod(
      state,
      member,
      '__init__',
      value.kind === 'tuple' ? value.items.map((item) => item.value) : [value],
      origin,
    );
  }
  type.members = members;
}

function hasEqualValue(state: InterpreterState, member: InstanceValue, value: Value): boolean {
  if (isOpaque(value)) return member.attributes.get('value') === value;
  const comparison = compareValues(
    state,
    '==',
    member.attributes.get('value') ?? member,
    value,
    value.origin,
  );
  return comparison.kind === 'bool' && comparison.value;
}

function getAutoValue(
  state: InterpreterState,
  type: ClassValue,
  name: string,
  lastValue: Value | undefined,
  origin: SyntaxNode,
): Value {
  if (hasExternalAncestor(type, /^enum\.StrEnum$/)) return makeString(name.toLowerCase(), origin);
  if (hasExternalAncestor(type, /^builtins\.str$/) || (lastValue && lastValue.kind !== 'int'))
    return state.deriveUnknown(origin, type);
  return { kind: 'int', origin, value: (lastValue?.value ?? 0) + 1 };
}

/** `Colour("red")`. */
export function getMemberByValue(
  state: InterpreterState,
  type: ClassValue,
  args: CallArguments,
  at: SyntaxNode,
): Value {
  return new Invocation(state, args, at).runBuiltin((call) => {
    const requested = call.getArgument(0, 'value');
    const isMatch = (member: InstanceValue) =>
      member === requested ||
      isEqual(state, member.attributes.get('value') ?? member, requireConcrete(state, requested));
    const member = type.members?.find(isMatch);
    if (!member) throw new UndecidableError(`${type.name} has no such member`);
    return member;
  });
}

/** `Colour["RED"]`. Throws if the member cannot be determined. */
export function getMemberByName(state: InterpreterState, type: ClassValue, name: Value): Value {
  const member = type.attributes.get(requireString(state, name));
  if (member?.kind !== 'instance') throw new UndecidableError(`${type.name} has no such member`);
  return member;
}

/** What `str()` and f-strings show from Python 3.12 on. */
export function formatEnumMember(member: InstanceValue): Value {
  if (member.primitive && hasExternalAncestor(member.class, /^enum\.(Int|Str)Enum$/)) return member.primitive;
  const name = member.attributes.get('name');
  if (name?.kind !== 'str') throw new UndecidableError(member);
  return makeString(`${member.class.name}.${name.value}`, member.origin);
}
