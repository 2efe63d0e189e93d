/** Rewrites source that tree-sitter rejects or recovers from slowly. All offsets are preserved. */
import { STRING_TOKEN } from './string-token';

/** A string, a bracket, or a line's end with the next line's indentation. */
const TOKEN = new RegExp(`${STRING_TOKEN}|[()[\\]{}]|\\\\\\r?\\n|(?:#[^\\n]*|\\r)?(?:\\n|$)([ \\t]*)`, 'g');
const TYPE_PARAMETERS = /(?<=\b(?:def|class|type)[ \t]+[\p{ID_Continue}]+[ \t]*)\[/uy;
const LONG_COMMENT = /^[ \t]*(?:#[^\n]*\n\s*){50}/m;
const LINE_START = /(?<=^[ \t]*)/my;
const FORMAT_PREFIX = /(?<=\b(?:[ft]r?|r[ft]))["']/iy;

/** A statement with a bracket that is never closed. */
export interface UnclosedStatement {
  readonly start: number;
  readonly end: number;
  readonly bracket: number;
}

/**
 * tree-sitter scans all following comments at each comment, which takes seconds on a long commented-out
 * block.
 */
export function blankLongComments(text: string): string {
  if (!LONG_COMMENT.test(text)) return text;
  return text.replace(TOKEN, (token: string, _: string, offset: number) => {
    const isWholeLine = token[0] === '#' && matchesAtOffset(LINE_START, text, offset);
    return isWholeLine ? token.replace(/.*/, (comment) => ' '.repeat(comment.length)) : token;
  });
}

export function recoverSyntax(text: string): { text: string; unclosed: UnclosedStatement[] } {
  const unclosed = findUnclosedStatements(text);
  // Replace each unclosed statement by an identifier of equal length, so that later statements parse
  // normally.
  const fragments = unclosed.map(
    ({ start, end }, index) => text.slice(unclosed[index - 1]?.end ?? 0, start) + '_'.repeat(end - start),
  );
  return {
    text: maskUnsupportedSyntax(fragments.join('') + text.slice(unclosed.at(-1)?.end ?? 0)),
    unclosed,
  };
}

function findUnclosedStatements(text: string): UnclosedStatement[] {
  const statements: UnclosedStatement[] = [];
  const tokens = new RegExp(TOKEN);
  let openBrackets: number[] = [];
  let statement = { start: 0, indent: 0 };
  let candidate: UnclosedStatement | undefined;
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const [token, indent] = match;
    const next = text[tokens.lastIndex];
    if ('([{'.includes(token) && token) openBrackets.push(match.index);
    else if (')]}'.includes(token) && token) openBrackets.pop();
    if (indent === undefined) continue;
    const bracket = openBrackets.at(-1);
    if (bracket === undefined) {
      [statement, candidate] = [{ start: tokens.lastIndex, indent: indent.length }, undefined];
      if (!next) break;
      continue;
    }
    const startsStatement = indent.length <= statement.indent && !')]}#\r\n'.includes(next ?? '');
    if (startsStatement || !next) candidate ??= { start: statement.start, end: match.index, bracket };
    // The first candidate is confirmed only at the end of the file. Confirming each one would take quadratic
    // time.
    if (!candidate || (next && statements.length === 0)) continue;
    statements.push(candidate);
    [openBrackets, tokens.lastIndex] = [[], candidate.end];
  }
  return statements;
}

/**
 * Masks valid Python that tree-sitter rejects and whose syntax tree is not needed: a line in brackets that is
 * indented less than its statement, a type parameter's default, and `=` as a format's fill character.
 */
function maskUnsupportedSyntax(text: string): string {
  let depth = 0;
  let statementIndent = 0;
  const typeParameters: number[] = [];
  const maskedText = text.replace(TOKEN, (token: string, indent: string | undefined, offset: number) => {
    if (indent !== undefined) {
      if (depth === 0) statementIndent = indent.length;
      const isOutdented = indent.length < statementIndent || (statementIndent > 0 && token[0] === '#');
      return depth > 0 && isOutdented ? ' '.repeat(token.length) : token;
    }
    if ('([{'.includes(token)) {
      if (depth++ === 0 && matchesAtOffset(TYPE_PARAMETERS, text, offset)) typeParameters.push(offset);
    } else if (')]}'.includes(token)) {
      depth = Math.max(depth - 1, 0);
      if (depth === 0 && typeParameters.length % 2 === 1) typeParameters.push(offset + 1);
    } else if (matchesAtOffset(FORMAT_PREFIX, text, offset)) {
      return token.replace(/\([^()]*\)|:=/g, (part) => (part === ':=' ? ':_' : part));
    }
    return token;
  });
  return [...typeParameters, maskedText.length]
    .map((end, index) => maskedText.slice(typeParameters[index - 1] ?? 0, end))
    .map((fragment, index) => (index % 2 === 1 ? ' '.repeat(fragment.length) : fragment))
    .join('');
}

function matchesAtOffset(stickyPattern: RegExp, text: string, offset: number): boolean {
  stickyPattern.lastIndex = offset;
  return stickyPattern.test(text);
}
