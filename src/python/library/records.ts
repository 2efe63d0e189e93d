import { callMethod, callValue } from '../evaluate/calls';
import { findInClass, getMro, hasExternalAncestor } from '../evaluate/class-hierarchy';
import { createDictFromPairs, unpackKeywords } from '../evaluate/dicts';
import { invalidateDataAttributes, markEscaped } from '../evaluate/escape';
import { reportImportFailure } from '../evaluate/import-failures';
import type { InterpreterState } from '../evaluate/interpreter-state';
import { requireItemValues } from '../evaluate/sequences';
import { requireConcrete, requireString } from '../evaluate/try-operation';
import {
  getArgumentValues,
  makeArguments,
  makeNone,
  makeSequenceFromValues,
  UndecidableError,
} from '../evaluate/value-factories';
import type { SyntaxNode } from '../syntax/ast';
import type { CallArguments, ClassField, ClassValue, InstanceValue, PassedArgument, Value } from '../values';
import { copyValue } from './builtins';
import { parseData } from './data-files';
import { parsePythonJson } from './data-formats';
import { createDecorator } from './function-tools';
import { type Builtin, Invocation } from './invocation';
import { bindMethod } from './methods';
import {
  getPrivateDefaults,
  getTransformedFields,
  hasCustomDump,
  hasModelValidator,
  isModel,
  isSettings,
  skipValidators,
  validateFieldValue,
} from './pydantic';

// Dataclasses, named tuples and Pydantic models: classes whose annotations make their `__init__`.

const NAMED_TUPLE = /^typing(_extensions)?\.NamedTuple$/;
const CUSTOM_EQUALITY = /__(eq|hash)__|\b(compare|hash) *=/;

export const RECORDS: Record<string, Builtin> = {
  'dataclasses.dataclass': (call) => {
    const applyDataclass: Builtin = (innerCall) => {
      const type = innerCall.getArgument(0);
      if (type.kind !== 'class') throw new UndecidableError(type);
      collectFields(call.state, type, call.getBoolean(-1, 'kw_only'), call.getBoolean(-1, 'slots'));
      type.generatesInit = !call.findArgument(-1, 'init') || call.getBoolean(-1, 'init');
      if (type.attributes.get('__doc__')?.kind === 'none')
        type.attributes.set(
          '__doc__',
          call.state.createUnknown(call.at, 'A dataclass with no docstring is given its signature'),
        );
      type.frozen = call.getBoolean(-1, 'frozen');
      type.isKeyedByFields =
        type.frozen &&
        !call.findArgument(-1, 'eq') &&
        !getMro(type).some((element) => CUSTOM_EQUALITY.test(call.state.getSourceText(element.origin)));
      return type;
    };
    return call.findArgument(0) ? applyDataclass(call) : createDecorator(call, applyDataclass);
  },
  'dataclasses.replace': (call) => {
    const record = call.getArgument(0);
    if (record.kind !== 'call' || !call.state.options.isRecord?.(record.name))
      return replaceFields(call, record);
    const reason = `${record.name.split('.').at(-1)} is not a dataclass, so dataclasses.replace() cannot copy it`;
    reportImportFailure(call.state, { location: call.at, reason });
    throw new UndecidableError(reason);
  },
  'copy.replace': (call) => replaceFields(call, call.getArgument(0)),
  'dataclasses.fields': (call) => {
    const record = call.getArgument(0);
    const type = record.kind === 'instance' ? record.class : record;
    if (type.kind !== 'class' || !type.fields || hasInitVarFields(call.state, type))
      throw new UndecidableError(record);
    const createFieldObject = (name: string): Value => ({
      kind: 'native',
      origin: call.at,
      getAttribute: (requested) => (requested === 'name' ? call.makeString(name) : undefined),
    });
    return call.makeSequenceFromValues('tuple', [...type.fields.keys()].map(createFieldObject));
  },
  'dataclasses.asdict': (call) => dumpRecord(call.limitArguments(1), call.getArgument(0)),
};

