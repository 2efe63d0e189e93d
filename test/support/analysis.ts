import { Analyser } from '../../src/analysis/analyser';
import { Workspace } from '../../src/analysis/workspace';
import { serializeInspection } from '../../src/cli/inspect-json';
import { toProjectPath } from '../../src/project/paths';
import { resolveTree } from '../../src/tree/inherit';
import type { Tree } from '../../src/tree/model';
import { loadTestParser } from './python';
import { createTempDirectory } from './temp-directory';

export async function createTestAnalyser(directory: string) {
  return new Analyser(new Workspace([toProjectPath(directory)], await loadTestParser(), 'mistralai'));
}

/** Analyses `files` in a temporary project and returns its first tree. */
export async function analyseFiles(files: Record<string, string>) {
  const directory = toProjectPath(createTempDirectory(files));
  const analyser = await createTestAnalyser(directory);
  const [tree] = analyser.analyse();
  const getNode = (path: string) => resolveTree(tree).byPath.get(path)!;
  const listRoots = () =>
    analyser.analyse().map(({ ref }) => `${ref.file.slice(directory.length + 1)}:${ref.variable}`);
  return { directory, analyser, tree, getNode, listRoots };
}

/** Serializes the agents of `tree` in the `inspect --json` format. */
export function toAgentsJson(tree: Tree) {
  return JSON.parse([...serializeInspection([tree], tree.projectRoot)].join('')).roots[0].agents;
}

/** Python for a subagent with the required fields, plus `keywords`. */
export function buildSubagentSource(name: string, keywords = '') {
  return `agents.Subagent(name="${name}", description="d", instructions="i", ${keywords})`;
}

/** A module whose `agent` has `keywords`, after the statements in `before`. */
export function buildModuleSource(keywords: string, before = '') {
  return `import os\nfrom mistralai import agents\n${before}\nagent = agents.Agent(${keywords})\n`;
}
