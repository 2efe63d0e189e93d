import { ABORT_REASONS, EVALUATION_LIMITS, formatLimitExceeded } from '../limits';
import type { FunctionDefinition, Lambda, Statement, SyntaxNode } from '../syntax/ast';
import type { CallArguments, FunctionValue, SequenceItem, Unknown, Value } from '../values';
import { JoinPoint } from './branching';
import { setEntry } from './dicts';
import { markEscaped } from './escape';
import { evaluateExpression } from './expressions';
import { checkCallMismatch } from './import-failures';
import type { InterpreterState } from './interpreter-state';
import { evaluateDeferred } from './lazy';
import { isEquivalentValue } from './merge';
import { Scope } from './scope';
import { makeUnknownSegment } from './sequences';
import { executeStatement } from './statements';
import { getArgumentValues, makeDict, makeNone, makeSequence, makeString } from './value-factories';

/** The hidden variable in which an eagerly evaluated generator collects its items. */
export const YIELDED_ITEMS_VARIABLE = '<yielded>';
const TOO_MANY_CALLS = formatLimitExceeded(EVALUATION_LIMITS.callDepth, 'nested calls');
const STEPS_PER_CALL = 10;
const MAX_UNDECIDED_RECURSION = 4;

type CallRejection = Pick<Unknown, 'reason' | 'limit'>;
const STEPS_EXCEEDED: CallRejection = { reason: ABORT_REASONS.steps, limit: 'steps' };

export function defineFunction(
  state: InterpreterState,
  node: FunctionDefinition | Lambda,
  scope: Scope,
): FunctionValue {
  const defaults = new Map<string, Value>();
  for (const parameter of node.parameters) {
    if (parameter.default) defaults.set(parameter.name, evaluateExpression(state, parameter.default, scope));
  }
  const isNamed = node.kind === 'def';
  const attributes = new Map([
    ['__name__', isNamed ? makeString(node.name.id, node.name) : makeString('<lambda>', node)],
    ['__doc__', getDocstring(state, isNamed ? node.body : [], node)],
  ]);
  return {
    kind: 'function',
    origin: node,
    allocationId: state.heap.allocateId(),
    attributes,
    closure: scope,
    defaults,
  };
}

