import { formatPartLabel, type MaskSpan } from './mask-format';

/**
 * The minimum length at which the rest of a partly covered span is masked. A shorter rest is mostly
 * punctuation.
 */
const MIN_REMAINDER_LENGTH = 12;

/** Of spans that overlap, keeps the first, and of those the longest. */
function removeOverlaps(spans: readonly MaskSpan[]) {
  let end = 0;
  return spans
    .toSorted((a, b) => a.start - b.start || b.end - a.end)
    .filter((span) => {
      if (span.start < end) return false;
      end = span.end;
      return true;
    });
}

/** Adds the parts of `lower` that `higher` does not cover. Both are in order and free of overlaps. */
function addUncovered(higher: MaskSpan[], lower: MaskSpan[]) {
  const merged = [...higher];
  let index = 0;
  for (const span of lower) {
    while ((higher[index]?.end ?? Infinity) <= span.start) index++;
    let { start } = span;
    const partLabel = formatPartLabel(span.label);
    for (let next = index, other = higher[next]; other && other.start < span.end; other = higher[++next]) {
      if (other.start - start >= MIN_REMAINDER_LENGTH)
        merged.push({ start, end: other.start, label: partLabel });
      start = other.end;
    }
    if (start === span.start) merged.push(span);
    else if (span.end - start >= MIN_REMAINDER_LENGTH)
      merged.push({ start, end: span.end, label: partLabel });
  }
  return merged.sort((a, b) => a.start - b.start);
}

/** Joins lists of spans, given in order of precedence, into one that is in order and free of overlaps. */
export function mergeSpans(...lists: MaskSpan[][]) {
  return lists.reduce(
    (merged, spans) => (spans.length > 0 ? addUncovered(merged, removeOverlaps(spans)) : merged),
    [],
  );
}
