import { callLibrary } from '../library/library';
import { isReadOnlyMethod } from '../library/methods';
import type { Argument, Call, SyntaxNode } from '../syntax/ast';
import type { CallArguments, InstanceValue, PassedArgument, Unknown, Value } from '../values';
import { bindMember, readAttribute } from './attributes';
import { explorePaths } from './branching';
import { findInClass } from './class-hierarchy';
import { createSuperProxy, instantiateClass } from './classes';
import { toMapping } from './dicts';
import { markEscaped } from './escape';
import { evaluateExpression } from './expressions';
import { callExternal } from './external-calls';
import { callFunction } from './functions';
import type { InterpreterState } from './interpreter-state';
import { invalidateIterators } from './iterators';
import { PathMerger } from './merge';
import type { Scope } from './scope';
import { getSegmentItem, iterateValue } from './sequences';
import { filterAliases, getArgumentValues, makeArguments } from './value-factories';

export function evaluateCall(state: InterpreterState, node: Call, scope: Scope): Value {
  const [firstArgument] = node.args;
  const calleeName =
    node.callee.kind === 'attribute' ? node.callee.name : node.callee.kind === 'name' && node.callee.id;
  if (firstArgument && (calleeName === 'run' || calleeName === 'run_until_complete'))
    state.awaitedCalls.add(firstArgument.value);
  if (node.callee.kind === 'attribute') {
    const name = scope.mangleName(node.callee.name);
    const object = evaluateExpression(state, node.callee.object, scope);
    if (object.kind === 'unknown') {
      return callOnUnknown(state, object, name, evaluateArguments(state, node.args, scope), node);
    }
    const method = readAttribute(state, object, name, node.callee);
    return callValue(state, method, evaluateArguments(state, node.args, scope), node);
  }
  const callee = evaluateExpression(state, node.callee, scope);
  const args = evaluateArguments(state, node.args, scope);
  return (
    (callee.kind === 'external' && callInScope(state, callee.name, args, node, scope)) ||
    callValue(state, callee, args, node)
  );
}

/** Handles the built-ins that inspect the calling scope. */
function callInScope(
  state: InterpreterState,
  name: string,
  args: CallArguments,
  node: Call,
  scope: Scope,
): Value | undefined {
  if (name === 'builtins.super') return createSuperProxy(state, scope, args, node);
  const module = state.modulesByFile.get(scope.file);
  if (!module) return undefined;
  const isReflective =
    name === 'builtins.globals' || (/^builtins\.(locals|vars)$/.test(name) && node.args.length === 0);
  if (isReflective) return state.createUnknown(node, 'It looks variables up by name', { aliases: [module] });
  if (name === 'builtins.exec')
    markEscaped(state, [module], state.createUnknown(node, 'It may be changed by exec()'));
  return undefined;
}

export function evaluateArguments(
  state: InterpreterState,
  nodes: readonly Argument[],
  scope: Scope,
): CallArguments {
  const positional: PassedArgument[] = [];
  const keywords = new Map<string, PassedArgument>();
  let morePositional: Unknown | undefined;
  let moreKeywords: Unknown | undefined;
  const addPositional = (argument: PassedArgument) => {
    if (morePositional) morePositional = { ...morePositional, aliases: [morePositional, argument.value] };
    else positional.push(argument);
  };
  const addKeyword = (name: string, argument: PassedArgument) => {
    const existing = keywords.get(name);
    // An optional duplicate must be absent, or the call would raise.
    if (!existing || existing.optional)
      keywords.set(name, existing && argument.optional ? existing : argument);
    else if (!argument.optional) {
      const value = state.createFailure(
        argument.unpackedBy ?? argument.node,
        `The keyword ${name} is given twice`,
      );
      keywords.set(name, { ...(argument.unpackedBy ? existing : argument), value, repeated: true });
    }
  };
  for (const node of nodes) {
    const value = evaluateExpression(state, node.value, scope);
    if (node.name !== undefined) addKeyword(node.name, { value, node });
    else if (!node.unpack) addPositional({ value, node });
    else if (node.unpack === '*') {
      for (const item of iterateValue(state, value, node.value)) {
        if (item.isUnknownSegment) morePositional ??= getSegmentItem(item.value);
        addPositional({ value: item.value, node: item.node, unpackedBy: node });
      }
    } else {
      const { entries, rest } = toMapping(state, value, node.value);
      if (rest)
        moreKeywords = state.deriveUnknown(node.value, rest, {
          aliases: moreKeywords ? [moreKeywords, rest] : [rest],
        });
      for (const entry of entries.values()) {
        if (entry.key.kind !== 'str') continue;
        const { value, optional } = entry;
        addKeyword(entry.key.value, { value, node: entry.node, unpackedBy: node, optional });
      }
    }
  }
  return { positional, keywords, morePositional, moreKeywords };
}