export function declaresFields(type: ClassValue): boolean {
  return isModel(type) || (hasExternalAncestor(type, NAMED_TUPLE) && !type.fields);
}

export function collectFields(
  state: InterpreterState,
  type: ClassValue,
  startsKeywordOnly = false,
  hasSlots = false,
): void {
  let isKeywordOnly = startsKeywordOnly;
  const inherited = type.ancestors
    .toReversed()
    .flatMap((base) => [...((base.kind === 'class' && base.fields) || [])]);
  const fields = new Map<string, ClassField>(inherited);
  for (const statement of type.origin.body) {
    if (statement.kind !== 'assignment' || !statement.annotation) continue;
    const { annotation, targets } = statement;
    const name = targets[0]?.kind === 'name' ? targets[0].id : undefined;
    isKeywordOnly ||= /\bKW_ONLY\b/.test(state.getSourceText(annotation));
    if (!name || /\b(ClassVar|KW_ONLY)\b/.test(state.getSourceText(annotation))) continue;
    const declaredValue = statement.value && type.attributes.get(name);
    if (declaredValue && isModel(type) && /^(\w+\.)?Final\b/.test(state.getSourceText(annotation))) continue;
    const field = {
      annotation,
      assigned: type.attributes.get(name) ?? fields.get(name)?.assigned,
      isKeywordOnly,
    };
    fields.set(name, field);
    // Only a dataclass leaves a plain default on the class.
    if (declaredValue && (hasSlots || declaresFields(type) || getFieldOptions(field)))
      type.attributes.set(
        name,
        state.createUnknown(statement, `${name} is a field, which only an instance of ${type.name} has`),
      );
  }
  type.fields = fields;
  type.frozen = hasExternalAncestor(type, NAMED_TUPLE);
}

export function buildRecord(
  state: InterpreterState,
  self: InstanceValue,
  args: CallArguments,
  at: SyntaxNode,
): void {
  const type = self.class;
  const positional = [...args.positional];
  for (const [name, field] of type.fields ?? []) {
    const takesPosition =
      getBooleanOption(field, 'init') !== false &&
      !(getBooleanOption(field, 'kw_only') ?? field.isKeywordOnly);
    const byName = isPrivate(type, name) ? undefined : args.keywords.get(name);
    const argument = (takesPosition ? positional.shift() : undefined) ?? byName;
    const unknownArguments = args.moreKeywords ?? args.morePositional;
    const value = argument
      ? validateFieldValue(state, type, field.annotation, argument.value, at)
      : getFieldDefault(state, type, field, at);
    const environmentValue = isSettings(type)
      ? state.createUnknown(at, `It depends on the environment, through ${type.name}`)
      : undefined;
    // Settings merge a dict that they are given with the environment's.
    const unknownCause = argument
      ? argument.value.kind === 'dict'
        ? environmentValue
        : undefined
      : (unknownArguments ?? environmentValue);
    const fallback = value?.kind === 'unknown' ? value.fallback : value;
    const createMissingValue = () =>
      state[getBooleanOption(field, 'init') === false ? 'createUnknown' : 'createFailure'](
        at,
        `The field ${name} has no value`,
      );
    self.attributes.set(
      name,
      unknownCause ? { ...unknownCause, fallback, aliases: [unknownCause] } : (value ?? createMissingValue()),
    );
  }
  if (isModel(type)) {
    for (const [name, value] of getPrivateDefaults(state, type))
      self.attributes.set(name, copyValue(new Invocation(state, makeArguments([]), at), value, new Map()));
    skipValidators(state, type, at);
  }
  const isUnexpectedKeyword = (name: string) => !type.fields?.has(name);
  if (
    state.exceptionTarget &&
    (isModel(type)
      ? isSettings(type) || getArgumentValues(args).length > 0
      : args.moreKeywords || [...args.keywords.keys()].some(isUnexpectedKeyword))
  )
    state.recordPossibleRaise(
      state.createUnknown(at, `It depends on whether ${type.name} accepts its fields`),
    );
  if (hasExternalAncestor(type, NAMED_TUPLE))
    self.primitive = makeSequenceFromValues(state, 'tuple', [...self.attributes.values()], at);
  const transformed = isModel(type)
    ? getTransformedFields(state, type)
    : findInClass(type, '__setattr__')
      ? undefined
      : [];
  const hasInitVariables = hasInitVarFields(state, type);
  const reason = hasInitVariables
    ? `${type.name} has fields that only its __post_init__ sees`
    : `${type.name} may change its fields when it validates them`;
  for (const name of transformed ?? []) self.attributes.set(name, state.createUnknown(at, reason));
  if (hasInitVariables || (!transformed && hasModelValidator(state, type)))
    markEscaped(state, [self, findInClass(type, '__post_init__') ?? self], state.createUnknown(at, reason));
  if (hasInitVariables || !transformed)
    invalidateDataAttributes(state, self, state.createUnknown(at, reason));
  else if (isModel(type)) callMethod(state, self, 'model_post_init', [makeNone(at)], at);
  else callMethod(state, self, '__post_init__', [], at);
}

