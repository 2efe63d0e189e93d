/**
 * Locations that can supply a keyword's value: the call, a dict that it unpacks, or a factory's call site.
 */

import { truncateToLine } from '../common/truncate-to-line';
import { extractCode, indentCode } from '../python/edit/code';
import type { EditBuilder } from '../python/edit/edit-builder';
import { EditRejectedError } from '../python/edit/edit-rejected-error';
import { generateUniqueName } from '../python/edit/identifiers';
import { getLineIndent } from '../python/edit/lines';
import { findParentNode } from '../python/edit/locate';
import { relocateExpression } from '../python/edit/relocate-expression';
import { replaceElements } from '../python/edit/replace-elements';
import { getListElements, insertItem, removeItem } from '../python/edit/sequence';
import { getStatementAtOffset, removeStatements } from '../python/edit/statements';
import { formatStringLiteral } from '../python/edit/string-literal';
import { detectCodeStyle } from '../python/edit/style';
import { containsRange, createReplacement } from '../python/edit/text-edit';
import type { OffsetSpan } from '../python/span';
import type {
  Argument,
  Call,
  DictDisplay,
  DictEntry,
  Expression,
  FunctionDefinition,
  Statement,
  SyntaxNode,
} from '../python/syntax/ast';
import type { ExternalCall } from '../python/values';
import { FIELDS } from '../tree/fields';

export interface ValueSlot {
  /** The location at which the slot's code is evaluated. */
  location: OffsetSpan;
  /** The current expression, if any. */
  expression?: Expression;
  /** Returns code for the value that applies when `expression` is absent, such as a default. */
  getImplicitCode?(builder: EditBuilder): string;
  write(builder: EditBuilder, code: string): void;
  /** Removes the value, or replaces it by an equivalent of omitting it. */
  remove(builder: EditBuilder): void;
}

export function replaceCode(builder: EditBuilder, node: SyntaxNode, code: string): void {
  const isMultiline = builder.getOriginalModule(node.file).text.slice(node.start, node.end).includes('\n');
  if (isMultiline && replaceElements(builder, node, code)) return;
  builder.editNode(node, ({ text }, current) => [
    createReplacement(current, indentCode(code, getLineIndent(text, current.start))),
  ]);
}

/** Removes an argument, entry or item from its container. */
export function removeMember(builder: EditBuilder, member: SyntaxNode, isMove = false): void {
  builder.editNode(member, (module, current) => {
    const list = findParentNode(module, current);
    const members =
      list?.kind === 'call'
        ? list.args
        : list?.kind === 'dict'
          ? list.entries
          : list && 'items' in list && list.items;
    if (!list || list.kind === 'with' || !members)
      throw new EditRejectedError('This is not written as one item of a list.', member);
    const blockStatement = getStatementAtOffset(module, current.start);
    if (
      members.length === 1 &&
      blockStatement.block.length > 1 &&
      isExtendStatement(blockStatement.statement, list)
    )
      return removeStatements(module, [blockStatement], isMove);
    const sum = members.length === 1 ? findParentNode(module, list) : undefined;
    if (sum?.kind === 'binary' && !module.text.slice(sum.start, sum.end).includes('#')) {
      // Remove the operand instead of leaving `+ []`.
      const { left, right } = sum;
      return [
        createReplacement(
          list === left ? { start: left.start, end: right.start } : { start: left.end, end: right.end },
          '',
        ),
      ];
    }
    return removeItem(module, list as Call, (members as readonly SyntaxNode[]).indexOf(current), isMove);
  });
}

/** Whether the statement is `x += list` or `x.extend(list)`. */
function isExtendStatement(statement: Statement, list: SyntaxNode): boolean {
  if (statement.kind === 'augmented') return statement.value === list;
  const call = statement.kind === 'expression' ? statement.value : undefined;
  if (call?.kind !== 'call' || call.callee.kind !== 'attribute') return false;
  return call.callee.name === 'extend' && call.args[0]?.value === list;
}

