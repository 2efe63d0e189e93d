/** Assigns instance paths to imported agents, and resolves them to nodes of the current source. */
import { groupBy } from '../common/group-by';
import { isJsonObject } from '../trace/previews';
import { getStartableAgents, type ResolvedNode, resolveTree } from '../tree/inherit';
import { isUnattached, type Tree } from '../tree/model';
import { getDeclaredText } from '../tree/values';
import { type AssembledAgent, getSpawnArgument } from './assemble';

export interface ResolvedAgent {
  agent: AssembledAgent;
  path: string;
  /** The declaration's name. An ad-hoc child has none. */
  config: string | undefined;
  node: string | null;
  children: ResolvedAgent[];
}

/** The placeholder name of an agent whose own span has not arrived. */
const UNNAMED = 'unnamed agent';
const SDK_DEFAULT_NAME = 'default_agent';

const getExportedInstance = (agent: AssembledAgent) => agent.turns[0]?.exported;

function getConfigName(agent: AssembledAgent): string | undefined {
  const { parent, spawn, name } = agent;
  const exported = getExportedInstance(agent);
  if (exported) return exported.config;
  if (!parent) return name;
  if (spawn?.kind === 'spawn' && isJsonObject(spawn.input) && 'name' in spawn.input) {
    return getSpawnArgument(agent, 'config_name');
  }
  if (name === undefined) return UNNAMED;
  return name === parent.name ? undefined : name;
}

/** Without source, each agent is assumed to be declared under the agent that started it. */
function assignPaths(
  agents: readonly AssembledAgent[],
  parentLocation?: { path: string; node: string },
): ResolvedAgent[] {
  const nameCounts = new Map<string, number>();
  const allocateUniqueName = (requestedName: string) => {
    let name = requestedName;
    while (nameCounts.has(name)) {
      const count = (nameCounts.get(requestedName) ?? 1) + 1;
      nameCounts.set(requestedName, count);
      name = `${requestedName}#${count}`;
    }
    nameCounts.set(name, 1);
    return name;
  };
  const results: ResolvedAgent[] = [];
  for (const agent of agents) {
    const config = getConfigName(agent);
    const exported = getExportedInstance(agent);
    const instanceName =
      exported?.path.split('/').at(-1) || getSpawnArgument(agent, 'name') || config || 'copy';
    const path = `${parentLocation?.path ?? ''}/${allocateUniqueName(parentLocation ? instanceName.replaceAll('/', '-') : 'root')}`;
    const assumedNode =
      config && config !== UNNAMED ? [parentLocation?.node, config].filter(Boolean).join('/') : null;
    const node = exported ? exported.node : parentLocation ? assumedNode : '';
    const children = assignPaths(agent.children, { path, node: node ?? parentLocation?.node ?? '' });
    results.push({ agent, path, config, node, children });
  }
  return results;
}

function* iterateDescendants(agents: readonly ResolvedAgent[]): Generator<ResolvedAgent> {
  for (const { children } of agents) {
    for (const child of children) {
      yield child;
      yield* iterateDescendants([child]);
    }
  }
}

/** Maps each agent to the only node of its name in `tree`, or else to one that its parent can start. */
function matchNodes(tree: Tree, roots: readonly ResolvedAgent[]): Map<ResolvedAgent, ResolvedNode> {
  const { root, nodes, byPath } = resolveTree(tree);
  const byName = groupBy(nodes.slice(1), ({ node }) => node.name);
  const matches = new Map<ResolvedAgent, ResolvedNode>();
  function visitAgents(children: readonly ResolvedAgent[], parentNode: ResolvedNode | undefined): void {
    const startable = new Set(parentNode && children.length > 0 ? getStartableAgents(parentNode) : []);
    for (const child of children) {
      const candidates = child.config === undefined ? undefined : byName.get(child.config);
      const recordedNodePath = getExportedInstance(child.agent)?.node;
      const node =
        (recordedNodePath ? byPath.get(recordedNodePath) : undefined) ??
        (candidates?.length === 1
          ? candidates[0]
          : candidates?.find((candidate) => startable.has(candidate)));
      if (node) matches.set(child, node);
      visitAgents(child.children, child.config === undefined ? parentNode : node);
    }
  }
  for (const resolvedAgent of roots) {
    const names = [getDeclaredText(tree.root, 'name') ?? SDK_DEFAULT_NAME, tree.root.name];
    if (resolvedAgent.config !== undefined && names.includes(resolvedAgent.config))
      matches.set(resolvedAgent, root);
    visitAgents(resolvedAgent.children, root);
  }
  return matches;
}

/**
 * Chooses the tree that matches the most agents; the first wins a tie. `missingNames` lists the agents that
 * it lacks.
 */
export function resolveAgents(agents: readonly AssembledAgent[], trees: readonly Tree[]) {
  const roots = assignPaths(agents);
  let best: { tree: Tree; matches: Map<ResolvedAgent, ResolvedNode> } | undefined;
  for (const tree of trees.filter((tree) => !isUnattached(tree))) {
    const matches = matchNodes(tree, roots);
    if (matches.size > (best?.matches.size ?? 0)) best = { tree, matches };
  }
  const missingNames = new Set<string>();
  for (const resolvedAgent of best ? iterateDescendants(roots) : []) {
    resolvedAgent.node = best?.matches.get(resolvedAgent)?.path ?? null;
    if (resolvedAgent.node === null && resolvedAgent.config && resolvedAgent.config !== UNNAMED)
      missingNames.add(resolvedAgent.config);
  }
  return { roots, tree: best?.tree, missingNames: [...missingNames] };
}
