import { FIELDS } from '../../../src/tree/fields';
import { formatPythonValue } from '../../../src/tree/format';
import type { ResolvedNode, ResolvedTree } from '../../../src/tree/inherit';
import type { TreeValue } from '../../../src/tree/model';
import type { GraphState } from './store';

/** Returns the agents whose name or resolved field values contain every term of `query`, in pre-order. */
export function findAgents(tree: ResolvedTree, query: string): ResolvedNode[] {
  const terms = query.toLowerCase().split(/\s+/).filter(Boolean);
  // Cached by identity, because agents share the objects of inherited values.
  const textCache = new Map<TreeValue, string>();
  const getSearchText = (value: TreeValue) => {
    const text =
      textCache.get(value) ??
      (value.kind === 'scalar' ? String(value.value) : formatPythonValue(value)).toLowerCase();
    textCache.set(value, text);
    return text;
  };
  const matchesTerm = ({ node, fields }: ResolvedNode, term: string) =>
    node.name.toLowerCase().includes(term) ||
    FIELDS.some(({ id, group, rootOnly }) => {
      // Skip `subagents`, so that a name matches only that agent and not the agents that can spawn it.
      const isSearchable = fields[id].from !== null && id !== 'subagents' && !(rootOnly && node.path !== '');
      return (
        isSearchable &&
        id !== 'instructions' &&
        group !== 'builtins' &&
        getSearchText(fields[id].value).includes(term)
      );
    });
  return tree.nodes.filter((agent) => terms.every((term) => matchesTerm(agent, term)));
}

let cache: { resolved: ResolvedTree; query: string; paths: ReadonlySet<string> } | undefined;

/** Returns the paths that match `query`, or undefined if it is empty. */
export function getMatchingPaths({
  resolved,
  query,
}: Pick<GraphState, 'resolved' | 'query'>): ReadonlySet<string> | undefined {
  if (!resolved || !query?.trim()) return undefined;
  if (cache?.resolved !== resolved || cache.query !== query) {
    cache = { resolved, query, paths: new Set(findAgents(resolved, query).map(({ path }) => path)) };
  }
  return cache.paths;
}
