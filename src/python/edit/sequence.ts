/**
 * A node with comma-separated elements: arguments, list items, dict entries, parameters or imported names.
 */
import type { Call, DictDisplay, Display, FunctionDefinition, ImportFrom, Module } from '../syntax/ast';
import { indentCode } from './code';
import {
  findLeadingCommentsStart,
  formatSnippetLines,
  getCommentLines,
  getTrailingComment,
  type Snippet,
} from './comments';
import { EditRejectedError } from './edit-rejected-error';
import {
  getLineEnd,
  getLineIndent,
  getLineStart,
  getNextLineStart,
  isFirstOnLine,
  isSameLine,
} from './lines';
import { detectCodeStyle } from './style';
import { applyEdits, createInsertion, createReplacement, type TextEdit, type TextRange } from './text-edit';

export type ElementList = Call | Display | DictDisplay | FunctionDefinition | ImportFrom;

/** The range excludes the brackets. */
interface ElementRanges extends TextRange {
  items: readonly TextRange[];
  /** Without brackets, a line break would end the statement. */
  isUnbracketed?: boolean;
}

export function getListElements(node: ElementList): readonly TextRange[] {
  if (node.kind === 'call') return node.args;
  if (node.kind === 'def') return node.parameters;
  if (node.kind === 'from') return node.names;
  return node.kind === 'dict' ? node.entries : node.items;
}

function getElementRanges(text: string, node: ElementList): ElementRanges {
  const items = getListElements(node);
  const findContentStart = (from: number) => (findPunctuation(text, '(', from, node.end) ?? from) + 1;
  const first = items[0]?.start;
  switch (node.kind) {
    case 'call':
      return { start: findContentStart(node.callee.end), end: node.end - 1, items };
    case 'def': {
      const start = findContentStart(node.name.end);
      return { start, end: findPunctuation(text, ')', items.at(-1)?.end ?? start, node.end) ?? start, items };
    }
    case 'from':
      return text[node.end - 1] === ')'
        ? { start: findContentStart(node.start), end: node.end - 1, items }
        : { start: first ?? node.end, end: node.end, items, isUnbracketed: true };
    default:
      if (first === node.start)
        throw new EditRejectedError(
          'Cannot edit a tuple without parentheses. Add parentheses around it.',
          node,
        );
      return { start: node.start + 1, end: node.end - 1, items };
  }
}

/** Finds `character` between two nodes, skipping comments. */
function findPunctuation(text: string, character: string, from: number, to: number): number | undefined {
  for (let offset = from; offset < to; offset++) {
    if (text[offset] === character) return offset;
    if (text[offset] === '#') offset = getLineEnd(text, offset);
  }
  return undefined;
}

/** Returns the offsets of an item, its comma and its comments. */
function getItemLayout(text: string, sequence: ElementRanges, index: number) {
  const item = sequence.items[index];
  if (!item) return undefined;
  const comma = findPunctuation(text, ',', item.end, sequence.items[index + 1]?.start ?? sequence.end);
  const afterComma = comma === undefined ? item.end : comma + 1;
  const first = !sequence.isUnbracketed && isFirstOnLine(text, item.start);
  const minOffset = getNextLineStart(text, sequence.items[index - 1]?.end ?? sequence.start);
  return {
    start: item.start,
    end: item.end,
    comma,
    afterComma,
    /** Whether the item is the first token on its line. */
    first,
    /** Set when it is the last code on its line. */
    trailing: sequence.isUnbracketed ? undefined : getTrailingComment(text, afterComma),
    top: first ? findLeadingCommentsStart(text, item.start, minOffset) : item.start,
  };
}

/** The comments that go with an item when it moves. */
export function getItemComments({ text }: Module, node: ElementList, index: number): Omit<Snippet, 'code'> {
  const item = getItemLayout(text, getElementRanges(text, node), index);
  if (!item?.first || item.trailing === undefined) return {};
  return { above: getCommentLines(text, item.top, item.start), trailing: item.trailing };
}

export function insertItem(module: Module, node: ElementList, index: number, snippet: Snippet): TextEdit[] {
  const { text } = module;
  const sequence = getElementRanges(text, node);
  const [previous, next] = [getItemLayout(text, sequence, index - 1), getItemLayout(text, sequence, index)];
  const comments = [...(snippet.above ?? []), ...(snippet.trailing ? [snippet.trailing.trim()] : [])];
  const needsMultipleLines = comments.length > 0 || (node.kind !== 'call' && snippet.code.includes('\n'));
  const isSingleLine = isSameLine(text, sequence.start, sequence.end);
  if (needsMultipleLines && isSingleLine) return expandToMultiline(module, sequence, index, snippet);

  const neighbour = previous ?? next;
  if (!neighbour) {
    if (isSingleLine) {
      const code = indentCode(snippet.code, getLineIndent(text, sequence.start));
      return [createReplacement(sequence, node.kind === 'tuple' ? `${code},` : code)];
    }
    const line = formatSnippetLines(
      snippet,
      getLineIndent(text, node.start) + detectCodeStyle(module).indent,
      ',',
    );
    return [createInsertion(getLineStart(text, sequence.end), `${line}\n`)];
  }
  if (next?.first && (next.trailing !== undefined || previous?.trailing !== undefined)) {
    const offset = previous ? getNextLineStart(text, previous.afterComma) : next.top;
    return [
      createInsertion(offset, `${formatSnippetLines(snippet, getLineIndent(text, next.start), ',')}\n`),
    ];
  }
  const indent = getLineIndent(text, neighbour.start);
  if (previous?.first && !next && previous.trailing !== undefined) {
    const line = `${formatSnippetLines(snippet, indent, previous.comma === undefined ? '' : ',')}\n`;
    const comma = previous.comma === undefined ? [createInsertion(previous.end, ',')] : [];
    return [...comma, createInsertion(getNextLineStart(text, previous.afterComma), line)];
  }
  const code =
    comments.length > 0 || (previous?.first && !next)
      ? `\n${formatSnippetLines({ code: snippet.code, above: comments }, indent)}`
      : ` ${indentCode(snippet.code, indent)}`;
  if (!previous) return [createInsertion(neighbour.start, `${code.replace(/^ /, '')}, `)];
  // The comma that made `(a,)` a tuple is no longer needed.
  const isSingletonTuple =
    node.kind === 'tuple' && sequence.items.length === 1 && previous.comma === previous.end;
  return [
    isSingletonTuple ? createInsertion(previous.afterComma, code) : createInsertion(previous.end, `,${code}`),
  ];
}

