import type { Scope } from './evaluate/scope';
import type { LimitCode } from './limits';
import type { OffsetSpan } from './span';
import type { ClassDefinition, Expression, FunctionDefinition, Lambda, SyntaxNode } from './syntax/ast';

interface BaseValue {
  /** The node that created the value: a literal, an operation or a call. Assignments do not change it. */
  readonly origin: SyntaxNode;
}

/** A mutable object. `allocationId` orders allocations, so a snapshot can tell which objects predate it. */
interface MutableValue extends BaseValue {
  readonly allocationId: number;
}

export interface NoneValue extends BaseValue {
  readonly kind: 'none';
}

export interface BoolValue extends BaseValue {
  readonly kind: 'bool';
  readonly value: boolean;
}

export interface NumberValue extends BaseValue {
  readonly kind: 'int' | 'float';
  readonly value: number;
  /** The number represents a member of an `IntEnum`. */
  readonly isEnumMember?: boolean;
}

export interface StringValue extends BaseValue {
  readonly kind: 'str';
  readonly value: string;
  /** The file that the text was read from, if only `strip` has been applied since. */
  readonly textFile?: string;
}

/** A `pathlib` path, with forward slashes. It may be relative. */
export interface PathValue extends BaseValue {
  readonly kind: 'path';
  readonly value: string;
}

/** `node` is the expression that added the item. An unknown segment represents zero or more items. */
export type SequenceItem =
  | { readonly isUnknownSegment?: undefined; readonly value: Value; readonly node: SyntaxNode }
  | { readonly isUnknownSegment: true; readonly value: Unknown; readonly node: SyntaxNode };

/** A set of several items has no defined order, so iterating over it yields an unknown segment. */
export interface SequenceValue extends MutableValue {
  readonly kind: 'list' | 'tuple' | 'set' | 'iterator';
  items: SequenceItem[];
  /** A `range` or a dict view. It is stored as a tuple, but does not print or compare as one. */
  readonly isView?: boolean;
  /** A tuple that a record converted from a list argument. */
  readonly isConvertedList?: boolean;
  /** A `frozenset`. */
  readonly isFrozen?: boolean;
  /**
   * For an iterator: whether its inputs changed after its creation, ignoring the first `consumedCount` items.
   */
  isStale?: (consumedCount?: number) => boolean;
  /** For a dict view: the underlying dict. */
  readonly viewedDict?: DictValue;
  /**
   * For a dict view: starts tracking, and returns a getter for the item at `index` if it is later replaced.
   */
  readonly trackReplacements?: () => (index: number) => SequenceItem | undefined;
  /** For an iterator with side effects: applies them when the iterator is fully consumed. */
  applyDeferredEffects?: () => void;
  /** Iterators that consume this one. They are invalidated if items are taken from it directly. */
  readers?: readonly SequenceValue[];
  /** For an iterator whose items are valid only during their own loop iteration. */
  readonly wrapIteration?: (item: Value, runIteration: () => boolean) => boolean;
  /** Set once the sequence has escaped to unknown code. */
  escaped?: Unknown;
}

export interface DictValueEntry {
  readonly key: Value;
  readonly value: Value;
  /** The whole `key: value` or `key=value`. */
  readonly node: SyntaxNode;
  /** The key may be absent; the value is then unknown. */
  readonly optional?: boolean;
}

export interface DictValue extends MutableValue {
  readonly kind: 'dict';
  /** In insertion order, by a private encoding of the key. */
  entries: Map<string, DictValueEntry>;
  /** Set when there may be more keys. */
  rest?: Unknown;
  /** The default factory of a `defaultdict`. */
  readonly factory?: Value;
  /** `ordered`: an `OrderedDict`. `proxied`: the value represents both a dict and its `MappingProxyType`. */
  variant?: 'ordered' | 'proxied';
  escaped?: Unknown;
}

export interface FunctionValue extends MutableValue {
  readonly kind: 'function';
  readonly origin: FunctionDefinition | Lambda;
  /** Holds `__name__` and `__doc__`, which `functools.wraps` or an assignment may have changed. */
  readonly attributes: Map<string, Value>;
  readonly closure: Scope;
  readonly defaults: ReadonlyMap<string, Value>;
}

export interface ClassValue extends MutableValue {
  readonly kind: 'class';
  readonly origin: ClassDefinition;
  readonly name: string;
  /** The method resolution order after this class. Classes outside the project are `external`. */
  readonly ancestors: readonly Value[];
  readonly attributes: Map<string, Value>;
  /** The fields of a dataclass, a named tuple or a Pydantic model, inherited ones included. */
  fields?: ReadonlyMap<string, ClassField>;
  /** An enum's members, without aliases. */
  members?: readonly InstanceValue[];
  frozen?: boolean;
  /** Whether a dataclass generates an `__init__`, which overrides those of its bases. */
  generatesInit?: boolean;
  /** A frozen dataclass: instances with equal fields are equal as dict keys. */
  isKeyedByFields?: boolean;
}

export interface ClassField {
  readonly annotation: Expression;
  /** What the class body assigns: a default, or a call of `field` or `Field`. */
  readonly assigned: Value | undefined;
  readonly isKeywordOnly?: boolean;
}

