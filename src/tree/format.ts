/** Formats values and field states as plain text, for the CLI, the editor and the webviews. */
import { truncateToLine } from '../common/truncate-to-line';
import { FIELD, type FieldId } from './fields';
import type { ResolvedTree } from './inherit';
import type { FieldState, ResolvedField } from './inherit-fields';
import type { FieldItem, Scalar, Tree, TreeValue } from './model';
import { findUnknown } from './values';

/** `mark` identifies a state without colour; `icon` is a codicon name. */
export const FIELD_STATE_DISPLAY: Record<FieldState, { mark: string; icon: string; meaning: string }> = {
  set: { mark: '●', icon: 'circle-filled', meaning: 'Set on this agent.' },
  inherited: { mark: '↓', icon: 'arrow-down', meaning: 'Inherited from an ancestor agent.' },
  overridden: { mark: '◆', icon: 'edit', meaning: 'Set on this agent, replacing the inherited value.' },
  cleared: {
    mark: '∅',
    icon: 'circle-slash',
    meaning: 'Set to empty on this agent, so nothing is inherited.',
  },
  dropped: { mark: '✕', icon: 'close', meaning: 'Reset by another field of this agent.' },
  default: { mark: '○', icon: 'circle-outline', meaning: "No agent sets it, so the SDK's default applies." },
  unknown: { mark: '?', icon: 'question', meaning: 'Cannot be determined without running the code.' },
};

export function formatItem(item: FieldItem): string {
  return item.name === '*' ? 'all connectors' : truncateToLine(item.name, 60);
}

/** A value on one line of about `width` characters: `mistral-large-4`, `search, fetch +3`, `no limit`. */
export function formatFieldValue(id: FieldId, value: TreeValue, width = 80): string {
  switch (value.kind) {
    case 'scalar':
      if (value.value === null) return FIELD[id].unsetLabel ?? 'none';
      if (id === 'auto_compact_threshold' && value.value === 0) return 'off';
      if (typeof value.value === 'boolean') return value.value ? 'on' : 'off';
      return truncateToLine(String(value.value), width);
    case 'list':
      return value.items.length === 0 ? 'none' : formatItems(value.items, width);
    case 'object':
      return truncateToLine(formatPythonValue(value), width);
    case 'unknown':
      return truncateToLine(value.expression, width);
  }
}

export function formatItems(items: readonly FieldItem[], width = 80): string {
  let text = '';
  for (const [index, item] of items.entries()) {
    const name = formatItem(item);
    if (index > 0 && text.length + name.length + 2 > width) return `${text} +${items.length - index}`;
    text += index > 0 ? `, ${name}` : name;
  }
  return text;
}

export function formatPythonScalar(value: Scalar | bigint): string {
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return value === null ? 'None' : JSON.stringify(value);
}

/** Formats `value` as approximate Python source, for display only. */
export function formatPythonValue(value: TreeValue): string {
  switch (value.kind) {
    case 'scalar':
      return formatPythonScalar(value.value);
    case 'list':
      return `[${value.items.map((item) => item.name).join(', ')}]`;
    case 'unknown':
      return value.expression;
    case 'object': {
      const parts = Object.entries(value.fields).map(([key, field]) => `${key}=${formatPythonValue(field)}`);
      if (value.rest) parts.push('…');
      // A dotted type is a factory method, such as `Network.all`.
      return parts.length > 0 || value.type.includes('.') ? `${value.type}(${parts.join(', ')})` : value.type;
    }
  }
}

/** For example `inherited from planner`, `overridden, was 0.2` or `dropped by provider, was high`. */
export function formatFieldState(id: FieldId, field: ResolvedField, tree: ResolvedTree): string {
  const { state, from, cause, replaced } = field;
  if (state === 'inherited')
    return `inherited from ${truncateToLine(tree.byPath.get(from ?? '')?.node.name ?? '', 40)}`;
  const causeSuffix = cause ? `${state === 'unknown' ? ', depends on' : ' by'} ${cause}` : '';
  const replacedSuffix =
    replaced && replaced.from !== null ? `, was ${formatFieldValue(id, replaced.value, 40)}` : '';
  return `${state}${causeSuffix}${replacedSuffix}`;
}

/** Explains why `value` is unknown, or that it was resolved at run time. Otherwise undefined. */
export function formatCaveat(value: TreeValue): string | undefined {
  const unknownPart = findUnknown(value);
  if (!unknownPart)
    return value.kind !== 'unknown' && value.runtimeResolved ? 'Found by running the file.' : undefined;
  const branches = unknownPart.branches?.map((branch) => truncateToLine(branch, 60)).join(' or ');
  const prefix = unknownPart === value ? 'Unknown' : 'Partly unknown';
  return `${prefix}: ${truncateToLine(unknownPart.reason, 200)}.${branches ? ` May be ${branches}.` : ''}`;
}

const LAST_VALID_MESSAGES = {
  icon: 'history',
  label: 'last valid tree',
  title: 'Syntax error: showing the last valid tree',
  sentence: 'The code has a syntax error. Showing the last valid tree.',
};
const INCOMPLETE_MESSAGES = {
  icon: 'warning',
  label: 'incomplete',
  title: 'Incomplete: some of the code cannot be read',
  sentence: 'Some of the code cannot be read, so this tree may be incomplete.',
};

/** The icon and status texts for a tree whose source has errors. */
export function getStaleMessages({ stale, incomplete }: Tree): typeof LAST_VALID_MESSAGES | undefined {
  return incomplete ? INCOMPLETE_MESSAGES : stale ? LAST_VALID_MESSAGES : undefined;
}
