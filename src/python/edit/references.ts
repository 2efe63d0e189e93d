import { getBasename, getDirname } from '../files';
import type { Module, SyntaxNode } from '../syntax/ast';
import { getChildNodes, walkNodes } from '../syntax/walk';
import type { EditBuilder } from './edit-builder';
import { listImports } from './import-index';
import { type Binding, findFreeNames, getScopeBindings } from './names';
import { getStatementAtOffset } from './statements';

/** Finds every node in the edited project that reads or exports the name `id` bound in `module`. */
export function findReferences(
  builder: EditBuilder,
  module: Module,
  { id, scope }: Pick<Binding, 'id' | 'scope'>,
  visited = new Set<string>(),
): SyntaxNode[] {
  if (scope) return findNameReads(getChildNodes(scope), id);
  const { file } = module;
  visited.add(file);
  const name =
    getBasename(file) === '__init__.py' ? getBasename(getDirname(file)) : getBasename(file).slice(0, -3);
  const externalReferences = builder.sources.listPythonFiles().flatMap((other) => {
    const text = visited.has(other) ? undefined : builder.getText(other);
    const mayUse =
      (text?.includes(id) || text?.includes('import *')) &&
      (text?.includes(name) || text?.includes('from .'));
    return mayUse ? findImporterReferences(builder, builder.getModule(other), file, id, visited) : [];
  });
  return [...findNameReads(module.body, id), ...findExports(module, id), ...externalReferences];
}

const readCache = new WeakMap<readonly SyntaxNode[], Map<string, SyntaxNode[]>>();

function findNameReads(nodes: readonly SyntaxNode[], id: string): SyntaxNode[] {
  let reads = readCache.get(nodes);
  if (!reads) {
    reads = new Map();
    for (const name of findFreeNames(nodes)) reads.get(name.id)?.push(name) ?? reads.set(name.id, [name]);
    readCache.set(nodes, reads);
  }
  return reads.get(id) ?? [];
}

function findExports(module: Module, id: string): SyntaxNode[] {
  const lists = (getScopeBindings(module).get('__all__') ?? []).map(({ node }) => node);
  // `__all__ += [...]` reads the name, and binds nothing new.
  const additions = findNameReads(module.body, '__all__').map(
    ({ start }) => getStatementAtOffset(module, start).statement,
  );
  return [...lists, ...additions].filter(({ start, end }) => {
    const code = module.text.slice(start, end);
    return code.includes(`"${id}"`) || code.includes(`'${id}'`);
  });
}

function findImporterReferences(
  builder: EditBuilder,
  importer: Module,
  file: string,
  id: string,
  visited: Set<string>,
): SyntaxNode[] {
  const imports = listImports(builder.sources, importer);
  const references: SyntaxNode[] = [];
  for (const { module, member, local, name } of imports) {
    if (module !== file) continue;
    if (member === '*') references.push(...findReferences(builder, importer, { id }, new Set(visited)));
    // An import that nothing reads still fails once the name is gone.
    if (member === id) references.push(name, ...findNameReads(importer.body, local).slice(1));
  }
  // A package exposes its modules as attributes, so any imported module may reference this one.
  if (imports.some(({ member }) => member === undefined)) {
    walkNodes(importer.body, (node) => {
      if (node.kind === 'attribute' && node.name === id) references.push(node);
    });
  }
  return references;
}
