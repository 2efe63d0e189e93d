/** Short summaries of field values, for rows and inlay hints that omit field names. */
import { formatCount } from '../common/format-count';
import { FIELD, FIELDS, type FieldId, type ItemKind } from './fields';
import { formatFieldValue, formatItem } from './format';
import type { TreeValue } from './model';
import { findUnknown } from './values';

/** The fields that a subagent can inherit or override, except `subagents`, which the tree itself shows. */
export const BRIEF_FIELDS: readonly FieldId[] = FIELDS.filter(
  ({ id, inheritance }) => inheritance !== 'own' && inheritance !== 'root' && id !== 'subagents',
).map(({ id }) => id);

const ITEM_NOUNS: Record<ItemKind, string> = {
  tool: 'tool',
  hook: 'hook',
  mcp: 'MCP server',
  connector: 'connector',
  skill: 'skill',
  subagent: 'subagent',
};

/** `mistral-large-4`, `temperature 0.2`, `2 tools`, `zendesk`, `no hooks`. */
export function formatBriefValue(id: FieldId, value: TreeValue): string {
  const { type } = FIELD[id];
  if (type.kind === 'list') {
    const noun = ITEM_NOUNS[type.of];
    if (value.kind !== 'list' || findUnknown(value)) return `unknown ${noun}s`;
    const [first, ...others] = value.items;
    if (!first) return `no ${noun}s`;
    return id === 'connectors' && others.length === 0
      ? formatItem(first)
      : formatCount(value.items.length, noun);
  }
  if (value.kind === 'object') return value.type;
  const text = formatFieldValue(id, value, 30);
  return id === 'model' ? text : `${id.replace('builtins.', '')} ${text}`;
}
