/**
 * The imports of a file. The key of a project module is its file path, and of any other module its dotted
 * name.
 */
import { getDirname, isInsideDirectory, joinPath } from '../files';
import type { Import, ImportedName, ImportFrom, Module } from '../syntax/ast';
import { walkNodes } from '../syntax/walk';
import type { ProjectSources } from './edit-builder';

export interface ImportRecord {
  statement: Import | ImportFrom;
  name: ImportedName;
  /** The expression that references it: `x`, or `a.b` after `import a.b`. */
  local: string;
  /** The key of the imported module, or of the module that defines `member`. */
  module: string;
  /** The imported name. Undefined when the module itself is imported. */
  member?: string;
}

export const isProjectModule = (key: string) => key.endsWith('.py') && key.includes('/');

function resolveModuleKey(sources: ProjectSources, file: string, dottedName: string, level: number): string {
  let directory = file;
  for (let levelIndex = 0; levelIndex < level; levelIndex++) directory = getDirname(directory);
  const stems = (level > 0 ? [directory] : sources.importRoots).map((root) =>
    dottedName ? joinPath(root, dottedName.replaceAll('.', '/')) : root,
  );
  const files = stems.flatMap((stem) => [`${stem}/__init__.py`, `${stem}.py`]);
  return files.find((path) => sources.read(path) !== undefined) ?? dottedName;
}

/** Every import of a file, in functions too. */
export function listImports(sources: ProjectSources, { file, body }: Module): ImportRecord[] {
  const records: ImportRecord[] = [];
  walkNodes(body, (statement) => {
    if (statement.kind !== 'import' && statement.kind !== 'from')
      return 'body' in statement || 'cases' in statement;
    for (const name of statement.names) {
      const local = name.alias ?? name.name;
      if (statement.kind === 'import') {
        records.push({ statement, name, local, module: resolveModuleKey(sources, file, name.name, 0) });
        continue;
      }
      const resolveKey = (dottedName: string) => resolveModuleKey(sources, file, dottedName, statement.level);
      const submodule = resolveKey([statement.module, name.name].filter(Boolean).join('.'));
      if (isProjectModule(submodule)) records.push({ statement, name, local, module: submodule });
      else records.push({ statement, name, local, module: resolveKey(statement.module), member: name.name });
    }
    return false;
  });
  return records;
}

/** Whether `file` imports `target`, directly or transitively. */
export function hasImportChain(
  sources: ProjectSources,
  file: string,
  target: string,
  visited = new Set<string>(),
): boolean {
  if (file === target) return true;
  if (visited.has(file) || !isProjectModule(file)) return false;
  visited.add(file);
  const imports = listImports(sources, sources.parseModule(file, sources.read(file) ?? ''));
  return imports.some(({ module }) => hasImportChain(sources, module, target, visited));
}

const isPackage = (sources: ProjectSources, directory: string) =>
  sources.read(joinPath(directory, '__init__.py')) !== undefined;

/**
 * Returns the dotted path by which `file` imports `module`. It is relative if `relative` is set and both are
 * in one package.
 */
export function getImportPath(
  sources: ProjectSources,
  file: string,
  module: string,
  relative: boolean,
): string {
  if (!isProjectModule(module)) return module;
  const toDottedName = (directory: string) =>
    module
      .slice(joinPath(directory, '').length)
      .replace(/(^|\/)__init__\.py$|\.py$/, '')
      .replaceAll('/', '.');
  let dots = '.';
  for (
    let directory = getDirname(file);
    relative && isPackage(sources, directory);
    directory = getDirname(directory)
  ) {
    if (isInsideDirectory(directory, module)) return dots + toDottedName(directory);
    dots += '.';
  }
  const roots = sources.importRoots.filter((root) => isInsideDirectory(root, module));
  const [nearest] = roots.filter((root) => !isPackage(sources, root)).sort((a, b) => b.length - a.length);
  return toDottedName(nearest ?? roots[0] ?? getDirname(module));
}
