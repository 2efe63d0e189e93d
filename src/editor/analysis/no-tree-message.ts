import { getBasename } from '../../python/files';
import type { Problem } from '../../tree/model';

/** Formats the file problem that explains why no tree was found. */
export function formatNoTreeMessage({ span, message }: Problem): string {
  return `No agent was found. ${getBasename(span.file)}:${span.line + 1}: ${message}`;
}
