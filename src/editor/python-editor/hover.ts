import * as vscode from 'vscode';
import { formatCount } from '../../common/format-count';
import type { FieldId } from '../../tree/fields';
import type { Analysis } from '../analysis/analysis';
import { spanToRange } from '../analysis/locations';
import { escapeMarkdown } from '../markdown';
import { type AgentDeclaration, findDeclarationAtPosition, getDeclarations } from './declarations';
import {
  formatAgentMarkdown,
  formatAgentPath,
  formatFieldMarkdown,
  formatHelpMarkdown,
  type NodeOccurrence,
} from './field-hover';

const MAX_OCCURRENCES = 8;

/** Describes all resolved fields of each occurrence, or only `field` with its help text. */
export function describeDeclaration(
  { occurrences }: AgentDeclaration,
  field?: FieldId,
): vscode.MarkdownString {
  const displayedOccurrences = occurrences.slice(0, MAX_OCCURRENCES);
  const omittedCount = occurrences.length - displayedOccurrences.length;
  const overflowLines =
    omittedCount > 0 ? [`The graph shows ${formatCount(omittedCount, 'more node')}.`] : [];
  const formatTitle = ({ agent }: NodeOccurrence) =>
    displayedOccurrences.length > 1 ? `**${escapeMarkdown(formatAgentPath(agent))}**&emsp;` : '';
  const paragraphs = field
    ? [
        ...displayedOccurrences.map(
          (occurrence) => formatTitle(occurrence) + formatFieldMarkdown(occurrence, field),
        ),
        ...overflowLines,
        '---',
        formatHelpMarkdown(field),
      ]
    : [formatAgentMarkdown(displayedOccurrences), ...overflowLines];
  return new vscode.MarkdownString(paragraphs.join('\n\n'));
}

/** Hovering over a keyword describes its field; over the class, variable or name, the entire agent. */
export function createHoverProvider(analysis: Analysis): vscode.HoverProvider {
  return {
    async provideHover(document, position) {
      const declaration = findDeclarationAtPosition(await getDeclarations(analysis, document), position);
      if (!declaration) return undefined;
      const { span, occurrences } = declaration;
      const { declaredFields } = occurrences[0].agent.node;
      for (const [id, { keyword, span: value }] of Object.entries(declaredFields)) {
        if (keyword.file !== span.file) continue;
        const range = id === 'name' ? spanToRange(keyword).union(spanToRange(value)) : spanToRange(keyword);
        if (!range.contains(position)) continue;
        return new vscode.Hover(
          describeDeclaration(declaration, id === 'name' ? undefined : (id as FieldId)),
          range,
        );
      }
      const parenthesisIndex = document.lineAt(span.line).text.indexOf('(', span.column);
      const isBeforeArguments = position.line === span.line && position.character <= parenthesisIndex;
      return isBeforeArguments && document.getWordRangeAtPosition(position)
        ? new vscode.Hover(describeDeclaration(declaration))
        : undefined;
    },
  };
}
