import { callValue } from '../evaluate/calls';
import { getMro, hasExternalAncestor } from '../evaluate/class-hierarchy';
import { unpackKeywords } from '../evaluate/dicts';
import { markClassMethodsEscaped } from '../evaluate/escape';
import type { InterpreterState } from '../evaluate/interpreter-state';
import { tryOperation } from '../evaluate/try-operation';
import { getArgumentValues, isOpaque, makeSequence } from '../evaluate/value-factories';
import type { Expression, SyntaxNode } from '../syntax/ast';
import type { ClassValue, ExternalCall, InstanceValue, Value } from '../values';
import { getUnionMembers } from './annotations';

/** Pydantic features that can make a stored value differ from the input. */
const TRANSFORM_PATTERN =
  /validator\b|Validator\b|serializer\b|alias\w*\s*=|\bstr_|use_enum_values|computed_field|Constraints\b|constr\b|exclude\s*=|validate_default/;
/** A `model_config` defined outside the class may enable any feature in `TRANSFORM_PATTERN`. */
const EXTERNAL_CONFIG = /model_config\s*=\s*(?!\s|(\w+\.)?\w*ConfigDict\((?![^)]*\*\*)|\{(?![^}]*\*\*))/;
const FIELD_VALIDATOR = /@(?:pydantic\.)?field_validator\(((?:\s*["']\w+["']\s*,?)+)(?=\s*(?:\)|mode))/g;

export function isModel(type: ClassValue): boolean {
  return hasExternalAncestor(type, /^pydantic(_settings)?\.Base(Model|Settings)$/);
}

export function isSettings(type: ClassValue): boolean {
  return hasExternalAncestor(type, /^pydantic(_settings)?\.BaseSettings$/);
}

function getHierarchySource(state: InterpreterState, type: ClassValue): string {
  return getMro(type)
    .map((base) => (base.kind === 'class' ? state.getSourceText(base.origin) : ''))
    .join('\n');
}

/** The fields that validators may change. Undefined when any may be changed. */
export function getTransformedFields(state: InterpreterState, type: ClassValue): string[] | undefined {
  const source = getHierarchySource(state, type);
  if (TRANSFORM_PATTERN.test(source.replace(FIELD_VALIDATOR, '')) || EXTERNAL_CONFIG.test(source))
    return undefined;
  const decoratorMatches = [...source.matchAll(FIELD_VALIDATOR)];
  // A validator imported under an alias does not match `FIELD_VALIDATOR`.
  const validatorCalls = findPydanticCalls(type, /validator|serializer/);
  if (validatorCalls.length > decoratorMatches.length) return undefined;
  return decoratorMatches.flatMap(([, names = '']) => names.match(/\w+/g) ?? []);
}

/** Validators are not run, so what they could change outside the instance becomes unknown. */
export function skipValidators(state: InterpreterState, type: ClassValue, at: SyntaxNode): void {
  const module = state.modulesByFile.get(type.origin.file);
  const validators = [
    ...findPydanticCalls(type, /validator/).flatMap(getArgumentValues),
    ...[...getHierarchySource(state, type).matchAll(/Validator\((\w+)/g)].flatMap(
      ([, name = '']) => module?.scope.lookUpName(name) ?? [],
    ),
  ];
  if (validators.length > 0)
    markClassMethodsEscaped(
      state,
      type,
      validators,
      state.createUnknown(at, `A validator of ${type.name} may change it`),
    );
}

function findPydanticCalls(type: ClassValue, name: RegExp): ExternalCall[] {
  return getMro(type)
    .flatMap((base) => (base.kind === 'class' ? [...base.attributes.values()] : []))
    .filter((value) => value.kind === 'call')
    .filter((call) => call.name.startsWith('pydantic.') && name.test(call.name));
}

/** The lists and dicts that a model holds under a private name with no annotation. Each instance gets a copy. */
export function getPrivateDefaults(state: InterpreterState, type: ClassValue): [string, Value][] {
  return getMro(type)
    .toReversed()
    .flatMap((base) => (base.kind === 'class' ? [...base.attributes] : []))
    .filter(
      ([name, { kind }]) =>
        /^_(?!_)\w+$/.test(name) &&
        /^(list|dict|set)$/.test(kind) &&
        !new RegExp(`\\b${name} *:`).test(getHierarchySource(state, type)),
    );
}

/** A model validator receives the entire instance, so it can mutate any nested value. */
export function hasModelValidator(state: InterpreterState, type: ClassValue): boolean {
  return isModel(type) && /\b(model|root)_validator\b/.test(getHierarchySource(state, type));
}

/** Whether a model's dump may differ from its fields: it adds or drops keys, or holds a model as one of its bases. */
export function hasCustomDump(state: InterpreterState, { class: type, attributes }: InstanceValue): boolean {
  if (!isModel(type)) return false;
  const isNarrowed = (value: Value | undefined, annotation: string): boolean =>
    value?.kind === 'instance'
      ? isModel(value.class) && !annotation.match(/\w+/g)?.includes(value.class.name)
      : value?.kind === 'list' &&
        value.items.some((item) => item.value.kind === 'instance' && isNarrowed(item.value, annotation));
  return (
    /\bextra\W+allow\b|computed_field|serializer\b|\bexclude\s*=\s*True/.test(
      getHierarchySource(state, type),
    ) ||
    [...(type.fields ?? [])].some(([name, field]) =>
      isNarrowed(attributes.get(name), state.getSourceText(field.annotation)),
    )
  );
}

/** Returns the value that a model stores when `value` is assigned to field `name`. */
export function validateAssignment(
  state: InterpreterState,
  type: ClassValue,
  name: string,
  value: Value,
  at: SyntaxNode,
): Value {
  const field = type.fields?.get(name);
  if (!field || !isModel(type)) return value;
  const source = getHierarchySource(state, type);
  if (!source.includes('validate_assignment') && !EXTERNAL_CONFIG.test(source)) return value;
  return getTransformedFields(state, type)?.includes(name) === false
    ? validateFieldValue(state, type, field.annotation, value, at)
    : state.createUnknown(at, `${type.name} may convert it`, { aliases: [value] });
}

/** Returns the value that a model stores for `value`, or an unknown if Pydantic may coerce it. */
export function validateFieldValue(
  state: InterpreterState,
  type: ClassValue,
  annotation: Expression | undefined,
  value: Value,
  at: SyntaxNode,
): Value {
  if (!annotation || !isModel(type) || isOpaque(value) || ['none', 'function', 'class'].includes(value.kind))
    return value;
  const options = getUnionMembers(state, annotation);
  const findOption = (...names: string[]) => options.find(({ name }) => names.includes(name));
  const validateChild = (inner: Expression | undefined, referenced: Value) =>
    validateFieldValue(state, type, inner, referenced, at);
  const createUnknown = () => state.createUnknown(at, `${type.name} may convert it`, { aliases: [value] });
  if (findOption('annotated')) return createUnknown();
  if (findOption('any')) return value;
  if (value.kind === 'instance')
    return !value.primitive || findOption(value.class.name.toLowerCase()) ? value : createUnknown();
  if (value.kind === 'int' && findOption('float') && !findOption('int')) return { ...value, kind: 'float' };
  const sequence = findOption(value.kind) ?? findOption('list', 'tuple', 'sequence');
  if (sequence && (value.kind === 'list' || value.kind === 'tuple')) {
    const { name, typeArguments } = sequence;
    const isUniform = name !== 'tuple' || typeArguments[1]?.kind === 'opaque';
    const items = value.items.map((item, index) =>
      item.isUnknownSegment
        ? item
        : { ...item, value: validateChild(typeArguments[isUniform ? 0 : index], item.value) },
    );
    return makeSequence(state, name === 'list' || name === 'tuple' ? name : value.kind, items, value.origin);
  }
  if (value.kind === 'set' && sequence?.name === 'set') {
    const isUnchanged = value.items.every(
      (item) => validateChild(sequence.typeArguments[0], item.value) === item.value,
    );
    return isUnchanged ? makeSequence(state, 'set', [...value.items], value.origin) : createUnknown();
  }
  if (value.kind !== 'dict') return findOption(value.kind, 'literal') ? value : createUnknown();

  const [model, other] = options.flatMap(({ resolvedValue }) =>
    resolvedValue && resolvedValue.kind !== 'external' ? resolvedValue : [],
  );
  const mapping = findOption('dict', 'mapping');
  if (!mapping && !other && model?.kind === 'class' && isModel(model))
    return tryOperation(state, at, () => callValue(state, model, unpackKeywords(state, value, at), at), [
      value,
    ]);
  if (
    !mapping ||
    model ||
    [...value.entries.values()].some(({ key }) => validateChild(mapping.typeArguments[0], key) !== key)
  )
    return createUnknown();
  const entries = new Map(
    [...value.entries].map(([entryKey, entry]) => [
      entryKey,
      { ...entry, value: validateChild(mapping.typeArguments[1], entry.value) },
    ]),
  );
  return { ...value, allocationId: state.heap.allocateId(), entries };
}
