/** Extracted code is normalized: it has `\n` line endings, and its first line is at column 0. */
import type { Module } from '../syntax/ast';
import { STRING_TOKEN } from '../syntax/string-token';
import { getLineIndent } from './lines';
import type { CodeStyle } from './style';
import { applyEdits, type TextEdit, type TextRange } from './text-edit';

const COMMENT_OR_STRING = new RegExp(`#.*|([rRfFbBuUtT]{0,2})(${STRING_TOKEN})`, 'g');

/** The range excludes the quotes. */
export interface StringToken extends TextRange {
  prefix: string;
  delimiter: string;
}

export function findStringTokens(code: string): StringToken[] {
  return [...code.matchAll(COMMENT_OR_STRING)].flatMap(({ index, 1: prefix = '', 2: token }) => {
    if (token === undefined) return [];
    const delimiter = /^("""|''')/.test(token) ? token.slice(0, 3) : token.charAt(0);
    const start = index + prefix.length + delimiter.length;
    return {
      prefix: prefix.toLowerCase(),
      delimiter,
      start,
      end: start + token.length - 2 * delimiter.length,
    };
  });
}

export function findComments(code: string): string[] {
  return (code.match(COMMENT_OR_STRING) ?? []).filter((token) => token.startsWith('#'));
}

/** The parser accepts a line break inside a single-quoted string, which Python rejects. */
export const hasUnterminatedString = (code: string) => /["']/.test(code.replace(COMMENT_OR_STRING, ''));

/** Replaces `oldIndent` by `newIndent` on each line except the first. String contents are not changed. */
function reindentCode(code: string, oldIndent: string, newIndent: string): string {
  if (oldIndent === newIndent || !code.includes('\n')) return code;
  const strings = findStringTokens(code).filter(({ start, end }) => code.slice(start, end).includes('\n'));
  return code.replace(new RegExp(`\\n${oldIndent}(?!\\n)`, 'g'), (match, offset: number) =>
    strings.some(({ start, end }) => start <= offset && offset < end) ? match : `\n${newIndent}`,
  );
}

export const indentCode = (code: string, indent: string) => reindentCode(code, '', indent);

/** Returns the normalized code in `range`, with `edits` applied. */
export function extractCode({ text }: Module, range: TextRange, edits: readonly TextEdit[] = []): string {
  const relativeEdits = edits.map((edit) => ({
    ...edit,
    start: edit.start - range.start,
    end: edit.end - range.start,
  }));
  const code = applyEdits(text.slice(range.start, range.end), relativeEdits).replaceAll('\r\n', '\n');
  return reindentCode(code, getLineIndent(text, range.start), '');
}

/** Leaves room, within Black's 88 columns, for an indented keyword. */
const MAX_INLINE_LENGTH = 68;

/** Formats `items` on one line if that fits in `MAX_INLINE_LENGTH`, otherwise one item per line. */
export function formatBracketedList(
  open: string,
  items: readonly string[],
  close: string,
  style: CodeStyle,
  isMultiline?: boolean,
) {
  const line = open + items.join(', ') + close;
  if (!(isMultiline ?? (line.includes('\n') || (items.length > 1 && line.length > MAX_INLINE_LENGTH))))
    return line;
  const lines = items.map((item) => style.indent + indentCode(item, style.indent));
  return `${open}\n${lines.join(',\n')}${style.trailingComma}\n${close}`;
}
