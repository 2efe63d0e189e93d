/** Detects errors that always abort the import. Each check is conservative, to avoid false positives. */

import type { StaticImportFailure } from '../evaluation';
import { joinPath } from '../files';
import { formatRepr } from '../repr';
import type { ImportFrom, SyntaxNode } from '../syntax/ast';
import type { CallArguments, DictValue, FunctionValue, ModuleValue, Value } from '../values';
import { encodeKey } from './dicts';
import type { InterpreterState } from './interpreter-state';
import { getUndefinedReason } from './undefined-names';
import { isScalar } from './value-factories';

/** Constructs that run project code which the evaluator does not analyze. */
const DYNAMIC_EXECUTION_PATTERN = /\b(importlib|__import__|pkgutil|runpy|exec)\b/;

/** Whether the import always reaches the current node, with no enclosing exception handler. */
function isUnconditionallyReached(state: InterpreterState): boolean {
  if (
    state.guard ||
    state.deferredReads ||
    state.heap.openSnapshots.length > 0 ||
    state.assumptions.size > 0 ||
    state.isExhausted
  )
    return false;
  // Coroutines are evaluated eagerly, but may never be awaited.
  for (let call = state.caller; call; call = call.outer) {
    const { origin } = call.function;
    if (origin.kind === 'def' && origin.isAsync) return false;
  }
  return true;
}

export function reportImportFailure(state: InterpreterState, failure: StaticImportFailure): void {
  if (isUnconditionallyReached(state) && !state.crashes.has(failure.location))
    state.crashes.set(failure.location, failure);
}

const hasMatchInAnyModule = (state: InterpreterState, pattern: RegExp) =>
  [...state.modules.values()].some(({ text }) => pattern.test(text));

/** Checks only functions called by their own name, because method arguments are not always tracked. */
export function checkCallMismatch(
  state: InterpreterState,
  { origin, closure }: FunctionValue,
  args: CallArguments,
  location: SyntaxNode,
  mismatch: string,
): void {
  if (origin.kind !== 'def' || closure.kind === 'class' || location.kind !== 'call') return;
  const calleeName =
    location.callee.kind === 'name'
      ? location.callee.id
      : location.callee.kind === 'attribute' && location.callee.name;
  const hasUnknownArguments =
    args.morePositional || args.moreKeywords || [...args.keywords.values()].some(({ optional }) => optional);
  if (calleeName === origin.name.id && !hasUnknownArguments)
    reportImportFailure(state, {
      location,
      reason: `${calleeName}() cannot be called like this. ${mismatch}`,
    });
}