function hasInitVarFields(state: InterpreterState, { fields }: ClassValue): boolean {
  return [...(fields?.values() ?? [])].some(({ annotation }) =>
    /\bInitVar\b/.test(state.getSourceText(annotation)),
  );
}

/** Returns an option of `field(...)` if it is a constant boolean. */
function getBooleanOption(field: ClassField | undefined, option: string): boolean | undefined {
  const value = field && getFieldOptions(field)?.keywords.get(option)?.value;
  return value?.kind === 'bool' ? value.value : undefined;
}

/** A Pydantic private attribute is stored, but is neither a constructor argument nor dumped. */
function isPrivate(type: ClassValue, name: string): boolean {
  return name.startsWith('_') && isModel(type);
}

/** Whether an attribute may be missing from the instance's `__dict__`. */
export function isOutsideInstanceDict(type: ClassValue, name: string): boolean {
  const field = type.fields?.get(name);
  const staysOnClass =
    field && getBooleanOption(field, 'init') === false && getFieldOptions(field)?.keywords.has('default');
  return isPrivate(type, name) || Boolean(staysOnClass);
}

/** The arguments of `field(...)` or `Field(...)`. */
function getFieldOptions({ assigned }: ClassField): CallArguments | undefined {
  return assigned?.kind === 'call' && /^(dataclasses\.field|pydantic\.Field)$/.test(assigned.name)
    ? assigned
    : undefined;
}

function getFieldDefault(
  state: InterpreterState,
  type: ClassValue,
  field: ClassField,
  at: SyntaxNode,
): Value | undefined {
  const options = getFieldOptions(field);
  const factory = options?.keywords.get('default_factory')?.value;
  if (factory) return callValue(state, factory, makeArguments([]), at);
  const value = options ? (options.keywords.get('default') ?? options.positional[0])?.value : field.assigned;
  return value && isModel(type)
    ? copyValue(new Invocation(state, makeArguments([]), at), value, undefined)
    : value;
}

