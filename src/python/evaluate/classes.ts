import { defineMembers, getMemberByValue, isEnum, usesUnsupportedEnumFeature } from '../library/enums';
import { buildRecord, collectFields, declaresFields } from '../library/records';
import type { ClassDefinition, SyntaxNode } from '../syntax/ast';
import type { CallArguments, ClassValue, InstanceValue, Value } from '../values';
import { bindMember } from './attributes';
import { JoinPoint } from './branching';
import { callMethod, callValue, evaluateArguments } from './calls';
import {
  findExternalBase,
  findInClass,
  hasExternalAncestor,
  hasOpaqueBase,
  isAbstract,
  linearizeBases,
  SUBCLASSES_ATTRIBUTE,
} from './class-hierarchy';
import { invalidateDataAttributes, markClassMethodsEscaped, markEscaped } from './escape';
import { callExternal } from './external-calls';
import { getDocstring } from './functions';
import type { InterpreterState } from './interpreter-state';
import { Scope } from './scope';
import { addItems } from './sequences';
import { executeBlock } from './statements';
import {
  getArgumentValues,
  makeArguments,
  makeNative,
  makeNone,
  makeSequence,
  makeString,
} from './value-factories';

export function defineClass(
  state: InterpreterState,
  node: ClassDefinition,
  enclosingScope: Scope,
): ClassValue {
  const { positional, keywords } = evaluateArguments(state, node.bases, enclosingScope);
  const scope = new Scope('class', state.heap.allocateId(), node.file, enclosingScope);
  scope.className = node.name.id;
  scope.attributes.set('__doc__', getDocstring(state, node.body, node));
  const returnPoint = new JoinPoint(state, node);
  returnPoint.resume(executeBlock(state, node.body, { scope, returnPoint }));
  const metaclass = keywords.get('metaclass')?.value;
  const hasDefaultMetaclass =
    !metaclass || (metaclass.kind === 'external' && metaclass.name === 'abc.ABCMeta');
  const bases = positional.map(({ value }) => value);
  const ancestors = linearizeBases(hasDefaultMetaclass ? bases : [...bases, state.toUnknown(metaclass)]);
  const isUnsupportedEnum = usesUnsupportedEnumFeature(state, ancestors, node);
  if (isUnsupportedEnum) ancestors.push(state.createUnknown(node.name, 'Enums of this kind are not read'));
  const type: ClassValue = {
    kind: 'class',
    origin: node,
    allocationId: state.heap.allocateId(),
    name: node.name.id,
    ancestors,
    attributes: new Map([...scope.attributes].map(([name, value]) => [scope.mangleName(name), value])),
  };
  scope.definedClass = type;
  const createUnknownCause = () =>
    state.createUnknown(node.name, `The metaclass of ${type.name} may change it`);
  if (!hasDefaultMetaclass || isUnsupportedEnum) invalidateDataAttributes(state, type, createUnknownCause());
  for (const candidate of getMetaclasses(type))
    markEscaped(state, [...candidate.attributes.values()], createUnknownCause());
  type.attributes.set(SUBCLASSES_ATTRIBUTE, makeSequence(state, 'list', [], node));
  for (const base of bases) {
    const siblings = base.kind === 'class' ? base.attributes.get(SUBCLASSES_ATTRIBUTE) : undefined;
    if (siblings?.kind === 'list') addItems(state, siblings, [{ value: type, node }], node);
  }
  type.fields = type.ancestors.flatMap((base) => (base.kind === 'class' && base.fields) || [])[0];
  if (isEnum(type) && !isUnsupportedEnum) defineMembers(state, type);
  else if (declaresFields(type)) collectFields(state, type);
  for (const [name, attributeValue] of scope.attributes) {
    if (attributeValue.kind === 'instance')
      callMethod(
        state,
        attributeValue,
        '__set_name__',
        [type, makeString(scope.mangleName(name), node)],
        node,
      );
  }
  const hook = findInClass(type, '__init_subclass__', type);
  const hookArguments = {
    positional: [],
    keywords: new Map([...keywords].filter(([name]) => name !== 'metaclass')),
  };
  if (hook)
    callValue(
      state,
      (hook.kind === 'native' && hook.wraps) || hook,
      makeArguments([type], hookArguments),
      node,
    );
  return type;
}

