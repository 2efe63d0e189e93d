/** Adding, attaching, moving, reordering and deleting subagents. */
import { formatBracketedList } from '../python/edit/code';
import type { EditBuilder } from '../python/edit/edit-builder';
import { catchRejection, EditRejectedError } from '../python/edit/edit-rejected-error';
import { ensureReference } from '../python/edit/imports';
import { getAssignedName } from '../python/edit/names';
import { relocateExpression } from '../python/edit/relocate-expression';
import { getStatementAtOffset } from '../python/edit/statements';
import { formatStringLiteral } from '../python/edit/string-literal';
import { detectCodeStyle } from '../python/edit/style';
import { getBasename } from '../python/files';
import type { SyntaxNode } from '../python/syntax/ast';
import { type ResolvedNode, resolveTree } from '../tree/inherit';
import type { TreeRef } from '../tree/model';
import { getDeclaration } from '../tree/read/declarations';
import { getKeywordValue } from '../tree/read/sdk-calls';
import { createScalar } from '../tree/values';
import { getAppendStrategies, type SnippetFactory } from './append';
import { declareVariableAbove } from './copies';
import {
  type ChildEntry,
  detachEntry,
  findChildEntry,
  findCreatorExpression,
  findMovableEntry,
  getEntryComments,
  insertAdjacentEntry,
  removeEntry,
} from './entries';
import type { EditOperation, EditStrategy } from './operation';
import { ensureSdkReference } from './sdk-names';
import type { TreeSnapshot } from './snapshot';
import { createTreeSignature, getValueFingerprint, type TreeSignature } from './tree-signature';
import type { CodeGenerator } from './value-code';

function getAppendChildStrategies(
  snapshot: TreeSnapshot,
  path: string,
  item: SnippetFactory,
): EditStrategy[] {
  const last = snapshot.getAgent(path).children.at(-1);
  const entry = last && catchRejection(() => findChildEntry(snapshot, last));
  const strategies = getAppendStrategies(snapshot, path, 'subagents', item);
  if (!entry || entry instanceof EditRejectedError || entry.kind !== 'appended') return strategies;
  return [{ write: (builder) => insertAdjacentEntry(builder, entry, 'after', item) }, ...strategies];
}

function createAddChildOperation(
  parent: string,
  child: TreeSignature,
  strategies: EditStrategy[],
): EditOperation {
  return {
    fields: ['subagents'],
    affectedPaths: [parent],
    strategies,
    applyToSignature(getSignature) {
      getSignature(parent).children?.push(child);
      return child;
    },
  };
}

type SubagentFields = { name: string; description: string; instructions: string };

export function addChild(
  snapshot: TreeSnapshot,
  path: string,
  { name, description, instructions }: SubagentFields,
): EditOperation {
  const texts = Object.entries({ name, description, instructions });
  const template = detectDeclarationStyle(snapshot, snapshot.getAgent(path));
  const generateDeclaration: CodeGenerator = (builder, location) => {
    const style = detectCodeStyle(builder.getOriginalModule(location.file));
    const keywords = texts.map(
      ([keyword, text]) => keyword + style.equals + formatStringLiteral(text, style),
    );
    const oneLine = template?.oneLine && !keywords.join().includes('\n') && keywords.join().length < 100;
    return formatBracketedList(
      `${ensureSdkReference(builder, location, 'Subagent')}(`,
      keywords,
      ')',
      style,
      !oneLine,
    );
  };
  const createInlineSnippet: SnippetFactory = (builder, location) => ({
    code: generateDeclaration(builder, location),
  });
  const createNamedItem: SnippetFactory = (builder, location) => ({
    code: declareVariableAbove(
      builder,
      location,
      name,
      generateDeclaration(builder, location),
      template?.variable,
    ),
  });
  const declaredFields = Object.fromEntries(
    texts.map(([keyword, text]) => [keyword, getValueFingerprint(createScalar(text))]),
  );
  const strategies = getAppendChildStrategies(
    snapshot,
    path,
    template?.inline ? createInlineSnippet : createNamedItem,
  );
  return createAddChildOperation(path, { name, declaredFields, children: [] }, strategies);
}

/** Detects the declaration style of the nearest subagent: a sibling, else the parent, else any. */
function detectDeclarationStyle(snapshot: TreeSnapshot, parent: ResolvedNode) {
  for (const agent of [...parent.children.toReversed(), parent, ...resolveTree(snapshot.tree).nodes]) {
    const entry = catchRejection(() => findMovableEntry(snapshot, agent));
    if (entry instanceof EditRejectedError) continue;
    const { span } = agent.node;
    const inline = entry.node.file === span.file && entry.node.start === span.start;
    return {
      inline,
      oneLine: span.line === span.endLine,
      variable: entry.node.kind === 'name' ? entry.node.id : undefined,
    };
  }
  return undefined;
}

export function attachChild(
  snapshot: TreeSnapshot,
  path: string,
  { file, variable }: TreeRef,
): EditOperation {
  const root = snapshot.project.analyser.previewTrees(snapshot.texts, [{ file, variable }])[0]?.root;
  if (root?.kind !== 'subagent')
    throw new EditRejectedError(`${getBasename(file)} has no unattached subagent called ${variable}.`);
  if (variable.includes('.'))
    throw new EditRejectedError(
      `${root.name} needs a variable of its own before it can be attached.`,
      root.span,
    );
  const createItemSnippet: SnippetFactory = (builder, location) => ({
    code: ensureReference(builder, location, { module: file, member: variable }),
  });
  return createAddChildOperation(
    path,
    createTreeSignature(root),
    getAppendChildStrategies(snapshot, path, createItemSnippet),
  );
}

