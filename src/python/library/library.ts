import { callValue } from '../evaluate/calls';
import { markEscaped } from '../evaluate/escape';
import type { InterpreterState } from '../evaluate/interpreter-state';
import { getArgumentValues, makeBool } from '../evaluate/value-factories';
import type { SyntaxNode } from '../syntax/ast';
import type { CallArguments, Value } from '../values';
import { BUILTINS } from './builtins';
import { COLLECTIONS } from './collections';
import { CSV } from './csv';
import { DATA_FILES } from './data-files';
import { ENVIRONMENT } from './environment';
import { FUNCTION_TOOLS } from './function-tools';
import { type Builtin, Invocation } from './invocation';
import { ITERATION } from './iteration';
import { getBuiltinMethod } from './methods';
import { PATHS } from './paths';
import { PATTERNS } from './patterns';
import { RECORDS } from './records';
import { REFLECTION } from './reflection';
import { TEXT_TOOLS } from './text-tools';

/** Initialized lazily, because these modules and the evaluator import each other. */
let builtinTable: Map<string, Builtin> | undefined;
const createBuiltinTable = () =>
  new Map(
    [
      BUILTINS,
      REFLECTION,
      ITERATION,
      COLLECTIONS,
      ENVIRONMENT,
      TEXT_TOOLS,
      PATTERNS,
      PATHS,
      DATA_FILES,
      CSV,
      FUNCTION_TOOLS,
      RECORDS,
    ].flatMap((table) => Object.entries(table)),
  );

export function getLibraryConstant(state: InterpreterState, name: string, at: SyntaxNode): Value | undefined {
  if (name === 'sys.argv') return state.createUnknown(at, 'It depends on the command line');
  return name === 'typing.TYPE_CHECKING' ? makeBool(false, at) : undefined;
}

/** Undefined when the function is not one that the evaluator implements. */
export function callLibrary(
  state: InterpreterState,
  name: string,
  args: CallArguments,
  at: SyntaxNode,
): Value | undefined {
  if (state.options.isPure(name)) return undefined;
  builtinTable ??= createBuiltinTable();
  const builtin = builtinTable.get(name);
  if (builtin) {
    const result = new Invocation(state, args, at).runBuiltin(builtin);
    // The builtin may have failed before it called its callback, so function arguments escape.
    if (result.kind === 'unknown')
      markEscaped(
        state,
        getArgumentValues(args).filter(({ kind }) => kind === 'function'),
        state.deriveUnknown(at, result),
      );
    return result;
  }
  const [self, ...positional] = args.positional;
  if (!name.startsWith('builtins.str.') || self?.value.kind !== 'str') return undefined;
  const method = getBuiltinMethod(state, self.value, name.slice('builtins.str.'.length), at);
  return method && callValue(state, method, { ...args, positional }, at);
}
