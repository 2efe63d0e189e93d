/** Generates Python code for a user-supplied value. */

import { truncateToLine } from '../common/truncate-to-line';
import { extractCode, hasUnterminatedString } from '../python/edit/code';
import type { EditBuilder } from '../python/edit/edit-builder';
import { EditRejectedError } from '../python/edit/edit-rejected-error';
import { isBuiltin } from '../python/edit/identifiers';
import { ensureReference, listVisibleImports } from '../python/edit/imports';
import { findParentNode } from '../python/edit/locate';
import { findFreeNames, resolveBinding } from '../python/edit/names';
import { formatStringLiteral, type LiteralStyle } from '../python/edit/string-literal';
import { createReplacement } from '../python/edit/text-edit';
import { getBasename } from '../python/files';
import type { OffsetSpan } from '../python/span';
import { isLibraryModule } from '../python/standard-names';
import type { Expression, Module, Name } from '../python/syntax/ast';
import { CONTAINERS, FIELDS } from '../tree/fields';
import { formatPythonScalar } from '../tree/format';
import type { Scalar } from '../tree/model';
import { findDefinitions } from './definitions';
import { ensureSdkReference } from './sdk-names';
import type { TreeSnapshot } from './snapshot';

/** Generates the code of a value for insertion at `location`. */
export type CodeGenerator = (builder: EditBuilder, location: OffsetSpan) => string;

export function formatLiteral(value: Scalar, style: LiteralStyle): string {
  return typeof value === 'string' ? formatStringLiteral(value, style) : formatPythonScalar(value);
}

interface ParsedExpression {
  module: Module;
  node: Expression;
}

export function parseExpression(snapshot: TreeSnapshot, python: string): ParsedExpression {
  const text = `(${python.trim()}\n)`;
  const module = snapshot.parseModule('<expression>', text);
  const [statement, ...extraStatements] = module.body;
  const group =
    statement?.kind === 'expression' && extraStatements.length === 0 ? statement.value : undefined;
  const node = group?.kind === 'group' && group.end === text.length ? group.value : undefined;
  if (
    !node ||
    module.errors.length > 0 ||
    hasUnterminatedString(text) ||
    ['starred', 'yield', 'walrus', 'await'].includes(node.kind)
  ) {
    throw new EditRejectedError(
      `${truncateToLine(python, 60) || 'Blank text'} is not one Python expression.`,
    );
  }
  return { module, node };
}

/** The value of an expression that is nothing but a literal. */
export function getLiteralValue({ node }: ParsedExpression): Scalar | undefined {
  if (node.kind === 'number' || node.kind === 'constant') return node.value;
  return node.kind === 'string' && node.parts.every((part) => typeof part === 'string')
    ? node.parts.join('')
    : undefined;
}

/** Keeps the expression, but rewrites `agents.` to the file's import style and imports missing names. */
export function createExpressionGenerator(
  snapshot: TreeSnapshot,
  { module, node }: ParsedExpression,
): CodeGenerator {
  return (builder, location) => {
    builder.referenceSites.push(location);
    const edits = findFreeNames([node]).map((name) => {
      const parent = findParentNode(module, name);
      const importedModule =
        listVisibleImports(builder, location).find(({ local }) => local === name.id)?.module ?? 'mistralai';
      if (
        name.id === 'agents' &&
        parent?.kind === 'attribute' &&
        (importedModule.startsWith('mistralai') || /^[A-Z]/.test(parent.name))
      ) {
        return createReplacement(parent, ensureSdkReference(builder, location, parent.name));
      }
      return createReplacement(name, resolveName(snapshot, builder, location, name));
    });
    return extractCode(module, node, edits);
  };
}

const SDK_NAMES = new Set([
  ...Object.values(CONTAINERS),
  ...FIELDS.flatMap(({ type }) => (type.kind === 'object' && type.choices) || []),
]);

function resolveName(
  snapshot: TreeSnapshot,
  builder: EditBuilder,
  location: OffsetSpan,
  { id }: Name,
): string {
  const module = builder.getModule(location.file);
  if (
    resolveBinding(module, id, builder.mapOffset(location)) ||
    isBuiltin(id) ||
    resolveBinding(module, '*', 0)
  )
    return id;
  const { tools, hooks } = findDefinitions(snapshot);
  const [definition, duplicate] = [...tools, ...hooks].filter(({ variable }) => variable === id);
  if (definition && !duplicate)
    return ensureReference(builder, location, { module: definition.file, member: id });
  if (SDK_NAMES.has(id)) return ensureSdkReference(builder, location, id);
  if (id === 'Path') return ensureReference(builder, location, { module: 'pathlib', member: id });
  if (isLibraryModule(id)) return ensureReference(builder, location, { module: id });
  throw new EditRejectedError(`${id} is not defined in ${getBasename(location.file)}.`, location);
}
