export const getLineStart = (text: string, offset: number) =>
  offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;

/** The start of the next line, or the end of the text. */
export const getNextLineStart = (text: string, offset: number) =>
  text.indexOf('\n', offset) + 1 || text.length;

/** The end of the line, before its line break. */
export function getLineEnd(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  if (end < 0) return text.length;
  return text[end - 1] === '\r' ? end - 1 : end;
}

export function getLineIndent(text: string, offset: number): string {
  const indentation = /[ \t]*/y;
  indentation.lastIndex = getLineStart(text, offset);
  return indentation.exec(text)?.[0] ?? '';
}

export const isFirstOnLine = (text: string, offset: number) =>
  text.slice(getLineStart(text, offset), offset).trim() === '';

export const isSameLine = (text: string, from: number, to: number) => getLineEnd(text, from) >= to;

/** The count and start offset of the blank lines directly above the line at `start`. */
export function countBlankLinesAbove(text: string, start: number): { count: number; start: number } {
  let count = 0;
  while (start > 0 && isFirstOnLine(text, start - 1)) {
    start = getLineStart(text, start - 1);
    count++;
  }
  return { count, start };
}

/** The count and end offset of the blank lines that begin at `start`. */
export function countBlankLinesBelow(text: string, start: number): { count: number; end: number } {
  let count = 0;
  let end = start;
  while (end < text.length && text.slice(end, getNextLineStart(text, end)).trim() === '') {
    end = getNextLineStart(text, end);
    count++;
  }
  return { count, end };
}
