import type { SourceErrorCode, SyntaxProblem } from './ast';
import type { RawNode } from './raw-tree';
import type { UnclosedStatement } from './recover-syntax';

export interface ParseContext {
  readonly file: string;
  readonly text: string;
  readonly errors: SyntaxProblem[];
  /** Keyed by start offset. */
  readonly unclosed: Map<number, UnclosedStatement>;
  /** Whether the function being read has a `yield` so far. */
  hasYield: boolean;
}

/**
 * Thrown for source that tree-sitter accepts and Python rejects. It invalidates only the enclosing statement.
 */
export class MalformedSyntax {
  constructor(
    readonly node: SourceNode,
    readonly message = 'This is not valid Python',
    readonly code: SourceErrorCode = 'syntax-error',
  ) {}
}

/** A `RawNode` with its absolute offsets in a file. */
export class SourceNode {
  readonly type: string;
  readonly file: string;
  readonly end: number;

  constructor(
    readonly raw: RawNode,
    readonly start: number,
    readonly source: ParseContext,
  ) {
    this.type = raw.type;
    this.file = source.file;
    this.end = start + raw.length;
  }

  get text(): string {
    return this.source.text.slice(this.start, this.end);
  }

  /** The children that are not keywords or punctuation. */
  getChildren(): SourceNode[] {
    const parts: SourceNode[] = [];
    for (const child of this.raw.children) if (child.offset >= 0) parts.push(this.wrapChild(child));
    return parts;
  }

  getChild(index: number): SourceNode {
    let remaining = index;
    for (const child of this.raw.children)
      if (child.offset >= 0 && remaining-- === 0) return this.wrapChild(child);
    throw new MalformedSyntax(this);
  }

  findChild(type: string): SourceNode | undefined {
    const child = this.raw.children.find((candidate) => candidate.type === type && candidate.offset >= 0);
    return child && this.wrapChild(child);
  }

  requireChild(type: string): SourceNode {
    const child = this.findChild(type);
    if (!child) throw new MalformedSyntax(this);
    return child;
  }

  /** The keywords and operators directly under the node. */
  getTokens(): string[] {
    return this.raw.children.filter((child) => child.offset < 0).map((child) => child.type);
  }

  /** Splits the children into groups at each `token`. */
  splitChildren(token: string): SourceNode[][] {
    const groups: SourceNode[][] = [[]];
    for (const child of this.raw.children) {
      if (child.offset >= 0) groups.at(-1)?.push(this.wrapChild(child));
      else if (child.type === token) groups.push([]);
    }
    return groups;
  }

  /** Returns the outermost descendants that match `predicate`, in source order. */
  findDescendants(predicate: (node: SourceNode) => boolean): SourceNode[] {
    return this.getChildren().flatMap((part) => (predicate(part) ? [part] : part.findDescendants(predicate)));
  }

  private wrapChild(child: RawNode): SourceNode {
    return new SourceNode(child, this.start + child.offset, this.source);
  }
}
