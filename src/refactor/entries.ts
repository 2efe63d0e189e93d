/** The source locations at which a parent lists its children. */

import { extractCode, indentCode } from '../python/edit/code';
import type { Snippet } from '../python/edit/comments';
import type { EditBuilder } from '../python/edit/edit-builder';
import { EditRejectedError } from '../python/edit/edit-rejected-error';
import { findNodesAtOffset, findParentNode } from '../python/edit/locate';
import { resolveBinding } from '../python/edit/names';
import { getItemComments, getListElements, insertItem } from '../python/edit/sequence';
import {
  extractSnippet,
  getStatementAtOffset,
  insertStatementAfter,
  insertStatementsBefore,
  removeStatements,
} from '../python/edit/statements';
import { detectCodeStyle } from '../python/edit/style';
import { containsRange } from '../python/edit/text-edit';
import type {
  Call,
  Comprehension,
  DictDisplay,
  DictEntry,
  Display,
  For,
  Module,
  Statement,
  SyntaxNode,
} from '../python/syntax/ast';
import type { ResolvedNode } from '../tree/inherit';
import { getKeywordValue } from '../tree/read/sdk-calls';
import type { SnippetFactory } from './append';
import { findMemberReference, getStringKey } from './other-references';
import { removeMember } from './slots';
import { requireDeclarationCall, type TreeSnapshot } from './snapshot';

export type Loop = Comprehension | For;

export type ChildEntry = { node: SyntaxNode } & (
  | { kind: 'item'; list: Display }
  /** `team.append(node)`. */
  | { kind: 'appended'; statement: Statement; call: Call }
  /** A value of a dict whose values are the list. */
  | { kind: 'keyed'; list: DictDisplay; member: DictEntry }
  /** The data from which a loop makes the child. */
  | { kind: 'row'; list: Display | DictDisplay; loop?: Loop }
);

export function findChildEntry(snapshot: TreeSnapshot, child: ResolvedNode): ChildEntry {
  const { parent } = child;
  if (!parent)
    throw new EditRejectedError(
      'The root agent has no parent. Only a subagent can be moved, copied or deleted.',
      child.node.span,
    );
  requireDeclarationCall(child.node);
  const list = getKeywordValue(requireDeclarationCall(parent.node), 'subagents');
  const items = list && 'items' in list ? list.items : [];
  const index = parent.children.indexOf(child);
  const node = items[index]?.node;
  if (!node)
    throw new EditRejectedError(`The subagents of ${parent.node.name} cannot be read.`, parent.node.span);

  const module = snapshot.getModule(node.file);
  const enclosingNodes = findNodesAtOffset(module, node.start, node.end);
  const sameNodeItems = items.filter((item) => item.node === node);
  const loop = enclosingNodes.findLast(
    (candidate): candidate is Loop => candidate.kind === 'comprehension' || candidate.kind === 'for',
  );
  const container = findParentNode(module, node);
  const parentInLoop = loop && containsRange(loop, parent.node.span) && parent.node.span.file === loop.file;
  if (sameNodeItems.length > 1 || (loop && !parentInLoop) || container?.kind === 'comprehension') {
    const rows = loop && findLoopRows(module, loop);
    const row =
      rows?.items.length === sameNodeItems.length
        ? rows.items[items.slice(0, index).filter((item) => item.node === node).length]
        : undefined;
    if (loop && rows && row) return { kind: 'row', node: row, list: rows, loop };
    const namedRow = loop && findRowByName(snapshot, child, sameNodeItems.length);
    if (loop && namedRow) return { kind: 'row', ...namedRow, loop };
    throw createLoopRejection(child, node);
  }
  const member = node.kind === 'entry' ? node : container;
  const dict = member?.kind === 'entry' ? findParentNode(module, member) : undefined;
  if (member?.kind === 'entry' && dict?.kind === 'dict')
    return { kind: 'keyed', node: member.value, list: dict, member };
  if (container?.kind === 'list' || container?.kind === 'tuple')
    return { kind: 'item', node, list: container };
  const { statement } = getStatementAtOffset(module, node.start);
  const call = statement.kind === 'expression' ? statement.value : undefined;
  if (call?.kind === 'call' && call.callee.kind === 'attribute' && call.callee.name === 'append') {
    return { kind: 'appended', node, statement, call };
  }
  throw new EditRejectedError(`${child.node.name} is not written as one item of a list.`, node);
}

const createLoopRejection = ({ node }: ResolvedNode, location: SyntaxNode) =>
  new EditRejectedError(
    `A loop creates ${node.name}, so it has no declaration to move, copy or delete. Edit the loop manually.`,
    location,
  );

