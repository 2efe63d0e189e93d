/** Rebuilds a tree from its patches. */
import { type IncrementalTask, runToCompletion } from '../common/incremental-task';
import type { Tree, TreeNode } from '../tree/model';
import type { RuleFinding } from '../tree/rules/finding';
import { ReceivedFragment } from './received-fragment';
import {
  decodeFragments,
  FIELDS_PREFIX,
  HEADER_KEY,
  HINTS_PREFIX,
  NODE_PREFIX,
  type PackedTree,
  PROBLEMS_PREFIX,
  type TreePatch,
} from './tree-patch';

type FragmentMap = ReadonlyMap<string, ReceivedFragment>;

export interface ReceivedTree extends PackedTree {
  fragments: FragmentMap;
  tree: Tree;
  /** Errors and warnings. Hints are parsed only on demand, because nearly every agent has one. */
  problems: readonly RuleFinding[];
  /**
   * Whether the tree has unresolved values. Sent separately, so that checking it does not parse every
   * fragment.
   */
  hasUnknowns: boolean;
}

/** A node without its declared fields, and with the paths of its children. */
type NodeHeader = Omit<TreeNode, 'declaredFields' | 'children'> & { children: string[] };
type TreeHeader = Omit<Tree, 'root'> & Pick<ReceivedTree, 'hasUnknowns'>;

/**
 * Unless the line table changed, preserves the identity of unchanged subtrees, declared fields and problems.
 */
export function applyTreePatch(previous: ReceivedTree | undefined, patch: TreePatch): ReceivedTree {
  return runToCompletion(applyTreePatchInSteps(previous, patch));
}

/** Like `applyTreePatch`, but yields so that the caller can interleave other work. */
export function* applyTreePatchInSteps(
  previous: ReceivedTree | undefined,
  patch: TreePatch,
): IncrementalTask<ReceivedTree> {
  const base = patch.isSnapshot ? undefined : previous;
  const lines = patch.lines ?? base?.lines;
  if (!lines) throw new Error('Cannot apply the tree patch: no snapshot with a line table was received.');
  /** The previous tree, if its parsed spans are still valid. */
  const reusable = patch.lines ? undefined : base;
  if (reusable && patch.changed.length + patch.removed.length === 0) return reusable;

  const fragments = new Map(reusable?.fragments);
  if (!reusable)
    base?.fragments.forEach(({ json }, key) => void fragments.set(key, new ReceivedFragment(json, lines)));
  const changedKeys = new Set(patch.removed);
  for (const key of patch.removed) fragments.delete(key);
  for (const [key, json] of decodeFragments(patch)) {
    fragments.set(key, new ReceivedFragment(json, lines));
    if (reusable) changedKeys.add(key);
    yield;
  }

  const { hasUnknowns, ...treeHeader } = requireFragment(fragments, HEADER_KEY).value as TreeHeader;
  const root = yield* buildSubtree(fragments, changedKeys, '', reusable?.tree.root);
  const areProblemsUnchanged = reusable && ![...changedKeys].some((key) => key.startsWith(PROBLEMS_PREFIX));
  return {
    tree:
      root === reusable?.tree.root && !changedKeys.has(HEADER_KEY) ? reusable.tree : { ...treeHeader, root },
    problems: areProblemsUnchanged
      ? reusable.problems
      : yield* collectByKeyPrefix(PROBLEMS_PREFIX, fragments),
    hasUnknowns,
    lines,
    fragments,
  };
}

const NO_HINTS: readonly RuleFinding[] = [];

export function getNodeHints({ fragments }: ReceivedTree, path: string): readonly RuleFinding[] {
  return (fragments.get(HINTS_PREFIX + path)?.value as RuleFinding[] | undefined) ?? NO_HINTS;
}

export function* collectProblemsAndHints({
  problems,
  fragments,
}: ReceivedTree): IncrementalTask<RuleFinding[]> {
  return [...problems, ...(yield* collectByKeyPrefix(HINTS_PREFIX, fragments))];
}

function* collectByKeyPrefix(prefix: string, fragments: FragmentMap): IncrementalTask<RuleFinding[]> {
  const lists: RuleFinding[][] = [];
  for (const key of fragments.keys()) {
    if (!key.startsWith(prefix)) continue;
    lists.push(requireFragment(fragments, key).value as RuleFinding[]);
    yield;
  }
  return lists.flat();
}

function requireFragment(fragments: FragmentMap, key: string): ReceivedFragment {
  const fragment = fragments.get(key);
  if (!fragment) throw new Error(`Cannot apply the tree patch: fragment "${key}" was not received.`);
  return fragment;
}

function* buildSubtree(
  fragments: FragmentMap,
  changedKeys: Set<string>,
  path: string,
  previousNode?: TreeNode,
): IncrementalTask<TreeNode> {
  const header = requireFragment(fragments, NODE_PREFIX + path).value as NodeHeader;
  const isHeaderUnchanged = previousNode && !changedKeys.has(NODE_PREFIX + path);
  const previousChildrenByPath =
    isHeaderUnchanged || !previousNode
      ? undefined
      : new Map(previousNode.children.map((child) => [child.path, child]));
  const children: TreeNode[] = [];
  for (const child of header.children) {
    children.push(
      yield* buildSubtree(
        fragments,
        changedKeys,
        child,
        isHeaderUnchanged ? previousNode.children[children.length] : previousChildrenByPath?.get(child),
      ),
    );
  }
  const areChildrenUnchanged = children.every((child, index) => child === previousNode?.children[index]);
  if (isHeaderUnchanged && areChildrenUnchanged && !changedKeys.has(FIELDS_PREFIX + path))
    return previousNode;
  yield;
  return createNode(header, requireFragment(fragments, FIELDS_PREFIX + path), children);
}

/** Separate from `buildSubtree`, so that the getter's closure does not retain the previous tree. */
function createNode(header: NodeHeader, fieldsFragment: ReceivedFragment, children: TreeNode[]): TreeNode {
  return {
    ...header,
    children,
    get declaredFields() {
      return fieldsFragment.value as TreeNode['declaredFields'];
    },
  };
}
