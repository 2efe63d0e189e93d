import type { RunRequest, ToolMode } from '../../run/api';
import type { Tree } from '../../tree/model';
import { DEFAULT_TOOL_NAMESPACE, splitToolName } from '../../tree/tool-ids';
import { listToolNames } from '../../tree/tool-names';

/**
 * Returns the request fields that apply `storedModes`. `trees` are those that the run may start. With
 * `isOwnProgram`, their tools are optional, since the program may not start every tree.
 */
export function requestStoredModes(
  storedModes: Record<string, ToolMode>,
  trees: Tree[],
  isOwnProgram: boolean,
): Pick<RunRequest, 'tools' | 'optionalTools'> {
  const entries = Object.entries(storedModes);
  const toolNames = entries.length > 0 ? trees.flatMap(listToolNames) : [];
  // A mode applies to one tool, so an ambiguous name is qualified with its namespace.
  const qualifyName = (name: string) =>
    toolNames.some((other) => other !== name && splitToolName(other).name === name)
      ? `${DEFAULT_TOOL_NAMESPACE}.${name}`
      : name;
  return {
    tools: Object.fromEntries(entries.map(([name, mode]) => [qualifyName(name), mode])),
    optionalTools: isOwnProgram ? toolNames : [],
  };
}
