/** Adding to, removing from and clearing an agent's tools, hooks, connectors, MCP servers and skills. */

import { truncateToLine } from '../common/truncate-to-line';
import { findComments, formatBracketedList } from '../python/edit/code';
import type { EditBuilder } from '../python/edit/edit-builder';
import { EditRejectedError } from '../python/edit/edit-rejected-error';
import { generateUniqueName, toSnakeCase } from '../python/edit/identifiers';
import { ensureReference } from '../python/edit/imports';
import { relocateExpression } from '../python/edit/relocate-expression';
import { removeAllItems } from '../python/edit/sequence';
import { findEnclosingStatements, insertStatementsBefore } from '../python/edit/statements';
import { detectCodeStyle } from '../python/edit/style';
import type { OffsetSpan } from '../python/span';
import type { Expression, SyntaxNode } from '../python/syntax/ast';
import type { ListItem } from '../tree/edit-intent';
import { FIELD, type FieldId } from '../tree/fields';
import type { ResolvedNode } from '../tree/inherit';
import { getDeclaredValue } from '../tree/inherit-fields';
import type { TreeValue } from '../tree/model';
import { getItemSource } from '../tree/read/declarations';
import { getListItems } from '../tree/values';
import { getAppendStrategies, getFieldBrackets } from './append';
import { findFieldArgument, getFieldSlots } from './field-slots';
import { createItemGenerator } from './item-code';
import type { EditOperation, EditStrategy } from './operation';
import { findOtherReference } from './other-references';
import { createFieldOperation, getWriteStrategies } from './set-field';
import { removeMember, replaceCode } from './slots';
import type { TreeSnapshot } from './snapshot';
import { type ExpectedValue, getItemFingerprint, getValueFingerprint } from './tree-signature';
import type { CodeGenerator } from './value-code';

/** Whether the agent inherits items that declaring its own list would replace. */
export function inheritsItems({ node, fields }: ResolvedNode, field: FieldId): boolean {
  const { state, value } = fields[field];
  return (
    state === 'inherited' &&
    !getDeclaredValue(node, field) &&
    (value.kind !== 'list' || value.items.length > 0)
  );
}

/** Returns the node that defines `field` for `agent`, and the argument that defines it. */
export function findDefiningArgument(snapshot: TreeSnapshot, agent: ResolvedNode, field: FieldId) {
  const { node } = snapshot.getAgent(
    getDeclaredValue(agent.node, field) ? agent.path : (agent.fields[field].from ?? agent.path),
  );
  const argument = findFieldArgument(snapshot, node, field);
  const member = argument?.node;
  if (!argument || (member?.kind !== 'argument' && member?.kind !== 'entry')) {
    throw new EditRejectedError(`${agent.node.name} gets no ${field} that can be read.`, node.span);
  }
  return { node, passed: argument, expression: member.value, value: getDeclaredValue(node, field) };
}

/**
 * Expects exactly one more item than `before`, at any index. Only a user-supplied expression may be unknown.
 */
function expectOneMoreItem(before: TreeValue | undefined, { kind }: ListItem): ExpectedValue {
  return (after) => {
    if (before?.kind === 'unknown' || after?.kind === 'unknown') return after !== undefined;
    const [old, current] = [
      getListItems(before).map(getItemFingerprint),
      getListItems(after).map(getItemFingerprint),
    ];
    return current.some(
      (added, index) =>
        (added !== '?' || kind === 'python') && String(current.toSpliced(index, 1)) === String(old),
    );
  };
}

export function addItem(
  snapshot: TreeSnapshot,
  path: string,
  field: FieldId,
  item: ListItem,
  keepInherited?: boolean,
): EditOperation {
  const agent = snapshot.getAgent(path);
  if (keepInherited && inheritsItems(agent, field)) return addToInherited(snapshot, agent, field, item);
  const code = createItemGenerator(snapshot, field, item);
  const declaredValue = getDeclaredValue(agent.node, field);
  if (item.kind === 'mcp' && getListItems(declaredValue).some(({ name }) => name === item.name)) {
    throw new EditRejectedError(
      `${agent.node.name} already has an MCP server called ${truncateToLine(item.name, 40)}.`,
    );
  }
  return createFieldOperation(
    path,
    field,
    expectOneMoreItem(declaredValue, item),
    getAppendStrategies(snapshot, path, field, (builder, location) => ({ code: code(builder, location) })),
  );
}

/**
 * Extracts the parent's list to a variable if needed and unpacks it in the child's, so that both stay in
 * sync.
 */
