/** Resolves the effective fields of each node of a tree. Pure and memoised. */
import type { FieldId } from './fields';
import {
  getDeclaredValue,
  getInheritableFields,
  getRootDefaults,
  MODEL_FIELDS,
  type ResolvedField,
  type ResolvedFields,
  resolveNodeFields,
  UNATTACHED_DEFAULTS,
} from './inherit-fields';
import type { FieldItem, Tree, TreeNode, UnknownFieldValue } from './model';
import { detectRelease, type Release } from './releases';
import { findUnknown, getListItems, getScalar, isSameValue } from './values';

export interface ResolvedNode {
  node: TreeNode;
  path: string;
  /** The agent that starts it: the declared parent, or `starter` in a result of `resolveRoute`. */
  parent: ResolvedNode | undefined;
  /** The declared children, resolved under their declared parent. */
  children: readonly ResolvedNode[];
  /** The root's is 0. */
  depth: number;
  /** Deeper than `max_depth`, so nothing can start it. */
  exceedsMaxDepth: boolean;
  /** The release whose defaults apply. */
  release: Release;
  fields: ResolvedFields;
}

export interface ResolvedTree {
  root: ResolvedNode;
  /** In declaration pre-order, placeholders included. */
  nodes: readonly ResolvedNode[];
  byPath: ReadonlyMap<string, ResolvedNode>;
}

/** Computes `fields` lazily, because an update displays few of a large tree's nodes. */
class LazyResolvedNode implements ResolvedNode {
  readonly path: string;
  readonly depth: number;
  children: readonly ResolvedNode[] = [];
  #fields: ResolvedFields | undefined;

  constructor(
    readonly node: TreeNode,
    readonly parent: ResolvedNode | undefined,
    readonly release: Release,
    fields?: ResolvedFields,
  ) {
    this.path = node.path;
    this.depth = parent ? parent.depth + 1 : 0;
    this.#fields = fields;
  }

  get fields(): ResolvedFields {
    const { node, parent, release } = this;
    this.#fields ??= resolveNodeFields(
      node,
      parent
        ? getCachedInheritableFields(parent)
        : node.kind === 'agent'
          ? getRootDefaults(release)
          : UNATTACHED_DEFAULTS,
      release,
    );
    return this.#fields;
  }

  get exceedsMaxDepth(): boolean {
    // `max_depth` is tree-wide, so reading the parent's avoids resolving this node's fields.
    const limit = getScalar((this.parent ?? this).fields['subagent_policy.max_depth'].value);
    return typeof limit === 'number' && this.depth > limit;
  }
}

const inheritableFieldsCache = new WeakMap<ResolvedNode, ResolvedFields>();

function getCachedInheritableFields(agent: ResolvedNode): ResolvedFields {
  const fields = inheritableFieldsCache.get(agent) ?? getInheritableFields(agent.fields);
  inheritableFieldsCache.set(agent, fields);
  return fields;
}

const resolvedTrees = {
  documented: new WeakMap<TreeNode, ResolvedTree>(),
  rc11: new WeakMap<TreeNode, ResolvedTree>(),
};

export function resolveTree(tree: Pick<Tree, 'root' | 'apiVariant' | 'installedRelease'>): ResolvedTree {
  const release = detectRelease({ apiVariant: tree.apiVariant ?? tree.installedRelease });
  const cached = resolvedTrees[release.id].get(tree.root);
  if (cached) return cached;
  const nodes: ResolvedNode[] = [];
  const visitNode = (node: TreeNode, parent: ResolvedNode | undefined): ResolvedNode => {
    const resolvedNode = new LazyResolvedNode(node, parent, release);
    nodes.push(resolvedNode);
    resolvedNode.children = node.children.map((child) => visitNode(child, resolvedNode));
    return resolvedNode;
  };
  const root = visitNode(tree.root, undefined);
  const result = { root, nodes, byPath: new Map(nodes.map((node) => [node.path, node])) };
  resolvedTrees[release.id].set(tree.root, result);
  return result;
}

