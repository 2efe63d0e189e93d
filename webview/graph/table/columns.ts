import { formatBriefValue } from '../../../src/tree/brief';
import type { FieldDefinition, FieldId } from '../../../src/tree/fields';
import { formatFieldValue } from '../../../src/tree/format';
import { isDefinedLocally, type ResolvedNode, type ResolvedTree } from '../../../src/tree/inherit';
import { findUnknown } from '../../../src/tree/values';
import { getNodeTitle } from '../canvas/card-content';
import { AGENT_FIELDS } from '../state/defining-agents';
import { measureTextWidth } from '../text-width';

interface TableColumns {
  nameWidth: number;
  fields: (FieldDefinition & { width: number })[];
}

const MAX_CELL_LENGTH = 28;

/** A list longer than `MAX_CELL_LENGTH` is shown as a count, because truncation would hide its size. */
export function formatTableCell({ fields }: ResolvedNode, id: FieldId): string {
  const { value } = fields[id];
  const text = formatFieldValue(id, value, MAX_CELL_LENGTH);
  const isLongList = text.length > MAX_CELL_LENGTH && value.kind === 'list' && value.items.length > 1;
  return isLongList && !findUnknown(value) ? formatBriefValue(id, value) : text;
}

export const getRowIndent = ({ depth }: ResolvedNode) => 10 + Math.min(depth, 6) * 12;

/** Pixel sizes, which must match agent-table.css. Bold text is approximated by a larger font size. */
const FONT_SIZES = { regular: 12, bold: 14 };
const PADDING = 22;
const MARK_WIDTH = 16;
const MAX_COLUMN_WIDTH = 220;
/**
 * The rows are virtualized, so the browser cannot size the columns. Their widths are measured on this many
 * agents.
 */
const SAMPLE_SIZE = 200;

export function computeColumns({ nodes }: ResolvedTree, showAllFields: boolean): TableColumns {
  const sample = nodes.slice(0, SAMPLE_SIZE);
  const measureColumn = (heading: string, measureCell: (agent: ResolvedNode) => number) =>
    Math.ceil(
      Math.max(
        measureTextWidth(heading, FONT_SIZES.bold),
        Math.min(MAX_COLUMN_WIDTH, Math.max(...sample.map(measureCell))),
      ) + PADDING,
    );
  const isSetByAnyAgent = (id: FieldId) =>
    nodes.some((agent) => isDefinedLocally(agent, id) && agent.fields[id].state !== 'unknown');
  return {
    nameWidth: measureColumn(
      'agent',
      (agent) =>
        getRowIndent(agent) + MARK_WIDTH + measureTextWidth(getNodeTitle(agent.node), FONT_SIZES.bold),
    ),
    fields: AGENT_FIELDS.filter(({ id }) => showAllFields || id === 'model' || isSetByAnyAgent(id)).map(
      (field) => ({
        ...field,
        width: measureColumn(
          field.id,
          (agent) => MARK_WIDTH + measureTextWidth(formatTableCell(agent, field.id), FONT_SIZES.regular),
        ),
      }),
    ),
  };
}
