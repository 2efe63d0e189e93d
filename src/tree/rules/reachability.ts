/** Rules for agents that cannot be started, or that can start unintended agents. */
import type { FieldId } from '../fields';
import type { ResolvedNode, ResolvedTree } from '../inherit';
import { getDeclaredText } from '../values';
import type { Fix, RuleFinding } from './finding';
import {
  createFinding,
  createSetFix,
  getCalleeSpan,
  getKnownItems,
  getResolvedScalar,
  hasDeclaredValue,
  quoteAgentName,
  quoteText,
} from './report';

const MAX_DEPTH_FIELD = 'subagent_policy.max_depth';

function canSpawn(agent: ResolvedNode): boolean {
  const limit = getResolvedScalar(agent, MAX_DEPTH_FIELD);
  return (
    getResolvedScalar(agent, 'builtins.subagents') === true &&
    typeof limit === 'number' &&
    agent.depth < limit
  );
}

export function canStartSiblings(agent: ResolvedNode): boolean {
  return agent.fields.subagents.state === 'inherited' && canSpawn(agent);
}

function createLeafFix({ path }: ResolvedNode): Fix {
  return createSetFix(path, 'builtins.subagents', false, 'Make it a leaf, with Builtins(subagents=False)');
}

export function* checkReachability({ nodes }: ResolvedTree): Iterable<RuleFinding> {
  const maxDeclaredDepth = nodes.reduce(
    (depth, agent) => (agent.node.kind === 'subagent' ? Math.max(depth, agent.depth) : depth),
    0,
  );
  for (const agent of nodes) {
    if (agent.node.kind === 'placeholder') continue;
    const { parent, depth } = agent;
    if (agent.children.length > 1) yield* checkSiblingNames(agent);
    if (agent.children.length > 0) yield* checkInheritedLists(agent);
    if (!parent) continue;
    if (agent.exceedsMaxDepth && !parent.exceedsMaxDepth) {
      const message = `${quoteAgentName(agent)} is at depth ${depth}, and max_depth is ${getResolvedScalar(agent, MAX_DEPTH_FIELD)}, so every attempt to start it fails.`;
      yield createFinding('deeper-than-max-depth', agent, agent.node.factoryCall ?? ['name'], message, {
        fixes: [
          createSetFix('', MAX_DEPTH_FIELD, maxDeclaredDepth, `Raise max_depth to ${maxDeclaredDepth}`),
        ],
      });
    } else if (canStartSiblings(agent)) {
      const message = `It inherits its parent's subagents, so it can start ${parent.children.length > 1 ? 'its siblings and ' : ''}itself.`;
      yield createFinding('can-start-siblings', agent, getCalleeSpan(agent.node), message, {
        field: 'subagents',
        fixes: [createLeafFix(agent)],
      });
    } else if (agent.fields.subagents.state === 'cleared' && canSpawn(agent)) {
      const message = 'subagents=[] does not make a leaf: it can still start ad-hoc copies of itself.';
      yield createFinding('empty-subagents-not-leaf', agent, ['subagents'], message, {
        fixes: [createLeafFix(agent)],
      });
    }
  }
}

function* checkSiblingNames(parent: ResolvedNode): Iterable<RuleFinding> {
  const childrenByName = new Map<string, ResolvedNode>();
  for (const child of parent.children) {
    const name = getDeclaredText(child.node, 'name');
    if (name === undefined) continue;
    const first = childrenByName.get(name);
    if (!first) {
      childrenByName.set(name, child);
      continue;
    }
    const [childName, firstName] = [child.node.declaredFields.name, first.node.declaredFields.name];
    const message = `${quoteAgentName(parent)} has two subagents named ${quoteText(name)}. Siblings need different names.`;
    // Calls of a factory share its keyword, so compare the names' origins next. If those match too, report
    // the list.
    const spanKey = (['keyword', 'origin'] as const).find(
      (key) =>
        childName?.[key]?.file !== firstName?.[key]?.file ||
        childName?.[key]?.start !== firstName?.[key]?.start,
    );
    const [childSpan, firstSpan] = [spanKey && childName?.[spanKey], spanKey && firstName?.[spanKey]];
    if (!childSpan || !firstSpan)
      yield createFinding('duplicate-sibling-name', parent, ['subagents'], message);
    else {
      const related = [{ span: firstSpan, message: 'The other one is here.' }];
      yield createFinding('duplicate-sibling-name', child, childSpan, message, { field: 'name', related });
    }
  }
}

/**
 * When an agent starts, the SDK resolves every subagent in its list against it. A child that inherits the
 * list therefore fails when a sibling, or a sibling's descendant, is incompatible with the child's settings.
 */
function* checkInheritedLists(parent: ResolvedNode): Iterable<RuleFinding> {
  const inheritingChildren = parent.children.filter(
    (child) =>
      child.fields.subagents.state === 'inherited' && getResolvedScalar(child, 'builtins.subagents') === true,
  );
  const isInheritedFromParent = ({ fields }: ResolvedNode, id: FieldId) =>
    fields[id].state !== 'unknown' && (fields[id].from ?? '').length <= parent.path.length;
  const conflicts = [
    {
      field: 'builtins.skills',
      isAffected: (child: ResolvedNode) => getResolvedScalar(child, 'builtins.skills') === false,
      isIncompatible: (other: ResolvedNode) =>
        hasDeclaredValue(other, 'skills') && getKnownItems(other, 'skills').length > 0,
      reason: 'whose skills need the skills built-in that it turns off',
    },
    {
      field: 'connectors',
      isAffected: (child: ResolvedNode) => getKnownItems(child, 'connectors').length > 0,
      isIncompatible: (other: ResolvedNode) =>
        getResolvedScalar(other, 'builtins.programmatic_tool_calling') === false,
      reason: 'which would inherit its connectors without the programmatic_tool_calling that they need',
    },
  ] as const;
  for (const { field, isAffected, isIncompatible, reason } of conflicts) {
    const affectedChildren = inheritingChildren.filter(
      (child) => hasDeclaredValue(child, field) && isAffected(child),
    );
    const other =
      affectedChildren.length > 0 &&
      findDescendant(
        parent,
        (descendant) => isIncompatible(descendant) && isInheritedFromParent(descendant, field),
      );
    if (!other) continue;
    for (const child of affectedChildren) {
      const message = `${quoteAgentName(child)} cannot start: through its parent's subagents it inherits ${quoteAgentName(other)}, ${reason}.`;
      const intent = { kind: 'clear', path: child.path, field: 'subagents' } as const;
      yield createFinding('cannot-start', child, [field], message, {
        fixes: [{ kind: 'edit', title: 'Add subagents=[]', intent }],
        related: [{ span: getCalleeSpan(other.node), message: `${quoteAgentName(other)} is declared here.` }],
      });
    }
  }
}

function findDescendant(
  agent: ResolvedNode,
  predicate: (descendant: ResolvedNode) => boolean,
): ResolvedNode | undefined {
  for (const child of agent.children) {
    const match = predicate(child) ? child : findDescendant(child, predicate);
    if (match) return match;
  }
  return undefined;
}