export function getKeywordSlots(call: ExternalCall, keyword: string): ValueSlot[] {
  const { origin, moreKeywords } = call;
  const argument = call.keywords.get(keyword);
  if (origin.kind !== 'call')
    throw new EditRejectedError(
      `Cannot edit ${keyword}: the object is not created by a direct constructor call.`,
      origin,
    );
  if (!argument && moreKeywords) {
    const unknown = truncateToLine(moreKeywords.expression, 40);
    throw new EditRejectedError(
      `${unknown} cannot be read, and may already set ${keyword}.`,
      moreKeywords.origin,
    );
  }
  const ownArgument = origin.args.find(({ name }) => name === keyword);
  const callSiteSlot = createCallSiteSlot(call, origin, keyword, ownArgument);
  if (!argument)
    return [
      createKeywordSlot(origin, keyword),
      ...getRowSlots(call, keyword),
      ...(callSiteSlot ? [callSiteSlot] : []),
    ];

  const { node, unpackedBy, value } = argument;
  if (node.kind !== 'argument' && node.kind !== 'entry') {
    throw new EditRejectedError(
      `${keyword} is assigned after the agent is created. Edit that assignment manually.`,
      node,
    );
  }
  const direct = [
    createMemberSlot(node),
    ...(unpackedBy?.kind === 'argument' ? [createOverrideSlot(unpackedBy, keyword)] : []),
  ];
  if (!callSiteSlot) return direct;
  const prefersCallSite = callSiteSlot.expression !== undefined || value.kind === 'none';
  return prefersCallSite ? [callSiteSlot, ...direct] : [...direct, callSiteSlot];
}

function createMemberSlot(member: Argument | DictEntry): ValueSlot {
  return {
    location: member.value,
    expression: member.value,
    write: (builder, code) => replaceCode(builder, member.value, code),
    remove: (builder) => removeMember(builder, member),
  };
}

const KEYWORD_ORDER = [
  ...new Set(FIELDS.flatMap(({ id, rc11 }) => (id === 'tools' ? [rc11?.[0], id] : id.split('.')))),
];

/** A new keyword goes after the last one that the field table lists before it. */
function createKeywordSlot(call: Call, keyword: string): ValueSlot {
  const getKeywordRank = (name: string | undefined) => KEYWORD_ORDER.indexOf(name);
  const writeValue = (builder: EditBuilder, code: string) =>
    builder.editNode(call, (module, current) => {
      const isEarlier = ({ name }: Argument) =>
        !name || getKeywordRank(keyword) < 0 || getKeywordRank(name) < getKeywordRank(keyword);
      const index = current.args.findLastIndex(isEarlier) + 1 || current.args.length;
      return insertItem(module, current, index, { code: keyword + detectCodeStyle(module).equals + code });
    });
  return { location: call, write: writeValue, remove: () => {} };
}

/** A new entry in the dict that supplies the agent's name, as in `Subagent(**row)`. */
function getRowSlots({ keywords }: ExternalCall, keyword: string): ValueSlot[] {
  const { node, unpackedBy } = keywords.get('name') ?? {};
  if (!unpackedBy || node?.kind !== 'entry') return [];
  const writeValue = (builder: EditBuilder, code: string) =>
    builder.editNode(node, (module, current) => {
      const row = findParentNode(module, current) as DictDisplay;
      const entry = `${formatStringLiteral(keyword, detectCodeStyle(module))}: ${code}`;
      return insertItem(module, row, getListElements(row).length, { code: entry });
    });
  return [{ location: node, write: writeValue, remove: () => {} }];
}

