/** Resolves PATH or FILE[:NAME] to trees. Slow to load, so import it with `await import`. */
import { existsSync, statSync } from 'node:fs';
import { loadParser } from '../project/load-parser';
import { getRelativePath, toProjectPath } from '../project/paths';
import { findProjectRoot } from '../project/project';
import { getBasename, isInsideDirectory, joinPath } from '../python/files';
import { isUnattached, type SourceError, type Tree } from '../tree/model';
import { getTreeSizeError } from '../tree/read/nodes';
import { Analyser } from './analyser';
import { findImportErrors } from './import-errors';
import { splitProgram } from './split-program';
import { Workspace } from './workspace';

export interface OpenedTrees {
  analyser: Analyser;
  /** Paths in the output are relative to this directory. */
  baseDirectory: string;
  /** The entry point first. */
  trees: Tree[];
  /** Syntax errors, which make the affected trees stale, and errors for trees that exceed a size limit. */
  errors: SourceError[];
  /** The files that the path selects, whether or not they declare a tree. */
  checkedFiles: string[];
  /** The files that `errors` covers: for a directory, all that were scanned. */
  parsedFiles: string[];
}

/** Every tree in a directory or a file, or the one that `FILE:NAME` names. Without `analyser`, from disk. */
export async function openTrees(target: string, analyser?: Analyser): Promise<OpenedTrees> {
  const opened = await findTrees(target, analyser);
  return {
    ...opened,
    errors: [...opened.errors, ...opened.trees.flatMap(({ root }) => getTreeSizeError(root) ?? [])],
  };
}

async function findTrees(target: string, existingAnalyser: Analyser | undefined): Promise<OpenedTrees> {
  const { path: inputPath, variable } = splitProgram(target);
  const path = toProjectPath(inputPath);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Error(`${inputPath} does not exist.`);
  if (!stats.isDirectory() && !path.endsWith('.py'))
    throw new Error(`${inputPath} is not a Python file or a directory.`);
  if (stats.isDirectory() && variable)
    throw new Error(`${inputPath} is a directory. Give a Python file before ":${variable}".`);

  const baseDirectory = stats.isDirectory() ? getScanDirectory(path) : findProjectRoot(path);
  const analyser =
    existingAnalyser ?? new Analyser(new Workspace([baseDirectory], await loadParser(), 'mistralai'));
  if (stats.isDirectory()) {
    const trees = analyser
      .analyse()
      .filter(
        (tree) => isInsideDirectory(path, tree.ref.file) || isInsideDirectory(path, tree.root.span.file),
      );
    const parsedFiles = analyser.workspace.getCandidates().map(({ file }) => file);
    const checkedFiles = parsedFiles.filter((file) => isInsideDirectory(path, file));
    return {
      analyser,
      baseDirectory,
      trees,
      errors: analyser.getSourceErrors(parsedFiles),
      checkedFiles,
      parsedFiles,
    };
  }
  const errors = analyser.getSourceErrors([path]);
  const opened = { analyser, baseDirectory, errors, checkedFiles: [path], parsedFiles: [path] };
  if (!variable) return { ...opened, trees: analyser.getFileTrees(path) };
  const tree = analyser.findTree({ file: path, variable });
  if (tree) return { ...opened, trees: [tree] };
  const choices = formatChoices(analyser.getFileTrees(path), baseDirectory);
  throw new Error(explainMissingAgent(opened) ?? `${inputPath} has no agent named ${variable}.${choices}`);
}

/**
 * The one tree that `FILE[:NAME]` means: the named one, else the entry point, else the only root.
 * It is `stale` when a file has a syntax error.
 */
export async function resolveProgram(
  target: string,
  analyser?: Analyser,
): Promise<OpenedTrees & { tree: Tree }> {
  const opened = await openTrees(target, analyser);
  const { baseDirectory, trees, errors } = opened;
  const roots = trees.filter((tree) => !isUnattached(tree));
  const pyprojectError = errors.find(({ span }) => span.file.endsWith('.toml'));
  if (pyprojectError && roots.length > 1) throw new Error(formatSourceError(pyprojectError, baseDirectory));
  const bestCandidates = [
    roots.filter((tree) => tree.entryPoint),
    roots.filter((tree) => tree.importable && !tree.testFile),
    roots,
    trees,
  ].find((candidates) => candidates.length > 0);
  if (bestCandidates?.[0] && bestCandidates.length === 1) return { ...opened, tree: bestCandidates[0] };
  if (bestCandidates)
    throw new Error(
      `${target} has several agents. Name one as FILE:NAME.${formatChoices(bestCandidates, baseDirectory)}`,
    );
  throw new Error(explainMissingAgent(opened) ?? `${target} makes no agent with Mistral's Agents SDK.`);
}

/** Formats the first source or import error, which may explain why no agent was found. */
function explainMissingAgent({
  analyser,
  baseDirectory,
  errors,
  checkedFiles,
}: Omit<OpenedTrees, 'trees'>): string | undefined {
  const cause = errors[0] ?? findImportErrors(analyser, checkedFiles, [])[0];
  return cause && formatSourceError(cause, baseDirectory);
}

export function formatSourceError(
  { span, message }: Pick<SourceError, 'span' | 'message'>,
  baseDirectory: string,
): string {
  return `${getRelativePath(baseDirectory, span.file)}:${span.line + 1}: ${message}`;
}

/** A package or a `src` directory is scanned from its project root, so that its imports resolve. */
function getScanDirectory(directory: string): string {
  const marker = joinPath(directory, '__init__.py');
  return existsSync(marker) || getBasename(directory) === 'src' ? findProjectRoot(marker) : directory;
}

function formatChoices(trees: Tree[], baseDirectory: string): string {
  const lines = trees.map(({ ref }) => `\n  ${getRelativePath(baseDirectory, ref.file)}:${ref.variable}`);
  return lines.length > 0 ? ` The choices are:${lines.join('')}` : '';
}
