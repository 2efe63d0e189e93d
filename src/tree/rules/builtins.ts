/** Rules for fields that require a disabled built-in. */
import { FIELDS, type FieldId } from '../fields';
import { formatItems } from '../format';
import { isDefinedLocally, type ResolvedNode } from '../inherit';
import { getScalar } from '../values';
import type { RuleFinding } from './finding';
import {
  createFinding,
  createSetFix,
  getInheritedLocation,
  getKnownItems,
  getResolvedScalar,
  hasDeclaredValue,
  quoteAgentName,
} from './report';

const PROGRAMMATIC = 'builtins.programmatic_tool_calling';
const POLICY_FIELDS = FIELDS.map(({ id }) => id).filter((id) => id.startsWith('subagent_policy.'));

export function* checkBuiltins(agent: ResolvedNode): Iterable<RuleFinding> {
  for (const listField of ['subagents', 'skills'] as const) {
    const builtin = `builtins.${listField}` as const;
    if (getResolvedScalar(agent, builtin) !== false) continue;
    const hasItems = hasDeclaredValue(agent, listField) && getKnownItems(agent, listField).length > 0;
    const dependentFields: FieldId[] = hasItems
      ? [listField]
      : listField === 'subagents'
        ? POLICY_FIELDS.filter((id) => hasDeclaredValue(agent, id))
        : [];
    if (dependentFields.length === 0) continue;
    const message = `${quoteAgentName(agent)} has ${hasItems ? listField : 'a subagent_policy'}, but its ${listField} built-in is off${isDefinedLocally(agent, builtin) ? '' : ', by inheritance'}.`;
    yield createFinding(`${listField}-with-builtin-off`, agent, [...dependentFields, builtin], message, {
      fixes: [createSetFix(agent.path, builtin, true, `Turn the ${listField} built-in on`)],
      related: getInheritedLocation(agent, builtin),
    });
  }
  if (getResolvedScalar(agent, PROGRAMMATIC) === false) yield* checkProgrammaticCallingDisabled(agent);
}

function* checkProgrammaticCallingDisabled(agent: ResolvedNode): Iterable<RuleFinding> {
  const { declaredFields } = agent.node;
  const isDisabledLocally = isDefinedLocally(agent, PROGRAMMATIC);
  const related = getInheritedLocation(agent, PROGRAMMATIC);
  const subagents = declaredFields['builtins.subagents'];
  const programmaticKeyword = declaredFields[PROGRAMMATIC]?.keyword;
  // The SDK first validates `Builtins(...)` in isolation, where `subagents` defaults to True.
  if (subagents ? getScalar(subagents.value) === true : isDisabledLocally) {
    const message = `Subagents are started from programs, so turning programmatic_tool_calling off needs subagents=False ${isDisabledLocally ? 'in the same Builtins(...)' : 'too'}.`;
    const location =
      programmaticKeyword && !subagents
        ? programmaticKeyword
        : ([PROGRAMMATIC, 'builtins.subagents'] as const);
    yield createFinding('programmatic-off-with-subagents', agent, location, message, {
      field: PROGRAMMATIC,
      fixes: [createSetFix(agent.path, 'builtins.subagents', false, 'Turn the subagents built-in off')],
      related,
    });
  }
  const background = 'builtins.background_processes';
  if (
    getResolvedScalar(agent, background) === true &&
    (isDisabledLocally || isDefinedLocally(agent, background))
  ) {
    const message = 'background_processes needs programmatic_tool_calling, which is off.';
    yield createFinding('invalid-value', agent, [PROGRAMMATIC, background], message, { related });
  }
  const connectors = getKnownItems(agent, 'connectors');
  const isInherited = !isDefinedLocally(agent, 'connectors');
  if (connectors.length > 0 && (isDisabledLocally || !isInherited)) {
    const message = `${quoteAgentName(agent)} ${isInherited ? 'inherits' : 'has'} connectors (${formatItems(connectors, 40)}), which need programmatic_tool_calling, and that is off.${isInherited ? ' The SDK does not drop them by itself.' : ''}`;
    const intent = { kind: 'clear', path: agent.path, field: 'connectors' } as const;
    yield createFinding('connectors-without-programmatic', agent, ['connectors', PROGRAMMATIC], message, {
      fixes: isInherited ? [{ kind: 'edit', title: 'Add connectors=[]', intent }] : undefined,
      related: related ?? getInheritedLocation(agent, 'connectors'),
    });
  }
}
