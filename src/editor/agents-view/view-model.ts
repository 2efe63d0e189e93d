import { groupBy } from '../../common/group-by';
import { FIELDS } from '../../tree/fields';
import { type ResolvedNode, resolveTree } from '../../tree/inherit';
import { isUnattached, type Tree, type TreeRef } from '../../tree/model';
import type { RuleFinding } from '../../tree/rules/finding';
import { getListItems } from '../../tree/values';
import type { AgentsItem, TreeGroup } from './items';

export interface TreeSource {
  readonly trees: readonly Tree[];
  findTree(ref: TreeRef): Tree | undefined;
  getProblems(ref: TreeRef): readonly RuleFinding[];
}

export interface LocatedAgent {
  tree: Tree;
  agent: ResolvedNode;
  /** The errors and warnings of this agent, excluding its descendants. */
  problems: readonly RuleFinding[];
}

const problemsByPath = new WeakMap<readonly RuleFinding[], Map<string, RuleFinding[]>>();

function getTreeGroup(tree: Tree): TreeGroup | undefined {
  if (tree.testFile) return 'tests';
  return isUnattached(tree) ? 'unattached' : undefined;
}

/** The row hierarchy of the Agents view. */
export class AgentsViewModel {
  constructor(readonly source: TreeSource) {}

  locateAgent({ tree: ref, path }: { tree: TreeRef; path: string }): LocatedAgent | undefined {
    const tree = this.source.findTree(ref);
    const agent = tree && resolveTree(tree).byPath.get(path);
    return agent && { tree, agent, problems: this.getProblemsByPath(ref).get(path) ?? [] };
  }

  /** A tree's errors and warnings, by the path of their agent. */
  getProblemsByPath(ref: TreeRef): ReadonlyMap<string, RuleFinding[]> {
    const treeProblems = this.source.getProblems(ref);
    const byPath = problemsByPath.get(treeProblems) ?? groupBy(treeProblems, ({ path }) => path);
    problemsByPath.set(treeProblems, byPath);
    return byPath;
  }

  getChildren(item?: AgentsItem): AgentsItem[] {
    if (!item) {
      const groups = (['unattached', 'tests'] as const).filter(
        (group) => this.getRootItems(group).length > 0,
      );
      return [...this.getRootItems(undefined), ...groups.map((group) => ({ kind: 'group', group }) as const)];
    }
    if (item.kind === 'group') return this.getRootItems(item.group);
    const located = this.locateAgent(item);
    if (!located || located.agent.node.kind === 'placeholder') return [];
    const { agent, problems } = located;
    const agentRef = { tree: item.tree, path: item.path };
    const getFieldItems = (isDefault: boolean): AgentsItem[] =>
      FIELDS.filter(({ id }) => (agent.fields[id].state === 'default') === isDefault).map(({ id }) => ({
        kind: 'field',
        ...agentRef,
        field: id,
      }));
    const getAllFieldItems = (): AgentsItem[] => [...getFieldItems(false), { kind: 'defaults', ...agentRef }];
    switch (item.kind) {
      case 'agent':
        return [
          ...problems.map((_, index) => ({ kind: 'problem', ...agentRef, index }) as const),
          ...(agent.children.length > 0 ? [{ kind: 'fields', ...agentRef } as const] : getAllFieldItems()),
          ...agent.children.map(({ path }) => ({ kind: 'agent', tree: item.tree, path }) as const),
        ];
      case 'fields':
        return getAllFieldItems();
      case 'defaults':
        return getFieldItems(true);
      case 'field':
        return getListItems(agent.fields[item.field].value).map((_, index) => ({
          ...item,
          kind: 'entry',
          index,
        }));
      default:
        return [];
    }
  }

  /** Implemented only for agent rows, since no other row is passed to `TreeView.reveal`. */
  getParent(item: AgentsItem): AgentsItem | undefined {
    const located = item.kind === 'agent' ? this.locateAgent(item) : undefined;
    if (!located) return undefined;
    const { tree, agent } = located;
    if (agent.parent) return { kind: 'agent', tree: tree.ref, path: agent.parent.path };
    const group = getTreeGroup(tree);
    return group && { kind: 'group', group };
  }

  private getRootItems(group: TreeGroup | undefined): AgentsItem[] {
    return this.source.trees
      .filter((tree) => getTreeGroup(tree) === group)
      .map((tree) => ({ kind: 'agent', tree: tree.ref, path: '' }));
  }
}
