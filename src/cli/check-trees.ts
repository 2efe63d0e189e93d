import { getDiagnostics } from '../analysis/diagnostics';
import { getInstalledSdk } from '../analysis/installed-sdk';
import { openTrees } from '../analysis/open-trees';
import { formatCount } from '../common/format-count';
import { truncateToLine } from '../common/truncate-to-line';
import { findInterpreter, locatePython } from '../environment/interpreter';
import { loadParser } from '../project/load-parser';
import { getRelativePath } from '../project/paths';
import type { Problem } from '../tree/model';
import { checkTree } from '../tree/rules/check';
import { deduplicateProblems } from '../tree/rules/deduplicate';
import { rules } from '../tree/rules/table';
import { ExitCode } from './exit-code';

interface CheckOptions {
  json?: boolean;
  ignore: string[];
  python?: string;
}

export async function checkTrees(target: string, { json, ignore, python }: CheckOptions): Promise<void> {
  const unknownRule = ignore.find((rule) => !Object.hasOwn(rules, rule));
  if (unknownRule !== undefined)
    throw new Error(`There is no rule "${unknownRule}". The rules are ${Object.keys(rules).join(', ')}.`);
  const { analyser, baseDirectory, trees, checkedFiles, parsedFiles } = await openTrees(target);
  const parser = await loadParser();
  const findSdk = (projectRoot: string) => {
    const interpreter = python ? locatePython(python, process.cwd()) : findInterpreter(projectRoot)?.python;
    return interpreter ? getInstalledSdk(interpreter, parser) : undefined;
  };
  const { fileProblems, treeProblems } = getDiagnostics({
    analyser,
    trees,
    files: checkedFiles,
    parsedFiles,
    getIgnoredRules: () => ignore,
    getFindings: (tree) => checkTree(tree, () => findSdk(tree.projectRoot)),
  });

  const diagnostics = deduplicateProblems([fileProblems, ...treeProblems.values()].flat())
    .map(({ rule, severity, span, message, path }) => {
      const location = {
        file: getRelativePath(baseDirectory, span.file),
        line: span.line + 1,
        column: span.column + 1,
      };
      return { rule, severity, ...location, message, path };
    })
    .sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column);
  const countBySeverity = (expectedSeverity: Problem['severity']) =>
    diagnostics.filter(({ severity }) => severity === expectedSeverity).length;
  if (countBySeverity('error') > 0) process.exitCode = ExitCode.failure;
  if (json) return console.log(JSON.stringify({ diagnostics }));

  const lines = diagnostics.map(
    ({ file, line, column, severity, message, rule }) =>
      `${truncateToLine(file, 500)}:${line}:${column}: ${severity}: ${truncateToLine(message, 500)} [${rule}]`,
  );
  const totals = (['error', 'warning', 'hint'] as const).map((severity) =>
    formatCount(countBySeverity(severity), severity),
  );
  const summary =
    trees.length + lines.length === 0
      ? `No agent of Mistral's Agents SDK was found in ${target}.`
      : `${totals.join(', ')} in ${formatCount(trees.length, 'tree')}.`;
  console.log([...lines, summary].join('\n'));
}
