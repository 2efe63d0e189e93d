import type { InterpreterState } from '../evaluate/interpreter-state';
import type { SyntaxNode } from '../syntax/ast';
import type { Value } from '../values';
import type { Builtin, Invocation } from './invocation';

export const ENVIRONMENT: Record<string, Builtin> = {
  'os.getenv': getVariable,
  'os.environ.get': getVariable,
  'os.environ.setdefault': (call) => {
    writeEnvironment(call.state, call.getArgument(0), call.getArgument(1));
    return getVariable(call);
  },
};

function getVariable(call: Invocation): Value {
  return readEnvironment(
    call.state,
    call.getArgument(0, 'key'),
    call.findArgument(1, 'default') ?? call.makeNone(),
    call.at,
  );
}

/** The real environment is never read, so that the analysis gives the same result for every user. */
export function readEnvironment(
  state: InterpreterState,
  key: Value,
  defaultValue: Value | undefined,
  at: SyntaxNode,
): Value {
  const name = key.kind === 'str' ? key.value : undefined;
  const assumedValue = (name !== undefined && state.environment.attributes.get(name)) || defaultValue;
  const reason =
    `It depends on ${name === undefined ? 'an' : 'the'} environment variable ${name ?? ''}`.trim();
  const fallback = assumedValue?.kind === 'unknown' ? assumedValue.fallback : assumedValue;
  const result = state.createUnknown(at, reason, { fallback, aliases: defaultValue && [defaultValue] });
  if (!defaultValue) state.recordPossibleRaise(result);
  return result;
}

export function writeEnvironment(state: InterpreterState, key: Value, value: Value | undefined): void {
  if (key.kind === 'str') state.heap.setAttribute(state.environment, key.value, value);
}
