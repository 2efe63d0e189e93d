import type { Tree, TreeCursor } from 'web-tree-sitter';

/**
 * tree-sitter's tree, copied out of WebAssembly, where every access is slow. Offsets count from the parent's
 * start, so that what an edit did not touch is shared with the previous copy.
 */
export interface RawNode {
  readonly type: string;
  readonly offset: number;
  readonly length: number;
  readonly children: readonly RawNode[];
  /** `here` is an error in the node's own text; `below` is one in a block under it. */
  readonly error: 'here' | 'below' | undefined;
}

/** `start` to `oldEnd` was replaced by `start` to `newEnd`. */
export interface TextChange {
  readonly start: number;
  readonly oldEnd: number;
  readonly newEnd: number;
}

/** Python itself stops at 200 brackets and 100 blocks; chains of operators go deeper. */
export const MAX_NESTING = 1000;
export const TOO_DEEP = 'too deep';

const NO_CHILDREN: readonly RawNode[] = [];
const IGNORED_TYPES = new Set(['comment', 'line_continuation', '(', ')', '[', ']', '{', '}', '.', '=', ';']);
const LEAF_TYPES = new Set(['identifier', 'integer', 'float', 'true', 'false', 'none', 'string_content']);
const INTERPOLATION_PREFIX = /[rR]?[fFtT]/y;

export function copyTree(
  tree: Tree,
  text: string,
  previous?: { root: RawNode; change: TextChange },
): RawNode {
  const cursor = tree.walk();
  try {
    const copier = new TreeCopier(
      cursor,
      tree.language.types,
      text,
      tree.rootNode.hasError,
      previous?.change,
    );
    return copier.copyNode('module', 0, text.length, 0, 0, previous?.root, 0);
  } finally {
    cursor.delete();
  }
}

class TreeCopier {
  private readonly tokens: (RawNode | null | undefined)[] = [];

  constructor(
    private readonly cursor: TreeCursor,
    private readonly types: string[],
    private readonly text: string,
    private readonly hasErrors: boolean,
    private readonly change: TextChange = { start: 0, oldEnd: 0, newEnd: 0 },
  ) {}

  copyNode(
    type: string,
    start: number,
    end: number,
    offset: number,
    depth: number,
    old: RawNode | undefined,
    oldStart: number,
  ): RawNode {
    const length = end - start;
    if (depth > MAX_NESTING)
      return { type: TOO_DEEP, offset, length, children: NO_CHILDREN, error: undefined };
    const hasError = this.hasErrors && this.cursor.currentNode.hasError;
    if (old && !old.error && !hasError && old.length === length && this.isOutsideChange(start, end)) {
      return old.offset === offset ? old : { type, offset, length, children: old.children, error: undefined };
    }
    const isLeaf =
      !hasError && (LEAF_TYPES.has(type) || (type === 'string' && !this.isInterpolatedString(start)));
    const children = isLeaf
      ? NO_CHILDREN
      : this.copyChildren(start, depth, old?.children ?? NO_CHILDREN, oldStart);
    return { type, offset, length, children, error: hasError ? getErrorLocation(type, children) : undefined };
  }

  private copyChildren(
    parentStart: number,
    depth: number,
    oldChildren: readonly RawNode[],
    oldParentStart: number,
  ) {
    const { cursor, change } = this;
    const children: RawNode[] = [];
    if (!cursor.gotoFirstChild()) return children;
    let next = 0;
    do {
      const id = cursor.nodeTypeId;
      const token = this.tokens[id] === undefined ? this.getSharedToken(id) : this.tokens[id];
      if (token) {
        if (!IGNORED_TYPES.has(token.type)) children.push(token);
        continue;
      }
      const type = this.types[id] ?? 'ERROR';
      const start = cursor.startIndex;
      const oldStart = start <= change.start ? start : start + change.oldEnd - change.newEnd;
      while ((oldChildren[next]?.offset ?? Number.POSITIVE_INFINITY) < oldStart - oldParentStart) next++;
      const old = oldChildren[next];
      const matchingOld = old?.type === type && old.offset === oldStart - oldParentStart ? old : undefined;
      children.push(
        this.copyNode(type, start, cursor.endIndex, start - parentStart, depth + 1, matchingOld, oldStart),
      );
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
    return children;
  }

  /** Only the type of a keyword or punctuation token matters, so each type shares one node with no offset. */
  private getSharedToken(id: number): RawNode | null {
    const type = this.cursor.nodeType;
    const isToken = !this.cursor.nodeIsNamed || IGNORED_TYPES.has(type);
    const token = isToken ? { type, offset: -1, length: 0, children: NO_CHILDREN, error: undefined } : null;
    if (type !== 'ERROR') this.tokens[id] = token;
    return token;
  }

  private isOutsideChange(start: number, end: number): boolean {
    return end < this.change.start || start > this.change.newEnd;
  }

  private isInterpolatedString(start: number): boolean {
    INTERPOLATION_PREFIX.lastIndex = start;
    return INTERPOLATION_PREFIX.test(this.text);
  }
}

function getErrorLocation(type: string, children: readonly RawNode[]): RawNode['error'] {
  const childrenWithErrors = children.filter((child) => child.error);
  const isBelow = (child: RawNode) => child.error === 'below' || child.type === 'block';
  return type !== 'ERROR' && childrenWithErrors.length > 0 && childrenWithErrors.every(isBelow)
    ? 'below'
    : 'here';
}
