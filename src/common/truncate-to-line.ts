/** Most previews are printable ASCII with single spaces, and skip the slower replacement. */
const NEEDS_CLEANUP = /[^ -~]| {2}/;

/** Collapses whitespace and control characters in `text`, and truncates it to `width` characters. */
export function truncateToLine(text: string, width = 160): string {
  const prefix = text.trimStart().slice(0, width * 8);
  const line = (NEEDS_CLEANUP.test(prefix) ? prefix.replace(/[\s\p{Cc}]+/gu, ' ') : prefix).trimEnd();
  const truncated = line.length > width ? `${line.slice(0, width - 1).replace(/\p{Cs}$/u, '')}…` : line;
  // Copies the result, because a V8 string slice would retain all of a large `text`.
  return text.length > width * 4 ? [...truncated].join('') : truncated;
}
