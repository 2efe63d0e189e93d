/** Computes the content of a card, without rendering it. */

import { formatCount } from '../../../src/common/format-count';
import { truncateToLine } from '../../../src/common/truncate-to-line';
import type { GraphToolMode } from '../../../src/protocol/graph';
import { formatTokens } from '../../../src/trace/format';
import type { NodeActivity } from '../../../src/trace/node-activity';
import { findToolMode } from '../../../src/trace/tool-mode-lookup';
import { BRIEF_FIELDS, formatBriefValue } from '../../../src/tree/brief';
import type { FieldId } from '../../../src/tree/fields';
import { FIELD_STATE_DISPLAY, formatFieldValue } from '../../../src/tree/format';
import { isActingAsUser, isDefinedLocally, type ResolvedNode } from '../../../src/tree/inherit';
import type { Problem, TreeNode } from '../../../src/tree/model';
import { getListItems, getScalar } from '../../../src/tree/values';
import type { DetailLevel } from '../layout/viewport';
import { measureTextWidth } from '../text-width';

const SHORT_NAMES: Partial<Record<FieldId, string>> = {
  temperature: 'temp',
  reasoning_effort: 'effort',
  max_iterations: 'iterations',
  first_output_timeout_seconds: 'timeout',
  auto_compact_threshold: 'compact',
  sandbox_access: 'access',
  'builtins.programmatic_tool_calling': 'programs',
  'builtins.background_processes': 'processes',
};

export const getNodeTitle = (node: TreeNode) =>
  node.kind === 'placeholder' ? 'More agents' : truncateToLine(node.name);

export function formatChip({ fields }: ResolvedNode, id: FieldId): string {
  const { value, state } = fields[id];
  const name = SHORT_NAMES[id];
  if (state === 'cleared' || state === 'dropped') return name ?? id;
  return name ? `${name} ${formatFieldValue(id, value, 12)}` : formatBriefValue(id, value);
}

export interface ChipLayout {
  visibleFields: FieldId[];
  overflowFields: FieldId[];
  rowCount: number;
}

/** Pixel sizes, which must match card.css. The row width includes the gap after the last chip. */
const CHIP_ROW_WIDTH = 204;
const CHIP_PADDING = 22;
const CHIP_FONT_SIZES = { near: 11, middle: 14 };

/** Fits chips into at most two rows: the model first, then the fields that `agent` defines itself. */
export function layOutChips(agent: ResolvedNode, detail: DetailLevel): ChipLayout {
  if (detail === 'far') return { visibleFields: ['model'], overflowFields: [], rowCount: 1 };
  const fontSize = CHIP_FONT_SIZES[detail];
  const ownFields = BRIEF_FIELDS.filter(
    (id) => id !== 'model' && isDefinedLocally(agent, id) && agent.fields[id].state !== 'unknown',
  );
  if (agent.fields.subagents.state === 'cleared') ownFields.push('subagents');
  const visibleFields: FieldId[] = [];
  const overflowFields: FieldId[] = [];
  let row = 1;
  let usedWidth = 0;
  for (const id of ['model' as const, ...ownFields]) {
    const width =
      measureTextWidth(FIELD_STATE_DISPLAY[agent.fields[id].state].mark + formatChip(agent, id), fontSize) +
      CHIP_PADDING;
    if (row === 1 && usedWidth > 0 && usedWidth + width > CHIP_ROW_WIDTH) [row, usedWidth] = [2, 0];
    // The last row reserves space for the overflow count.
    const hasRoom =
      row === 1 ||
      usedWidth + width <=
        CHIP_ROW_WIDTH - (id === ownFields.at(-1) && overflowFields.length === 0 ? 0 : 2 * fontSize);
    (hasRoom ? visibleFields : overflowFields).push(id);
    if (hasRoom) usedWidth += width;
  }
  return { visibleFields, overflowFields, rowCount: row };
}

