import { getDirname, joinPath } from '../files';
import { isLibraryModule } from '../standard-names';
import type { Import, ImportedName, ImportFrom, SyntaxNode } from '../syntax/ast';
import type { Value } from '../values';
import { findAttribute } from './attributes';
import { invalidateDataAttributes } from './escape';
import { checkMissingImport, checkMissingModule } from './import-failures';
import type { InterpreterState } from './interpreter-state';
import { findModuleFile, loadModule } from './modules';
import type { Scope } from './scope';

export function executeImport(state: InterpreterState, node: Import, scope: Scope): void {
  for (const imported of node.names) {
    const module = importAbsolute(state, imported.name, imported);
    const [topLevelName = '', ...submodulePath] = imported.name.split('.');
    if (module.kind === 'module') linkNamespacePackages(state, topLevelName, submodulePath, imported);
    const bindsFullPath = imported.alias !== undefined || topLevelName === imported.name;
    bindImport(
      state,
      scope,
      imported.alias ?? topLevelName,
      bindsFullPath
        ? module
        : (findAbsoluteModule(state, topLevelName, imported) ?? createExternal(topLevelName, imported)),
    );
  }
}

export function executeImportFrom(state: InterpreterState, node: ImportFrom, scope: Scope): void {
  let directory = getDirname(node.file);
  for (let level = 1; level < node.level; level++) directory = getDirname(directory);
  const findModule = (name: string, location: SyntaxNode) => {
    const dottedName = [node.module, name].filter(Boolean).join('.');
    if (node.level === 0) return findAbsoluteModule(state, dottedName, location);
    const file = findModuleFile(
      state,
      dottedName ? joinPath(directory, dottedName.replaceAll('.', '/')) : directory,
      !dottedName,
    );
    return file === undefined ? undefined : loadModule(state, file, location);
  };
  const module = findModule('', node);
  const importMember = (name: string, location: SyntaxNode): Value => {
    if (module?.kind === 'unknown') return state.deriveUnknown(location, module);
    const ownValue = module?.kind === 'module' ? module.scope.attributes.get(name) : undefined;
    const isPackage = module?.kind !== 'module' || module.scope.file.endsWith('/__init__.py');
    const resolvedValue = ownValue ?? (isPackage ? findModule(name, location) : undefined);
    if (resolvedValue) return resolvedValue;
    const parent =
      module || node.level > 0
        ? undefined
        : findAbsoluteModule(state, node.module.replace(/\.\w+$/, ''), location);
    if (parent?.kind === 'module') checkMissingModule(state, node, parent);
    const owner = module ?? (node.level === 0 ? importAbsolute(state, node.module, node) : undefined);
    const source = '.'.repeat(node.level) + node.module;
    const attribute = owner && findAttribute(state, owner, name, location);
    if (attribute) return attribute;
    if (module && !isPackage) checkMissingImport(state, node, module.scope.file, name, location);
    return state.createFailure(location, `${name} was not found in ${source}`);
  };
  for (const imported of node.names) {
    if (imported.name !== '*')
      bindImport(state, scope, imported.alias ?? imported.name, importMember(imported.name, imported));
    else if (module?.kind !== 'module') importUnknownStar(state, node, imported, scope);
    else {
      for (const name of getPublicNames(module.scope))
        bindImport(state, scope, name, importMember(name, imported));
      if (module.scope.starImports)
        scope.starImports = [...(scope.starImports ?? []), ...module.scope.starImports];
    }
  }
}

/** After `import a.b.c`, `a.b` must resolve even if `b` is a directory without `__init__.py`. */
function linkNamespacePackages(
  state: InterpreterState,
  topLevelName: string,
  submodulePath: readonly string[],
  location: SyntaxNode,
): void {
  let dottedName = topLevelName;
  for (const name of submodulePath) {
    const parent = findAbsoluteModule(state, dottedName, location);
    dottedName += `.${name}`;
    if (parent?.kind !== 'module' || parent.scope.attributes.has(name)) continue;
    parent.scope.attributes.set(
      name,
      findAbsoluteModule(state, dottedName, location) ?? createExternal(dottedName, location),
    );
  }
}

/** Returns the value that `import a.b.c as x` binds. */
export function importAbsolute(state: InterpreterState, dottedName: string, location: SyntaxNode): Value {
  const module = findAbsoluteModule(state, dottedName, location);
  if (module) return module;
  if (!isLibraryModule(dottedName) && !state.options.isPure(dottedName)) {
    const [topLevelName = '', submodulePath] = dottedName.split('.');
    if (
      submodulePath &&
      state.importRoots.some((root) => findModuleFile(state, joinPath(root, topLevelName), true))
    )
      state.incompletePackages.add(topLevelName);
    state.recordPossibleRaise(
      state.createUnknown(location, `It depends on whether ${dottedName} can be imported`),
    );
  }
  return createExternal(dottedName, location);
}

function findAbsoluteModule(
  state: InterpreterState,
  dottedName: string,
  location: SyntaxNode,
): Value | undefined {
  if (isLibraryModule(dottedName)) return undefined;
  for (const root of state.importRoots) {
    const file = findModuleFile(state, joinPath(root, dottedName.replaceAll('.', '/')));
    if (file === undefined) continue;
    const module = loadModule(state, file, location, dottedName);
    if (module.kind === 'module') state.modulesByName.set(dottedName, module);
    return module;
  }
  return undefined;
}

function importUnknownStar(
  state: InterpreterState,
  node: ImportFrom,
  location: ImportedName,
  scope: Scope,
): void {
  const name = '.'.repeat(node.level) + node.module;
  scope.starImports = [...(scope.starImports ?? []), name];
  if (isLibraryModule(name) || state.options.isPure(name)) return;
  invalidateDataAttributes(
    state,
    scope,
    state.createFailure(node, `It may be replaced by "from ${name} import ${location.name}"`),
  );
}

function getPublicNames({ attributes }: Scope): string[] {
  const allValue = attributes.get('__all__');
  const items = allValue?.kind === 'list' || allValue?.kind === 'tuple' ? allValue.items : undefined;
  const names = items?.flatMap(({ value }) => (value.kind === 'str' ? value.value : []));
  if (names && names.length === items?.length) return names;
  return [...attributes.keys()].filter((name) => !name.startsWith('_'));
}

function createExternal(name: string, origin: SyntaxNode): Value {
  return { kind: 'external', origin, name };
}

function bindImport(state: InterpreterState, scope: Scope, name: string, value: Value): void {
  state.heap.setAttribute(scope.redirectedNames?.get(name) ?? scope, name, value);
}
