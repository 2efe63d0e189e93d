/** Exceptions raised while a tree's file is imported, and SDK errors that the code catches. */
import type { Evaluation } from '../../python/evaluation';
import type { ResolvedTree } from '../inherit';
import { getDeclaration } from '../read/declarations';
import { toSourceSpan } from '../read/extraction-context';
import type { RuleFinding } from './finding';

/** Errors that an importing module could prevent count only for the entry point, which has no importer. */
export function getImportErrorFindings(evaluation: Evaluation, isEntryPoint: boolean): RuleFinding[] {
  return evaluation.crashes
    .filter(({ unless }) => unless !== 'importer' || isEntryPoint)
    .map(({ location, reason, unless }) => ({
      rule: 'import-fails',
      severity: unless === 'file' ? 'warning' : 'error',
      message: `${reason}. The import stops here${unless === 'file' ? ', unless the file is there when the code runs' : ''}.`,
      span: toSourceSpan(evaluation, location),
      path: '',
    }));
}

/**
 * Adds import errors to `findings`. An error that `suppress` or `pytest.raises` expects is dropped. One that
 * an `except` catches becomes a warning, since a catch-all handler does not make it intentional.
 */
export function applyExceptionHandling(
  resolvedTree: ResolvedTree,
  isEntryPoint: boolean,
  findings: RuleFinding[],
): RuleFinding[] {
  const root = getDeclaration(resolvedTree.root.node);
  if (!root) return findings;
  const handlersByPath = new Map<string, 'except' | 'with'>();
  for (const { path, node } of findings.some(({ severity }) => severity === 'error')
    ? resolvedTree.nodes
    : []) {
    const handler = getDeclaration(node)?.call.caughtBy ?? root.call.caughtBy;
    if (handler) handlersByPath.set(path, handler);
  }
  const retained = findings.flatMap((finding): RuleFinding | [] => {
    const handler = finding.severity === 'error' && handlersByPath.get(finding.path);
    return handler === 'with' ? [] : handler ? { ...finding, severity: 'warning' } : finding;
  });
  return [...getImportErrorFindings(root.evaluation, isEntryPoint), ...retained];
}
