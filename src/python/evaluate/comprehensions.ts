import type { Comprehension } from '../syntax/ast';
import type { Value } from '../values';
import { assignTarget } from './assignment';
import { branchOnCondition } from './branching';
import { setEntry } from './dicts';
import { evaluateExpression } from './expressions';
import type { InterpreterState } from './interpreter-state';
import { evaluateDeferred } from './lazy';
import { abortEvaluation, forEachItem } from './loops';
import { Scope } from './scope';
import { addItems } from './sequences';
import { makeDict, makeSequence } from './value-factories';

/** Generator expressions are evaluated eagerly, like other comprehensions. */
export function evaluateComprehension(
  state: InterpreterState,
  node: Comprehension,
  enclosingScope: Scope,
): Value {
  const source = node.clauses[0] && evaluateExpression(state, node.clauses[0].value, enclosingScope);
  const evaluateClauses = () => collectElements(state, node, source, enclosingScope);
  return node.type === 'generator' ? evaluateDeferred(state, node, evaluateClauses) : evaluateClauses();
}

function collectElements(
  state: InterpreterState,
  node: Comprehension,
  source: Value | undefined,
  enclosingScope: Scope,
): Value {
  const scope = new Scope('comprehension', state.heap.allocateId(), enclosingScope.file, enclosingScope);
  const result =
    node.type === 'dict'
      ? makeDict(state, node)
      : makeSequence(state, node.type === 'generator' ? 'iterator' : node.type, [], node);
  let isComplete = true;
  const evaluateClause = (index: number): Value => {
    const clause = node.clauses[index];
    if (!clause) {
      const key = node.key && evaluateExpression(state, node.key, scope);
      const element = evaluateExpression(state, node.element, scope);
      // In Python, the closure sees the loop variables as of when it is yielded, not their final values.
      const capturesLoopScope =
        node.type === 'generator' && element.kind === 'function' && element.closure === scope;
      const value = capturesLoopScope ? state.toUnknown(element) : element;
      if (result.kind !== 'dict') addItems(state, result, [{ value, node: node.element }], node);
      else if (key) setEntry(state, result, { key, value, node: node.element });
      return result;
    }
    const value = (index === 0 && source) || evaluateExpression(state, clause.value, scope);
    const { target } = clause;
    if (!target)
      branchOnCondition(
        state,
        value,
        clause.value,
        () => evaluateClause(index + 1),
        () => result,
      );
    else {
      const runIteration = (item: Value) => {
        assignTarget(state, target, item, scope);
        evaluateClause(index + 1);
        return true;
      };
      if (forEachItem(state, value, clause.value, runIteration) === undefined) isComplete = false;
    }
    return result;
  };
  evaluateClause(0);
  return isComplete ? result : abortEvaluation(state, node, scope);
}
