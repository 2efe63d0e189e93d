/** Formats an agent's resolved fields as Markdown, for hovers and the Agents view's tooltips. */

import { groupBy } from '../../common/group-by';
import { truncateToLine } from '../../common/truncate-to-line';
import { getBasename } from '../../python/files';
import { FIELD, FIELDS, type FieldId } from '../../tree/fields';
import {
  FIELD_STATE_DISPLAY,
  formatCaveat,
  formatFieldState,
  formatFieldValue,
  formatItems,
  getStaleMessages,
} from '../../tree/format';
import { diffInheritedItems, isActingAsUser, type ResolvedNode, resolveTree } from '../../tree/inherit';
import type { Tree } from '../../tree/model';
import { getDeclaredText } from '../../tree/values';
import { escapeMarkdown, formatInlineCode, formatSourceLink } from '../markdown';

/** One node that a declaration creates in a tree. */
export interface NodeOccurrence {
  tree: Tree;
  agent: ResolvedNode;
}

export function formatAgentPath(agent: ResolvedNode): string {
  const name = truncateToLine(agent.node.name, 40);
  return agent.parent ? `${formatAgentPath(agent.parent)} › ${name}` : name;
}

function formatOrigin({ tree, agent }: NodeOccurrence, id: FieldId): string {
  const field = agent.fields[id];
  const state = `${FIELD_STATE_DISPLAY[field.state].mark} ${escapeMarkdown(formatFieldState(id, field, resolveTree(tree)))}`;
  if (!field.span) return state;
  return `${state} · ${formatSourceLink(field.span, `${getBasename(field.span.file)}:${field.span.line + 1}`)}`;
}

function getNotes({ tree, agent }: NodeOccurrence): string[] {
  return [
    getStaleMessages(tree)?.sentence,
    agent.exceedsMaxDepth && 'It is deeper than `max_depth`, so it cannot be started.',
    isActingAsUser(agent) && 'Through its connectors it acts as the user who started the root.',
  ].filter((note) => typeof note === 'string');
}

const HOVER_FIELDS = FIELDS.map(({ id }) => id).filter((id) => id !== 'name' && id !== 'description');

function formatFieldTable(occurrence: NodeOccurrence, ids: FieldId[]): string {
  const rows = ids.map((id) => {
    const { value } = occurrence.agent.fields[id];
    const annotation =
      value.kind === 'unknown' ? ' *unknown*' : value.runtimeResolved ? ' *found by running*' : '';
    return `| ${escapeMarkdown(id)}&emsp;| ${formatInlineCode(formatFieldValue(id, value, 40))}${annotation}&emsp;| ${formatOrigin(occurrence, id)} |`;
  });
  return rows.length > 0 ? ['| | | |', '|:-|:-|:-|', ...rows].join('\n') : '';
}

/** Formats a table for each occurrence, then the fields that have their default value in all of them. */
export function formatAgentMarkdown(occurrences: readonly NodeOccurrence[]): string {
  const agent = occurrences[0]?.agent;
  if (!agent) return '';
  const { node } = agent;
  if (node.kind === 'placeholder')
    return escapeMarkdown((node.unknown && formatCaveat(node.unknown.value)) ?? '');
  const nonDefaultFields = HOVER_FIELDS.filter((id) =>
    occurrences.some(({ agent }) => agent.fields[id].state !== 'default'),
  );
  const sections = occurrences.map((occurrence) => {
    const description = truncateToLine(getDeclaredText(occurrence.agent.node, 'description') ?? '', 120);
    const title = `**${escapeMarkdown(formatAgentPath(occurrence.agent))}**&emsp;${escapeMarkdown(description)}`;
    return [title, formatFieldTable(occurrence, nonDefaultFields), ...getNotes(occurrence)].join('\n\n');
  });
  const defaultFields = HOVER_FIELDS.filter((id) => !nonDefaultFields.includes(id));
  const defaults = Array.from(
    groupBy(defaultFields, (id) => formatFieldValue(id, agent.fields[id].value)),
    ([value, ids]) => `- ${formatInlineCode(value)}&ensp;${escapeMarkdown(ids.join(', '))}`,
  );
  const defaultSections =
    defaultFields.length > 0
      ? [`${FIELD_STATE_DISPLAY.default.mark} **By default**\n${defaults.join('\n')}`]
      : [];
  return [...sections, ...defaultSections].join('\n\n---\n\n');
}

export function formatFieldMarkdown(occurrence: NodeOccurrence, id: FieldId): string {
  const field = occurrence.agent.fields[id];
  const { gained, lost } = diffInheritedItems(field);
  return [
    `${formatInlineCode(formatFieldValue(id, field.value, 300))}&emsp;${formatOrigin(occurrence, id)}`,
    gained.length > 0 && `Gained: ${formatInlineCode(formatItems(gained))}`,
    lost.length > 0 && `Lost: ${formatInlineCode(formatItems(lost))}`,
    escapeMarkdown(formatCaveat(field.value) ?? ''),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function formatHelpMarkdown(id: FieldId): string {
  return `**${escapeMarkdown(id)}**: ${escapeMarkdown(FIELD[id].help)}`;
}
