import { FIELDS, type FieldId } from '../../../src/tree/fields';
import type { ResolvedTree } from '../../../src/tree/inherit';

/** The settings in which one agent can differ from another. */
export const AGENT_FIELDS = FIELDS.filter(({ group, rootOnly }) => group !== 'identity' && !rootOnly);

const HUE_COUNT = 6;

/** An agent whose value for a field applies to `agentCount` nodes, itself included. */
interface DefiningAgent {
  hue: number;
  agentCount: number;
}

let cache: { tree: ResolvedTree; field: FieldId; definingAgents: Map<string, DefiningAgent> } | undefined;

/** Returns the agents that define `field`, keyed by path, in descending `agentCount`. */
export function getDefiningAgents(tree: ResolvedTree, field: FieldId): ReadonlyMap<string, DefiningAgent> {
  if (cache?.tree === tree && cache.field === field) return cache.definingAgents;
  const definingAgents = new Map<string, DefiningAgent>();
  for (const { node, fields } of tree.nodes) {
    const { from } = fields[field];
    if (from === null || node.kind === 'placeholder') continue;
    definingAgents.set(from, { hue: 0, agentCount: (definingAgents.get(from)?.agentCount ?? 0) + 1 });
  }
  // Hues are assigned by rank and repeat. An agent never gets the hue of the ancestor that it overrides.
  const sortedByCount = new Map([...definingAgents].sort(([, a], [, b]) => b.agentCount - a.agentCount));
  for (const [rank, definingAgent] of [...sortedByCount.values()].entries())
    definingAgent.hue = rank % HUE_COUNT;
  for (const [path, definingAgent] of definingAgents) {
    const parentSourcePath = tree.byPath.get(path)?.parent?.fields[field].from;
    if (
      typeof parentSourcePath === 'string' &&
      definingAgents.get(parentSourcePath)?.hue === definingAgent.hue
    )
      definingAgent.hue = (definingAgent.hue + 1) % HUE_COUNT;
  }
  cache = { tree, field, definingAgents: sortedByCount };
  return sortedByCount;
}
