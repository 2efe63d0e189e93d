import type { SyntaxNode } from '../syntax/ast';
import type { CallArguments, ExternalCall, PassedArgument, Value } from '../values';
import { invalidateDataAttributes, markEscaped } from './escape';
import { MUTATING_METHODS } from './global-uses';
import { checkClassNameTypo } from './import-failures';
import type { InterpreterState } from './interpreter-state';
import { invalidateIfStale, invalidateIterators } from './iterators';
import { iterateValue, mergeBranchItems } from './sequences';
import { getArgumentValues, isScalar, isSequence, makeSequence } from './value-factories';

/** Library calls that do not mutate their arguments. */
const NON_MUTATING_CALLS =
  /^(builtins\.(?!setattr|delattr|exec|eval)\w+$|(logging|loguru|structlog|rich|pprint|warnings|json|re|math|string|typing|typing_extensions|pydantic|pydantic_settings|dataclasses|enum|inspect|contextlib|itertools|collections|sys|os|pathlib|textwrap)\.|yaml\.\w*dump$|random\.(choices?|sample)$|(click|typer)\.echo$)/;
/** Calls that only describe a field or a member, and cannot fail. */
const DECLARATIVE_CALLS = /^(dataclasses\.field|pydantic\.Field|enum\.auto|contextlib\.suppress)$/;
const NON_CONSUMING_CALLS = /^(builtins\.(print|isinstance|type|id)$|logging\.)/;
const CALLBACK_INVOKING_CALLS = /^(itertools|re|json)\.|^pydantic\..*Validator$/;
const MAX_COPY_DEPTH = 4;

export function callExternal(
  state: InterpreterState,
  sourceName: string,
  receiver: ExternalCall | undefined,
  args: CallArguments,
  location: SyntaxNode,
): ExternalCall {
  const isPure = state.options.isPure(sourceName);
  const name = isPure ? checkClassNameTypo(state, sourceName, args, location) : sourceName;
  const { positional, keywords } = isPure ? copyArguments(state, name, args, location) : args;
  const call: ExternalCall = {
    kind: 'call',
    origin: location,
    allocationId: state.heap.allocateId(),
    name,
    receiver,
    positional,
    keywords,
    morePositional: args.morePositional,
    moreKeywords: args.moreKeywords,
    caller: state.caller,
    attributes: new Map(),
    certain: !state.isUndecided,
    variable: undefined,
  };
  if (isPure) state.calls.push(call);
  else if (
    !NON_MUTATING_CALLS.test(name) ||
    (receiver && MUTATING_METHODS.has(name.slice(name.lastIndexOf('.') + 1)))
  ) {
    const reason = `It may be changed by ${name.replace(/^builtins\./, '')}(), ${state.getUnanalyzedReason(name)}`;
    const patchTarget = /\bpatch\.(object|multiple)$/.test(name) ? positional[0]?.value : undefined;
    if (patchTarget?.kind === 'class')
      invalidateDataAttributes(state, patchTarget, state.createUnknown(location, reason));
    markEscaped(
      state,
      [...(receiver ? [receiver] : []), ...getArgumentValues(args)],
      state.createUnknown(location, reason),
    );
  } else if (!NON_CONSUMING_CALLS.test(name)) {
    invalidateIterators(state, getArgumentValues(args), location);
    const callbacks = getArgumentValues(args).filter(({ kind }) => kind === 'function' || kind === 'native');
    if (CALLBACK_INVOKING_CALLS.test(name))
      markEscaped(state, callbacks, state.deriveUnknown(location, call));
  }
  if (isPure ? receiver && !name.endsWith('()') : !DECLARATIVE_CALLS.test(name))
    state.recordPossibleRaise(call);
  else if (isPure && state.guard?.suppressedBy && state.options.library?.mayReject(call)) {
    [call.caughtBy, call.certain] = [state.guard.suppressedBy, false];
    state.recordPossibleRaise(
      state.createUnknown(location, 'It depends on whether the SDK accepts a declaration'),
    );
  }
  return call;
}

function copyArguments(
  state: InterpreterState,
  callee: string,
  args: CallArguments,
  location: SyntaxNode,
): CallArguments {
  const copyArgument = (argument: PassedArgument, keyword = '') => {
    const input = argument.value;
    if (input.kind === 'iterator') invalidateIfStale(state, input);
    const isConsumedByRecord = input.kind === 'iterator' && state.options.isRecord?.(callee);
    if (isConsumedByRecord && state.options.library?.iteratesTwice(callee, keyword))
      invalidateIterators(state, [input], location);
    const value = copyValue(state, input, 0);
    if (isConsumedByRecord) iterateValue(state, input, location);
    else if (input.kind === 'iterator' || input.kind === 'unknown')
      invalidateIterators(state, [input], location);
    return value === argument.value ? argument : { ...argument, value };
  };
  let keywords: Map<string, PassedArgument> | undefined;
  for (const [name, argument] of args.keywords) {
    const copied = copyArgument(argument, name);
    if (copied !== argument) keywords = (keywords ?? new Map(args.keywords)).set(name, copied);
  }
  return {
    positional: args.positional.map((argument) => copyArgument(argument)),
    keywords: keywords ?? args.keywords,
  };
}

/** Copies `value` up to `MAX_COPY_DEPTH`, so that later mutations do not affect the result. */
function copyValue(state: InterpreterState, value: Value, depth: number): Value {
  if (isScalar(value) || depth > MAX_COPY_DEPTH) return value;
  const copyChild = (child: Value) => copyValue(state, child, depth + 1);
  if (isSequence(value)) {
    state.consumeSteps(value.items.length >> 2);
    if (state.isExhausted && depth > 0) return value;
    const items = value.items.map((item) => {
      const child = item.isUnknownSegment ? item.value : copyChild(item.value);
      return child === item.value ? item : { value: child, node: item.node };
    });
    return makeSequence(state, value.kind, items, value.origin);
  }
  if (value.kind === 'dict') {
    state.consumeSteps(value.entries.size);
    if (state.isExhausted && depth > 0) return value;
    const entries = new Map(
      [...value.entries].map(([encodedKey, entry]) => [
        encodedKey,
        { ...entry, value: copyChild(entry.value) },
      ]),
    );
    return { ...value, allocationId: state.heap.allocateId(), entries };
  }
  if (value.kind === 'instance' && value.primitive && value.class.members)
    return value.primitive.kind === 'int' ? { ...value.primitive, isEnumMember: true } : value.primitive;
  if (value.kind !== 'unknown' || !(value.branches ?? value.fallback)) return value;
  const items = mergeBranchItems(state, value);
  if (items?.some((item) => !item.isUnknownSegment && item.value.kind !== 'unknown'))
    return makeSequence(state, 'list', items, value.origin);
  return {
    ...value,
    fallback: value.fallback && copyChild(value.fallback),
    branches: value.branches?.map(copyChild),
  };
}
