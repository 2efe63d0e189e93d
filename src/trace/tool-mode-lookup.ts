/** In a table of tool modes, the entry for every tool that has none of its own. */
export const ALL_TOOLS = '*';

export const findToolMode = <Mode>(modes: ReadonlyMap<string, Mode>, tool: string) =>
  modes.get(tool) ?? modes.get(ALL_TOOLS);