export interface InstanceValue extends MutableValue {
  readonly kind: 'instance';
  readonly class: ClassValue;
  readonly attributes: Map<string, Value>;
  /** The explicit or implicit call of an external base class's `__init__`. */
  baseCall?: ExternalCall;
  /** The underlying string, number or tuple of an enum member or a named tuple. */
  primitive?: Value;
  /** An enum member whose value may equal that of an earlier member. */
  mayBeAlias?: boolean;
  /** Set once the instance has escaped to unknown code. */
  escaped?: Unknown;
}

export interface ModuleValue extends BaseValue {
  readonly kind: 'module';
  readonly name: string;
  readonly scope: Scope;
}

/** An object outside the project, by its imported name: `mistralai.agents.Subagent`, `builtins.print`. */
export interface ExternalValue extends BaseValue {
  readonly kind: 'external';
  /** An attribute of a call's result reads `pkg.Class().method`, and has that call as `receiver`. */
  readonly name: string;
  readonly receiver?: ExternalCall;
}

export interface PassedArgument {
  readonly value: Value;
  /** The source node: an `argument`, or the `entry` of an unpacked dict. */
  readonly node: SyntaxNode;
  /** The `*` or `**` argument that supplied the value, if any. */
  readonly unpackedBy?: SyntaxNode;
  /** The keyword may be absent; the value is then unknown. */
  readonly optional?: boolean;
  /**
   * The call always passes the keyword twice. `node` is the explicit occurrence, and the value is unknown.
   */
  readonly repeated?: boolean;
  /** The value is an attribute assigned to the call's result, not an argument. */
  readonly assigned?: boolean;
}

export interface CallArguments {
  readonly positional: readonly PassedArgument[];
  readonly keywords: ReadonlyMap<string, PassedArgument>;
  /** An unknown `*args`: more positional arguments may follow. */
  readonly morePositional?: Unknown;
  /** An unknown `**kwargs`: any keyword that is not listed may be passed too. */
  readonly moreKeywords?: Unknown;
}

/** An active call of a project function. `outer` is the calling frame. */
export interface Caller {
  readonly call: SyntaxNode;
  readonly function: FunctionValue;
  readonly outer: Caller | undefined;
}

/**
 * The result of calling something external. Lists and dicts among the arguments are copies, made at the call.
 * Each execution gives a new object, so identity here is identity in Python.
 */
export interface ExternalCall extends MutableValue, CallArguments {
  readonly kind: 'call';
  /** `pkg.tool` for `tool(...)`; `pkg.tool()` for calling its result, as `@tool(...)` does. */
  readonly name: string;
  /** The call whose result, or whose result's method, is called. */
  readonly receiver: ExternalCall | undefined;
  /** The innermost project function that made the call; undefined at a module's top level. */
  readonly caller: Caller | undefined;
  /** Attributes assigned after the call. */
  readonly attributes: Map<string, Value>;
  /** False inside an undecided condition or loop. */
  certain: boolean;
  /** Set if the call may raise and an enclosing `except` or `with` would suppress the exception. */
  caughtBy?: 'except' | 'with';
  /** The first name that the result was assigned to. */
  variable?: OffsetSpan & { readonly id: string };
}

/** An object that the evaluator implements: a bound method, a `functools.partial`, a property. */
export interface NativeValue extends BaseValue {
  readonly kind: 'native';
  readonly call?: (args: CallArguments, location: SyntaxNode) => Value;
  /** For an object such as an open file. */
  readonly getAttribute?: (name: string, location: SyntaxNode) => Value | undefined;
  /** For a generator-based context manager: runs the generator, and calls `block` at its `yield`. */
  readonly runAsContextManager?: (block: (entered: Value) => void) => void;
  /** For a property. */
  readonly setter?: Value;
  /** A `cached_property`, whose value becomes an ordinary attribute of the instance. */
  readonly isCached?: boolean;
  /** A decorated function that still binds as a method when it is a class attribute. */
  readonly takesSelf?: boolean;
  /** The values that a call may read or mutate. */
  readonly references?: readonly Value[];
  /** The wrapped function, if any. */
  readonly wraps?: Value;
  readonly descriptor?: 'property' | 'classmethod' | 'staticmethod';
}

export interface Unknown extends BaseValue {
  readonly kind: 'unknown';
  /** The source text of `origin`. */
  readonly expression: string;
  /** A sentence without a final period: "It depends on the environment variable MODEL". */
  readonly reason: string;
  /** Set when the value is unknown because an analysis limit was exceeded. */
  readonly limit?: LimitCode;
  /** The node at which precision was lost, which may differ from `origin`. */
  readonly cause: SyntaxNode;
  /** The value if no environment variable is set. */
  readonly fallback?: Value;
  /** The possible values. For an unknown segment: some of the items that it may contain. */
  readonly branches?: readonly Value[];
  /** Objects that the value may be or contain. Mutating the value may mutate them. */
  readonly aliases?: readonly Value[];
}

export type Value =
  | NoneValue
  | BoolValue
  | NumberValue
  | StringValue
  | PathValue
  | SequenceValue
  | DictValue
  | FunctionValue
  | ClassValue
  | InstanceValue
  | ModuleValue
  | ExternalValue
  | ExternalCall
  | NativeValue
  | Unknown;