export interface CardBadge {
  text: string;
  icon?: string;
  severity?: 'error' | 'warning';
  /** Badges with a `kind` can be hidden at low zoom. */
  kind?: 'summary' | 'tokens';
}

export const TOOL_MODE_LABELS = {
  real: { label: 'Real', icon: 'play' },
  ask: { label: 'Ask First', icon: 'shield' },
  return: { label: 'Return This Value', icon: 'reply' },
} as const;

export function getHighestSeverity(problems: readonly Problem[]): 'error' | 'warning' | undefined {
  return (['error', 'warning'] as const).find((candidate) =>
    problems.some(({ severity }) => severity === candidate),
  );
}

/** Returns the badges of the card's footer, highest priority first. */
export function getCardBadges(
  agent: ResolvedNode,
  problems: readonly Problem[],
  activity: NodeActivity | undefined,
  toolModes: ReadonlyMap<string, GraphToolMode>,
): CardBadge[] {
  const badges: CardBadge[] = [];
  if (activity?.errors)
    badges.push({ icon: 'error', severity: 'error', text: formatCount(activity.errors, 'error') });
  const severity = getHighestSeverity(problems);
  if (severity) badges.push({ icon: severity, severity, text: formatCount(problems.length, 'problem') });
  if (agent.exceedsMaxDepth) badges.push({ icon: 'debug-disconnect', text: 'out of reach' });
  for (const { name } of getListItems(agent.fields.tools.value)) {
    const mode = findToolMode(toolModes, name)?.mode ?? 'real';
    if (mode !== 'real')
      badges.push({
        icon: TOOL_MODE_LABELS[mode].icon,
        text: `${name} ${mode === 'ask' ? 'asks' : 'stubbed'}`,
      });
  }
  if (activity?.tokens) badges.push({ kind: 'tokens', text: `${formatTokens(activity.tokens)} tokens` });
  if (activity?.settings.some(({ verdict }) => verdict === 'differs')) {
    badges.push({ icon: 'diff', severity: 'warning', text: 'ran differently' });
  }
  if (isActingAsUser(agent)) badges.push({ icon: 'account', text: 'acts as the user' });
  if (agent.node.unknown) badges.push({ icon: 'question', text: 'partly unknown' });
  if (badges.length === 0) badges.push({ kind: 'summary', text: formatCardSummary(agent) });
  return badges;
}

function formatCardSummary(agent: ResolvedNode): string {
  if (agent.node.kind === 'agent') {
    const mode = getScalar(agent.fields.permission_mode.value);
    return mode === 'ask' ? 'root · asks before tools' : mode === 'deny' ? 'root · denies tools' : 'root';
  }
  if (!agent.parent) return 'unattached';
  const ownCount = BRIEF_FIELDS.filter((id) => isDefinedLocally(agent, id)).length;
  const inheritedCount = BRIEF_FIELDS.filter((id) => agent.fields[id].state === 'inherited').length;
  if (ownCount === 0) return 'inherits every setting';
  return `${ownCount} decided here${inheritedCount > 0 ? ` · ${inheritedCount} inherited` : ''}`;
}

/** In descending priority. */
export const ACTIVITY_STATUS_LABELS: Record<NodeActivity['status'], { icon: string; text: string }> = {
  blocked: { icon: 'bell-dot', text: 'needs you' },
  paused: { icon: 'debug-pause', text: 'paused' },
  running: { icon: 'loading', text: 'running' },
  waiting: { icon: 'clockface', text: 'waiting' },
  failed: { icon: 'error', text: 'failed' },
  stopped: { icon: 'debug-stop', text: 'stopped' },
  completed: { icon: 'check', text: 'done' },
};

export function formatActivityStatus({ status, instances, done }: NodeActivity): {
  icon: string;
  text: string;
} {
  const { icon, text } = ACTIVITY_STATUS_LABELS[status];
  if (instances < 2) return { icon, text };
  return { icon, text: done === instances ? `${done} done` : `${text} ${done}/${instances}` };
}
