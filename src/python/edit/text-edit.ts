export interface TextRange {
  start: number;
  end: number;
}

/** Replaces `start` to `end` (UTF-16 offsets into the text as it was) with `text`. */
export interface TextEdit extends TextRange {
  text: string;
}

export const createInsertion = (offset: number, text: string): TextEdit => ({
  start: offset,
  end: offset,
  text,
});
export const createReplacement = ({ start, end }: TextRange, text: string): TextEdit => ({
  start,
  end,
  text,
});
export const containsRange = (outer: TextRange, inner: TextRange) =>
  outer.start <= inner.start && inner.end <= outer.end;

/** Insertions at one offset keep their order, and go before a replacement that starts there. */
const sortEdits = (edits: readonly TextEdit[]) =>
  edits.toSorted((a, b) => a.start - b.start || a.end - b.end);

export function applyEdits(text: string, edits: readonly TextEdit[]): string {
  let result = '';
  let consumedOffset = 0;
  for (const edit of sortEdits(edits)) {
    if (edit.start < consumedOffset) throw new Error('Two edits overlap.');
    result += text.slice(consumedOffset, edit.start) + edit.text;
    consumedOffset = edit.end;
  }
  return result + text.slice(consumedOffset);
}

/** The edits that turn the result of `edits` back into `text`. */
export function invertEdits(text: string, edits: readonly TextEdit[]): TextEdit[] {
  let lengthDelta = 0;
  return sortEdits(edits).map((edit) => {
    const start = edit.start + lengthDelta;
    lengthDelta += edit.text.length - (edit.end - edit.start);
    return { start, end: start + edit.text.length, text: text.slice(edit.start, edit.end) };
  });
}

/** Maps `offset` to its position after `edits`. Text inserted at `offset` precedes the result. */
export function shiftOffset(offset: number, edits: readonly TextEdit[]): number {
  return edits.reduce(
    (shifted, edit) => (edit.end <= offset ? shifted + edit.text.length - (edit.end - edit.start) : shifted),
    offset,
  );
}
