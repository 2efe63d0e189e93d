import { getBasename } from '../../python/files';
import type { Problem, Tree } from '../model';

/**
 * Names the test file in problems located in other files, since a test may use shared code under its own
 * root.
 */
export function addTestFileSuffix<P extends Problem>({ testFile, ref }: Tree, problems: P[]): P[] {
  if (!testFile) return problems;
  const suffix = ` This is in a tree of ${getBasename(ref.file)}.`;
  return problems.map((problem) =>
    problem.span.file === ref.file
      ? problem
      : { ...problem, message: problem.message + suffix, baseMessage: problem.message },
  );
}

/** Removes the duplicates that arise when one declaration is used at several nodes or in several trees. */
export function deduplicateProblems<P extends Problem>(problems: readonly P[]): P[] {
  const seen = new Set<string>();
  return problems.filter(({ rule, span, message, baseMessage }) => {
    const key = `${rule} ${span.start} ${span.file} ${baseMessage ?? message}`;
    return !seen.has(key) && seen.add(key);
  });
}