export function callValue(
  state: InterpreterState,
  callee: Value,
  args: CallArguments,
  location: SyntaxNode,
): Value {
  switch (callee.kind) {
    case 'function':
      return callFunction(state, callee, args, location);
    case 'external':
      return (
        callLibrary(state, callee.name, args, location) ??
        callExternal(state, callee.name, callee.receiver, args, location)
      );
    case 'call':
      return callExternal(state, `${callee.name}()`, callee, args, location);
    case 'class':
      return instantiateClass(state, callee, args, location);
    case 'native':
      return callee.call?.(args, location) ?? callUnknown(state, callee, args, location);
    case 'instance': {
      const method = findInClass(callee.class, '__call__');
      return callValue(
        state,
        method
          ? bindMember(state, method, callee, location)
          : readAttribute(state, callee, '__call__', location),
        args,
        location,
      );
    }
    case 'unknown':
      return (
        applyToAlternatives(state, callee, location, (alternative) =>
          callValue(state, alternative, args, location),
        ) ?? callUnknown(state, callee, args, location)
      );
    default:
      return state.createFailure(location, 'It calls something that is not a function');
  }
}

function callOnUnknown(
  state: InterpreterState,
  object: Unknown,
  name: string,
  args: CallArguments,
  location: SyntaxNode,
): Value {
  const callAlternative = (alternative: Value) =>
    alternative.kind === 'unknown'
      ? callOnUnknown(state, alternative, name, args, location)
      : callValue(state, readAttribute(state, alternative, name, location), args, location);
  const mergedResult = applyToAlternatives(state, object, location, callAlternative);
  if (mergedResult) return mergedResult;
  if (!isReadOnlyMethod(name)) return callUnknown(state, object, args, location);
  invalidateIterators(state, getArgumentValues(args), location);
  const result = state.deriveUnknown(location, object, {
    aliases: filterAliases([object, ...getArgumentValues(args)]),
  });
  state.recordPossibleRaise(result);
  return result;
}

/** Applies `operation`, which may have side effects, to each possible value of `unknown`. */
function applyToAlternatives(
  state: InterpreterState,
  unknown: Unknown,
  location: SyntaxNode,
  operation: (alternative: Value) => Value,
) {
  const { branches, fallback } = unknown;
  if ((!branches && !fallback) || state.isExhausted) return undefined;
  const unknownCause = state.deriveUnknown(location, unknown);
  const others = branches?.filter((branch) => branch !== fallback) ?? [{ ...unknown, fallback: undefined }];
  const exploreOthers = () =>
    explorePaths(
      state,
      unknownCause,
      others.map((alternative) => () => operation(alternative)),
    );
  if (!fallback) return exploreOthers();
  return explorePaths(
    state,
    unknownCause,
    [() => operation(fallback), exploreOthers],
    new PathMerger(unknownCause, 'earlier', !branches),
  );
}

function callUnknown(
  state: InterpreterState,
  callee: Value,
  args: CallArguments,
  location: SyntaxNode,
): Value {
  const result = state.deriveUnknown(location, callee);
  markEscaped(
    state,
    [callee, ...getArgumentValues(args)],
    state.createUnknown(location, 'It may be changed by code that could not be read'),
  );
  state.recordPossibleRaise(result);
  return result;
}

/** Calls a special method, if the project's classes define it. */
export function callMethod(
  state: InterpreterState,
  self: InstanceValue,
  name: string,
  values: Value[],
  location: SyntaxNode,
) {
  const method = findInClass(self.class, name);
  return (
    method && callValue(state, bindMember(state, method, self, location), makeArguments(values), location)
  );
}

export function applyDecorators(
  state: InterpreterState,
  decorators: readonly PassedArgument[],
  definition: Value,
): Value {
  return decorators.reduceRight(
    (inner, { value, node }) => callValue(state, value, makeArguments([inner]), node),
    definition,
  );
}
