import { truncateToLine } from '../../src/common/truncate-to-line';
import { formatFieldValue } from '../../src/tree/format';
import type { ResolvedTree } from '../../src/tree/inherit';
import type { LayoutDirection } from './layout/tree-layout';

/** Encodes punctuation as entities, because Mermaid interprets quotes, markup and entities in a label. */
function escapeLabel(text: string): string {
  return text.replace(/[^\p{L}\p{N} _.,-]/gu, (character) => `#${character.codePointAt(0)};`);
}

export function formatMermaid({ nodes }: ResolvedTree, direction: LayoutDirection): string {
  const ids = new Map(nodes.map((agent, index) => [agent, `a${index}`]));
  const lines = nodes.map((agent) => {
    const { node, fields, parent, exceedsMaxDepth } = agent;
    const model = node.kind === 'placeholder' ? [] : [formatFieldValue('model', fields.model.value)];
    const nodeText = `${ids.get(agent)}["${[truncateToLine(node.name), ...model].map(escapeLabel).join('<br>')}"]`;
    const arrow = exceedsMaxDepth || node.kind === 'placeholder' ? '-.->' : '-->';
    return parent ? `  ${ids.get(parent)} ${arrow} ${nodeText}` : `  ${nodeText}`;
  });
  return `flowchart ${direction === 'right' ? 'LR' : 'TD'}\n${lines.join('\n')}\n`;
}