/** Generates the entry's code and comments for its new location. */
const createMovedItem =
  (entry: ChildEntry): SnippetFactory =>
  (builder, location) => ({
    ...getEntryComments(builder.getOriginalModule(entry.node.file), entry),
    code: relocateExpression(builder, entry.node, location, true),
  });

function detachSignature(
  getSignature: (path: string) => TreeSignature,
  { parent, path }: ResolvedNode,
): TreeSignature[] {
  const { children = [] } = getSignature(parent?.path ?? '');
  children.splice(children.indexOf(getSignature(path)), 1);
  return children;
}

export function moveChild(snapshot: TreeSnapshot, path: string, target: string): EditOperation {
  const [agent, parent] = [snapshot.getAgent(path), snapshot.getAgent(target)];
  if (agent.parent === parent) return reorderChild(snapshot, path, parent.children.length - 1);
  const entry = findMovableEntry(snapshot, agent);
  for (let ancestor: ResolvedNode | undefined = parent; ancestor; ancestor = ancestor.parent) {
    if (ancestor === agent)
      throw new EditRejectedError(`${agent.node.name} cannot be moved under itself.`, agent.node.span);
  }
  const strategies = getAppendChildStrategies(snapshot, target, createMovedItem(entry)).map((strategy) => ({
    write(builder: EditBuilder) {
      strategy.write(builder);
      detachEntry(snapshot, builder, entry, true);
    },
  }));
  return {
    fields: ['subagents'],
    affectedPaths: [target, agent.parent?.path ?? ''],
    strategies,
    applyToSignature(getSignature) {
      detachSignature(getSignature, agent);
      getSignature(target).children?.push(getSignature(path));
      return getSignature(path);
    },
  };
}

/** Within its dict, a subagent moves with its key. */
const toRowEntry = (entry: ChildEntry): ChildEntry =>
  entry.kind === 'keyed' ? { kind: 'row', node: entry.member, list: entry.list } : entry;

export function reorderChild(snapshot: TreeSnapshot, path: string, index: number): EditOperation {
  const agent = snapshot.getAgent(path);
  const entry = toRowEntry(findChildEntry(snapshot, agent));
  const siblings = agent.parent?.children ?? [];
  const [oldIndex, newIndex] = [siblings.indexOf(agent), Math.min(index, siblings.length - 1)];
  const otherSiblings = siblings.toSpliced(oldIndex, 1);
  const getInsertStrategies = (neighbour: ResolvedNode | undefined, side: 'before' | 'after') =>
    (neighbour ? [neighbour] : []).map((other) => ({
      write(builder: EditBuilder) {
        const anchor = toRowEntry(findChildEntry(snapshot, other));
        if ((anchor.kind === 'row') !== (entry.kind === 'row')) {
          throw new EditRejectedError(
            'Subagents from a loop or a dict can only be reordered within that loop or dict.',
            anchor.node,
          );
        }
        insertAdjacentEntry(builder, anchor, side, createMovedItem(entry));
        removeEntry(builder, entry, true);
      },
    }));
  const strategies = [
    ...getInsertStrategies(otherSiblings[newIndex - 1], 'after'),
    ...getInsertStrategies(otherSiblings[newIndex], 'before'),
  ];
  return {
    fields: ['subagents'],
    affectedPaths: [agent.parent?.path ?? ''],
    strategies: oldIndex === newIndex ? [{ write: () => {} }] : strategies,
    applyToSignature(getSignature) {
      detachSignature(getSignature, agent).splice(newIndex, 0, getSignature(path));
      return getSignature(path);
    },
  };
}

export function removeChild(snapshot: TreeSnapshot, path: string): EditOperation {
  const agent = snapshot.getAgent(path);
  const entry = findChildEntry(snapshot, agent);
  const parent = agent.parent?.path ?? '';
  const writeEdits = (builder: EditBuilder) => {
    detachEntry(snapshot, builder, entry);
    builder.removalCandidates.push(...findSubtreeDefinitions(snapshot, agent));
  };
  return {
    fields: ['subagents'],
    affectedPaths: [parent],
    strategies: [{ write: writeEdits }],
    applyToSignature(getSignature) {
      detachSignature(getSignature, agent);
      return getSignature(parent);
    },
  };
}

/** Finds the assignments whose value is exactly the agent, a descendant, or a list of them. */
function findSubtreeDefinitions(snapshot: TreeSnapshot, agent: ResolvedNode): SyntaxNode[] {
  const entry = catchRejection(() => findMovableEntry(snapshot, agent));
  if (entry instanceof EditRejectedError) return [];
  const list = getKeywordValue(getDeclaration(agent.node)?.call, 'subagents')?.origin;
  const ownDefinitions = [findCreatorExpression(agent, entry), ...(list ? [list] : [])].flatMap((node) => {
    const { statement } = getStatementAtOffset(snapshot.getModule(node.file), node.start);
    let value = statement.kind === 'assignment' && getAssignedName(statement) ? statement.value : undefined;
    while (value?.kind === 'group') value = value.value;
    return value?.start === node.start && value.end === node.end ? statement : [];
  });
  return [...ownDefinitions, ...agent.children.flatMap((child) => findSubtreeDefinitions(snapshot, child))];
}
