import { findEntryPoint } from '../project/project';
import { readPyproject } from '../project/pyproject';
import { deduplicateProblems } from '../tree/rules/deduplicate';
import { getImportErrorFindings } from '../tree/rules/exceptions';
import type { RuleFinding } from '../tree/rules/finding';
import { removeSuppressedProblems } from '../tree/rules/suppression';
import type { Analyser } from './analyser';

/**
 * The errors that importing `checkedFiles` certainly raises. Such a file may have no tree to report them on.
 */
export function findImportErrors(
  analyser: Analyser,
  checkedFiles: readonly string[],
  ignoredRules: readonly string[],
): RuleFinding[] {
  const findings = checkedFiles.flatMap((file) => {
    const evaluation = analyser.getEvaluation(file);
    if (evaluation.crashes.length === 0) return [];
    const { root, files } = analyser.workspace.getEvaluationOptions(file);
    const importFindings = getImportErrorFindings(evaluation, findEntryPoint(root, files)?.file === file);
    const errors = importFindings.filter(({ severity }) => severity === 'error');
    return removeSuppressedProblems(
      errors,
      [...ignoredRules, ...readPyproject(root, files).ignoredRules],
      files,
    );
  });
  return deduplicateProblems(findings);
}
