import type { Module, Statement, SyntaxNode } from '../syntax/ast';
import { extractCode } from './code';
import {
  findLeadingCommentsStart,
  formatSnippetLines,
  getCommentLines,
  getTrailingComment,
  type Snippet,
} from './comments';
import { EditRejectedError } from './edit-rejected-error';
import {
  countBlankLinesAbove,
  countBlankLinesBelow,
  getLineEnd,
  getLineIndent,
  getLineStart,
  getNextLineStart,
  isFirstOnLine,
} from './lines';
import { findNodesAtOffset } from './locate';
import { createInsertion, createReplacement, type TextEdit } from './text-edit';

export interface BlockStatement {
  statement: Statement;
  /** The statement and its siblings. */
  block: readonly Statement[];
}

function getChildBlocks(node: SyntaxNode): (readonly Statement[])[] {
  const blocks = [
    'body' in node && node.body,
    node.kind !== 'conditional' && 'orElse' in node && node.orElse,
    'finalBody' in node && node.finalBody,
  ];
  return blocks.filter((block) => Array.isArray(block));
}

/** Returns the statements that contain `offset`, outermost first. */
export function findEnclosingStatements(module: Module, offset: number): BlockStatement[] {
  let blocks = [module.body];
  return findNodesAtOffset(module, offset).flatMap((node) => {
    const block = blocks.find((statements) => statements.includes(node as Statement));
    blocks = getChildBlocks(node);
    return block ? { statement: node as Statement, block } : [];
  });
}

export function getStatementAtOffset(module: Module, offset: number): BlockStatement {
  const blockStatement = findEnclosingStatements(module, offset).at(-1);
  if (!blockStatement) throw new Error(`No statement at offset ${offset} of ${module.file}.`);
  return blockStatement;
}

/** The statement's whole lines, with the comments that describe it. */
function getStatementLines({ text }: Module, { statement, block }: BlockStatement) {
  const trailing = getTrailingComment(text, statement.end);
  if (!isFirstOnLine(text, statement.start) || trailing === undefined) {
    throw new EditRejectedError(
      'Cannot edit a statement that shares its line with another. Put it on its own line.',
      statement,
    );
  }
  const previous = block[block.indexOf(statement) - 1];
  const start = findLeadingCommentsStart(
    text,
    statement.start,
    previous ? getNextLineStart(text, previous.end) : 0,
  );
  return { start, end: getNextLineStart(text, statement.end), trailing };
}

export function extractSnippet(module: Module, blockStatement: BlockStatement): Snippet {
  const { start, trailing } = getStatementLines(module, blockStatement);
  const above = getCommentLines(module.text, start, blockStatement.statement.start);
  return { code: extractCode(module, blockStatement.statement), above, trailing };
}

const isDefinition = (code: string) => /^(@|def |async def |class )/.test(code);

/** Returns the number of blank lines between two statements. `defaultCount` is the surrounding spacing. */
function countSeparatorLines(upper: string, lower: string, indent: string, defaultCount: number): number {
  if (isDefinition(upper) || isDefinition(lower)) return indent === '' ? 2 : 1;
  return Math.min(1, indent === '' && (upper + lower).includes('\n') ? 1 : defaultCount);
}

export function insertStatementsBefore(
  module: Module,
  anchor: BlockStatement,
  snippets: readonly Snippet[],
): TextEdit {
  const { text } = module;
  const { start } = getStatementLines(module, anchor);
  const indent = getLineIndent(text, anchor.statement.start);
  const defaultCount = countBlankLinesAbove(text, start).count;
  const codes = [
    ...snippets.map(({ code }) => code),
    text.slice(anchor.statement.start, anchor.statement.end),
  ];
  const lines = snippets.map((snippet, index) => {
    const blankLineCount = countSeparatorLines(snippet.code, codes[index + 1] ?? '', indent, defaultCount);
    return formatSnippetLines(snippet, indent) + '\n'.repeat(1 + blankLineCount);
  });
  const opensBlock = anchor.block[0] === anchor.statement;
  const missingLineCount =
    opensBlock || !isDefinition(codes[0] ?? '') ? 0 : (indent === '' ? 2 : 1) - defaultCount;
  return createInsertion(start, '\n'.repeat(Math.max(missingLineCount, 0)) + lines.join(''));
}

export function insertStatementAfter(module: Module, anchor: BlockStatement, snippet: Snippet): TextEdit {
  const { text } = module;
  const { statement } = anchor;
  const { start, end } = getStatementLines(module, anchor);
  const indent = getLineIndent(text, statement.start);
  const defaultCount = Math.min(
    countBlankLinesAbove(text, start).count,
    countBlankLinesBelow(text, end).count,
  );
  const blankLineCount = countSeparatorLines(
    text.slice(statement.start, statement.end),
    snippet.code,
    indent,
    defaultCount,
  );
  return createInsertion(
    getLineEnd(text, statement.end),
    '\n'.repeat(1 + blankLineCount) + formatSnippetLines(snippet, indent),
  );
}

/**
 * Removes statements with their comments, and keeps the larger adjacent run of blank lines. With `isMove`,
 * also removes a comment that may describe a group of statements.
 */
export function removeStatements(
  module: Module,
  targets: readonly BlockStatement[],
  isMove = false,
): TextEdit[] {
  const { text } = module;
  const removedStatements = new Set(targets.map(({ statement }) => statement));
  const ranges: { start: number; end: number; opensBlock: boolean; closesBlock: boolean }[] = [];
  for (const blockStatement of targets.toSorted((a, b) => a.statement.start - b.statement.start)) {
    const { statement, block } = blockStatement;
    if (block !== module.body && block.every((sibling) => removedStatements.has(sibling))) {
      throw new EditRejectedError(
        'Cannot remove the only statement of a block. Edit the block manually.',
        statement,
      );
    }
    const { start: top, end } = getStatementLines(module, blockStatement);
    const next = block[block.indexOf(statement) + 1];
    const hasGroupComment =
      !isMove && next && !removedStatements.has(next) && getLineStart(text, next.start) === end;
    const start = hasGroupComment ? getLineStart(text, statement.start) : top;
    const lastRange = ranges.at(-1);
    if (lastRange && text.slice(lastRange.end, start).trim() === '')
      Object.assign(lastRange, { end, closesBlock: !next });
    else ranges.push({ start, end, opensBlock: block[0] === statement, closesBlock: !next });
  }
  return ranges.map(({ start, end, opensBlock, closesBlock }) => {
    const [above, below] = [countBlankLinesAbove(text, start), countBlankLinesBelow(text, end)];
    const keepsAbove = !closesBlock && (above.count >= below.count || (opensBlock && above.count === 0));
    return createReplacement(keepsAbove ? { start, end: below.end } : { start: above.start, end }, '');
  });
}