function addToInherited(
  snapshot: TreeSnapshot,
  agent: ResolvedNode,
  field: FieldId,
  added: ListItem,
): EditOperation {
  const item = createItemGenerator(snapshot, field, added);
  const { node: parent, expression, value } = findDefiningArgument(snapshot, agent, field);
  const { open, close, unpack } = getFieldBrackets(field);
  const constant = toSnakeCase(
    `${parent.kind === 'agent' ? 'shared' : parent.name} ${field}`,
    'agent',
  ).toUpperCase();
  const referenceGenerators: CodeGenerator[] =
    expression.kind === 'name' || expression.kind === 'attribute'
      ? [(builder, location) => relocateExpression(builder, expression, location)]
      : [
          (builder, location) => extractVariable(builder, expression, constant, expression, location),
          // The parent's file usually imports the child's, in which case the child's file must define the
          // list.
          (builder, location) => extractVariable(builder, expression, constant, location, location),
        ];
  const strategies = referenceGenerators.flatMap((generateReference) =>
    getWriteStrategies(snapshot, agent.path, field, (builder, location) =>
      formatBracketedList(
        open,
        [unpack + generateReference(builder, location), item(builder, location)],
        close,
        detectCodeStyle(builder.getOriginalModule(location.file)),
      ),
    ),
  );
  return createFieldOperation(agent.path, field, expectOneMoreItem(value, added), strategies);
}

/**
 * Extracts `expression` to a variable in the file of `definitionSite`. Returns its reference at
 * `referenceSite`.
 */
function extractVariable(
  builder: EditBuilder,
  expression: Expression,
  preferredName: string,
  definitionSite: OffsetSpan,
  referenceSite: OffsetSpan,
): string {
  const earliest =
    [expression, referenceSite]
      .filter(({ file }) => file === definitionSite.file)
      .sort((a, b) => a.start - b.start)[0] ?? definitionSite;
  const code = relocateExpression(builder, expression, earliest, true);
  const module = builder.getModule(definitionSite.file);
  const offset = builder.mapOffset(earliest);
  const name = generateUniqueName(module, preferredName, offset);
  const enclosing = findEnclosingStatements(module, offset);
  const containsBoth = ({ statement }: (typeof enclosing)[number]) =>
    [expression, referenceSite].every(
      (use) =>
        use.file === definitionSite.file &&
        statement.start <= builder.mapOffset(use) &&
        builder.mapOffset(use) < statement.end,
    );
  const anchor = enclosing.find((candidate) => !containsBoth(candidate)) ?? enclosing.at(-1);
  if (anchor)
    builder.applyEdits(definitionSite.file, [
      insertStatementsBefore(module, anchor, [{ code: `${name} = ${code}` }]),
    ]);
  const importTarget = { module: definitionSite.file, member: name };
  replaceCode(builder, expression, ensureReference(builder, expression, importTarget));
  return ensureReference(builder, referenceSite, importTarget);
}

export function removeItemByName(
  snapshot: TreeSnapshot,
  path: string,
  field: FieldId,
  name: string,
  index?: number,
): EditOperation {
  const agent = snapshot.getAgent(path);
  const { node: definingNode, passed: argument, value } = findDefiningArgument(snapshot, agent, field);
  const items = getListItems(value);
  const position =
    index !== undefined && items[index]?.name === name
      ? index
      : items.findIndex((item) => item.name === name);
  const item = items[position];
  if (!item)
    throw new EditRejectedError(
      `${truncateToLine(name, 40)} is not among the ${field} that ${definingNode.name} lists.`,
      argument.node,
    );

  const list = argument.value;
  const members = list.kind === 'dict' ? [...list.entries.values()] : 'items' in list ? list.items : [];
  const memberAtIndex = members[position];
  const member =
    memberAtIndex?.value === getItemSource(item)
      ? memberAtIndex
      : members.find((other) => other.value === getItemSource(item));
  if (!member)
    throw new EditRejectedError(
      `${truncateToLine(name, 40)} is not written as one item of a list.`,
      argument.node,
    );
  const rest: SyntaxNode[] = members.filter((other) => other !== member).map(({ node }) => node);
  const { open, close } = getFieldBrackets(field);
  const rewriteStrategies = getWriteStrategies(snapshot, path, field, (builder, location) =>
    formatBracketedList(
      open,
      rest.map((node) => relocateExpression(builder, node, location)),
      close,
      detectCodeStyle(builder.getOriginalModule(location.file)),
    ),
  );
  const removalStrategy: EditStrategy = {
    write: (builder) => removeMember(builder, member.node),
    otherReference: findOtherReference(snapshot, list.origin, argument.node),
  };
  const expected = getValueFingerprint({ kind: 'list', items: items.toSpliced(position, 1) });
  return createFieldOperation(
    path,
    field,
    expected,
    definingNode === agent.node ? [removalStrategy, ...rewriteStrategies] : rewriteStrategies,
  );
}

export function clearField(snapshot: TreeSnapshot, path: string, field: FieldId): EditOperation {
  const { type } = FIELD[field];
  if (type.kind !== 'list')
    throw new EditRejectedError(`Only a list can be cleared. Reset ${field} to inherit it.`);
  const strategies = getFieldSlots(snapshot, snapshot.getAgent(path).node, field).map(
    ({ expression, write }): EditStrategy => ({
      write(builder) {
        const hasComments =
          expression &&
          findComments(
            builder.getOriginalModule(expression.file).text.slice(expression.start, expression.end),
          ).length > 0;
        if (hasComments && (expression.kind === 'list' || expression.kind === 'dict'))
          builder.editNode(expression, removeAllItems);
        else write(builder, type.empty);
      },
    }),
  );
  return createFieldOperation(
    path,
    field,
    (value) => value?.kind === 'list' && value.items.length === 0,
    strategies,
  );
}
