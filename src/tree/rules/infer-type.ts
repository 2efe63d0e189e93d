/** Infers the type of a value. Only what is certain counts: a library's object may be anything. */
import {
  findExternalBase,
  findInClass,
  getMro,
  hasExternalAncestor,
} from '../../python/evaluate/class-hierarchy';
import type { ClassValue, ExternalCall, Value } from '../../python/values';
import { getSdkName } from '../read/sdk-calls';
import type { ValueType } from './value-type';

const TYPES_BY_KIND: Partial<Record<Value['kind'], ValueType>> = {
  none: 'none',
  bool: 'bool',
  int: 'number',
  float: 'number',
  str: 'str',
  path: 'path',
  list: 'list',
  tuple: 'tuple',
  set: 'set',
  dict: 'dict',
  module: 'module',
};

/** The return types of the SDK's constructors and factories. */
const SDK_RETURN_TYPES: Record<string, ValueType> = {
  Agent: 'Agent',
  Subagent: 'Subagent',
  'tool()': 'tool',
  connector: 'connector',
  all_connectors: 'connector',
  Hook: 'hook',
  RemoteMCP: 'mcp-source',
  RegistrySkill: 'skill',
  'LocalSkillBundle.from_directory': 'skill',
  Harness: 'Harness',
  Builtins: 'Builtins',
  'Builtins.none': 'Builtins',
  SubagentPolicy: 'SubagentPolicy',
  PermissionPolicy: 'PermissionPolicy',
  PermissionRule: 'PermissionRule',
  BashkitNetwork: 'BashkitNetwork',
  EgressPolicy: 'EgressPolicy',
  PythonTool: 'tool',
  ToolAnnotations: 'ToolAnnotations',
  'pattern.connector.WebSearch': 'connector',
  'Network.none': 'Network',
  'Network.all': 'Network',
  'Network.allow': 'Network',
  HeaderBinding: 'header-binding',
  GitHubBinding: 'header-binding',
  MistralApiBinding: 'header-binding',
  WorkspaceHeaderBindings: 'header-binding',
};

const BUILTIN_CLASS = /^builtins\.(str|int|float|bool|list|tuple|set|dict)$/;

/** Undefined when the type cannot be determined. */
export function inferType(value: Value): ValueType | undefined {
  if (value.kind === 'function') return 'function';
  if (value.kind === 'class') return 'class';
  if (value.kind === 'instance') return isPureHookClass(value.class) ? 'hook' : undefined;
  if (value.kind !== 'call' && value.kind !== 'external') return TYPES_BY_KIND[value.kind];
  const name = getSdkName(value.name) ?? '';
  if (value.kind === 'external') {
    if (/^[A-Z]\w*[a-z]$/.test(name) || BUILTIN_CLASS.test(value.name)) return 'class';
    return name === 'tool'
      ? 'tool-decorator'
      : Object.hasOwn(SDK_RETURN_TYPES, name)
        ? 'function'
        : undefined;
  }
  if (/^[A-Z]\w*Sandbox$/.test(name)) return 'sandbox';
  if (name === 'tool' && value.positional.length > 0) return 'tool';
  if (name === 'tool' && !value.morePositional && !value.keywords.has('handler')) return 'tool-decorator';
  if (name.endsWith('()') && isTool(value.receiver)) return 'tool-result';
  return Object.hasOwn(SDK_RETURN_TYPES, name) ? SDK_RETURN_TYPES[name] : undefined;
}

function isPureHookClass(type: ClassValue): boolean {
  const externalBases = type.ancestors.filter((base) => base.kind !== 'class');
  const isHook = (base: Value) => base.kind === 'external' && getSdkName(base.name) === 'Hook';
  return externalBases.length > 0 && externalBases.every(isHook) && !findInClass(type, '__iter__');
}

/** False for `tool(name=...)`, a decorator that has not yet been applied. */
function isTool(call: ExternalCall | undefined): boolean {
  return (
    /^tool(\(\))?$/.test(getSdkName(call?.name ?? '') ?? '') && call?.positional[0]?.value.kind === 'function'
  );
}

/** The type of an instance that is certainly neither a string nor a number. */
export function inferObjectType(value: Value): 'enum-member' | 'object' | undefined {
  if (value.kind !== 'instance' || value.primitive) return undefined;
  const isKnownBase = (base: Value) =>
    base.kind === 'class' ||
    (base.kind === 'external' && /^(builtins\.object|enum\.Enum|pydantic\.BaseModel)$/.test(base.name));
  if (!value.class.ancestors.every(isKnownBase)) return undefined;
  return value.class.members ? 'enum-member' : 'object';
}

/** The special methods with which an object can act as a list, a number or a function. */
const PROTOCOL_METHOD = /^__(iter|getitem|getattr|getattribute|call|float|int|index|bool|len|new)__$/;

/** Like `inferType`, but also classifies instances that have no `PROTOCOL_METHOD`. */
export function inferStrictType(value: Value): ValueType | undefined {
  if (value.kind !== 'instance') return inferType(value);
  const hasProtocolMethod = (type: Value) =>
    type.kind === 'class' && [...type.attributes.keys()].some((name) => PROTOCOL_METHOD.test(name));
  return (
    inferType(value) ?? (getMro(value.class).some(hasProtocolMethod) ? undefined : inferObjectType(value))
  );
}

/** Whether `value` is a class that is not iterable: not an enum, and without a metaclass. */
export function isOrdinaryClass(value: Value): boolean {
  if (value.kind !== 'class') return value.kind === 'external' && BUILTIN_CLASS.test(value.name);
  return !value.members && (!findExternalBase(value) || isPureHookClass(value));
}

/** The type of a value that is certainly not a Pydantic class. */
export function inferNonPydanticType(value: Value): ValueType | undefined {
  const actualType = inferType(value) ?? inferObjectType(value);
  if (actualType !== 'class') return actualType;
  if (value.kind !== 'class') return isOrdinaryClass(value) ? 'builtin-class' : undefined;
  if (value.members) return 'enum';
  return isOrdinaryClass(value) && !hasExternalAncestor(value, /^pydantic/)
    ? 'non-pydantic-class'
    : undefined;
}

export function isFalsy(value: Value): boolean {
  if (value.kind === 'dict') return value.entries.size === 0;
  return 'items' in value
    ? value.items.length === 0
    : value.kind !== 'path' && 'value' in value && !value.value;
}
