import type { Evaluation, EvaluationOptions } from '../evaluation';
import { LineIndex } from '../span';
import type { Module, Statement } from '../syntax/ast';
import type { CallArguments, PassedArgument, Value } from '../values';
import { callValue } from './calls';
import { findOuterUses } from './global-uses';
import { InterpreterState } from './interpreter-state';
import { loadModule, runTopLevel, runWithOverflowRecovery } from './modules';
import { runProbe } from './probing';
import { Scope } from './scope';
import { getUndefinedReason } from './undefined-names';

const MAIN_GUARD_PATTERN =
  /^\(?\s*(__name__\s*==\s*(['"])__main__\2|(['"])__main__\3\s*==\s*__name__)\s*\)?$/;
const lineIndexes = new WeakMap<Module, LineIndex>();

/** Statically evaluates the import of `file`. No Python code is executed. */
export function evaluateFile(file: string, options: EvaluationOptions): Evaluation {
  const state = new InterpreterState(file, options);
  const module = loadModule(state, file, { kind: 'opaque', file, start: 0, end: 0 });
  const scope = module.kind === 'module' ? module.scope : new Scope('module', 0, file);
  return {
    file,
    globals: scope.attributes,
    calls: state.calls,
    modules: state.modules,
    dependencies: state.dependencies,
    errors: state.errors,
    crashes: state.errors.length > 0 ? [] : [...state.crashes.values()],
    getGlobals: (moduleFile) => state.modulesByFile.get(moduleFile)?.scope.attributes,
    unboundNames: state.unboundNames,
    getUndefinedReason: (name) => {
      const [syntax, isUnconditionalRead] = [state.modules.get(name.file), state.unboundNames.get(name)];
      return syntax && isUnconditionalRead !== undefined
        ? getUndefinedReason(syntax, name, isUnconditionalRead)
        : undefined;
    },
    call: (callee) => {
      const invokeCallee = () =>
        callValue(state, callee, createUnknownArguments(state, callee), callee.origin);
      return runProbe(
        state,
        () => runWithOverflowRecovery(state, callee.origin, scope, invokeCallee),
        callee,
      );
    },
    runMain: () => {
      const firstCallIndex = state.calls.length;
      runProbe(state, () => void runTopLevel(state, getMainStatements(state, file), scope));
      return state.calls.slice(firstCallIndex);
    },
    findGlobalUses: (callee) => findOuterUses(callee).filter((use) => use.scope.kind === 'module'),
    toUnknown: (value) => state.toUnknown(value),
    getSourceText: (span) => state.getSourceText(span),
    getPosition: (path, offset) => getLineIndex(state.modules.get(path)).getPosition(offset),
  };
}

function createUnknownArguments(state: InterpreterState, callee: Value): CallArguments {
  const positional: PassedArgument[] = [];
  const keywords = new Map<string, PassedArgument>();
  for (const node of callee.kind === 'function' ? callee.origin.parameters : []) {
    if (node.default || node.mode === '*' || node.mode === '**') continue;
    const value = {
      ...state.createUnknown(node, `It depends on the parameter ${node.name}`),
      expression: node.name,
    };
    if (node.mode === 'keyword') keywords.set(node.name, { value, node });
    else positional.push({ value, node });
  }
  return { positional, keywords };
}

function getMainStatements(state: InterpreterState, file: string): Statement[] {
  const body = state.modules.get(file)?.body ?? [];
  return body.flatMap((node) =>
    node.kind === 'if' && MAIN_GUARD_PATTERN.test(state.getSourceText(node.test)) ? node.body : [],
  );
}

function getLineIndex(module: Module | undefined): LineIndex {
  if (!module) return new LineIndex('');
  const lineIndex = lineIndexes.get(module) ?? new LineIndex(module.text);
  lineIndexes.set(module, lineIndex);
  return lineIndex;
}
