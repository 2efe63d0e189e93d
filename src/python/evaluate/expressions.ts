import { applyFormatSpec } from '../library/format';
import { isBuiltinName } from '../standard-names';
import type { Comparison, Expression, Interpolation, Logical, Name, SyntaxNode } from '../syntax/ast';
import type { SequenceItem, Value } from '../values';
import { bindName } from './assignment';
import { readAttribute } from './attributes';
import { branchOnCondition } from './branching';
import { evaluateCall } from './calls';
import { applyComparison } from './compare';
import { evaluateComprehension } from './comprehensions';
import { mergeIntoDict, setEntry } from './dicts';
import { defineFunction, YIELDED_ITEMS_VARIABLE } from './functions';
import { isLocalVariable } from './global-uses';
import type { InterpreterState } from './interpreter-state';
import { awaitDeferred } from './lazy';
import { applyBinary, applyUnary } from './operators';
import type { Scope } from './scope';
import { addItems, iterateValue } from './sequences';
import { readSubscript } from './subscripts';
import { evaluateTruth } from './truth';
import { tryOperation } from './try-operation';
import {
  checkAllocationSize,
  makeBool,
  makeDict,
  makeNone,
  makeSequence,
  makeString,
} from './value-factories';

export function evaluateExpression(state: InterpreterState, node: Expression, scope: Scope): Value {
  state.steps++;
  switch (node.kind) {
    case 'name':
      state.deferredReads?.recordNameRead(scope, node.id);
      if (state.exceptionTarget && isUnboundLocal(state, node.id, scope))
        state.createFailure(node, `${node.id} may have no value yet`);
      return scope.lookUpName(node.id) ?? resolveUnboundName(state, node, scope);
    case 'string': {
      const [firstPart = ''] = node.parts;
      if (node.parts.length <= 1 && typeof firstPart === 'string') return makeString(firstPart, node);
      const renderTemplate = prepareTemplate(state, node.parts, scope);
      return tryOperation(state, node, () => makeString(renderTemplate(), node));
    }
    case 'number':
      return { kind: node.isFloat ? 'float' : 'int', origin: node, value: node.value };
    case 'constant':
      return node.value === null ? makeNone(node) : makeBool(node.value, node);
    case 'attribute':
      return readAttribute(
        state,
        evaluateExpression(state, node.object, scope),
        scope.mangleName(node.name),
        node,
      );
    case 'call':
      return evaluateCall(state, node, scope);
    case 'subscript':
      return readSubscript(state, node, scope);
    case 'list':
    case 'tuple':
    case 'set': {
      const sequence = makeSequence(state, node.kind, [], node);
      const items = node.items.flatMap((item) => evaluateItems(state, item, scope));
      addItems(state, sequence, items, node);
      return sequence;
    }
    case 'dict': {
      const dict = makeDict(state, node);
      for (const entry of node.entries) {
        const key = entry.key && evaluateExpression(state, entry.key, scope);
        const value = evaluateExpression(state, entry.value, scope);
        if (key) setEntry(state, dict, { key, value, node: entry });
        else mergeIntoDict(state, dict, value, entry);
      }
      return dict;
    }
    case 'group':
      return evaluateExpression(state, node.value, scope);
    case 'await':
      state.awaitedCalls.add(node.value);
      return node.value.kind === 'call'
        ? evaluateExpression(state, node.value, scope)
        : awaitDeferred(state, evaluateExpression(state, node.value, scope), node);
    case 'unary':
      return applyUnary(state, node.operator, evaluateExpression(state, node.operand, scope), node);
    case 'binary':
      return applyBinary(
        state,
        node.operator,
        evaluateExpression(state, node.left, scope),
        evaluateExpression(state, node.right, scope),
        node,
      );
    case 'logical':
      return evaluateLogical(state, node, scope);
    case 'comparison':
      return evaluateComparison(state, node, 0, undefined, scope);
    case 'conditional': {
      const test = evaluateExpression(state, node.test, scope);
      const [body, orElse] = [
        () => evaluateExpression(state, node.body, scope),
        () => evaluateExpression(state, node.orElse, scope),
      ];
      return branchOnCondition(state, test, node, body, orElse) ?? test;
    }
    case 'lambda':
      return defineFunction(state, node, scope);
    case 'comprehension':
      return evaluateComprehension(state, node, scope);
    case 'walrus': {
      const value = evaluateExpression(state, node.value, scope);
      let owner = scope;
      while (owner.kind === 'comprehension' && owner.parent) owner = owner.parent;
      bindName(state, node.target, value, owner);
      return value;
    }
    case 'yield': {
      const value = node.value ? evaluateExpression(state, node.value, scope) : makeNone(node);
      scope.managedBlock?.(value);
      if (!node.delegates && (value.kind === 'list' || value.kind === 'dict'))
        scope.yields?.push({ value, hasChanged: state.heap.watchContainer(value) });
      const yielded = scope.lookUpName(YIELDED_ITEMS_VARIABLE);
      const items = node.delegates ? iterateValue(state, value, node) : [{ value, node: node.value ?? node }];
      if (yielded?.kind === 'iterator') addItems(state, yielded, items, node);
      return state.createUnknown(node, 'It is sent to a generator');
    }
    default:
      return state.createUnknown(node, 'Values of this kind are not read');
  }
}

