/** The `viewType` of the custom editor for run files, as in package.json. */
export const RUN_EDITOR = 'agentTree.runFile';