/** Puts each item of a one-line sequence on a line of its own, with a new one among them. */
function expandToMultiline(
  module: Module,
  sequence: ElementRanges,
  index: number,
  snippet: Snippet,
): TextEdit[] {
  const { items } = sequence;
  const outer = getLineIndent(module.text, sequence.start);
  const inner = outer + detectCodeStyle(module).indent;
  return Array.from({ length: items.length + 1 }, (_, gapIndex) => {
    const added = gapIndex === index ? `${formatSnippetLines(snippet, inner, ',')}\n` : '';
    const range = {
      start: items[gapIndex - 1]?.end ?? sequence.start,
      end: items[gapIndex]?.start ?? sequence.end,
    };
    return createReplacement(
      range,
      `${gapIndex > 0 ? ',' : ''}\n${added}${gapIndex < items.length ? inner : outer}`,
    );
  });
}

/**
 * Also removes comments on the item's lines. With `isMove`, removes a possible group comment above it too.
 */
export function removeItem({ text }: Module, node: ElementList, index: number, isMove = false): TextEdit[] {
  const sequence = getElementRanges(text, node);
  const [previous, item, next] = [-1, 0, 1].map((step) => getItemLayout(text, sequence, index + step));
  if (!item) return [];
  const deleteRange = (start: number, end: number) => createReplacement({ start, end }, '');
  const hasNoComment = (start: number, end: number) => !text.slice(start, end).includes('#');
  // One item in parentheses is a tuple only while a comma follows it.
  const isSingletonTuple = node.kind === 'tuple' && sequence.items.length === 2;
  const nextComma =
    isSingletonTuple && next && next.comma === undefined ? [createInsertion(next.end, ',')] : [];

  if (item.first && item.trailing !== undefined) {
    const end = getNextLineStart(text, item.afterComma);
    const hasGroupComment = !isMove && next && getLineStart(text, next.start) === end;
    const lines = deleteRange(hasGroupComment ? getLineStart(text, item.start) : item.top, end);
    if (!previous && !next) return collapseEmptyBrackets(text, sequence, [lines]);
    const extraComma = !isSingletonTuple && item.comma === undefined ? previous?.comma : undefined;
    return [
      ...(extraComma === undefined ? [] : [deleteRange(extraComma, extraComma + 1)]),
      lines,
      ...nextComma,
    ];
  }
  if (next && (isSameLine(text, item.end, next.start) || (!previous && hasNoComment(item.end, next.start)))) {
    return [deleteRange(item.start, next.start), ...nextComma];
  }
  if (previous && hasNoComment(previous.end, item.start)) {
    return [
      createReplacement(
        { start: previous.end, end: item.end },
        isSingletonTuple && item.comma === undefined ? ',' : '',
      ),
    ];
  }
  const itemEdits = [deleteRange(item.start, item.afterComma), ...nextComma];
  return previous || next ? itemEdits : collapseEmptyBrackets(text, sequence, itemEdits);
}

/** Removes every item, and keeps comments that belong to no item. */
export function removeAllItems({ text }: Module, node: ElementList): TextEdit[] {
  const sequence = getElementRanges(text, node);
  const deletions = sequence.items.flatMap((_, index) => {
    const item = getItemLayout(text, sequence, index);
    if (!item) return [];
    const occupiesFullLines = item.first && item.trailing !== undefined;
    const [start, end] = occupiesFullLines
      ? [item.top, getNextLineStart(text, item.afterComma)]
      : [item.start, item.afterComma];
    return createReplacement({ start, end }, '');
  });
  return collapseEmptyBrackets(text, sequence, deletions);
}

/** Collapses the brackets if `deletions` leave only whitespace between them. */
function collapseEmptyBrackets(text: string, sequence: ElementRanges, deletions: TextEdit[]): TextEdit[] {
  const remainingText = applyEdits(text.slice(0, sequence.end), deletions).slice(sequence.start);
  return remainingText.trim() === '' ? [createReplacement(sequence, '')] : deletions;
}
