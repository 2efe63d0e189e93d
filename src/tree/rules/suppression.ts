import type { TextEdit } from '../../python/edit/text-edit';
import type { Files } from '../../python/files';
import type { Problem } from '../model';

const IGNORE_COMMENT = /#\s*agent-tree:\s*ignore(?:\s*\[([^\]]*)\]|(?=\s|$))/g;

/**
 * The edit that suppresses `rule` on `line`. Undefined if the line may end inside a string or has a
 * continuation.
 */
export function createSuppressionEdit(line: string, rule: string): TextEdit | undefined {
  if (/"""|'''|\\$/.test(line)) return undefined;
  const [existingComment] = line.matchAll(IGNORE_COMMENT);
  const end =
    existingComment?.[1] === undefined ? undefined : existingComment.index + existingComment[0].length - 1;
  if (end !== undefined) return { start: end, end, text: `, ${rule}` };
  return { start: line.trimEnd().length, end: line.length, text: `  # agent-tree: ignore[${rule}]` };
}

/** Removes problems whose rule is in `ignoredRules` or in an ignore comment on their line. */
export function removeSuppressedProblems<P extends Problem>(
  problems: readonly P[],
  ignoredRules: readonly string[],
  files: Files,
): P[] {
  return problems.filter(({ rule, span }) => {
    if (ignoredRules.includes(rule)) return false;
    const restOfLine = /.*/y;
    restOfLine.lastIndex = span.start;
    const comments = restOfLine.exec(files.read(span.file) ?? '')?.[0].matchAll(IGNORE_COMMENT) ?? [];
    return ![...comments].some(([, ids]) => ids === undefined || ids.split(/[\s,]+/).includes(rule));
  });
}