/** `file` must not be a package, in which `id` could name a directory or a compiled module. */
export function checkMissingImport(
  state: InterpreterState,
  node: ImportFrom,
  file: string,
  id: string,
  location: SyntaxNode,
): void {
  const module = state.modules.get(file);
  if (!module || file === node.file || !isUnconditionallyReached(state)) return;
  // A file in another directory may only share its name with the installed package that Python imports.
  const path = `${node.module.replaceAll('.', '/')}.py`;
  const isImportTarget =
    node.level > 0 ||
    [path, `src/${path}`].some((relativePath) => joinPath(state.options.root, relativePath) === file);
  if (!isImportTarget || hasMatchInAnyModule(state, /\bsys\.(path|modules)\b|\bsetattr\(/)) return;
  const [undefinedReason, source] = [
    getUndefinedReason(module, { id }, state.importing.has(file)),
    '.'.repeat(node.level) + node.module,
  ];
  if (undefinedReason === 'never')
    reportImportFailure(state, { location, reason: `${source} has no ${id} to import` });
  if (undefinedReason === 'later')
    reportImportFailure(state, {
      location,
      reason: `The import is circular: ${source} has not yet defined ${id}`,
      unless: 'importer',
    });
}

/** `parent` is a project package. The missing module may be compiled or generated at run time. */
export function checkMissingModule(state: InterpreterState, node: ImportFrom, parent: ModuleValue): void {
  const path = `${parent.name.replaceAll('.', '/')}/__init__.py`;
  const isImportTarget = [path, `src/${path}`].some(
    (relativePath) => joinPath(state.options.root, relativePath) === parent.scope.file,
  );
  if (
    !isImportTarget ||
    !isUnconditionallyReached(state) ||
    hasMatchInAnyModule(state, /\bsys\.(path|modules|meta_path)\b|__path__/)
  )
    return;
  reportImportFailure(state, {
    location: node,
    reason: `The project has no module ${node.module}`,
    unless: 'file',
  });
}

/** Checks only a module-level `raise`. Raising `SystemExit` is intentional and is not reported. */
export function checkTopLevelRaise(state: InterpreterState, location: SyntaxNode): void {
  const name = /^raise (\w*(?:Error|Exception))\b/.exec(state.getSourceText(location))?.[1];
  if (name) reportImportFailure(state, { location, reason: `This line raises ${name}` });
}

/** Checks only non-empty dict literals, because unanalyzed code may populate a registry. */
export function checkMissingKey(
  state: InterpreterState,
  dict: DictValue,
  key: Value,
  location: SyntaxNode,
): void {
  const encodedKey = isScalar(key) ? encodeKey(state, key) : undefined;
  if (
    encodedKey === undefined ||
    dict.entries.has(encodedKey) ||
    dict.rest ||
    dict.escaped ||
    !isUnconditionallyReached(state)
  )
    return;
  const { origin } = dict;
  if (origin.kind !== 'dict' || origin.entries.length === 0 || location.kind !== 'subscript') return;
  const name = /\w*$/.exec(state.getSourceText(location.object))?.[0] ?? '';
  const writePattern = new RegExp(`${name}(\\[.*\\]\\s*=(?!=)|\\.(update|setdefault)\\b|\\s*\\|=)`);
  if (
    state.crashes.has(location) ||
    hasMatchInAnyModule(state, DYNAMIC_EXECUTION_PATTERN) ||
    hasMatchInAnyModule(state, writePattern)
  )
    return;
  const isInEntryFile = origin.file === state.file;
  reportImportFailure(state, {
    location,
    reason: `The dict has no key ${formatRepr(key)}`,
    unless: isInEntryFile ? undefined : 'importer',
  });
}

/** Checks only a record's tuple plus a list literal, because libraries may convert between the two types. */
export function checkTupleConcatenation(
  state: InterpreterState,
  left: Value,
  right: Value,
  location: SyntaxNode,
): void {
  const [tuple, list] = left.kind === 'tuple' ? [left, right] : [right, left];
  if (tuple.kind !== 'tuple' || !tuple.isConvertedList || list.kind !== 'list' || location.kind !== 'binary')
    return;
  const { kind } = list === left ? location.left : location.right;
  if (kind !== 'list' && kind !== 'comprehension' && (kind !== 'name' || list.origin.kind !== 'list')) return;
  const text = state.getSourceText(tuple.origin);
  reportImportFailure(state, {
    location,
    reason: `${text} is a tuple, and + cannot join it with a list. Write [*${text}, ...]`,
  });
}

/**
 * Returns the class name to evaluate. Substituting the suggestion for a typo yields a tree on which to show
 * the error.
 */
export function checkClassNameTypo(
  state: InterpreterState,
  name: string,
  args: CallArguments,
  location: SyntaxNode,
): string {
  const suggestion = state.options.library?.suggestClassName(name, args);
  if (!suggestion || !isUnconditionallyReached(state)) return name;
  const [actualName, suggestedName] = [name, suggestion].map((dottedName) => dottedName.split('.').at(-1));
  reportImportFailure(state, {
    location: location.kind === 'call' ? location.callee : location,
    reason: `The SDK has no ${actualName}. Write ${suggestedName}`,
  });
  return suggestion;
}
