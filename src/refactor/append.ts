/** Adding one item at the end of an agent's own list or dict. */
import { formatBracketedList, indentCode } from '../python/edit/code';
import type { Snippet } from '../python/edit/comments';
import type { EditBuilder } from '../python/edit/edit-builder';
import { getLineIndent } from '../python/edit/lines';
import { getListElements, insertItem } from '../python/edit/sequence';
import { detectCodeStyle } from '../python/edit/style';
import { createInsertion } from '../python/edit/text-edit';
import type { OffsetSpan } from '../python/span';
import type { DictDisplay, Display, Expression, SyntaxNode } from '../python/syntax/ast';
import type { Value } from '../python/values';
import type { FieldId } from '../tree/fields';
import { findFieldArgument, getFieldSlots } from './field-slots';
import type { EditStrategy } from './operation';
import { findOtherReference } from './other-references';
import type { ValueSlot } from './slots';
import type { TreeSnapshot } from './snapshot';

/** Generates the code of an item for insertion at `location`. */
export type SnippetFactory = (builder: EditBuilder, location: OffsetSpan) => Snippet;

export const getFieldBrackets = (field: FieldId) =>
  field === 'mcps'
    ? ({ open: '{', close: '}', unpack: '**' } as const)
    : ({ open: '[', close: ']', unpack: '*' } as const);

/** Returns the literal that ends a list expression: the expression itself, or its last `+` operand. */
function findLastDisplay(node: SyntaxNode | undefined): Display | DictDisplay | undefined {
  if (node?.kind === 'group') return findLastDisplay(node.value);
  if (node?.kind === 'binary') return findLastDisplay(node.right);
  return node?.kind === 'list' || node?.kind === 'tuple' || node?.kind === 'dict' ? node : undefined;
}

export function getAppendStrategies(
  snapshot: TreeSnapshot,
  path: string,
  field: FieldId,
  createItem: SnippetFactory,
): EditStrategy[] {
  const { node } = snapshot.getAgent(path);
  const slots = getFieldSlots(snapshot, node, field);
  const argument = findFieldArgument(snapshot, node, field);
  const createInsertStrategy = (list: Display | DictDisplay): EditStrategy => ({
    write(builder) {
      const snippet = createItem(builder, list);
      builder.editNode(list, (module, current) =>
        insertItem(module, current, getListElements(current).length, snippet),
      );
    },
  });
  const origin = findLastDisplay(argument?.value.origin);
  const slotStrategies = slots.flatMap((slot): EditStrategy[] => {
    const list = findLastDisplay(slot.expression);
    if (list) return list === origin ? [] : [createInsertStrategy(list)];
    return [
      {
        write: (builder) =>
          extendSlot(builder, slot, field, createItem(builder, slot.location), argument?.value),
      },
    ];
  });
  if (!origin || !argument) return slotStrategies;
  const otherReference =
    field === 'subagents' ? undefined : findOtherReference(snapshot, origin, argument.node);
  return [{ ...createInsertStrategy(origin), otherReference }, ...slotStrategies];
}

const HIGH_PRECEDENCE_KINDS = [
  'name',
  'attribute',
  'subscript',
  'call',
  'group',
  'binary',
  'tuple',
  'comprehension',
];

function extendSlot(
  builder: EditBuilder,
  slot: ValueSlot,
  field: FieldId,
  snippet: Snippet,
  items: Value | undefined,
): void {
  const { open, close, unpack } = getFieldBrackets(field);
  const style = detectCodeStyle(builder.getOriginalModule(slot.location.file));
  const { above = [], trailing } = snippet;
  const formatList = (...existingItems: string[]) => {
    const allItems = [...existingItems, [...above, snippet.code].join('\n')];
    if (!trailing) return formatBracketedList(open, allItems, close, style);
    return `${formatBracketedList(open, allItems, close, style, true).slice(0, -2)}${trailing}\n${close}`;
  };
  if (!items || !slot.expression) {
    slot.write(
      builder,
      items && slot.getImplicitCode ? formatList(unpack + slot.getImplicitCode(builder)) : formatList(),
    );
    return;
  }
  // Insert around the existing expression, because the same edit may change code inside it.
  builder.editNode<Expression>(slot.expression, ({ text }, current) => {
    const indent = getLineIndent(text, current.start);
    if (items.kind === 'list' && (current.kind === 'comprehension' || current.kind === 'binary')) {
      return [createInsertion(current.end, ` + ${indentCode(formatList(), indent)}`)];
    }
    const [before, after] = HIGH_PRECEDENCE_KINDS.includes(current.kind) ? ['', ''] : ['(', ')'];
    const [head = '', tail = ''] = indentCode(formatList(`${unpack + before}\0${after}`), indent).split('\0');
    return [createInsertion(current.start, head), createInsertion(current.end, tail)];
  });
}