/** Like `findChildEntry`, but rejects a loop's data row, which cannot be moved to another list. */
export function findMovableEntry(snapshot: TreeSnapshot, child: ResolvedNode): ChildEntry {
  const entry = findChildEntry(snapshot, child);
  if (entry.kind === 'row') throw createLoopRejection(child, entry.node);
  return entry;
}

function findLoopRows(module: Module, loop: Loop): Display | undefined {
  const iterable = loop.kind === 'for' ? loop.iterable : loop.clauses[0]?.value;
  const definition =
    iterable?.kind === 'name' ? resolveBinding(module, iterable.id, iterable.start)?.node : undefined;
  const rows = definition?.kind === 'assignment' ? definition.value : iterable;
  return rows?.kind === 'list' || rows?.kind === 'tuple' ? rows : undefined;
}

/** Finds the row that contains the child's name, in any file, in a literal with exactly `count` rows. */
function findRowByName(snapshot: TreeSnapshot, child: ResolvedNode, count: number) {
  const origin = getKeywordValue(requireDeclarationCall(child.node), 'name')?.origin;
  const enclosingNodes =
    origin?.kind === 'string'
      ? findNodesAtOffset(snapshot.getModule(origin.file), origin.start, origin.end)
      : [];
  const index = enclosingNodes.findIndex(
    ({ kind }) => kind === 'list' || kind === 'tuple' || kind === 'dict',
  );
  const [list, node] = [
    enclosingNodes[index] as Display | DictDisplay | undefined,
    enclosingNodes[index + 1],
  ];
  return list && node && getListElements(list).length === count ? { list, node } : undefined;
}

/** The expression that makes the child: its declaration, or the call of a factory. */
export function findCreatorExpression({ node }: ResolvedNode, entry: ChildEntry): SyntaxNode {
  const call = requireDeclarationCall(node);
  let creator = call.origin;
  for (let caller = call.caller; caller; caller = caller.outer) {
    const { origin } = caller.function;
    if (origin.file === entry.node.file && containsRange(origin, entry.node)) break;
    creator = caller.call;
  }
  return creator;
}

export function getEntryComments(module: Module, entry: ChildEntry): Omit<Snippet, 'code'> {
  if (entry.kind === 'appended')
    return extractSnippet(module, getStatementAtOffset(module, entry.statement.start));
  return getItemComments(
    module,
    entry.list,
    getListElements(entry.list).findIndex((member) => containsRange(member, entry.node)),
  );
}

/** Removes the entry from its list. Rejects the edit if other code looks it up by key. */
export function detachEntry(
  snapshot: TreeSnapshot,
  builder: EditBuilder,
  entry: ChildEntry,
  isMove = false,
): void {
  const member = getEntryElement(entry);
  const key = member.kind === 'entry' ? getStringKey(member.key) : undefined;
  const reader = key === undefined ? undefined : findMemberReference(snapshot, member, key, member);
  if (reader)
    throw new EditRejectedError(
      `Other code looks up "${key}", which this edit would remove. Change that code first.`,
      reader,
    );
  removeEntry(builder, entry, isMove);
}

const getEntryElement = (entry: ChildEntry) => (entry.kind === 'keyed' ? entry.member : entry.node);

export function removeEntry(builder: EditBuilder, entry: ChildEntry, isMove = false): void {
  if (entry.kind !== 'appended') {
    removeMember(builder, getEntryElement(entry), isMove);
    return;
  }
  builder.editNode(entry.statement, (module, current) =>
    removeStatements(module, [getStatementAtOffset(module, current.start)], isMove),
  );
}

export function insertAdjacentEntry(
  builder: EditBuilder,
  entry: ChildEntry,
  side: 'before' | 'after',
  item: SnippetFactory,
): void {
  if (entry.kind === 'keyed')
    throw new EditRejectedError(
      'Cannot insert next to a subagent in a dict: the new entry needs a key. Add it manually.',
      entry.node,
    );
  const snippet = item(builder, entry.node);
  if (entry.kind !== 'appended') {
    const start = builder.mapOffset(entry.node);
    builder.editNode(entry.list, (module, list) => {
      const index = getListElements(list).findIndex((other) => other.start === start);
      return insertItem(module, list, side === 'after' ? index + 1 : index, snippet);
    });
    return;
  }
  const original = builder.getOriginalModule(entry.node.file);
  const { indent } = detectCodeStyle(original);
  const argument = snippet.code.includes('\n')
    ? `\n${indent}${indentCode(snippet.code, indent)}\n`
    : snippet.code;
  const appendStatement = { ...snippet, code: `${extractCode(original, entry.call.callee)}(${argument})` };
  builder.editNode(entry.statement, (module, current) => {
    const anchor = getStatementAtOffset(module, current.start);
    return [
      side === 'after'
        ? insertStatementAfter(module, anchor, appendStatement)
        : insertStatementsBefore(module, anchor, [appendStatement]),
    ];
  });
}
