/** A range in one file, in UTF-16 offsets. Every syntax node is an `OffsetSpan`. */
export interface OffsetSpan {
  readonly file: string;
  readonly start: number;
  readonly end: number;
}

/** `line` and `column` are zero-based. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** Converts offsets to line and column positions. */
export class LineIndex {
  private readonly lineStarts = [0];

  constructor(text: string) {
    for (const end of text.matchAll(/\r\n?|\n/g)) this.lineStarts.push(end.index + end[0].length);
  }

  getPosition(offset: number): Position {
    let low = 0;
    let high = this.lineStarts.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((this.lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low, column: offset - (this.lineStarts[low] ?? 0) };
  }
}
