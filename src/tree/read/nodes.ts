import { upperFirst } from 'es-toolkit';
import { truncateToLine } from '../../common/truncate-to-line';
import { formatLimitExceeded } from '../../python/limits';
import type { ExternalCall, Value } from '../../python/values';
import type { SourceError, SourceSpan, TreeNode, UnknownFieldValue } from '../model';
import { MAX_DEPTH, MAX_NODES, NodePathAllocator } from '../node-paths';
import { getScalar } from '../values';
import { nodeDeclarations } from './declarations';
import type { ExtractionContext } from './extraction-context';
import { findFactoryCall } from './factory-call';
import { readKeywords } from './keywords';
import { getKeywordValue, matchSdkCall } from './sdk-calls';

/** The error for a tree whose children were omitted because it exceeds a size limit. */
export function getTreeSizeError({ children: [first] }: TreeNode): SourceError | undefined {
  if (first?.unknown?.value.limit !== 'tree-size') return undefined;
  return { code: 'past-limit', span: first.span, message: upperFirst(first.unknown.value.reason) };
}

/** Extracts the tree of the call `root`. `variable` is the name of a root without `name`. */
export function readNodes(context: ExtractionContext, root: ExternalCall, variable: string): TreeNode {
  const paths = new NodePathAllocator();
  const ancestorCalls = new Set<ExternalCall>();
  let exceededLimit: string | undefined;
  const declarationCache = new Map<ExternalCall, Omit<TreeNode, 'path' | 'children'>>();

  function readDeclaration(call: ExternalCall) {
    const kind = matchSdkCall(call, 'Agent') ? 'agent' : 'subagent';
    const keywords = readKeywords(context, call, kind);
    const name = keywords.declaredFields.name?.value;
    const fallback =
      call === root ? variable : name?.kind === 'unknown' ? name.expression : call.variable?.id;
    const text = getScalar(name);
    const factoryCall = kind === 'subagent' && findFactoryCall(call);
    const result = {
      kind,
      name: (typeof text === 'string' && text.trim() ? text : fallback) ?? '(no name)',
      span: context.toSpan(call.origin),
      ...(factoryCall && { factoryCall: context.toSpan(factoryCall) }),
      ...keywords,
    } as const;
    declarationCache.set(call, result);
    return result;
  }

  function readNode(call: ExternalCall, parent?: string): TreeNode {
    const declaration = declarationCache.get(call) ?? readDeclaration(call);
    const name = getScalar(declaration.declaredFields.name?.value);
    const path =
      parent === undefined ? '' : paths.allocatePath(parent, typeof name === 'string' ? name : undefined);
    const node: TreeNode = { path, ...declaration, children: [] };
    nodeDeclarations.set(node, { call, evaluation: context.evaluation });
    ancestorCalls.add(call);
    node.children = readChildren(node, getKeywordValue(call, 'subagents'));
    ancestorCalls.delete(call);
    return node;
  }

  function readChildren(node: TreeNode, list: Value | undefined): TreeNode[] {
    const { path, unknown, declaredFields } = node;
    if (!list)
      return unknown && !declaredFields.subagents
        ? [createPlaceholder(path, unknown.value, unknown.span)]
        : [];
    const listSpan = declaredFields.subagents?.span ?? node.span;
    if (!('items' in list)) return [createPlaceholder(path, context.toUnknown(list), listSpan)];
    if (list.escaped) return [createPlaceholder(path, context.toUnknown(list.escaped), listSpan)];
    if (list.items.length > 0 && ancestorCalls.size > MAX_DEPTH)
      exceededLimit ??= formatLimitExceeded(MAX_DEPTH, 'levels');
    if (paths.count + list.items.length > MAX_NODES)
      exceededLimit ??= formatLimitExceeded(MAX_NODES, 'nodes');
    if (exceededLimit) return [];
    return list.items.map(({ value, node: itemNode }) => {
      const call = matchSdkCall(value, 'Subagent');
      if (call && !ancestorCalls.has(call)) return readNode(call, path);
      const reason = call
        ? 'it contains itself'
        : matchSdkCall(value, 'Agent') && 'it is an Agent, not a Subagent';
      return createPlaceholder(
        path,
        reason ? context.createUnknown(value, reason) : context.toUnknown(value),
        context.toSpan(itemNode),
      );
    });
  }

  function createPlaceholder(parent: string, value: UnknownFieldValue, span: SourceSpan): TreeNode {
    const path = paths.allocatePath(parent, undefined);
    return {
      path,
      kind: 'placeholder',
      name: value.expression,
      span,
      declaredFields: {},
      unknown: { value, span },
      children: [],
    };
  }

  const tree = readNode(root);
  if (paths.count > MAX_NODES) exceededLimit ??= formatLimitExceeded(MAX_NODES, 'nodes');
  if (!exceededLimit) return tree;
  // A truncated tree would look complete, so all children are replaced by one placeholder.
  const span = tree.declaredFields.subagents?.span ?? tree.span;
  const expression = truncateToLine(context.evaluation.getSourceText(span));
  const limitPlaceholder = createPlaceholder(
    '',
    { kind: 'unknown', expression, reason: `the tree has ${exceededLimit}`, limit: 'tree-size' },
    span,
  );
  tree.children = [limitPlaceholder];
  return tree;
}
