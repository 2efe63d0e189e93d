import type { AugmentedAssignment, Display, Expression, Name } from '../syntax/ast';
import type { Value } from '../values';
import { readAttribute, writeAttribute } from './attributes';
import { explorePaths } from './branching';
import { mergeIntoDict } from './dicts';
import { markEscaped } from './escape';
import { evaluateExpression } from './expressions';
import type { InterpreterState } from './interpreter-state';
import { applyBinary, callOperator } from './operators';
import type { Scope } from './scope';
import { addItems, iterateValue } from './sequences';
import { getItem, setItem } from './subscripts';
import { isScalar, makeSequence } from './value-factories';

export function bindName(state: InterpreterState, name: Name, value: Value | undefined, scope: Scope): void {
  if (value?.kind === 'call') value.variable ??= name;
  state.heap.setAttribute(scope.redirectedNames?.get(name.id) ?? scope, name.id, value);
}

/** Deletes `target` if `value` is undefined. */
export function assignTarget(
  state: InterpreterState,
  target: Expression,
  value: Value | undefined,
  scope: Scope,
): void {
  if (target.kind === 'name') bindName(state, target, value, scope);
  else if (target.kind === 'group' || target.kind === 'starred')
    assignTarget(state, target.value, value, scope);
  else if (target.kind === 'attribute')
    writeAttribute(
      state,
      evaluateExpression(state, target.object, scope),
      scope.mangleName(target.name),
      value,
      target,
    );
  else if (target.kind === 'subscript') {
    const object = evaluateExpression(state, target.object, scope);
    const key = target.index.kind === 'slice' ? undefined : evaluateExpression(state, target.index, scope);
    setItem(state, object, key, value, target);
  } else if (target.kind === 'tuple' || target.kind === 'list') {
    const values = value && unpackValue(state, target, value);
    for (const [index, item] of target.items.entries()) assignTarget(state, item, values?.[index], scope);
  }
}

function unpackValue(state: InterpreterState, target: Display, value: Value): Value[] {
  const items = iterateValue(state, value, target);
  const starIndex = target.items.findIndex((item) => item.kind === 'starred');
  const extraCount = items.length - target.items.length;
  const unknownSegment = items.find((item) => item.isUnknownSegment);
  if (unknownSegment || (starIndex === -1 ? extraCount !== 0 : extraCount < -1)) {
    const unknownCause =
      unknownSegment?.value ?? state.createUnknown(target, 'The number of values does not match');
    state.recordPossibleRaise(unknownCause);
    return target.items.map((item) =>
      state.deriveUnknown(item, unknownCause, { aliases: [value, unknownCause] }),
    );
  }
  const values = items.map((item) => item.value);
  if (starIndex !== -1)
    values.splice(
      starIndex,
      extraCount + 1,
      makeSequence(state, 'list', items.slice(starIndex, starIndex + extraCount + 1), target),
    );
  return values;
}

export function executeAugmented(state: InterpreterState, node: AugmentedAssignment, scope: Scope): void {
  const { target } = node;
  const computeUpdatedValue = (oldValue: Value) =>
    applyAugmentedOperator(state, node, oldValue, evaluateExpression(state, node.value, scope));
  if (target.kind === 'attribute') {
    const object = evaluateExpression(state, target.object, scope);
    const name = scope.mangleName(target.name);
    writeAttribute(
      state,
      object,
      name,
      computeUpdatedValue(readAttribute(state, object, name, target)),
      target,
    );
  } else if (target.kind === 'subscript' && target.index.kind !== 'slice') {
    const object = evaluateExpression(state, target.object, scope);
    const key = evaluateExpression(state, target.index, scope);
    setItem(state, object, key, computeUpdatedValue(getItem(state, object, key, target)), target);
  } else assignTarget(state, target, computeUpdatedValue(evaluateExpression(state, target, scope)), scope);
}

function applyAugmentedOperator(
  state: InterpreterState,
  node: AugmentedAssignment,
  oldValue: Value,
  operand: Value,
): Value {
  const overloadResult = callOperator(state, 'i', node.operator, oldValue, operand, node);
  if (overloadResult) return overloadResult;
  if (oldValue.kind === 'list' && node.operator === '+')
    addItems(state, oldValue, iterateValue(state, operand, node.value), node);
  else if (oldValue.kind === 'dict' && node.operator === '|')
    mergeIntoDict(state, oldValue, operand, node.value);
  else if (oldValue.kind === 'unknown' && oldValue.branches?.some((branch) => !isScalar(branch))) {
    const paths = oldValue.branches.map(
      (branch) => () => applyAugmentedOperator(state, node, branch, operand),
    );
    return explorePaths(state, oldValue, paths) ?? oldValue;
  } else {
    const result = applyBinary(state, node.operator, oldValue, operand, node);
    if (
      (oldValue.kind === 'list' || oldValue.kind === 'set') &&
      result.kind === oldValue.kind &&
      !oldValue.isFrozen
    ) {
      state.heap.recordMutation(oldValue);
      oldValue.items = result.items;
    } else {
      if (!isScalar(oldValue) && !isScalar(operand) && oldValue.kind !== 'tuple' && result.kind !== 'set')
        markEscaped(state, [oldValue], state.deriveUnknown(node, result));
      return result;
    }
  }
  return oldValue;
}
