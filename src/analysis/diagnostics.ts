/** The diagnostics of `agent-tree check` and of the editor. */
import { readPyproject } from '../project/pyproject';
import type { Problem, Tree } from '../tree/model';
import { getTreeSizeError } from '../tree/read/nodes';
import { deduplicateProblems } from '../tree/rules/deduplicate';
import type { RuleFinding } from '../tree/rules/finding';
import { removeSuppressedProblems } from '../tree/rules/suppression';
import { rules } from '../tree/rules/table';
import { findTypoCorrection } from '../tree/rules/typo-correction';
import type { Analyser } from './analyser';
import { findImportErrors } from './import-errors';
import { convertSourceError } from './source-errors';

export interface DiagnosticsRequest {
  analyser: Analyser;
  trees: readonly Tree[];
  /** The files to check, whether or not they declare a tree. */
  files: readonly string[];
  /** The files whose syntax errors are reported. By default, `files`. */
  parsedFiles?: readonly string[];
  /** The rules that the front end ignores in `file`, in addition to those of pyproject.toml. */
  getIgnoredRules(file: string): readonly string[];
  /**
   * The result of `checkTree`. Filtering is cached by array identity, so return the same array while it is
   * valid.
   */
  getFindings(tree: Tree): readonly RuleFinding[];
}

export interface Diagnostics {
  /** Problems that belong to no node: source errors, failing imports and invalid settings. */
  fileProblems: Problem[];
  treeProblems: Map<Tree, RuleFinding[]>;
}

const filterCache = new WeakMap<
  readonly RuleFinding[],
  { ignoredRulesKey: string; problems: RuleFinding[] }
>();

export function getDiagnostics(request: DiagnosticsRequest): Diagnostics {
  const { analyser, trees, files, parsedFiles = files, getIgnoredRules } = request;
  const { workspace } = analyser;
  const treeProblems = new Map(trees.map((tree) => [tree, getTreeProblems(request, tree)]));

  const projectRoots = new Set(files.map((file) => workspace.getProjectRoot(file)));
  const isReported = ({ rule, span: { file } }: Problem) =>
    !getIgnoredRules(file).includes(rule) &&
    !readPyproject(workspace.getProjectRoot(file), workspace.files).ignoredRules.includes(rule);
  const sourceProblems = [
    ...getSourceErrors(analyser, parsedFiles),
    ...trees.flatMap(({ root }) => getTreeSizeError(root) ?? []).map(convertSourceError),
    ...[...projectRoots].flatMap((projectRoot) => getSettingProblems(analyser, projectRoot)),
  ].filter(isReported);

  return {
    fileProblems: deduplicateProblems([...sourceProblems, ...getImportFailures(request, treeProblems)]),
    treeProblems,
  };
}

function getTreeProblems({ analyser, getIgnoredRules, getFindings }: DiagnosticsRequest, tree: Tree) {
  const { files } = analyser.workspace;
  const findings = getFindings(tree);
  const ignoredRules = [
    ...getIgnoredRules(tree.ref.file),
    ...readPyproject(tree.projectRoot, files).ignoredRules,
  ];
  const ignoredRulesKey = ignoredRules.join();
  const cached = filterCache.get(findings);
  if (cached?.ignoredRulesKey === ignoredRulesKey) return cached.problems;
  const problems = removeSuppressedProblems(findings, ignoredRules, files);
  filterCache.set(findings, { ignoredRulesKey, problems });
  return problems;
}

/** The syntax error of a file that was valid earlier in this session is left to the Python extension. */
function getSourceErrors(analyser: Analyser, files: readonly string[]): Problem[] {
  const neverValidFiles = files.filter((file) => !analyser.hasValidVersion(file));
  const isPersistent = ({ rule, span }: Problem) => rule === 'past-limit' || span.file.endsWith('.toml');
  return [
    ...analyser.getSourceErrors(neverValidFiles).map(convertSourceError),
    ...analyser.getSourceErrors(files).map(convertSourceError).filter(isPersistent),
  ];
}

function getSettingProblems({ workspace }: Analyser, projectRoot: string): Problem[] {
  const { ignoredRules, settingErrors, locateIgnoredRule } = readPyproject(projectRoot, workspace.files);
  const unknownRuleErrors = ignoredRules
    .filter((ruleId) => !Object.hasOwn(rules, ruleId))
    .map((ruleId) => {
      const suggestion = findTypoCorrection(ruleId, Object.keys(rules));
      const advice = suggestion
        ? `Did you mean "${suggestion}"?`
        : 'Remove it, or use an id from the manual.';
      const message = `tool.agent-tree.ignore has the unknown rule id "${ruleId}". ${advice}`;
      return { span: locateIgnoredRule(ruleId), message };
    });
  const rule = 'invalid-setting';
  const { severity } = rules[rule];
  return [...settingErrors, ...unknownRuleErrors].map((error) => ({ rule, severity, ...error, path: '' }));
}

/** Omits the failures that a tree reports, and those of a file whose last valid trees are displayed. */
function getImportFailures(
  { analyser, trees, files, getIgnoredRules }: DiagnosticsRequest,
  treeProblems: Diagnostics['treeProblems'],
): RuleFinding[] {
  const staleFiles = new Set(trees.filter(({ stale }) => stale).map(({ ref }) => ref.file));
  const failures = files
    .filter((file) => !(staleFiles.has(file) && analyser.hasValidVersion(file)))
    .flatMap((file) => findImportErrors(analyser, [file], getIgnoredRules(file)));
  if (failures.length === 0) return [];
  const reported = [...treeProblems.values()].flat().filter(({ rule }) => rule === 'import-fails');
  return deduplicateProblems([...reported, ...failures]).filter((failure) => failures.includes(failure));
}