/** The methods that named tuples and Pydantic models inherit. */
export function getRecordMethod(
  state: InterpreterState,
  self: InstanceValue | ClassValue,
  name: string,
  at: SyntaxNode,
) {
  const type = self.kind === 'class' ? self : self.class;
  if (!type.fields || !(isModel(type) || hasExternalAncestor(type, NAMED_TUPLE))) return undefined;
  if (name === '_replace') return bindMethod(state, self, at, (call) => replaceFields(call, self));
  if (name === '_asdict' || name === 'model_dump')
    return bindMethod(state, self, at, (call) => dumpWithOptions(call, self));
  if (name === 'model_validate' || name === 'model_validate_json')
    return bindMethod(state, self, at, (call) => {
      skipValidators(state, type, call.at);
      const data =
        name === 'model_validate' ? call.getArgument(0) : parseData(call, call.getString(0), parsePythonJson);
      return callValue(state, type, unpackKeywords(state, data, call.at), call.at);
    });
  if (name !== 'model_copy' || self.kind === 'class')
    return state.createUnknown(at, `${name} is not supported`, { aliases: [self] });
  return bindMethod(state, self, at, (call) => {
    const copy = copyValue(call, self, call.getBoolean(-1, 'deep') ? new Map() : undefined);
    const update = call.findNonNoneArgument(-1, 'update');
    for (const [key, { value }] of update ? unpackKeywords(state, update, call.at).keywords : []) {
      if (copy.kind === 'instance') copy.attributes.set(key, value);
    }
    return copy;
  });
}

function getFieldValues(record: Value): [string, Value][] {
  if (record.kind !== 'instance' || !record.class.fields) throw new UndecidableError(record);
  const names = [...record.class.fields.keys()].filter((name) => !isPrivate(record.class, name));
  return names.map((name) => {
    const value = record.attributes.get(name);
    if (!value) throw new UndecidableError(record);
    return [name, value];
  });
}

function replaceFields(call: Invocation, record: Value): Value {
  if (call.args.moreKeywords) throw new UndecidableError(call.args.moreKeywords);
  const fields = record.kind === 'instance' ? record.class.fields : undefined;
  const existingFields = getFieldValues(record)
    .filter(([name]) => getBooleanOption(fields?.get(name), 'init') !== false)
    .map(([name, value]): [string, PassedArgument] => [name, { value, node: call.at }]);
  const args = { positional: [], keywords: new Map([...existingFields, ...call.args.keywords]) };
  return record.kind === 'instance' ? callValue(call.state, record.class, args, call.at) : record;
}

function dumpWithOptions(call: Invocation, record: Value): Value {
  const options = ['exclude_none', 'include', 'exclude'].filter((name) => call.args.keywords.has(name));
  const [included, excluded] = ['include', 'exclude'].map((option) => {
    const names = call.limitArguments(options.length).findNonNoneArgument(-1, option);
    if (names && names.kind !== 'set') throw new UndecidableError(names);
    return names && requireItemValues(names.items).map((name) => requireString(call.state, name));
  });
  const isIncluded = (name: string) => (included?.includes(name) ?? true) && !excluded?.includes(name);
  return dumpRecord(call, record, call.getBoolean(-1, 'exclude_none'), isIncluded);
}

/** The fields as a dict, with the records inside it made into dicts too. */
function dumpRecord(
  call: Invocation,
  record: Value,
  excludeNone = false,
  isIncluded = (_name: string) => true,
): Value {
  if (record.kind === 'instance' && hasCustomDump(call.state, record)) throw new UndecidableError();
  const isShallow = record.kind === 'instance' && record.primitive;
  const dumpValue = (value: Value): Value => {
    if (isShallow) return value;
    if (value.kind === 'instance' && value.class.fields && !value.primitive)
      return dumpRecord(call, value, excludeNone);
    if (value.kind === 'dict') {
      const entries = new Map(
        [...value.entries].map(([entryKey, entry]) => [
          entryKey,
          { ...entry, value: dumpValue(entry.value) },
        ]),
      );
      return { ...value, allocationId: call.state.heap.allocateId(), entries };
    }
    if (value.kind !== 'list' && value.kind !== 'tuple') return copyValue(call, value, new Map());
    return call.makeSequence(
      value.kind,
      value.items.map((item) => (item.isUnknownSegment ? item : { ...item, value: dumpValue(item.value) })),
    );
  };
  return createDictFromPairs(
    call.state,
    getFieldValues(record)
      .filter(
        ([name, value]) =>
          isIncluded(name) && (!excludeNone || requireConcrete(call.state, value).kind !== 'none'),
      )
      .map(([name, value]) => [name, dumpValue(value)]),
    call.at,
  );
}
