import { toProjectPath } from '../../src/project/paths';
import { applyTreePatch, type ReceivedTree } from '../../src/protocol/received-tree';
import { LiveTrees } from '../../src/server/live-trees';
import type { AnalysisChanges } from '../../src/server/protocol';
import { formatTreeKey } from '../../src/server/tree-key';
import { checkTree } from '../../src/tree/rules/check';
import { deduplicateProblems } from '../../src/tree/rules/deduplicate';
import { loadTestParser } from './python';

/** Runs the analysis worker's logic on `directory`, in the current thread. */
export async function createLiveTrees(directory: string, ignoredRules: string[] = []) {
  const path = toProjectPath(directory);
  const live = new LiveTrees(await loadTestParser());
  const receivedTrees = new Map<string, ReceivedTree>();
  /** In each result, `tree` and `problems` are undefined unless they changed since the previous update. */
  async function applyChanges(changes: Partial<AnalysisChanges>) {
    const trees = [];
    for (const { ref, patch } of live.update({ files: [], runtimeTrees: [], ...changes }).trees) {
      const previous = receivedTrees.get(formatTreeKey(ref));
      const current = applyTreePatch(previous, patch);
      receivedTrees.set(formatTreeKey(ref), current);
      const getIfChanged = (key: 'tree' | 'problems') =>
        current[key] === previous?.[key] ? undefined : current[key];
      trees.push({ ref, patch, tree: getIfChanged('tree'), problems: getIfChanged('problems') });
    }
    return trees;
  }
  const first = await applyChanges({
    config: { workspaceFolders: [{ path, ignoredRules }], ignoredRules: [], interpreterPaths: new Map() },
  });
  return {
    path,
    first,
    live,
    trees: () => live.analyser.analyse(),
    update: applyChanges,
    type: (name: string, text: string | null) => applyChanges({ files: [{ file: `${path}/${name}`, text }] }),
    findings: (sdk?: Parameters<typeof checkTree>[1]) =>
      deduplicateProblems(live.analyser.analyse().flatMap((tree) => checkTree(tree, sdk))),
  };
}