export function instantiateClass(
  state: InterpreterState,
  type: ClassValue,
  args: CallArguments,
  location: SyntaxNode,
): Value {
  if (type.members) return getMemberByValue(state, type, args, location);
  if (hasExternalAncestor(type, /^typing(_extensions)?\.TypedDict$/)) {
    return callValue(state, { kind: 'external', origin: location, name: 'builtins.dict' }, args, location);
  }
  if (state.exceptionTarget && isAbstract(state, type))
    state.createFailure(location, `${type.name} has abstract methods`);
  const self: InstanceValue = {
    kind: 'instance',
    origin: location,
    allocationId: state.heap.allocateId(),
    class: type,
    attributes: new Map(),
  };
  const initializer = findInClass(type, '__init__');
  if (initializer) callValue(state, bindMember(state, initializer, self, location), args, location);
  else initializeBase(state, self, args, location);
  const finalizer = findInClass(type, '__del__');
  if (finalizer)
    markEscaped(
      state,
      [finalizer],
      state.createUnknown(location, `It depends on when a ${type.name} is deleted`),
    );
  const customConstructor =
    findInClass(type, '__new__') ??
    getMetaclasses(type).flatMap((candidate) => findInClass(candidate, '__call__') ?? [])[0];
  if (!customConstructor && !findInClass(type, '__getattribute__')) return self;
  const unknownCause = state.createUnknown(
    location,
    `The class ${type.name} customizes instance creation or attribute access`,
    {
      aliases: [self],
    },
  );
  markEscaped(state, [self], unknownCause);
  if (customConstructor) markClassMethodsEscaped(state, type, [customConstructor], unknownCause);
  // The constructor may return an existing instance, such as a singleton.
  return customConstructor ? unknownCause : self;
}

/** Returns the project's metaclasses. Each is an alias of an unknown in `ancestors`. */
function getMetaclasses({ ancestors }: ClassValue): ClassValue[] {
  return ancestors
    .flatMap((base) => (base.kind === 'unknown' && base.aliases) || [])
    .filter((candidate) => candidate.kind === 'class');
}

/** Models an `__init__` that is generated or inherited from outside the project. */
function initializeBase(
  state: InterpreterState,
  self: InstanceValue,
  args: CallArguments,
  location: SyntaxNode,
): void {
  const type = self.class;
  const base = findExternalBase(type);
  const lacksInit =
    type.generatesInit === false &&
    !type.ancestors.some((candidate) => candidate.kind === 'class' && candidate.generatesInit);
  if (type.fields && !lacksInit) buildRecord(state, self, args, location);
  else if (base?.kind === 'external')
    self.baseCall = callExternal(state, base.name, undefined, args, location);
  if (base && hasOpaqueBase(state, type))
    markEscaped(state, [self, ...getArgumentValues(args)], state.deriveUnknown(location, base));
}

export function createSuperProxy(
  state: InterpreterState,
  scope: Scope,
  { positional }: CallArguments,
  location: SyntaxNode,
): Value {
  let method: Scope | undefined = scope;
  while (method && method.parent?.kind !== 'class') method = method.parent;
  const startClass = positional[0]?.value ?? method?.parent?.definedClass;
  const self = positional[1]?.value ?? method?.firstArgument;
  if (startClass?.kind !== 'class' || (self?.kind !== 'instance' && self?.kind !== 'class'))
    return state.createFailure(location, 'super() has no class here');
  const type = self.kind === 'instance' ? self.class : self;
  const getAttribute = (name: string, callSite: SyntaxNode): Value => {
    const member = findInClass(type, name, startClass);
    if (member) return bindMember(state, member, self, callSite);
    if (!name.startsWith('__init'))
      return state.deriveUnknown(callSite, findExternalBase(type) ?? self, { aliases: [self] });
    return makeNative(callSite, [self], (args, call) => {
      if (self.kind === 'instance') initializeBase(state, self, args, call);
      return makeNone(call);
    });
  };
  return { kind: 'native', origin: location, references: [self], getAttribute };
}
