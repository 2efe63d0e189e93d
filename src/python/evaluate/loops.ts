import { ABORT_REASONS, EVALUATION_LIMITS } from '../limits';
import type { For, SyntaxNode, While } from '../syntax/ast';
import { getAssignmentTargets } from '../syntax/targets';
import { walkNodes } from '../syntax/walk';
import type { SequenceItem, SequenceValue, Unknown, Value } from '../values';
import { assignTarget, bindName } from './assignment';
import { iterateToFixedPoint, JoinPoint } from './branching';
import { callMethod } from './calls';
import { markEscaped } from './escape';
import { evaluateExpression } from './expressions';
import type { InterpreterState } from './interpreter-state';
import { recordConsumption, STALE_ITERATOR_REASON } from './iterators';
import type { Scope } from './scope';
import { getSegmentItem, iterateValue } from './sequences';
import { type ExecutionFrame, executeBlock } from './statements';
import { evaluateTruth } from './truth';

const MAX_FALLIBLE_ITERATIONS = 1000;

/**
 * Returns whether the loop completed, or undefined if a limit was exceeded. `runIteration` returns false to
 * stop.
 */
export function forEachItem(
  state: InterpreterState,
  iterable: Value,
  location: SyntaxNode,
  runIteration: (item: Value) => boolean,
): boolean | undefined {
  const customIterator =
    iterable.kind === 'instance' &&
    !iterable.primitive &&
    callMethod(state, iterable, '__iter__', [], location);
  if (customIterator && customIterator.kind !== 'instance')
    return forEachItem(state, customIterator, location, runIteration);
  if (customIterator) markEscaped(state, [iterable, customIterator], state.deriveUnknown(location, iterable));
  // The iterator's side effects interleave with those of the loop body.
  if (iterable.kind === 'iterator') iterable.applyDeferredEffects = undefined;
  // An iterator created by the loop's own expression has no other references.
  if (iterable.kind === 'iterator' && iterable.origin !== location)
    return consumeIterator(state, iterable, location, runIteration);
  const initialItems = iterateValue(
    state,
    customIterator ? state.deriveUnknown(location, iterable) : iterable,
    location,
  );
  const getReplacement = iterable.kind === 'tuple' ? iterable.trackReplacements?.() : undefined;
  const advancesInLockstep =
    location.kind === 'call' && /^(enumerate|zip)$/.test(state.getSourceText(location.callee));
  const wrapIteration = iterable.kind === 'iterator' ? iterable.wrapIteration : undefined;
  for (let index = 0; ; index++) {
    if (iterable.kind === 'iterator' && iterable.isStale?.(advancesInLockstep ? index : 0))
      return consumeStaleIterator(state, iterable, initialItems.slice(index), runIteration);
    // A list may be changed by the loop over it.
    const storedItem = (iterable.kind === 'list' ? iterable.items : initialItems)[index];
    const item = (storedItem && !storedItem.isUnknownSegment && getReplacement?.(index)) || storedItem;
    if (!item) return index > 0 && state.isExhausted ? undefined : true;
    if (state.isExhausted || index > EVALUATION_LIMITS.loopIterations) return undefined;
    if (item.isUnknownSegment)
      iterateToFixedPoint(state, state.deriveUnknown(location, item.value), () =>
        runIteration(getSegmentItem(item.value)),
      );
    else if (
      !(wrapIteration ? wrapIteration(item.value, () => runIteration(item.value)) : runIteration(item.value))
    )
      return false;
  }
}

/** Consumes one item at a time, because the body may also consume items and `break` leaves the remainder. */
function consumeIterator(
  state: InterpreterState,
  iterator: SequenceValue,
  location: SyntaxNode,
  runIteration: (item: Value) => boolean,
) {
  for (let iterationCount = 0; ; iterationCount++) {
    if (iterator.isStale?.())
      return consumeStaleIterator(state, iterator, iterateValue(state, iterator, location), runIteration);
    const [item] = iterator.items;
    if (!item) return iterationCount > 0 && state.isExhausted ? undefined : true;
    if (state.isExhausted || iterationCount > EVALUATION_LIMITS.loopIterations) return undefined;
    recordConsumption(state, iterator);
    if (item.isUnknownSegment) {
      iterateToFixedPoint(state, state.deriveUnknown(location, item.value), () =>
        runIteration(getSegmentItem(item.value)),
      );
      if (iterator.escaped || iterator.items[0] !== item) {
        iterateValue(state, iterator, location);
        return state.isExhausted ? undefined : true;
      }
      state.heap.recordMutation(iterator);
    }
    iterator.items.shift();
    if (!item.isUnknownSegment && !runIteration(item.value)) return false;
  }
}

