import { getErrorMessage } from '../../common/error-message';
import { getBasename, getDirname, isInsideDirectory, joinPath, pathExists } from '../files';
import { EVALUATION_LIMITS, getLimitCode } from '../limits';
import type { Module, Statement, SyntaxNode } from '../syntax/ast';
import type { ModuleValue, Unknown } from '../values';
import { JoinPoint } from './branching';
import { getDocstring } from './functions';
import { checkTopLevelRaise } from './import-failures';
import { type InterpreterState, StepLimitError } from './interpreter-state';
import { invalidateChanges } from './lazy';
import { abortEvaluation } from './loops';
import { createPathMarker } from './run-once';
import { Scope } from './scope';
import { executeStatement } from './statements';
import { makeString } from './value-factories';

const PACKAGE_FILE = '__init__.py';

/** Finds the package or module file for `modulePath`, which has no extension. */
export function findModuleFile(
  state: InterpreterState,
  modulePath: string,
  onlyPackage = false,
): string | undefined {
  return [joinPath(modulePath, PACKAGE_FILE), ...(onlyPackage ? [] : [`${modulePath}.py`])].find((file) =>
    pathExists(state, file),
  );
}

/**
 * Imports `file` after its parent packages. As in Python, a circular import returns the partially initialized
 * module.
 */
export function loadModule(
  state: InterpreterState,
  file: string,
  location: SyntaxNode,
  dottedName = '',
): ModuleValue | Unknown {
  const existing = state.modulesByFile.get(file);
  if (existing) {
    const conditionalImport = state.conditionalImports.get(file);
    if (conditionalImport && !conditionalImport.hasRun()) {
      const reason = `It depends on when ${existing.name} is first imported`;
      invalidateChanges(state, conditionalImport.changes, state.createUnknown(location, reason), true);
    }
    return existing;
  }
  const modulePath = getBasename(file) === PACKAGE_FILE ? getDirname(file) : file.replace(/\.py$/, '');
  const directory = getDirname(modulePath);
  const isTopLevel =
    directory === state.options.root ||
    !isInsideDirectory(state.options.root, directory) ||
    getBasename(directory) === 'src';
  const parentFile = isTopLevel ? undefined : findModuleFile(state, directory, true);
  const parent = parentFile === undefined ? undefined : loadModule(state, parentFile, location);
  const loadedByParent = state.modulesByFile.get(file);
  if (loadedByParent) return loadedByParent;

  const syntax = parseModule(state, file, location);
  if ('kind' in syntax) return syntax;
  const origin: SyntaxNode = { kind: 'opaque', file, start: 0, end: 0 };
  const packageName = parent?.kind === 'module' ? parent.name : dottedName.split('.').slice(0, -1).join('.');
  const name = packageName ? `${packageName}.${getBasename(modulePath)}` : getBasename(modulePath);
  const scope = new Scope('module', state.heap.allocateId(), file);
  scope.attributes
    .set('__name__', makeString(name, origin))
    .set('__package__', makeString(modulePath === getDirname(file) ? name : packageName, origin))
    .set('__file__', makeString(file, origin))
    .set('__doc__', getDocstring(state, syntax.body, origin));
  const module: ModuleValue = { kind: 'module', origin, name, scope };
  state.modulesByFile.set(file, module);

  const { exceptionTarget, caller, stepBudget, possibleRaiseCount } = state;
  [state.exceptionTarget, state.caller, state.stepBudget] = [undefined, undefined, EVALUATION_LIMITS];
  state.importing.add(file);
  const changes = state.isUndecided ? state.heap.watchChanges(scope.allocationId - 1) : undefined;
  runTopLevel(state, syntax.body, scope);
  if (changes) {
    state.heap.releaseSnapshot(changes);
    state.heap.adoptAllocations(scope.allocationId, state.probeSnapshotCount);
    if (changes.size > 0)
      state.conditionalImports.set(file, { changes, hasRun: createPathMarker(state, location) });
  }
  state.importing.delete(file);
  [state.exceptionTarget, state.caller, state.stepBudget] = [exceptionTarget, caller, stepBudget];
  state.resetStepLimit();
  if (state.possibleRaiseCount > possibleRaiseCount)
    state.recordPossibleRaise(state.createUnknown(location, `It depends on whether ${name} can be imported`));
  // Bypasses the heap: a module is imported once, by whichever path is first, so no path may roll this back.
  if (parent?.kind === 'module') parent.scope.attributes.set(getBasename(modulePath), module);
  return module;
}

function parseModule(state: InterpreterState, file: string, location: SyntaxNode): Module | Unknown {
  try {
    const text = state.read(file);
    if (text === undefined) throw new Error(`${file} does not exist`);
    const syntax = state.options.parser.parse(file, text);
    state.modules.set(file, syntax);
    for (const error of syntax.errors) state.errors.push(error);
    return syntax;
  } catch (error) {
    const message = getErrorMessage(error);
    const limit = getLimitCode(error);
    const code = limit ? 'past-limit' : 'syntax-error';
    if (!state.errors.some((existing) => existing.message === message))
      state.errors.push({ code, span: location, message });
    return state.createFailure(location, message, limit);
  }
}

export function runTopLevel(state: InterpreterState, body: readonly Statement[], scope: Scope): void {
  const [firstStatement] = body;
  if (!firstStatement) return;
  const frame = { scope, returnPoint: new JoinPoint(state, firstStatement) };
  for (const statement of body) {
    state.resetStepLimit();
    if (statement.kind === 'raise') checkTopLevelRaise(state, statement);
    if (!runWithOverflowRecovery(state, statement, scope, () => executeStatement(state, statement, frame)))
      break;
  }
  state.disableStepLimit();
  frame.returnPoint.resume(false);
}

/**
 * Recovers from a JavaScript stack overflow or `StepLimitError`, which the call and nesting limits do not
 * prevent.
 */
export function runWithOverflowRecovery<T>(
  state: InterpreterState,
  code: SyntaxNode,
  scope: Scope,
  run: () => T,
): T | Unknown {
  const { caller, exceptionTarget, guard } = state;
  const openPaths = state.heap.openSnapshots.length;
  try {
    return run();
  } catch (error) {
    if (!(error instanceof RangeError || error instanceof StepLimitError)) throw error;
    state.disableStepLimit();
    [state.caller, state.exceptionTarget, state.guard] = [caller, exceptionTarget, guard];
    for (const snapshot of state.heap.openSnapshots.slice(openPaths)) state.heap.releaseSnapshot(snapshot);
    state.assumptions.clear();
    return abortEvaluation(state, code, scope, error instanceof StepLimitError ? 'steps' : 'nesting-depth');
  }
}
