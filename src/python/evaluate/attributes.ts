import { getLibraryConstant } from '../library/library';
import { getBuiltinMethod } from '../library/methods';
import { getPathAttribute } from '../library/paths';
import { isModel, validateAssignment } from '../library/pydantic';
import { getRecordMethod } from '../library/records';
import type { SyntaxNode } from '../syntax/ast';
import type { ClassValue, ExternalCall, ExternalValue, InstanceValue, Value } from '../values';
import { explorePaths } from './branching';
import { callMethod, callValue } from './calls';
import { findExternalBase, findInClass, SUBCLASSES_ATTRIBUTE } from './class-hierarchy';
import { createDictFromPairs } from './dicts';
import { markEscaped } from './escape';
import { getInstanceDict, invalidateAttributesViaDict } from './instance-dict';
import type { InterpreterState } from './interpreter-state';
import { iterateValue } from './sequences';
import { resolveAssumption, tryOperation } from './try-operation';
import {
  makeArguments,
  makeNative,
  makeNone,
  makeSequence,
  makeString,
  UndecidableError,
} from './value-factories';

export function readAttribute(
  state: InterpreterState,
  object: Value,
  name: string,
  location: SyntaxNode,
): Value {
  return (
    findAttribute(state, object, name, location) ?? {
      ...state.createFailure(location, `The attribute ${name} was not found`),
      aliases: [object],
    }
  );
}

/** Returns undefined if the evaluator knows no attribute `name` of `object`. */
export function findAttribute(
  state: InterpreterState,
  object: Value,
  name: string,
  location: SyntaxNode,
): Value | undefined {
  if (name === '__dict__' && (object.kind === 'instance' || object.kind === 'call'))
    return getInstanceDict(state, object, location);
  switch (object.kind) {
    case 'external':
      return getExternalMember(state, object, name, location);
    case 'module':
      return object.scope.attributes.get(name) ?? findModuleFallback(state, object, name, location);
    case 'call':
      return (
        object.attributes.get(name) ??
        findRecordAttribute(state, object, name, location) ??
        createResultMember(object, name, location)
      );
    case 'instance':
      return findInstanceAttribute(state, object, name, location);
    case 'class':
      return findClassAttribute(state, object, name, location);
    case 'function':
      return object.attributes.get(name);
    case 'native':
      return (
        object.getAttribute?.(name, location) ??
        (object.wraps && findAttribute(state, object.wraps, name, location))
      );
    case 'path':
      return getPathAttribute(state, object, name, location);
    case 'unknown':
      return tryOperation(state, location, () => {
        const value = resolveAssumption(state, object);
        if (value.kind === 'unknown') throw new UndecidableError(value);
        return readAttribute(state, value, name, location);
      });
    default:
      return getBuiltinMethod(state, object, name, location);
  }
}

function getExternalMember(
  state: InterpreterState,
  { name: owner, receiver }: ExternalValue,
  member: string,
  location: SyntaxNode,
): Value {
  const name = `${owner}.${member}`;
  // A namespace package (no `__init__.py`) is known only through its modules.
  return (
    state.modulesByName.get(name) ??
    getLibraryConstant(state, name, location) ?? { kind: 'external', origin: location, name, receiver }
  );
}

function findModuleFallback(
  state: InterpreterState,
  { scope }: Value & { kind: 'module' },
  name: string,
  location: SyntaxNode,
) {
  const hook = scope.attributes.get('__getattr__');
  if (hook && !name.startsWith('__'))
    return callValue(state, hook, makeArguments([makeString(name, location)]), location);
  const source = scope.starImports?.find((module) => state.options.isPure(module));
  return source === undefined
    ? undefined
    : getExternalMember(state, { kind: 'external', origin: location, name: source }, name, location);
}

function createResultMember(receiver: ExternalCall, name: string, location: SyntaxNode): ExternalValue {
  return { kind: 'external', origin: location, name: `${receiver.name}().${name}`, receiver };
}