/** Runs the remaining iterations over an iterator whose inputs have changed. */
function consumeStaleIterator(
  state: InterpreterState,
  iterator: SequenceValue,
  remainingItems: readonly SequenceItem[],
  runIteration: (item: Value) => boolean,
) {
  const unknownCause = state.createUnknown(iterator.origin, STALE_ITERATOR_REASON, {
    aliases: remainingItems.map(({ value }) => value),
  });
  iterateToFixedPoint(state, unknownCause, () => runIteration(unknownCause));
  return state.isExhausted ? undefined : true;
}

export function executeForLoop(state: InterpreterState, node: For, frame: ExecutionFrame): boolean {
  const iterable = evaluateExpression(state, node.iterable, frame.scope);
  return executeLoop(state, node, frame, (runIteration) =>
    forEachItem(state, iterable, node.iterable, (item) => {
      assignTarget(state, node.target, item, frame.scope);
      return runIteration();
    }),
  );
}

export function executeWhileLoop(state: InterpreterState, node: While, frame: ExecutionFrame): boolean {
  const hasConstantTest = node.test.kind === 'constant';
  return executeLoop(state, node, frame, (runIteration) => {
    for (
      let iterationCount = 0, fallibleIterationCount = 0;
      !state.isExhausted && iterationCount <= EVALUATION_LIMITS.loopIterations;
      iterationCount++
    ) {
      const { possibleRaiseCount } = state;
      const truth = evaluateTruth(state, evaluateExpression(state, node.test, frame.scope));
      if (truth === false) return true;
      // A loop that calls external code, such as a chat loop, runs an unknown number of times.
      if (truth !== true || fallibleIterationCount > (hasConstantTest ? 0 : MAX_FALLIBLE_ITERATIONS)) {
        const unknownCause =
          truth === true ? state.createUnknown(node.test, 'It depends on how long a loop runs') : truth;
        iterateToFixedPoint(
          state,
          state.deriveUnknown(node.test, unknownCause),
          () => runIteration() && Boolean(evaluateExpression(state, node.test, frame.scope)),
        );
        return state.isExhausted ? undefined : !hasConstantTest;
      }
      const openPaths = state.heap.openSnapshots.length;
      if (!runIteration()) return false;
      if (state.possibleRaiseCount > possibleRaiseCount || state.heap.openSnapshots.length > openPaths)
        fallibleIterationCount++;
    }
    return undefined;
  });
}

function executeLoop(
  state: InterpreterState,
  node: For | While,
  frame: ExecutionFrame,
  runLoop: (runIteration: () => boolean) => boolean | undefined,
) {
  const loopFrame = {
    ...frame,
    breakPoint: new JoinPoint(state, node),
    continuePoint: new JoinPoint(state, node),
  };
  const finished = runLoop(() => loopFrame.continuePoint.resume(executeBlock(state, node.body, loopFrame)));
  if (finished === undefined) {
    const unknownCause = abortEvaluation(state, node, frame.scope);
    if (frame.scope.kind === 'function') frame.returnPoint.mergePath(unknownCause, unknownCause);
  }
  return loopFrame.breakPoint.resume(finished !== false && executeBlock(state, node.orElse, frame));
}

/** Skips `code`: every name that it assigns and every value that it references becomes unknown. */
export function abortEvaluation(
  state: InterpreterState,
  code: SyntaxNode,
  scope: Scope,
  limit: keyof typeof ABORT_REASONS = 'steps',
): Unknown {
  const unknownCause = state.createFailure(
    code.kind === 'for' ? code.iterable : code.kind === 'while' ? code.test : code,
    ABORT_REASONS[limit],
    limit,
  );
  const referencedValues: Value[] = [];
  const assignedTargets: SyntaxNode[] = [];
  walkNodes([code], (node) => {
    const owner =
      node.kind === 'attribute' && node.object.kind === 'name' ? scope.lookUpName(node.object.id) : undefined;
    const value =
      node.kind === 'name'
        ? scope.lookUpName(node.id)
        : node.kind === 'attribute' && owner?.kind === 'module' && owner.scope.attributes.get(node.name);
    if (value && value.kind !== 'module') referencedValues.push(value);
    assignedTargets.push(...getAssignmentTargets(node));
  });
  markEscaped(state, referencedValues, unknownCause, true);
  for (const target of assignedTargets)
    if (target.kind === 'name') bindName(state, target, unknownCause, scope);
  return unknownCause;
}
