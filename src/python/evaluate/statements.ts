import type { Statement, Unreadable } from '../syntax/ast';
import { assignTarget, bindName, executeAugmented } from './assignment';
import { branchOnCondition, type JoinPoint } from './branching';
import { applyDecorators } from './calls';
import { defineClass } from './classes';
import { markEscaped } from './escape';
import { evaluateExpression } from './expressions';
import { defineFunction } from './functions';
import { executeImport, executeImportFrom } from './imports';
import type { InterpreterState } from './interpreter-state';
import { executeForLoop, executeWhileLoop } from './loops';
import { executeMatch } from './match';
import type { Scope } from './scope';
import { executeTry } from './try';
import { isSequence, makeNone } from './value-factories';
import { executeWith } from './with';

/** The scope of a block and the targets of its `return`, `break` and `continue` statements. */
export interface ExecutionFrame {
  readonly scope: Scope;
  readonly returnPoint: JoinPoint;
  readonly breakPoint?: JoinPoint;
  readonly continuePoint?: JoinPoint;
}

const EXIT_FUNCTIONS = /^(sys\.exit|os\._exit|os\.abort|builtins\.(exit|quit))$/;

/** Returns whether any path reaches the end of `body`, as do all `execute*` functions. */
export function executeBlock(
  state: InterpreterState,
  body: readonly Statement[],
  frame: ExecutionFrame,
): boolean {
  for (const statement of body) if (!executeStatement(state, statement, frame)) return false;
  return true;
}

export function executeStatement(state: InterpreterState, node: Statement, frame: ExecutionFrame): boolean {
  const { scope } = frame;
  state.steps++;
  switch (node.kind) {
    case 'expression': {
      const value = evaluateExpression(state, node.value, scope);
      return !(value.kind === 'call' && EXIT_FUNCTIONS.test(value.name));
    }
    case 'assignment': {
      const value = node.value && evaluateExpression(state, node.value, scope);
      if (value) for (const target of node.targets) assignTarget(state, target, value, scope);
      return true;
    }
    case 'augmented':
      executeAugmented(state, node, scope);
      return true;
    case 'import':
      executeImport(state, node, scope);
      return true;
    case 'from':
      executeImportFrom(state, node, scope);
      return true;
    case 'def':
    case 'class': {
      const decorators = node.decorators.map((decorator) => ({
        node: decorator,
        value: evaluateExpression(state, decorator, scope),
      }));
      const definition =
        node.kind === 'def' ? defineFunction(state, node, scope) : defineClass(state, node, scope);
      bindName(state, node.name, applyDecorators(state, decorators, definition), scope);
      return true;
    }
    case 'if': {
      const test = evaluateExpression(state, node.test, scope);
      const createPath = (body: Statement[]) => () => (executeBlock(state, body, frame) ? test : undefined);
      return (
        branchOnCondition(state, test, node.test, createPath(node.body), createPath(node.orElse)) !==
        undefined
      );
    }
    case 'for':
      return executeForLoop(state, node, frame);
    case 'while':
      return executeWhileLoop(state, node, frame);
    case 'try':
      return executeTry(state, node, frame);
    case 'with':
      return executeWith(state, node, frame);
    case 'match':
      return executeMatch(state, node, frame);
    case 'return':
      frame.returnPoint.mergePath(node.value ? evaluateExpression(state, node.value, scope) : makeNone(node));
      return false;
    case 'raise': {
      const unknownCause =
        state.lastUnknownCause ?? state.createUnknown(node, 'It depends on whether an exception is raised');
      state.recordPossibleRaise(unknownCause);
      // Constructing the exception may change state that a handler reads.
      if (state.exceptionTarget && node.value) {
        evaluateExpression(state, node.value, scope);
        state.recordPossibleRaise(unknownCause);
      }
      return false;
    }
    case 'break':
    case 'continue':
      (node.kind === 'break' ? frame.breakPoint : frame.continuePoint)?.mergePath();
      return false;
    case 'global':
    case 'nonlocal':
      for (const { id } of node.names) {
        const owner = node.kind === 'global' ? scope.module : findNonlocalScope(scope, id);
        if (owner && owner !== scope)
          scope.redirectedNames = (scope.redirectedNames ?? new Map()).set(id, owner);
      }
      return true;
    case 'del':
      for (const target of node.targets) assignTarget(state, target, undefined, scope);
      return true;
    case 'assert':
      for (const test of node.values.slice(0, 1))
        state.recordPossibleRaise(evaluateExpression(state, test, scope));
      return true;
    case 'unreadable':
      skipUnreadable(state, node, frame);
      return true;
    case 'pass':
      return true;
  }
}

/** The enclosing function may not have assigned `name` yet. */
function findNonlocalScope({ parent }: Scope, name: string): Scope | undefined {
  const owner = parent?.findDefiningScope(name);
  if (owner && owner.kind !== 'module') return owner;
  return parent?.kind === 'class' ? parent.parent : parent;
}

function skipUnreadable(
  state: InterpreterState,
  node: Unreadable,
  { scope, returnPoint }: ExecutionFrame,
): void {
  const unknownCause = state.createUnknown(node, 'The code has a syntax error');
  const values = node.names.flatMap(({ id }) => scope.lookUpName(id) ?? []);
  markEscaped(
    state,
    values.filter((value) => isSequence(value) || value.kind === 'dict'),
    unknownCause,
  );
  for (const name of node.names) {
    const isAssigned = /^ *[-+|]?=(?!=)/.test(
      state.getSourceText({ ...name, start: name.end, end: name.end + 4 }),
    );
    if (isAssigned || (name === node.names[0] && !scope.lookUpName(name.id)))
      bindName(state, name, unknownCause, scope);
  }
  if (scope.kind === 'function' && /\breturn\b/.test(unknownCause.expression))
    returnPoint.mergePath(unknownCause, unknownCause);
}