export function getDocstring(
  state: InterpreterState,
  [first]: readonly Statement[],
  owner: SyntaxNode,
): Value {
  const value = first?.kind === 'expression' ? first.value : undefined;
  if (value?.kind === 'opaque' && /["']$/.test(state.getSourceText(value)))
    return state.createUnknown(value, 'Values of this kind are not read');
  const literal = value?.kind === 'string' ? value : undefined;
  const [text = '', interpolation] = literal?.parts ?? [];
  return literal && typeof text === 'string' && !interpolation ? makeString(text, literal) : makeNone(owner);
}

/**
 * An `async` function is evaluated eagerly. Unless the call is awaited directly, what it mutates becomes
 * unknown.
 */
export function callFunction(
  state: InterpreterState,
  callee: FunctionValue,
  args: CallArguments,
  location: SyntaxNode,
): Value {
  const node = callee.origin;
  const scope = new Scope('function', state.heap.allocateId(), node.file, callee.closure);
  const mismatch = bindParameters(state, callee, args, scope, location);
  if (mismatch) {
    checkCallMismatch(state, callee, args, location, mismatch);
    return state.createFailure(location, mismatch);
  }
  const parameters = [...scope.attributes.values()];
  state.consumeSteps(STEPS_PER_CALL + 2 * (state.caller?.depth ?? 0));
  const rejection = state.isExhausted ? STEPS_EXCEEDED : checkRecursion(state, callee, parameters);
  if (rejection) {
    const unknownCause = state.createFailure(location, rejection.reason, rejection.limit);
    markEscaped(state, [callee, ...getArgumentValues(args)], unknownCause, state.isExhausted);
    return unknownCause;
  }
  scope.firstArgument = parameters[0];
  const outerCall = state.caller;
  const depth = (outerCall?.depth ?? 0) + 1;
  state.caller = {
    call: location,
    function: callee,
    outer: outerCall,
    depth,
    parameters,
    openPaths: state.heap.openSnapshots.length,
  };
  let result: Value;
  if (node.kind === 'lambda') result = evaluateExpression(state, node.body, scope);
  else if (node.isGenerator ? !state.managedBlock : isUnawaitedCall(state, node, location))
    result = evaluateDeferred(
      state,
      location,
      () => runBody(state, node, scope, location),
      scope.allocationId,
      !node.isGenerator,
    );
  else result = runBody(state, node, scope, location);
  state.caller = outerCall;
  return result;
}

/** Special methods are awaited by the statement that calls them. */
function isUnawaitedCall(
  state: InterpreterState,
  { isAsync, name }: FunctionDefinition,
  location: SyntaxNode,
): boolean {
  return (
    isAsync && location.kind === 'call' && !state.awaitedCalls.has(location) && !name.id.startsWith('__a')
  );
}

function runBody(
  state: InterpreterState,
  node: FunctionDefinition,
  scope: Scope,
  location: SyntaxNode,
): Value {
  const yielded = node.isGenerator ? makeSequence(state, 'iterator', [], location) : undefined;
  if (yielded) {
    scope.attributes.set(YIELDED_ITEMS_VARIABLE, yielded);
    if (!state.managedBlock) scope.yields = [];
    [scope.managedBlock, state.managedBlock] = [state.managedBlock, undefined];
  }
  const returnPoint = new JoinPoint(state, location);
  // In a probed function, as at module level, each statement gets its own step budget.
  const isOutermost =
    state.probeSnapshotCount > 0 && state.caller?.depth === 1 && state.steps < state.stepBudget.steps;
  const frame = { scope, returnPoint };
  const reachesEnd = node.body.every((statement) => {
    if (isOutermost) state.resetStepLimit();
    return executeStatement(state, statement, frame);
  });
  if (reachesEnd) returnPoint.mergePath(makeNone(location));
  returnPoint.resume(false);
  for (const { value, hasChanged } of scope.yields ?? [])
    if (hasChanged())
      markEscaped(state, [value], state.createUnknown(location, 'A generator changes it after yielding it'));
  const { value } = returnPoint;
  if (!value) return state.createFailure(location, `${node.name.id}() raises an exception`);
  // A merged return value has the condition as its origin. The call expression is more informative.
  const isMerged = value.kind === 'unknown' && value.origin === returnPoint.unknownCause?.origin;
  return (
    yielded ?? (isMerged ? { ...value, origin: location, expression: state.getSourceText(location) } : value)
  );
}

function checkRecursion(
  state: InterpreterState,
  callee: FunctionValue,
  parameters: readonly Value[],
): CallRejection | undefined {
  const name = callee.origin.kind === 'def' ? `${callee.origin.name.id}()` : 'A lambda';
  let undecidedCount = 0;
  let innerOpenPaths = state.heap.openSnapshots.length;
  for (let call = state.caller; call; call = call.outer) {
    if (call.function.origin !== callee.origin) continue;
    const outerParameters = call.parameters;
    const isSameCall =
      call.function === callee &&
      parameters.every((value, index) => isEquivalentValue(value, outerParameters[index] ?? value));
    if ((state.caller?.depth ?? 0) >= EVALUATION_LIMITS.callDepth) state.divergentFunctions.add(callee);
    if (isSameCall) return { reason: `${name} calls itself without end` };
    if (state.divergentFunctions.has(callee))
      return { reason: `${name} calls itself without end, or takes ${TOO_MANY_CALLS}`, limit: 'call-depth' };
    if (innerOpenPaths > call.openPaths && ++undecidedCount > MAX_UNDECIDED_RECURSION) {
      return { reason: `${name} calls itself an unknown number of times` };
    }
    innerOpenPaths = call.openPaths;
  }
  return (state.caller?.depth ?? 0) >= EVALUATION_LIMITS.callDepth
    ? { reason: `It takes ${TOO_MANY_CALLS}`, limit: 'call-depth' }
    : undefined;
}

/** Binds `args` in `scope`. Returns an error message if they do not match the parameters. */
function bindParameters(
  state: InterpreterState,
  callee: FunctionValue,
  args: CallArguments,
  scope: Scope,
  location: SyntaxNode,
) {
  const { parameters } = callee.origin;
  const unusedKeywords = new Map(args.keywords);
  let nextIndex = 0;
  for (const { name, mode } of parameters) {
    let value: Value | undefined;
    if (mode === '*') {
      const items: SequenceItem[] = args.positional
        .slice(nextIndex)
        .map((argument) => ({ value: argument.value, node: argument.node }));
      value = makeSequence(
        state,
        'tuple',
        args.morePositional ? [...items, makeUnknownSegment(args.morePositional, [])] : items,
        location,
      );
      nextIndex = args.positional.length;
    } else if (mode === '**') {
      const dict = makeDict(state, location);
      for (const [key, { value, node, optional }] of unusedKeywords) {
        setEntry(state, dict, { key: makeString(key, node), value, node, optional });
      }
      dict.rest = args.moreKeywords;
      unusedKeywords.clear();
      value = dict;
    } else if (mode !== 'keyword' && nextIndex < args.positional.length)
      value = args.positional[nextIndex++]?.value;
    else if (mode !== 'positional' && unusedKeywords.delete(name)) value = args.keywords.get(name)?.value;
    else {
      const unknownArguments =
        (mode !== 'keyword' && args.morePositional) || (mode !== 'positional' && args.moreKeywords);
      const overriddenDefaults = callee.attributes.get(
        mode === 'keyword' ? '__kwdefaults__' : '__defaults__',
      );
      const defaultValue = overriddenDefaults
        ? state.deriveUnknown(location, overriddenDefaults)
        : callee.defaults.get(name);
      value = unknownArguments
        ? {
            ...unknownArguments,
            fallback: defaultValue?.kind === 'unknown' ? defaultValue.fallback : defaultValue,
            aliases: [unknownArguments],
          }
        : defaultValue;
    }
    if (!value) return `The call gives no value for the parameter ${name}`;
    scope.attributes.set(name, value);
  }
  const [unexpectedKeyword] = unusedKeywords.keys();
  if (unexpectedKeyword !== undefined)
    return `The function does not take the keyword ${unexpectedKeyword} here`;
  return nextIndex < args.positional.length ? 'The call has too many arguments' : undefined;
}
