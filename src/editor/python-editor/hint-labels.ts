/** Formats the labels of inlay hints. */

import { groupBy } from '../../common/group-by';
import { BRIEF_FIELDS, formatBriefValue } from '../../tree/brief';
import type { FieldId } from '../../tree/fields';
import { FIELD_STATE_DISPLAY, formatFieldValue } from '../../tree/format';
import type { ResolvedNode } from '../../tree/inherit';
import { findUnknown, getListItems, isSameValue } from '../../tree/values';

const MAX_ALTERNATIVES = 3;

/** Joins the distinct `texts` of a declaration's occurrences, up to `MAX_ALTERNATIVES`. */
function joinAlternatives(texts: (string | undefined)[]): string {
  const uniqueTexts = [...new Set(texts)].filter((text) => text !== undefined);
  const omittedCount = uniqueTexts.length - MAX_ALTERNATIVES;
  return [...uniqueTexts.slice(0, MAX_ALTERNATIVES), ...(omittedCount > 0 ? [`+${omittedCount}`] : [])].join(
    ' | ',
  );
}

function describeOverride(agent: ResolvedNode, id: FieldId): [verb: string, what: string] | undefined {
  const { state, value, replaced } = agent.fields[id];
  // Overriding `subagents` is the normal way to build a tree, so it gets a hint only when cleared.
  if (!replaced || !agent.parent || (id === 'subagents' && state !== 'cleared')) return undefined;
  const replacedText = formatFieldValue(id, replaced.value, 30);
  if (state === 'cleared') {
    return [
      'clears',
      getListItems(replaced.value).length > 0 || findUnknown(replaced.value) ? replacedText : 'nothing',
    ];
  }
  if (state !== 'overridden' || replaced.from === null) return undefined;
  if (isSameValue(value, replaced.value)) return ['same as', 'inherited'];
  return [getListItems(replaced.value).length > 0 ? 'replaces' : 'was', replacedText];
}

/** Describes how field `id` overrides the inherited value: `was 0.2`, `clears zendesk`. */
export function formatOverrideLabel(agents: readonly ResolvedNode[], id: FieldId): string {
  const effects = agents.map((agent) => describeOverride(agent, id)).filter((effect) => effect !== undefined);
  const effectLabel = Array.from(
    groupBy(effects, ([verb]) => verb),
    ([verb, group]) => `${verb} ${joinAlternatives(group.map(([, valueText]) => valueText))}`,
  ).join(' | ');
  const droppedLabel = joinAlternatives(
    agents.map(({ fields }) => {
      const droppedValues = Object.entries(fields).flatMap(([other, { state, cause, replaced }]) =>
        state === 'dropped' && cause === id && replaced?.from != null
          ? [formatBriefValue(other as FieldId, replaced.value)]
          : [],
      );
      return droppedValues.length > 0 ? droppedValues.join(', ') : undefined;
    }),
  );
  // VS Code truncates long hints, so dropped values, which are less expected, take priority.
  return droppedLabel ? `drops ${droppedLabel}` : effectLabel;
}

/** Lists the inherited values: `↓ mistral-large-4, 2 tools`. Values common to all `agents` come first. */
export function formatInheritedLabel(agents: readonly ResolvedNode[]): string {
  const partsByAgent = agents.map(({ fields }) =>
    BRIEF_FIELDS.filter((id) => fields[id].state === 'inherited').map((id) =>
      formatBriefValue(id, fields[id].value),
    ),
  );
  const sharedParts =
    partsByAgent[0]?.filter((part) => partsByAgent.every((parts) => parts.includes(part))) ?? [];
  const uniqueLabels = partsByAgent.map((parts) =>
    parts.filter((part) => !sharedParts.includes(part)).join(', '),
  );
  const differingLabel = uniqueLabels.some(Boolean)
    ? joinAlternatives(uniqueLabels.map((text) => text || 'no more'))
    : '';
  const label = [sharedParts.join(', '), differingLabel].filter(Boolean).join(' · ');
  return label && `${FIELD_STATE_DISPLAY.inherited.mark} ${label}`;
}
