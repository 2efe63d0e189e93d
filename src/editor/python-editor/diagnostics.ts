import * as vscode from 'vscode';
import { groupBy } from '../../common/group-by';
import type { Problem } from '../../tree/model';
import { deduplicateProblems } from '../../tree/rules/deduplicate';
import type { RuleFinding } from '../../tree/rules/finding';
import type { Analysis } from '../analysis/analysis';
import { spanToLocation, spanToRange } from '../analysis/locations';
import { logError } from '../log';

type DisplayedProblem = Problem & Pick<RuleFinding, 'related'>;

const SEVERITIES = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  hint: vscode.DiagnosticSeverity.Hint,
};

/**
 * Above 1,000 diagnostics in a file, VS Code adds a notice to the Problems panel. Hints alone must not cause
 * it.
 */
const MAX_HINTS = 500;

/** Lets inlay hints and the graph update first, and skips problems that the next keystroke fixes. */
const DEBOUNCE_MS = 150;

function limitHints(findings: DisplayedProblem[]): DisplayedProblem[] {
  let hintCount = 0;
  return findings.filter(({ severity }) => severity !== 'hint' || ++hintCount <= MAX_HINTS);
}

export function createDiagnostic({
  span,
  message,
  severity,
  rule,
  related,
}: DisplayedProblem): vscode.Diagnostic {
  const diagnostic = new vscode.Diagnostic(spanToRange(span), message, SEVERITIES[severity]);
  diagnostic.source = 'Agent Tree';
  diagnostic.code = rule;
  diagnostic.relatedInformation = related?.map(
    (other) => new vscode.DiagnosticRelatedInformation(spanToLocation(other.span), other.message),
  );
  return diagnostic;
}

/** Updates the Problems panel, sending only the files whose problems changed. */
export function publishDiagnostics(analysis: Analysis): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('agent-tree');
  let publishedByFile = new Map<string, DisplayedProblem[]>();
  let timer: NodeJS.Timeout | undefined;
  async function publishChanges() {
    const timerAtStart = timer;
    const findings: (readonly DisplayedProblem[])[] = [analysis.fileProblems];
    for (const { ref } of analysis.trees) findings.push(await analysis.getProblemsAndHints(ref));
    if (timer !== timerAtStart) return;
    const byFile = groupBy(findings.flat(), ({ span }) => span.file);
    for (const file of publishedByFile.keys())
      if (!byFile.has(file)) collection.delete(vscode.Uri.file(file));
    for (const [file, currentProblems] of byFile) {
      const previousProblems = publishedByFile.get(file);
      if (
        previousProblems?.length === currentProblems.length &&
        currentProblems.every((finding, index) => finding === previousProblems[index])
      )
        continue;
      collection.set(
        vscode.Uri.file(file),
        limitHints(deduplicateProblems(currentProblems)).map(createDiagnostic),
      );
    }
    publishedByFile = byFile;
  }
  const listener = analysis.onDidChange(() => {
    clearTimeout(timer);
    timer = setTimeout(() => publishChanges().catch(logError), DEBOUNCE_MS);
  });
  return vscode.Disposable.from(collection, listener, {
    dispose() {
      clearTimeout(timer);
      timer = undefined;
    },
  });
}