/** `**COMMON` becomes `**{**COMMON, "model": ...}`, because Python rejects a duplicate keyword argument. */
function createOverrideSlot({ value }: Argument, keyword: string): ValueSlot {
  const formatKey = (builder: EditBuilder) =>
    formatStringLiteral(keyword, detectCodeStyle(builder.getOriginalModule(value.file)));
  const getSourceCode = (builder: EditBuilder) => extractCode(builder.getOriginalModule(value.file), value);
  const writeValue = (builder: EditBuilder, code: string) => {
    const entry = `${formatKey(builder)}: ${code}`;
    if (value.kind !== 'dict') return replaceCode(builder, value, `{**${getSourceCode(builder)}, ${entry}}`);
    builder.editNode(value, (module, current) =>
      insertItem(module, current, current.entries.length, { code: entry }),
    );
  };
  return {
    location: value,
    getImplicitCode: (builder) => `${getSourceCode(builder)}[${formatKey(builder)}]`,
    write: writeValue,
    remove: (builder) => writeValue(builder, 'None'),
  };
}

/** A slot at the factory's call site. Adds a parameter to the factory if it has none for `keyword`. */
function createCallSiteSlot(
  { caller }: ExternalCall,
  declaration: Call,
  keyword: string,
  ownArgument?: Argument,
): ValueSlot | undefined {
  const [callSite, factory] = [caller?.call, caller?.function.origin];
  if (callSite?.kind !== 'call' || factory?.kind !== 'def' || !containsRange(factory, declaration))
    return undefined;
  const findParameter = (node: Expression) =>
    factory.parameters.find(({ name }) => node.kind === 'name' && name === node.id);
  if (
    !ownArgument &&
    declaration.args.some(({ unpack, value }) => unpack === '**' && findParameter(value)?.mode === '**')
  ) {
    return createKeywordSlot(callSite, keyword);
  }
  const parameter = ownArgument && findParameter(ownArgument.value);
  if (!parameter) return createParameterSlot(factory, callSite, declaration, keyword, ownArgument);

  const byPosition = factory.parameters.filter(
    ({ name, mode }) => (mode === 'positional' || mode === 'either') && name !== 'self' && name !== 'cls',
  );
  const positional = callSite.args.filter(({ name, unpack }) => !name && !unpack);
  const argument =
    callSite.args.find(({ name }) => name === parameter.name) ?? positional[byPosition.indexOf(parameter)];
  const fallback = parameter.default;
  const slot = argument ? createMemberSlot(argument) : createKeywordSlot(callSite, parameter.name);
  const isRemovable =
    fallback?.kind === 'constant' &&
    fallback.value === null &&
    (argument?.name || argument === positional.at(-1));
  return {
    ...slot,
    getImplicitCode: fallback && ((builder) => relocateExpression(builder, fallback, callSite)),
    remove: isRemovable ? slot.remove : (builder) => slot.write(builder, 'None'),
  };
}

function createParameterSlot(
  factory: FunctionDefinition,
  callSite: Call,
  declaration: Call,
  keyword: string,
  ownArgument?: Argument,
): ValueSlot {
  const writeValue = (builder: EditBuilder, code: string) => {
    const module = builder.getOriginalModule(factory.file);
    const name = generateUniqueName(module, keyword, declaration.start);
    const currentCode = ownArgument ? extractCode(module, ownArgument.value) : 'None';
    const isDefault =
      !ownArgument ||
      ['constant', 'number'].includes(ownArgument.value.kind) ||
      /^(["'])[^\n]*\1$/.test(currentCode);
    createKeywordSlot(callSite, name).write(builder, code);
    const forwardedCode = isDefault ? name : `${currentCode} if ${name} is None else ${name}`;
    (ownArgument ? createMemberSlot(ownArgument) : createKeywordSlot(declaration, keyword)).write(
      builder,
      forwardedCode,
    );
    builder.editNode(factory, (current, { parameters, ...rest }) => {
      const index = parameters.filter(({ mode }) => mode !== '**').length;
      return insertItem(current, { ...rest, parameters }, index, {
        code: `${name}=${isDefault ? currentCode : 'None'}`,
      });
    });
  };
  return {
    location: callSite,
    getImplicitCode: ownArgument && ((builder) => relocateExpression(builder, ownArgument.value, callSite)),
    write: writeValue,
    remove: (builder) => writeValue(builder, 'None'),
  };
}