function findRecordAttribute(
  state: InterpreterState,
  call: ExternalCall,
  name: string,
  location: SyntaxNode,
): Value | undefined {
  const value = state.options.isRecord?.(call.name) ? call.keywords.get(name)?.value : undefined;
  if (value && 'items' in value && state.options.library?.storesAsTuple(call.name, name)) {
    const items = value.kind === 'set' ? iterateValue(state, value, location) : value.items;
    return { ...makeSequence(state, 'tuple', [...items], location), isConvertedList: true };
  }
  if (value && value.kind !== 'none') return value;
  // A record may replace None with its own default.
  const implicitValue = call.moreKeywords ? undefined : state.options.getImplicitAttribute?.(call, name);
  if (implicitValue !== 'list') return implicitValue === 'none' ? makeNone(location) : implicitValue;
  // The list takes the call's `allocationId`, so that no branch rolls back its creation.
  const list = { ...makeSequence(state, 'list', [], location), allocationId: call.allocationId };
  call.attributes.set(name, list);
  return list;
}

function findInstanceAttribute(
  state: InterpreterState,
  self: InstanceValue,
  name: string,
  location: SyntaxNode,
): Value | undefined {
  const inherited = findInClass(self.class, name);
  const isProperty =
    inherited?.kind === 'native' && inherited.descriptor === 'property' && !inherited.isCached;
  const ownValue = self.attributes.get(name);
  // The expression `settings.model` is more informative than the `Settings()` call that created the value.
  if (ownValue?.kind === 'unknown' && ownValue.origin === self.origin && !isProperty)
    return { ...ownValue, origin: location, expression: state.getSourceText(location) };
  if (ownValue && !isProperty) return ownValue;
  const isMethod = inherited?.kind === 'function' || inherited?.kind === 'native';
  if (self.escaped && !isMethod) return state.deriveUnknown(location, self.escaped, { aliases: [self] });
  if (inherited) {
    const value = bindMember(state, inherited, self, location);
    if (inherited.kind === 'native' && inherited.isCached) state.heap.setAttribute(self, name, value);
    return value;
  }
  if (name === '__class__') return self.class;
  return (
    getRecordMethod(state, self, name, location) ??
    (self.primitive && findAttribute(state, self.primitive, name, location)) ??
    (self.baseCall && findAttribute(state, self.baseCall, name, location)) ??
    callMethod(state, self, '__getattr__', [makeString(name, location)], location) ??
    findExternallyInherited(state, self.class, self, location)
  );
}

function findClassAttribute(
  state: InterpreterState,
  type: ClassValue,
  name: string,
  location: SyntaxNode,
): Value | undefined {
  if (name === '__name__') return type.attributes.get(name) ?? makeString(type.name, location);
  if (name === '__members__' && type.members) {
    const members = [...type.attributes].filter(
      ([, candidate]) => candidate.kind === 'instance' && candidate.class === type,
    );
    return createDictFromPairs(state, members, location);
  }
  if (name === '__subclasses__') {
    const subclasses = type.attributes.get(SUBCLASSES_ATTRIBUTE);
    return makeNative(location, [], (_, callSite) =>
      makeSequence(state, 'list', subclasses ? [...iterateValue(state, subclasses, callSite)] : [], callSite),
    );
  }
  const member = findInClass(type, name);
  if (member) return bindMember(state, member, type, location);
  return getRecordMethod(state, type, name, location) ?? findExternallyInherited(state, type, type, location);
}

function findExternallyInherited(
  state: InterpreterState,
  type: ClassValue,
  self: Value,
  location: SyntaxNode,
): Value | undefined {
  const base = findExternalBase(type);
  return base && state.deriveUnknown(location, base, { aliases: [self] });
}

/**
 * Applies the descriptor protocol to the class attribute `member`, read from the instance or class `self`.
 */
