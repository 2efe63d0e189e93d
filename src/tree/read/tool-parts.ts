import type { ExternalCall, FunctionValue, Value } from '../../python/values';
import { getEffectiveCall, getKeywordValue } from './sdk-calls';

export interface ToolParts {
  /** The call that wraps the function. Undefined for a bare function. */
  call: ExternalCall | undefined;
  /** The call that has options such as `name=`. */
  options: ExternalCall | undefined;
  handler: Value | undefined;
  /** The handler, unwrapped if it is a bound method or a cached function. */
  definition: FunctionValue | undefined;
}

/** Decomposes an item of `tools`, in any supported form. */
export function getToolParts(tool: Value | undefined): ToolParts {
  const call = getEffectiveCall(tool);
  const handler = call ? (call.positional[0]?.value ?? getKeywordValue(call, 'handler')) : tool;
  const unwrapped = handler?.kind === 'native' ? handler.wraps : handler;
  const options = call?.name.endsWith('()') ? call.receiver : call;
  return { call, options, handler, definition: unwrapped?.kind === 'function' ? unwrapped : undefined };
}
