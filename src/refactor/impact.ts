import { FIELDS, type FieldDefinition, type FieldId } from '../tree/fields';
import { formatFieldValue } from '../tree/format';
import { type ResolvedNode, resolveTree } from '../tree/inherit';
import type { Tree } from '../tree/model';
import type { AgentImpact } from './plan';
import type { EditSolution } from './solve';
import { getValueFingerprint } from './tree-signature';

/** `subagents` is already visible in the graph, and tree-wide settings are reported only for the root. */
const isSetting = ({ id, inheritance }: FieldDefinition, agent: ResolvedNode) =>
  id !== 'subagents' && (inheritance !== 'root' || !agent.parent);

export function findChangedSettings(before: ResolvedNode, after: ResolvedNode): FieldId[] {
  return FIELDS.filter((field) => {
    const [old, current] = [before.fields[field.id].value, after.fields[field.id].value];
    return (
      old !== current && isSetting(field, after) && getValueFingerprint(old) !== getValueFingerprint(current)
    );
  }).map(({ id }) => id);
}

/**
 * Lists the agents whose resolved settings change. Paths in other trees are prefixed with the tree's name.
 */
export function computeImpact(
  before: Tree,
  { snapshot, formerPaths, otherTrees }: EditSolution,
): AgentImpact[] {
  const otherTreeImpacts = otherTrees.flatMap((trees) =>
    diffTreeSettings(trees.before, trees.after, (path) => path).map(({ path, changes }) => ({
      path: [trees.before.root.name, path].filter(Boolean).join(': '),
      changes,
    })),
  );
  return [...diffTreeSettings(before, snapshot.tree, (path) => formerPaths.get(path)), ...otherTreeImpacts];
}

function diffTreeSettings(
  before: Tree,
  after: Tree,
  getFormerPath: (path: string) => string | undefined,
): AgentImpact[] {
  const { byPath } = resolveTree(before);
  return resolveTree(after).nodes.flatMap((agent) => {
    const formerPath = getFormerPath(agent.path);
    const old =
      formerPath === undefined || agent.node.kind === 'placeholder' ? undefined : byPath.get(formerPath);
    const changes = (old ? findChangedSettings(old, agent) : []).map((field) => ({
      field,
      before: formatFieldValue(field, (old ?? agent).fields[field].value),
      after: formatFieldValue(field, agent.fields[field].value),
    }));
    return changes.length > 0 ? { path: agent.path, changes } : [];
  });
}
