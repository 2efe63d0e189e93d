import { getLineEnd, getLineStart } from './lines';
import { diffText } from './text-diff';

type OffsetRange = readonly [start: number, end: number];

/** Above this many inserted characters, searching for moved lines would delay typing. */
const MAX_SEARCH_LENGTH = 20_000;

/**
 * Returns a function that maps ranges of `before` to `after`, including lines that were moved. An overwritten
 * endpoint maps to the edge of the change, so a deleted range becomes empty.
 */
export function createRangeMapper(
  before: string,
  after: string,
): (start: number, end: number) => OffsetRange {
  const edits = diffText(before, after);
  const mapOffset = (offset: number, isStart: boolean) => {
    let shift = 0;
    for (const { start, end, text } of edits) {
      if (offset < start || (offset === start && (!isStart || end > start))) break;
      if (offset < end) return start + shift + (isStart ? 0 : text.length);
      shift += text.length - (end - start);
    }
    return offset + shift;
  };

  let shift = 0;
  const insertedRanges = edits.flatMap(({ start, end, text }) => {
    const from = start + shift;
    shift += text.length - (end - start);
    return text ? [expandToLines(after, from, from + text.length)] : [];
  });
  const searchRanges =
    insertedRanges.reduce((sum, [from, to]) => sum + to - from, 0) <= MAX_SEARCH_LENGTH ? insertedRanges : [];
  const findMovedRange = (start: number, end: number): OffsetRange | undefined => {
    const [first, last] = expandToLines(before, start, end);
    const lines = before.slice(first, last).trimStart();
    for (const [from, to] of searchRanges) {
      const matchIndex = after.slice(from, to).indexOf(lines);
      const delta = from + matchIndex + lines.length - last;
      if (matchIndex >= 0) return [start + delta, end + delta];
    }
    return undefined;
  };

  return (start, end) => {
    const from = mapOffset(start, true);
    const to = Math.max(from, mapOffset(end, false));
    const isIntact = to - from === end - start && after.startsWith(before.slice(start, end), from);
    return (isIntact ? undefined : findMovedRange(start, end)) ?? [from, to];
  };
}

/** Widens a range to whole lines, without the last one's ending. */
function expandToLines(text: string, start: number, end: number): OffsetRange {
  return [getLineStart(text, start), Math.max(end, getLineEnd(text, end))];
}
