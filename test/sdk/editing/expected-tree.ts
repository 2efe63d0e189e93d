/** The expected result of each edit, computed from the SDK's view of a tree without the planner's code. */
import type { EditIntent } from '../../../src/tree/edit-intent';
import type { LoadedAgent } from './sdk-loader';

export interface DeclaredAgent {
  name: string;
  declaredFields: Record<string, unknown>;
  children: DeclaredAgent[];
}

const DECLARED_STATES = ['set', 'overridden', 'cleared'];

const getParentPath = (path: string) => path.split('/').slice(0, -1).join('/');

export function buildDeclaredTree(agents: LoadedAgent[]): DeclaredAgent {
  const byPath = new Map<string, DeclaredAgent>();
  for (const { path, description, instructions, fields } of agents) {
    const declaredEntries = Object.entries(fields).filter(
      ([id, { state }]) => id !== 'subagents' && DECLARED_STATES.includes(state),
    );
    const declaredFields = {
      description,
      instructions,
      ...Object.fromEntries(declaredEntries.map(([id, { value }]) => [id, value])),
    };
    byPath.set(path, { name: path.split('/').at(-1)!, declaredFields, children: [] });
    if (path) byPath.get(getParentPath(path))!.children.push(byPath.get(path)!);
  }
  return byPath.get('')!;
}

export function findDeclaredAgent(root: DeclaredAgent, path: string): DeclaredAgent {
  const names = path ? path.split('/') : [];
  return names.reduce((node, name) => node.children.find((child) => child.name === name)!, root);
}

/** `label` is the name that the SDK should give to an added item. */
export function buildExpectedTree(before: LoadedAgent[], intent: EditIntent, label?: string): DeclaredAgent {
  const root = buildDeclaredTree(before);
  const node = findDeclaredAgent(root, intent.path);
  const siblings = findDeclaredAgent(root, getParentPath(intent.path)).children;
  const detachNode = () => siblings.splice(siblings.indexOf(node), 1);
  const getResolvedItems = (field: string) =>
    before.find(({ path }) => path === intent.path)!.fields[field]!.value as string[];
  switch (intent.kind) {
    case 'set':
      node.declaredFields[intent.field] = intent.value;
      break;
    case 'reset':
      delete node.declaredFields[intent.field];
      break;
    case 'clear':
      node.declaredFields[intent.field] = [];
      break;
    case 'addItem': {
      const existingItems =
        intent.keepInherited || intent.field in node.declaredFields ? getResolvedItems(intent.field) : [];
      node.declaredFields[intent.field] = [...existingItems, label].sort(
        (a, b) => Number(a === '*') - Number(b === '*'),
      );
      break;
    }
    case 'removeItem':
      node.declaredFields[intent.field] = getResolvedItems(intent.field).toSpliced(intent.index!, 1);
      break;
    case 'add': {
      const { name, description, instructions } = intent;
      node.children.push({ name, declaredFields: { description, instructions }, children: [] });
      break;
    }
    case 'rename':
      node.name = intent.name;
      break;
    case 'duplicate':
      siblings.splice(siblings.indexOf(node) + 1, 0, { ...node, name: intent.name! });
      break;
    case 'reorder':
      siblings.splice(intent.index, 0, ...detachNode());
      break;
    case 'move':
      findDeclaredAgent(root, intent.parent).children.push(...detachNode());
      break;
    case 'remove':
      detachNode();
  }
  // The SDK does not distinguish an empty list on a root from an omitted one.
  for (const [id, value] of Object.entries(root.declaredFields))
    if (Array.isArray(value) && !value.length) delete root.declaredFields[id];
  return root;
}
