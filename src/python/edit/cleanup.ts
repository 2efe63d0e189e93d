/**
 * Final pass of an edit: removes code that became unused, and hoists definitions above their new references.
 */
import type { Module, Name, Statement, SyntaxNode } from '../syntax/ast';
import { walkNodes } from '../syntax/walk';
import type { EditBuilder } from './edit-builder';
import { catchRejection, EditRejectedError } from './edit-rejected-error';
import { isBuiltin } from './identifiers';
import { listImports } from './import-index';
import {
  findFreeNames,
  getAssignedName,
  getScopeBindings,
  getVisibleScopes,
  resolveBinding,
  resolveFunction,
} from './names';
import { findReferences } from './references';
import { removeItem } from './sequence';
import {
  type BlockStatement,
  extractSnippet,
  findEnclosingStatements,
  getStatementAtOffset,
  insertStatementsBefore,
  removeStatements,
} from './statements';
import { containsRange } from './text-edit';

export function cleanUpEdit(builder: EditBuilder): void {
  // Repeat to a fixed point: removing a definition can make an import unused, and the reverse.
  while (removeUnusedDefinitions(builder) || removeUnusedImport(builder));
  for (const use of new Set(builder.referenceSites))
    hoistDefinitions(builder, use.file, builder.mapOffset(use));
}

function removeUnusedDefinitions(builder: EditBuilder): boolean {
  let removed = false;
  for (const file of new Set(builder.removalCandidates.map((node) => node.file))) {
    const module = builder.getModule(file);
    const candidates = builder.removalCandidates.flatMap(
      (node) => (node.file === file && builder.findCurrentNode(node)) || [],
    );
    const unused = [...new Set(candidates)].filter((node) => {
      const name = node.kind === 'def' || node.kind === 'class' ? node.name : getAssignedName(node);
      const binding = name && resolveBinding(module, name.id, node.start);
      return (
        binding &&
        findReferences(builder, module, binding).every((use) => use.file === file && containsRange(node, use))
      );
    });
    if (unused.length > 0) removed = tryRemoveStatements(builder, module, unused) || removed;
  }
  return removed;
}

function removeUnusedImport(builder: EditBuilder): boolean {
  for (const [file, removed] of builder.removedText) {
    if (!file.endsWith('.py')) continue;
    const words = new Set(removed.match(/[\p{XID_Continue}]+/gu));
    const original = builder.getOriginalModule(file);
    if (![...words].some((word) => isImported(original, word))) continue;
    const module = builder.getModule(file);
    for (const { statement, name, local } of listImports(builder.sources, module)) {
      const id = local.replace(/\..*/, '');
      if (
        !words.has(id) ||
        !module.body.includes(statement) ||
        findReferences(builder, module, { id }).length > 0
      )
        continue;
      if (!findFreeNames(original.body).some((read) => read.id === id)) continue;
      if (statement.names.length === 1 && tryRemoveStatements(builder, module, [statement])) return true;
      if (statement.names.length === 1 || statement.kind !== 'from') continue;
      builder.applyEdits(file, removeItem(module, statement, statement.names.indexOf(name)));
      return true;
    }
  }
  return false;
}

const isImported = (module: Module, id: string) =>
  getScopeBindings(module)
    .get(id)
    ?.some(({ node }) => node.kind === 'import' || node.kind === 'from');

/** Unused code is harmless, so it is kept if its removal is rejected. */
function tryRemoveStatements(
  builder: EditBuilder,
  module: Module,
  statements: readonly SyntaxNode[],
): boolean {
  const located = statements.map(({ start }) => getStatementAtOffset(module, start));
  const edits = catchRejection(() => removeStatements(module, located));
  if (edits instanceof EditRejectedError) return false;
  builder.applyEdits(module.file, edits);
  return true;
}

function hoistDefinitions(builder: EditBuilder, file: string, offset: number): void {
  const module = builder.getModule(file);
  const enclosing = findEnclosingStatements(module, offset);
  const [outermost] = enclosing;
  const factoryName = outermost?.statement.kind === 'def' ? outermost.statement.name : undefined;
  // The globals that a function reads are needed by the time it is first called.
  const firstCall =
    factoryName &&
    module.body.find((statement) => findCalledNames(statement).some(({ id }) => id === factoryName.id));
  const anchors = [
    ...enclosing.reverse(),
    ...(firstCall ? [{ statement: firstCall, block: module.body }] : []),
  ];
  for (const anchor of anchors) {
    const definitions = findDefinitionsToHoist(module, anchor).map((statement) => ({
      statement,
      block: anchor.block,
    }));
    if (definitions.length === 0) continue;
    const snippets = definitions.map((located) => extractSnippet(module, located));
    builder.applyEdits(file, [
      insertStatementsBefore(module, anchor, snippets),
      ...removeStatements(module, definitions, true),
    ]);
    return;
  }
}

/** Returns the later statements of the anchor's block that the anchor depends on, in source order. */
function findDefinitionsToHoist(module: Module, { statement: anchor, block }: BlockStatement): Statement[] {
  const [scope = module] = getVisibleScopes(module, anchor.start);
  const dependencies = new Set([anchor]);
  for (const statement of dependencies) {
    const called = findCalledNames(statement).flatMap((name) => resolveFunction(module, name) ?? []);
    for (const { id } of [...findFreeNames([statement], true), ...findFreeNames(called)]) {
      const first = getScopeBindings(scope).get(id)?.[0]?.node;
      const definingStatement =
        first && first.start >= anchor.end && block.find((other) => containsRange(other, first));
      if (definingStatement) dependencies.add(definingStatement);
    }
  }
  const anchorName = getAssignedName(anchor)?.id;
  const isFirstBinding =
    anchorName && !isBuiltin(anchorName) && getScopeBindings(scope).get(anchorName)?.[0]?.node === anchor;
  if (isFirstBinding && findFreeNames([...dependencies], true).some(({ id }) => id === anchorName)) {
    throw new EditRejectedError(`${anchorName} would be used before it is defined.`);
  }
  return block.filter((statement) => statement !== anchor && dependencies.has(statement));
}

function findCalledNames(statement: Statement): Name[] {
  const names: Name[] = [];
  walkNodes([statement], (node) => {
    if (node.kind === 'call' && node.callee.kind === 'name') names.push(node.callee);
    return node.kind !== 'def';
  });
  return names;
}