export function bindMember(
  state: InterpreterState,
  member: Value,
  self: InstanceValue | ClassValue,
  location: SyntaxNode,
): Value {
  const descriptor = member.kind === 'native' ? member.descriptor : undefined;
  const target = (member.kind === 'native' && descriptor && member.wraps) || member;
  if (descriptor === 'staticmethod') return target;
  if (descriptor === 'property')
    return self.kind === 'class' ? member : callValue(state, target, makeArguments([self]), location);
  if (member.kind === 'instance' && findInClass(member.class, '__get__'))
    return state.deriveUnknown(location, member);
  const isMethod = member.kind === 'function' || (member.kind === 'native' && member.takesSelf);
  if (!descriptor && (!isMethod || self.kind === 'class')) return member;
  const receiver = descriptor && self.kind === 'instance' ? self.class : self;
  const call = makeNative(location, [receiver, target], (args, callSite) =>
    callValue(state, target, makeArguments([receiver], args), callSite),
  );
  return { ...call, wraps: target };
}

/** Deletes the attribute if `value` is undefined. */
export function writeAttribute(
  state: InterpreterState,
  object: Value,
  name: string,
  value: Value | undefined,
  location: SyntaxNode,
): void {
  const member = object.kind === 'instance' ? findInClass(object.class, name) : undefined;
  const hook = object.kind === 'instance' && findInClass(object.class, value ? '__setattr__' : '__delattr__');
  const isIntercepted =
    hook ||
    (member?.kind === 'native' && !member.isCached) ||
    (member?.kind === 'instance' && findInClass(member.class, '__set__'));
  const setter = !hook && member?.kind === 'native' && member.setter;
  if (
    state.exceptionTarget &&
    object.kind === 'instance' &&
    (object.class.frozen ||
      isModel(object.class) ||
      lacksSlot(state, object.class, name) ||
      (isIntercepted && !setter))
  )
    state.recordPossibleRaise(
      state.createUnknown(location, `It depends on whether ${object.class.name} lets ${name} be changed`),
    );
  if (object.kind === 'module') state.heap.setAttribute(object.scope, name, value);
  else if (setter && value) callValue(state, setter, makeArguments([object, value]), location);
  else if (object.kind === 'instance' && name === '__dict__')
    invalidateAttributesViaDict(
      state,
      getInstanceDict(state, object, location),
      state.createUnknown(location, 'Its __dict__ is replaced'),
    );
  else if ('attributes' in object && !isIntercepted) {
    if (object.kind === 'call') markEscaped(state, [object], state.deriveUnknown(location, object));
    const convertedValue =
      value && object.kind === 'instance' && validateAssignment(state, object.class, name, value, location);
    state.heap.setAttribute(object, name, convertedValue || value);
  } else if (object.kind === 'unknown' && object.branches) {
    const createWritePath = (branch: Value) => () => {
      writeAttribute(state, branch, name, value, location);
      return branch;
    };
    explorePaths(state, object, object.branches.map(createWritePath));
  } else {
    const unknownCause = state.deriveUnknown(location, object);
    for (const record of findAliasedCalls(object)) state.heap.setAttribute(record, name, unknownCause);
    markEscaped(state, [object, value ?? object, hook || object], unknownCause);
  }
}

function lacksSlot(state: InterpreterState, type: ClassValue, name: string): boolean {
  const slots = findInClass(type, '__slots__');
  return slots !== undefined && !state.getSourceText(slots.origin).split(/\W+/).includes(name);
}

/** Returns the external call results that `object` may alias. `markEscaped` does not invalidate them. */
function findAliasedCalls(object: Value): ExternalCall[] {
  const reachable = new Set([object]);
  for (const value of reachable) {
    const children =
      value.kind === 'unknown'
        ? value.aliases
        : 'items' in value
          ? value.items.map((item) => item.value)
          : [];
    for (const candidate of children ?? []) reachable.add(candidate);
  }
  return [...reachable].filter((value) => value.kind === 'call');
}
