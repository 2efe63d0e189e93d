import { getBasename } from '../files';
import type { OffsetSpan } from '../span';
import type { Module, Name, SyntaxNode } from '../syntax/ast';
import { extractCode } from './code';
import type { EditBuilder } from './edit-builder';
import { catchRejection, EditRejectedError } from './edit-rejected-error';
import { isNameInUse } from './identifiers';
import { listImports } from './import-index';
import { addImport, ensureReference, type ImportTarget, listVisibleImports } from './imports';
import { type Binding, findFreeNames, getAssignedName, resolveBinding } from './names';
import { findReferences } from './references';
import {
  extractSnippet,
  findEnclosingStatements,
  getStatementAtOffset,
  insertStatementsBefore,
} from './statements';
import { containsRange, createReplacement } from './text-edit';

/**
 * Returns the code of `node` for use at `destination`, and imports the names that it references. With
 * `isMove`, a definition that only `node` uses may be moved with it.
 */
export function relocateExpression(
  builder: EditBuilder,
  node: SyntaxNode,
  destination: OffsetSpan,
  isMove = false,
): string {
  return rewriteReferences({ builder, destination, movedNodes: isMove ? [node] : [] }, node);
}

interface RelocationContext {
  builder: EditBuilder;
  destination: OffsetSpan;
  movedNodes: SyntaxNode[];
}

function rewriteReferences(context: RelocationContext, node: SyntaxNode): string {
  const sourceModule = context.builder.getOriginalModule(node.file);
  context.builder.referenceSites.push(context.destination);
  const references = new Map<string, string>();
  const edits = findFreeNames([node]).map((name) => {
    const reference = references.get(name.id) ?? resolveReference(context, sourceModule, name);
    references.set(name.id, reference);
    return createReplacement(name, reference);
  });
  return extractCode(sourceModule, node, edits);
}

function resolveReference(context: RelocationContext, sourceModule: Module, name: Name): string {
  const { builder, destination } = context;
  const binding = resolveBinding(sourceModule, name.id, name.start);
  if (!binding || context.movedNodes.includes(binding.node)) return name.id;
  const destinationBinding =
    sourceModule.file === destination.file
      ? resolveBinding(sourceModule, name.id, destination.start)
      : undefined;
  if (destinationBinding && destinationBinding.scope === binding.scope) return name.id;
  if (binding.node.kind === 'import' || binding.node.kind === 'from')
    return copyImport(context, sourceModule, binding);

  const imported =
    binding.scope || sourceModule.file === destination.file
      ? new EditRejectedError(
          `${name.id} is not in scope at the destination. Move its definition manually.`,
          name,
        )
      : catchRejection(() =>
          ensureReference(builder, destination, { module: sourceModule.file, member: name.id }),
        );
  if (!(imported instanceof EditRejectedError)) return imported;
  if (!isOnlyUsedByMovedNodes(context, sourceModule, binding))
    throw new EditRejectedError(imported.message, name);
  moveDefinition(context, sourceModule, binding);
  return name.id;
}

function copyImport(
  { builder, destination }: RelocationContext,
  sourceModule: Module,
  { id, node }: Binding,
): string {
  const imports = listImports(builder.sources, sourceModule);
  const matchingImport = imports.find(({ local, statement }) => local === id && statement === node);
  if (matchingImport) return importFromSource(builder, destination, matchingImport, id);
  // `import a.b` binds `a`, and there may be several of them.
  for (const { local, module } of imports.filter((other) => other.local.startsWith(`${id}.`))) {
    if (!listVisibleImports(builder, destination).some((other) => other.local === local))
      addImport(builder, destination.file, `import ${local}`, module);
  }
  return id;
}

/**
 * A module cannot import from the package that re-exports it, so the import is followed to the defining
 * module.
 */
function importFromSource(
  builder: EditBuilder,
  destination: OffsetSpan,
  target: ImportTarget,
  alias: string,
  visited = new Set<string>(),
): string {
  const reference = catchRejection(() => ensureReference(builder, destination, target, alias));
  if (!(reference instanceof EditRejectedError)) return reference;
  const imports = visited.has(target.module)
    ? []
    : listImports(builder.sources, builder.getOriginalModule(target.module));
  const source = imports.find(({ local }) => local === target.member);
  if (!source) throw reference;
  return importFromSource(builder, destination, source, source.member ?? alias, visited.add(target.module));
}

function isOnlyUsedByMovedNodes(
  { builder, movedNodes }: RelocationContext,
  sourceModule: Module,
  binding: Binding,
): boolean {
  const { node } = binding;
  if (node.kind !== 'def' && node.kind !== 'class' && !getAssignedName(node)) return false;
  return findReferences(builder, sourceModule, binding).every((use) =>
    [node, ...movedNodes].some((movedNode) => movedNode.file === use.file && containsRange(movedNode, use)),
  );
}

function moveDefinition(
  context: RelocationContext,
  sourceModule: Module,
  { id, node, scope }: Binding,
): void {
  const { builder, destination, movedNodes } = context;
  if (
    sourceModule.file !== destination.file &&
    isNameInUse(builder.getModule(destination.file), id, builder.mapOffset(destination))
  ) {
    throw new EditRejectedError(
      `${getBasename(destination.file)} already defines ${id}. Rename one of the definitions.`,
      node,
    );
  }
  movedNodes.push(node);
  const snippet = {
    ...extractSnippet(sourceModule, getStatementAtOffset(sourceModule, node.start)),
    code: rewriteReferences(context, node),
  };
  const module = builder.getModule(destination.file);
  const anchor = findEnclosingStatements(module, builder.mapOffset(destination)).at(
    scope || node.kind === 'assignment' ? -1 : 0,
  );
  if (anchor) builder.applyEdits(destination.file, [insertStatementsBefore(module, anchor, [snippet])]);
  builder.removalCandidates.push(node);
}
