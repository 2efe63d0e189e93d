import { groupBy } from '../common/group-by';
import type { SourceSpan, Tree, TreeNode } from '../tree/model';
import type { RuleFinding } from '../tree/rules/finding';
import { type FileTextGetter, LineIds } from './line-ids';
import { isObjectLike, isSpan, mapSpans } from './spans';
import {
  FIELDS_PREFIX,
  HEADER_KEY,
  HINTS_PREFIX,
  NODE_PREFIX,
  type PackedSpan,
  type PackedTree,
  PROBLEMS_PREFIX,
} from './tree-patch';

interface PackedFragment {
  json: string;
  /** The value that `json` encodes. Comparing with it is much cheaper than serializing again. */
  data: unknown;
}

/** Splits each version of one tree into fragments, and reuses the unchanged ones. */
export class TreePacker {
  private readonly lineIds: LineIds;
  private fragments = new Map<string, PackedFragment>();

  constructor(getText: FileTextGetter) {
    this.lineIds = new LineIds(getText);
  }

  pack({ root, ...header }: Tree, findings: readonly RuleFinding[], hasUnknowns: boolean): PackedTree {
    this.lineIds.syncWithEdits();
    const fragments = new Map<string, PackedFragment>();
    const addFragment = (key: string, value: unknown) =>
      fragments.set(key, this.packFragment(value, this.fragments.get(key)));
    const addNode = ({ declaredFields, children, ...node }: TreeNode) => {
      addFragment(NODE_PREFIX + node.path, { ...node, children: children.map(({ path }) => path) });
      addFragment(FIELDS_PREFIX + node.path, declaredFields);
      children.forEach(addNode);
    };
    addFragment(HEADER_KEY, { ...header, hasUnknowns });
    addNode(root);
    const getFragmentKey = ({ severity, path }: RuleFinding) =>
      (severity === 'hint' ? HINTS_PREFIX : PROBLEMS_PREFIX) + path;
    for (const [key, group] of groupBy(findings, getFragmentKey)) addFragment(key, group);
    this.fragments = fragments;
    return { lines: this.lineIds.table, fragments };
  }

  private packFragment(value: unknown, previous: PackedFragment | undefined): PackedFragment {
    if (previous && this.matchesPackedData(value, previous.data)) return previous;
    const data = mapSpans(value, this.packSpan);
    return { json: JSON.stringify(data), data };
  }

  private readonly packSpan = ({ file, line, column, endLine, endColumn }: SourceSpan): PackedSpan => [
    this.lineIds.getLineId(file, line),
    column,
    this.lineIds.getLineId(file, endLine),
    endColumn,
  ];

  private matchesPackedData(value: unknown, data: unknown): boolean {
    if (!isObjectLike(value) || !isObjectLike(data)) return value === data;
    if (isSpan(value)) return this.packSpan(value).every((number, index) => number === data[index]);
    for (const key in value) if (!this.matchesPackedData(value[key], data[key])) return false;
    for (const key in data) if (value[key] === undefined && data[key] !== undefined) return false;
    return true;
  }
}