function evaluateItems(
  state: InterpreterState,
  node: Expression,
  scope: Scope,
): readonly SequenceItem[] | SequenceItem {
  if (node.kind === 'starred')
    return iterateValue(state, evaluateExpression(state, node.value, scope), node.value);
  return { value: evaluateExpression(state, node, scope), node };
}

/** A local variable shadows an outer one even before it is assigned. */
function isUnboundLocal({ caller }: InterpreterState, name: string, scope: Scope): boolean {
  return (
    scope.kind === 'function' &&
    !scope.attributes.has(name) &&
    !!caller &&
    isLocalVariable(caller.function, name)
  );
}

function resolveUnboundName(state: InterpreterState, node: Name, scope: Scope): Value {
  const starImports = scope.module.starImports ?? [];
  const source = isBuiltinName(node.id)
    ? 'builtins'
    : starImports.length === 1
      ? starImports[0]
      : starImports.find((module) => state.options.isPure(module));
  if (source) return { kind: 'external', origin: node, name: `${source}.${node.id}` };
  if (!state.exceptionTarget)
    state.unboundNames.set(node, state.unboundNames.get(node) || state.heap.openSnapshots.length === 0);
  return state.createFailure(
    node,
    starImports.length > 0 ? 'It comes from a star import' : `${node.id} is not defined here`,
  );
}

/** Evaluates the interpolations once. The returned function can render under different assumptions. */
function prepareTemplate(
  state: InterpreterState,
  parts: readonly (string | Interpolation)[],
  scope: Scope,
): () => string {
  const fragments = parts.map((part) => {
    if (typeof part === 'string') return part;
    const value = evaluateExpression(state, part.value, scope);
    const format = part.format.length > 0 ? prepareTemplate(state, part.format, scope) : undefined;
    return () => applyFormatSpec(state, value, format?.() ?? '', part.conversion);
  });
  return () => {
    let text = '';
    for (const fragment of fragments) text += typeof fragment === 'string' ? fragment : fragment();
    checkAllocationSize(state, text.length, 'characters');
    return text;
  };
}

function evaluateLogical(state: InterpreterState, node: Logical, scope: Scope): Value {
  const left = evaluateExpression(state, node.left, scope);
  const evaluateRight = () => evaluateExpression(state, node.right, scope);
  const narrowLeft = () => narrowByTruth(state, left, node.operator === 'or');
  return (
    (node.operator === 'or'
      ? branchOnCondition(state, left, node, narrowLeft, evaluateRight)
      : branchOnCondition(state, left, node, evaluateRight, narrowLeft)) ?? left
  );
}

/** Removes the branches and fallback of an unknown `value` that contradict `truth`. */
function narrowByTruth(state: InterpreterState, value: Value, truth: boolean): Value {
  if (value.kind !== 'unknown') return value;
  const isCompatible = (candidate: Value) => evaluateTruth(state, candidate) !== !truth;
  const branches = value.branches?.filter(isCompatible);
  const fallback = value.fallback && isCompatible(value.fallback) ? value.fallback : undefined;
  return (branches?.length === 1 && branches[0]) || { ...value, branches, fallback };
}

function evaluateComparison(
  state: InterpreterState,
  node: Comparison,
  index: number,
  previous: Value | undefined,
  scope: Scope,
): Value {
  const evaluateOperand = (operandIndex: number) =>
    evaluateExpression(state, node.operands[operandIndex] ?? node, scope);
  const left = previous ?? evaluateOperand(index);
  const right = evaluateOperand(index + 1);
  const result = compareValues(state, node.operators[index] ?? '', left, right, node);
  if (index + 1 >= node.operators.length) return result;
  const evaluateRest = () => evaluateComparison(state, node, index + 1, right, scope);
  return branchOnCondition(state, result, node, evaluateRest, () => makeBool(false, node)) ?? result;
}

export function compareValues(
  state: InterpreterState,
  operator: string,
  left: Value,
  right: Value,
  location: SyntaxNode,
): Value {
  return tryOperation(state, location, () =>
    makeBool(applyComparison(state, operator, left, right, location), location),
  );
}