/**
 * The nodes in `agent`'s `subagents`: its children or, if it inherits the list, its siblings and itself. The
 * depth limit is not applied: see `exceedsMaxDepth` on the result of `resolveRoute`.
 */
export function getStartableAgents(agent: ResolvedNode): readonly ResolvedNode[] {
  const { from, value } = agent.fields.subagents;
  if (value.kind === 'list' && value.items.length === 0) return [];
  let definingAgent: ResolvedNode | undefined = agent;
  while (definingAgent && definingAgent.path !== from) definingAgent = definingAgent.parent;
  return definingAgent?.children ?? [];
}

/** Resolves the declared node `target` as started by `starter` instead of its declared parent. */
export function resolveRoute(starter: ResolvedNode, target: ResolvedNode): ResolvedNode {
  if (target.parent === starter) return target;
  const { node, release } = target;
  const fields = { ...resolveNodeFields(node, getCachedInheritableFields(starter), release) };
  // The SDK compiles some settings once against the declared parent, and the runtime treats them as explicit.
  const copyDeclaredField = (id: FieldId, unknownCause: UnknownFieldValue | undefined) => {
    if (!unknownCause) fields[id] = target.fields[id];
    else if (!findUnknown(fields[id].value) && !isSameValue(fields[id].value, target.fields[id].value)) {
      fields[id] = { value: { ...unknownCause, branches: undefined }, state: 'unknown', from: target.path };
    }
  };
  const settings = MODEL_FIELDS.flatMap(({ id }) => getDeclaredValue(node, id) ?? []);
  if (settings.length > 0) {
    // An unknown setting may be None.
    const unknownCause = settings.every((value) => value.kind === 'unknown') ? settings[0] : undefined;
    for (const { id } of MODEL_FIELDS) copyDeclaredField(id, unknownCause);
  }
  const declaredSetting = node.declaredFields['builtins.programmatic_tool_calling']?.value;
  const parentSetting = target.parent?.fields['builtins.programmatic_tool_calling'].value;
  if (declaredSetting && parentSetting && !isSameValue(declaredSetting, parentSetting)) {
    for (const id of ['tools', 'mcps'] as const) {
      const { value } = target.fields[id];
      if (value.kind !== 'list' || value.items.length > 0)
        copyDeclaredField(id, findUnknown(declaredSetting) ?? findUnknown(parentSetting));
    }
  }
  return Object.assign(new LazyResolvedNode(node, starter, release, fields), { children: target.children });
}

/**
 * The items added to and removed from the inherited list. Empty if none was replaced or either has unknowns.
 */
export function diffInheritedItems({ value, replaced }: ResolvedField): {
  gained: FieldItem[];
  lost: FieldItem[];
} {
  if (!replaced || findUnknown(value) || findUnknown(replaced.value)) return { gained: [], lost: [] };
  const subtractItems = (items: readonly FieldItem[], others: readonly FieldItem[]) => {
    const names = new Set(others.map((item) => item.name));
    return items.filter((item) => !names.has(item.name));
  };
  const [currentItems, inheritedItems] = [getListItems(value), getListItems(replaced.value)];
  return {
    gained: subtractItems(currentItems, inheritedItems),
    lost: subtractItems(inheritedItems, currentItems),
  };
}

/** Whether a connector certainly lets the agent act as the user who started the root. */
export function isActingAsUser(agent: ResolvedNode): boolean {
  return getListItems(agent.fields.connectors.value).some(
    (item) => item.name === '*' || (!item.unknown && item.details?.run_as === 'auto'),
  );
}

/** Whether `agent` itself defines field `id`. */
export function isDefinedLocally(agent: ResolvedNode, id: FieldId): boolean {
  const { from, state } = agent.fields[id];
  return from === agent.path && state !== 'inherited';
}
