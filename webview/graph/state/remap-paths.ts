import type { ResolvedNode, ResolvedTree } from '../../../src/tree/inherit';

/** Finds `agent` in `after`: at the same path, or renamed at the same child index. */
function findCorrespondingNode(
  agent: ResolvedNode,
  before: ResolvedTree,
  after: ResolvedTree,
): ResolvedNode | undefined {
  const samePathNode = after.byPath.get(agent.path);
  if (samePathNode || !agent.parent) return samePathNode;
  const sameIndexNode = findCorrespondingNode(agent.parent, before, after)?.children[
    agent.parent.children.indexOf(agent)
  ];
  return sameIndexNode && !before.byPath.has(sameIndexNode.path) ? sameIndexNode : undefined;
}

/** Returns the path in `after` of the selected agent, or of its nearest remaining ancestor. */
export function remapSelection(path: string, before: ResolvedTree, after: ResolvedTree): string {
  for (let agent = before.byPath.get(path); agent; agent = agent.parent) {
    const correspondingNode = findCorrespondingNode(agent, before, after);
    if (correspondingNode) return correspondingNode.path;
  }
  return '';
}

export function remapFolds(
  folded: ReadonlySet<string>,
  before: ResolvedTree,
  after: ResolvedTree,
): ReadonlySet<string> {
  if ([...folded].every((path) => after.byPath.has(path))) return folded;
  return new Set(
    [...folded].flatMap((path) => {
      const agent = before.byPath.get(path);
      return (agent && findCorrespondingNode(agent, before, after)?.path) ?? [];
    }),
  );
}

const MAX_UNFOLDED_NODES = 150;
const MAX_OVERVIEW_CARDS = 30;

/** Folds the lower levels of a large tree. */
export function getInitialFolds({ nodes, root }: ResolvedTree): Set<string> {
  if (nodes.length <= MAX_UNFOLDED_NODES) return new Set();
  let depth = 1;
  let visibleCount = 1 + root.children.length;
  for (let level = root.children; ; depth++) {
    level = level.flatMap((agent) => agent.children);
    visibleCount += level.length;
    if (visibleCount > MAX_OVERVIEW_CARDS) break;
  }
  return new Set(
    nodes.filter((agent) => agent.depth >= depth && agent.children.length > 0).map(({ path }) => path),
  );
}
