/** Finds other references to the code that an edit would change. */
import { EditBuilder } from '../python/edit/edit-builder';
import { findNodesAtOffset, findParentNode } from '../python/edit/locate';
import { getAssignedName, resolveBinding } from '../python/edit/names';
import { findReferences } from '../python/edit/references';
import { getStatementAtOffset } from '../python/edit/statements';
import { containsRange } from '../python/edit/text-edit';
import type { OffsetSpan } from '../python/span';
import type { SyntaxNode } from '../python/syntax/ast';
import { walkNodes } from '../python/syntax/walk';
import type { TreeSnapshot } from './snapshot';

const isOutside = (use: OffsetSpan, reader: OffsetSpan) =>
  use.file !== reader.file || use.end <= reader.start || use.start >= reader.end;

export const getStringKey = (node: SyntaxNode | undefined) =>
  node?.kind === 'string' && node.parts.every((part) => typeof part === 'string')
    ? node.parts.join('')
    : undefined;

/** The name in `x.name`, `x["name"]` or `x.get("name")`. */
function getAccessedMember(node: SyntaxNode): string | undefined {
  if (node.kind === 'attribute') return node.name;
  if (node.kind === 'subscript') return getStringKey(node.index);
  const isGet = node.kind === 'call' && node.callee.kind === 'attribute' && node.callee.name === 'get';
  return isGet ? getStringKey(node.args[0]?.value) : undefined;
}

/**
 * Finds an access to member `name` outside `excludedSpan`, in the tree's files or in files that reference the
 * definition around `container`. It matches by name only, so false positives are possible.
 */
export function findMemberReference(
  snapshot: TreeSnapshot,
  container: OffsetSpan,
  name: string,
  excludedSpan: OffsetSpan,
): OffsetSpan | undefined {
  const module = snapshot.getModule(container.file);
  const topLevelStatement = module.body.find((statement) => containsRange(statement, container));
  const definedName =
    topLevelStatement &&
    (topLevelStatement.kind === 'class' ? topLevelStatement.name : getAssignedName(topLevelStatement));
  const binding =
    topLevelStatement && definedName && resolveBinding(module, definedName.id, topLevelStatement.end);
  const referencingFiles = binding
    ? findReferences(new EditBuilder(snapshot), module, binding).map(({ file }) => file)
    : [];
  let reference: OffsetSpan | undefined;
  for (const file of new Set([...snapshot.tree.files, ...referencingFiles])) {
    if (reference || !file.endsWith('.py') || !snapshot.read(file)?.includes(name)) continue;
    walkNodes(snapshot.getModule(file).body, (node) => {
      if (getAccessedMember(node) === name && isOutside(node, excludedSpan)) reference ??= node;
      return !reference;
    });
  }
  return reference;
}

/** Finds a reference, other than `reader`, to the constant, setting or entry whose value is `origin`. */
export function findOtherReference(
  snapshot: TreeSnapshot,
  origin: SyntaxNode,
  reader: SyntaxNode,
): OffsetSpan | undefined {
  const module = snapshot.getModule(origin.file);
  const member = (reader.kind === 'argument' || reader.kind === 'entry') && getAccessedMember(reader.value);
  const container = findParentNode(module, origin);
  // A row of a list belongs to its agent, even if other code iterates over the rows.
  const isInRow = findNodesAtOffset(module, origin.start).some(
    (node) => node !== origin && node.kind === 'list',
  );
  const isMember =
    container?.kind === 'entry' || container?.kind === 'argument' || isClassAttribute(snapshot, origin);
  if (member && isMember && !isInRow) return findMemberReference(snapshot, origin, member, reader);

  const { statement } = getStatementAtOffset(module, origin.start);
  let value = statement.kind === 'assignment' ? statement.value : undefined;
  while (value?.kind === 'group') value = value.value;
  const name =
    value?.start === origin.start && value.end === origin.end ? getAssignedName(statement) : undefined;
  const binding = name && resolveBinding(module, name.id, statement.end);
  const uses = binding ? findReferences(new EditBuilder(snapshot), module, binding) : [];
  return uses.length < 2 ? undefined : uses.find((use) => isOutside(use, reader));
}

function findEnclosingClass(snapshot: TreeSnapshot, { file, start }: OffsetSpan) {
  const scope = findNodesAtOffset(snapshot.getModule(file), start).findLast(
    ({ kind }) => kind === 'class' || kind === 'def',
  );
  return scope?.kind === 'class' ? scope : undefined;
}

const isClassAttribute = (snapshot: TreeSnapshot, origin: OffsetSpan) =>
  findEnclosingClass(snapshot, origin) !== undefined;

/** An enum member's value is never edited: setting a field must not redefine the member. */
export function isEnumValue(snapshot: TreeSnapshot, origin: OffsetSpan): boolean {
  const type = findEnclosingClass(snapshot, origin);
  const header = type && snapshot.getModule(origin.file).text.slice(type.name.end, type.body[0]?.start);
  return /Enum\b/.test(header ?? '');
}
