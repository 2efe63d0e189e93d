import { formatDiff } from './diff';
import type { Change } from './report';

/** Formats a change as diff lines, each prefixed with `-`, `+` or a space. */
export function formatChangeExcerpt({ before, after }: Change) {
  const lines = formatDiff(before ?? '', after ?? '').split('\n');
  // A side that is absent would show as an empty line.
  const emptySideLine = before === undefined ? '- ' : after === undefined ? '+ ' : undefined;
  return lines.filter((line) => line !== emptySideLine).join('\n');
}
