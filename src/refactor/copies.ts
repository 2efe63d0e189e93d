/** Copies a declaration, either to duplicate an agent or to stop sharing the declaration. */

import { groupBy } from '../common/group-by';
import type { EditBuilder } from '../python/edit/edit-builder';
import { generateUniqueName, toSnakeCase } from '../python/edit/identifiers';
import { relocateExpression } from '../python/edit/relocate-expression';
import { getStatementAtOffset, insertStatementsBefore } from '../python/edit/statements';
import type { OffsetSpan } from '../python/span';
import { type ResolvedNode, resolveTree } from '../tree/inherit';
import { isUnattached } from '../tree/model';
import { findCreatorExpression, findMovableEntry, insertAdjacentEntry } from './entries';
import type { EditOperation } from './operation';
import { replaceCode } from './slots';
import { getNodeIdentity, requireDeclarationCall, type TreeSnapshot } from './snapshot';
import { createTreeSignature } from './tree-signature';

/**
 * Inserts `variable = code` above `location`. The variable is derived from `name`, in the case of
 * `caseTemplate`.
 */
export function declareVariableAbove(
  builder: EditBuilder,
  location: OffsetSpan,
  name: string,
  code: string,
  caseTemplate?: string,
): string {
  const module = builder.getModule(location.file);
  const offset = builder.mapOffset(location);
  const matchCase = (text: string) =>
    caseTemplate && caseTemplate === caseTemplate.toUpperCase() ? text.toUpperCase() : text;
  const variable = generateUniqueName(
    module,
    matchCase(toSnakeCase(name, 'agent')),
    offset,
    matchCase('agent'),
  );
  builder.applyEdits(location.file, [
    insertStatementsBefore(module, getStatementAtOffset(module, offset), [{ code: `${variable} = ${code}` }]),
  ]);
  return variable;
}

/** Inserts a copy after the agent. The copy keeps the agent's name; `name` only determines its variable. */
export function duplicateChild(snapshot: TreeSnapshot, path: string, name: string): EditOperation {
  const agent = snapshot.getAgent(path);
  const entry = findMovableEntry(snapshot, agent);
  const creator = findCreatorExpression(agent, entry);
  const parent = agent.parent?.path ?? '';
  const writeEdits = (builder: EditBuilder) =>
    insertAdjacentEntry(builder, entry, 'after', (_, location) => {
      const code = relocateExpression(builder, creator, location);
      return {
        code:
          creator === entry.node
            ? code
            : declareVariableAbove(
                builder,
                location,
                name,
                code,
                requireDeclarationCall(agent.node).variable?.id,
              ),
      };
    });
  return {
    fields: ['subagents'],
    affectedPaths: [parent],
    strategies: [{ write: writeEdits }],
    applyToSignature(getSignature) {
      const { children = [] } = getSignature(parent);
      const added = createTreeSignature(agent.node);
      children.splice(children.indexOf(getSignature(path)) + 1, 0, added);
      return added;
    },
  };
}

/**
 * Returns the path of the topmost agent, on the way to any of `paths`, whose declaration is used at several
 * nodes.
 */
export function findSharedAncestor(snapshot: TreeSnapshot, paths: readonly string[]): string | undefined {
  const others = snapshot.findOtherTrees(snapshot.tree.files).filter((tree) => !isUnattached(tree));
  const agents = [snapshot.tree, ...others].flatMap((tree) => resolveTree(tree).nodes);
  const nodesByIdentity = groupBy(agents, ({ node }) => getNodeIdentity(node));
  const getAncestorChain = (agent: ResolvedNode): ResolvedNode[] =>
    agent.parent ? [...getAncestorChain(agent.parent), agent] : [];
  return paths
    .flatMap((path) => getAncestorChain(snapshot.getAgent(path)))
    .find(({ node }) => (nodesByIdentity.get(getNodeIdentity(node))?.length ?? 0) > 1)?.path;
}

/** Gives the agent at `path` its own copy of the declaration. The resolved tree is unchanged. */
export function unshareDeclaration(snapshot: TreeSnapshot, path: string): EditOperation {
  const agent = snapshot.getAgent(path);
  const entry = findMovableEntry(snapshot, agent);
  const { parent, node } = agent;
  const writeEdits = (builder: EditBuilder) => {
    const code = relocateExpression(builder, findCreatorExpression(agent, entry), entry.node);
    const name = `${parent?.parent ? parent.node.name : 'own'} ${node.name}`;
    replaceCode(
      builder,
      entry.node,
      declareVariableAbove(builder, entry.node, name, code, requireDeclarationCall(node).variable?.id),
    );
  };
  return {
    fields: ['subagents'],
    affectedPaths: [path],
    strategies: [{ write: writeEdits }],
    applyToSignature: (getSignature) => getSignature(path),
  };
}
