import fc from 'fast-check';
import type { Tree, TreeNode } from '../../../src/tree/model';

export interface TreeShape {
  name: string;
  model?: string;
  line?: number;
  children?: TreeShape[];
}

const createShapeArbitrary = (depth: number): fc.Arbitrary<TreeShape> =>
  fc.record({
    name: fc.constantFrom('a', 'b', 'c', 'd'),
    model: fc.constantFrom(undefined, 'small', 'large'),
    line: fc.nat(2),
    children:
      depth === 0
        ? fc.constant([])
        : fc.uniqueArray(createShapeArbitrary(depth - 1), { maxLength: 4, selector: ({ name }) => name }),
  });
export const shapeArbitrary = createShapeArbitrary(3);

/** Creates a tree with the structure of `shape`. All spans start at `offset`. */
export function createTreeFromShape(shape: TreeShape, offset = 0): Tree {
  const createNode = ({ name, model, line = 0, children = [] }: TreeShape, path: string): TreeNode => {
    const span = {
      file: '/main.py',
      start: offset,
      end: offset,
      line,
      column: 0,
      endLine: line,
      endColumn: 0,
    };
    return {
      path,
      name,
      kind: path ? 'subagent' : 'agent',
      span,
      declaredFields: model
        ? { model: { value: { kind: 'scalar', value: model }, keyword: span, span } }
        : {},
      children: children.map((child) => createNode(child, path ? `${path}/${child.name}` : child.name)),
    };
  };
  return {
    ref: { file: '/main.py', variable: 'agent' },
    projectRoot: '/',
    files: ['/main.py'],
    entryPoint: true,
    testFile: false,
    importable: true,
    stale: false,
    root: createNode(shape, ''),
  };
}
