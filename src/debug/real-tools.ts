import type { Responder } from '../run/responder';
import { ALL_TOOLS } from '../trace/tool-mode-lookup';

/** Lets a rehearsal call the user's Python tools, so that they can be debugged with no key. */
export function createRealToolsResponder(excludedTools: readonly string[]): Responder {
  return {
    interceptedSteps: { before: ['tool'] },
    before: ({ origin, name }) =>
      origin === 'python' && !excludedTools.includes(name) && !excludedTools.includes(ALL_TOOLS)
        ? { live: true }
        : undefined,
  };
}
