import { indentCode } from './code';
import { getLineEnd, getLineStart } from './lines';

/** Code with the comments that belong to it. */
export interface Snippet {
  code: string;
  above?: readonly string[];
  /** Includes the whitespace before the `#`. */
  trailing?: string;
}

/** Matches a divider, a file header or commented-out code, none of which describes the next line. */
const STANDALONE_COMMENT =
  /^#(!|.*coding[:=]|.*([-=#*~─])\2\2|\s*%%|\s*[\w.]+\s*=|\s*[\w.*"']+(\(.*\))?,$|\s*[)\]}]|.*[([{]$)/;

/** Returns the start of the comments that describe the code at `offset`, not before `minOffset`. */
export function findLeadingCommentsStart(text: string, offset: number, minOffset: number): number {
  let start = getLineStart(text, offset);
  while (start > minOffset) {
    const previousLineStart = getLineStart(text, start - 1);
    const line = text.slice(previousLineStart, start).trim();
    if (previousLineStart < minOffset || !line.startsWith('#') || STANDALONE_COMMENT.test(line)) break;
    start = previousLineStart;
  }
  return start;
}

export function getCommentLines(text: string, start: number, end: number): string[] {
  return text.slice(start, end).match(/#.*/g) ?? [];
}

/** The rest of the line if that is a comment or nothing; undefined if more code follows. */
export function getTrailingComment(text: string, offset: number): string | undefined {
  const rest = text.slice(offset, getLineEnd(text, offset));
  if (rest.trim() === '') return '';
  return rest.trimStart().startsWith('#') ? rest : undefined;
}

/** Formats the snippet without a final line break. `separator` precedes the trailing comment. */
export function formatSnippetLines(
  { code, above = [], trailing = '' }: Snippet,
  indent: string,
  separator = '',
): string {
  return [...above, indentCode(code, indent) + separator + trailing].map((line) => indent + line).join('\n');
}
