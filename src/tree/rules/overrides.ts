/** Rules for overrides that are redundant or drop inherited hooks. */

import { groupBy } from '../../common/group-by';
import { FIELD, type FieldId } from '../fields';
import { formatItems } from '../format';
import { diffInheritedItems, type ResolvedNode, type ResolvedTree } from '../inherit';
import { getDeclaredValue } from '../inherit-fields';
import { isSameValue } from '../values';
import type { RuleFinding } from './finding';
import { createFinding, createRemovalFix, getResolvedScalar } from './report';

function isRedundant(agent: ResolvedNode, id: FieldId): boolean {
  const { node, fields } = agent;
  const { state, value, replaced } = fields[id];
  if (state !== 'overridden' || !replaced || !isSameValue(value, replaced.value)) return false;
  switch (FIELD[id].inheritance) {
    case 'model':
      // `provider` and `completion` reset the model fields, so an equal value is not redundant beside them.
      return !getDeclaredValue(node, 'provider') && !getDeclaredValue(node, 'completion');
    case 'merge':
      // `true` may stand for a `ProgrammaticToolCallingConfig`, whose options are not compared.
      if (id === 'builtins.programmatic_tool_calling') return false;
      // With programmatic tool calling off, `Builtins(...)` is valid only with an explicit `subagents=False`.
      return getResolvedScalar(agent, 'builtins.programmatic_tool_calling') === true;
    default:
      // Items of other lists may differ although their names are equal.
      return value.kind === 'scalar' || id === 'connectors' || (id === 'tools' && !node.declaredFields.hooks);
  }
}

export function* checkOverrides({ nodes }: ResolvedTree): Iterable<RuleFinding> {
  const subagents = nodes.filter(({ parent }) => parent);
  for (const agent of subagents) {
    const { lost } = diffInheritedItems(agent.fields.hooks);
    if (lost.length === 0) continue;
    const message = `hooks= replaces the inherited hooks, so ${formatItems(lost, 60)} will not fire in this agent or below it. Guardrails on the root always do.`;
    yield createFinding('hooks-replace-inherited', agent, ['hooks'], message);
  }

  // A keyword shared by several nodes is redundant only if it is redundant at all of them.
  const overrides = subagents.flatMap((agent) =>
    (Object.keys(agent.node.declaredFields) as FieldId[])
      .filter((id) => FIELD[id].inheritance !== 'own' && id !== 'subagents')
      .map((id) => ({ agent, id, keyword: agent.node.declaredFields[id]?.keyword })),
  );
  for (const fileDeclarations of groupBy(overrides, ({ keyword }) => keyword?.file).values()) {
    for (const uses of groupBy(fileDeclarations, ({ keyword }) => keyword?.start).values()) {
      if (!uses.every(({ agent, id }) => isRedundant(agent, id))) continue;
      for (const { agent, id } of uses) {
        yield createFinding(
          'redundant-override',
          agent,
          [id],
          `${id} is the same as what it would inherit.`,
          {
            fixes: [createRemovalFix(agent, id)],
          },
        );
      }
    }
  }
}
