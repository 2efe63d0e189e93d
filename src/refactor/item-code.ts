/** Python for a new tool, hook, connector, MCP server or skill. */

import { truncateToLine } from '../common/truncate-to-line';
import type { EditBuilder } from '../python/edit/edit-builder';
import { EditRejectedError } from '../python/edit/edit-rejected-error';
import { isIdentifier, isNameInUse } from '../python/edit/identifiers';
import { ensureReference } from '../python/edit/imports';
import { findEnclosingStatements, insertStatementsBefore } from '../python/edit/statements';
import { escapeText, formatStringLiteral } from '../python/edit/string-literal';
import { detectCodeStyle } from '../python/edit/style';
import { getBasename, getDirname, joinPath, resolvePath } from '../python/files';
import type { OffsetSpan } from '../python/span';
import type { ListItem } from '../tree/edit-intent';
import { FIELD, type FieldId, type ItemKind } from '../tree/fields';
import { resolveTree } from '../tree/inherit';
import { getItemSource } from '../tree/read/declarations';
import { getListItems } from '../tree/values';
import { hasRequiredArguments } from './definitions';
import { ensureSdkReference } from './sdk-names';
import type { TreeSnapshot } from './snapshot';
import { type CodeGenerator, createExpressionGenerator, parseExpression } from './value-code';

const COMPATIBLE_ITEM_KINDS: Record<ListItem['kind'], readonly ItemKind[]> = {
  definition: ['tool', 'hook'],
  newTool: ['tool'],
  connector: ['connector'],
  mcp: ['mcp'],
  skill: ['skill'],
  python: ['tool', 'hook', 'connector', 'mcp', 'skill'],
};

export function createItemGenerator(snapshot: TreeSnapshot, field: FieldId, item: ListItem): CodeGenerator {
  const { type } = FIELD[field];
  if (type.kind !== 'list' || !COMPATIBLE_ITEM_KINDS[item.kind].includes(type.of))
    throw new EditRejectedError(`An item of kind ${item.kind} cannot be added to ${field}.`);
  const key = item.kind === 'mcp' ? item.name : item.kind === 'python' ? item.key : undefined;
  if (type.of === 'mcp' && !key?.trim()) throw new EditRejectedError('An MCP server needs a name.');
  return (builder, location) => {
    const code = generateItemValue(snapshot, item, builder, location);
    return type.of === 'mcp'
      ? `${formatStringLiteral(key ?? '', detectCodeStyle(builder.getOriginalModule(location.file)))}: ${code}`
      : code;
  };
}

function generateItemValue(
  snapshot: TreeSnapshot,
  item: ListItem,
  builder: EditBuilder,
  location: OffsetSpan,
): string {
  const style = detectCodeStyle(builder.getOriginalModule(location.file));
  const referenceSdk = (name: string) => ensureSdkReference(builder, location, name);
  switch (item.kind) {
    case 'python':
      return createExpressionGenerator(snapshot, parseExpression(snapshot, item.python))(builder, location);
    case 'connector':
      if (!item.name.trim()) throw new EditRejectedError('A connector needs a name.');
      return item.name === '*'
        ? `${referenceSdk('all_connectors')}()`
        : `${referenceSdk('connector')}(${formatStringLiteral(item.name, style)})`;
    case 'mcp':
      if (!/^https?:\/\/\S+$/.test(item.url))
        throw new EditRejectedError('The address of an MCP server starts with https:// or http://.');
      return `${referenceSdk('RemoteMCP')}(url${style.equals}${formatStringLiteral(item.url, style)})`;
    case 'skill':
      return `${referenceSdk('LocalSkillBundle')}.from_directory(${generateDirectoryPath(snapshot, item.directory, builder, location)})`;
    case 'newTool':
      return insertToolStub(snapshot, item, builder, location);
    case 'definition': {
      const value = snapshot.project.analyser.getEvaluation(item.file).globals.get(item.variable);
      if (!value)
        throw new EditRejectedError(`${getBasename(item.file)} no longer defines ${item.variable}.`);
      if (value.kind === 'class' && hasRequiredArguments(value)) {
        throw new EditRejectedError(
          `${item.variable} needs arguments. Add it as a Python expression.`,
          value.origin,
        );
      }
      return (
        ensureReference(builder, location, { module: item.file, member: item.variable }) +
        (value.kind === 'class' ? '()' : '')
      );
    }
  }
}

/** The path is relative to `__file__`, so that it does not depend on the working directory. */
function generateDirectoryPath(
  snapshot: TreeSnapshot,
  directory: string,
  builder: EditBuilder,
  location: OffsetSpan,
): string {
  const absolute = resolvePath(getDirname(location.file), directory.replaceAll('\\', '/'));
  if (snapshot.read(joinPath(absolute, 'SKILL.md')) === undefined)
    throw new EditRejectedError(`${truncateToLine(directory)} contains no SKILL.md.`);
  const [sourceSegments, targetSegments] = [getDirname(location.file).split('/'), absolute.split('/')];
  const mismatchIndex = sourceSegments.findIndex((part, index) => part !== targetSegments[index]);
  const commonLength = mismatchIndex < 0 ? sourceSegments.length : mismatchIndex;
  const path = ensureReference(builder, location, { module: 'pathlib', member: 'Path' });
  const rest = formatStringLiteral(
    targetSegments.slice(commonLength).join('/'),
    detectCodeStyle(builder.getOriginalModule(location.file)),
  );
  return `${path}(__file__)${'.parent'.repeat(1 + sourceSegments.length - commonLength)} / ${rest}`;
}

/** A typed function for the user to fill in, above the file's first agent. */
function insertToolStub(
  snapshot: TreeSnapshot,
  { name, description }: Extract<ListItem, { kind: 'newTool' }>,
  builder: EditBuilder,
  location: OffsetSpan,
): string {
  const original = builder.getOriginalModule(location.file);
  if (!isIdentifier(name) || !/^\w{1,64}$/.test(name)) {
    throw new EditRejectedError(
      `${truncateToLine(name, 40) || 'Blank text'} cannot name a tool. Use letters, digits and _, as in look_up_order.`,
    );
  }
  if (isNameInUse(original, name, location.start))
    throw new EditRejectedError(`The name ${name} is already in use in ${getBasename(location.file)}.`);

  const { nodes } = resolveTree(snapshot.tree);
  const tools = nodes.flatMap(({ node }) => getListItems(node.declaredFields.tools?.value));
  const usesUndecoratedTools =
    tools.length > 0 && tools.every((tool) => getItemSource(tool)?.kind === 'function');
  const first = nodes.reduce<OffsetSpan>(
    (top, { node: { span } }) => (span.file === location.file && span.start < top.start ? span : top),
    location,
  );
  const top = findEnclosingStatements(original, first.start)[0]?.statement ?? location;
  const style = detectCodeStyle(original);
  const summary = description?.trim() || 'Say what this tool does and when to use it.';
  const body = `${style.indent}raise NotImplementedError`;
  const header = `def ${name}(query: str) -> str:\n${style.indent}"""${escapeText(truncateToLine(summary, 1000), '"""', style)}"""\n`;
  const code = (usesUndecoratedTools ? '' : `@${ensureSdkReference(builder, top, 'tool')}\n`) + header + body;

  const module = builder.getModule(location.file);
  const [anchor] = findEnclosingStatements(module, builder.mapOffset(top));
  if (anchor) builder.applyEdits(location.file, [insertStatementsBefore(module, anchor, [{ code }])]);
  builder.placeholder = { file: location.file, text: `def ${name}(` };
  return name;
}
