import type { OffsetSpan } from '../span';
import type { Module, SyntaxNode } from '../syntax/ast';
import { EditRejectedError } from './edit-rejected-error';
import { findNodesAtOffset } from './locate';
import { applyEdits, shiftOffset, type TextEdit } from './text-edit';

/** Read access to a project's source files. */
export interface ProjectSources {
  read(file: string): string | undefined;
  parseModule(file: string, text: string): Module;
  /** The search path for absolute imports. */
  readonly importRoots: readonly string[];
  /** Every Python file that may import another. */
  listPythonFiles(): readonly string[];
}

/**
 * Accumulates the text edits of one operation. Each edit applies immediately and offsets are tracked, so
 * spans and nodes of the original text remain valid references.
 */
export class EditBuilder {
  /** The current text of each changed file. */
  readonly texts = new Map<string, string>();
  /** The deleted or replaced text, by file. */
  readonly removedText = new Map<string, string>();
  /** Original locations where new code may reference a name that is defined later in the file. */
  readonly referenceSites: OffsetSpan[] = [];
  /** Original statements to remove if they are no longer referenced. */
  readonly removalCandidates: SyntaxNode[] = [];
  /** Text that was written for the user to fill in. */
  placeholder: { file: string; text: string } | undefined;
  private readonly editBatches = new Map<string, TextEdit[][]>();

  constructor(readonly sources: ProjectSources) {}

  getText(file: string): string | undefined {
    return this.texts.get(file) ?? this.sources.read(file);
  }

  getOriginalModule(file: string): Module {
    return this.sources.parseModule(file, this.sources.read(file) ?? '');
  }

  getModule(file: string): Module {
    return this.sources.parseModule(file, this.getText(file) ?? '');
  }

  /** Offsets refer to the current text. `\n` is converted to the file's line ending. */
  applyEdits(file: string, edits: readonly TextEdit[]): void {
    const text = this.getText(file) ?? '';
    const eol = /\r?\n/.exec(text)?.[0] ?? '\n';
    const batch = edits.map((edit) => ({ ...edit, text: edit.text.replace(/\r?\n/g, eol) }));
    this.texts.set(file, applyEdits(text, batch));
    this.editBatches.set(file, [...(this.editBatches.get(file) ?? []), batch]);
    const removed = batch.map(({ start, end }) => text.slice(start, end));
    this.removedText.set(file, [this.removedText.get(file), ...removed].join(' '));
  }

  /** Maps the start of an original span to its offset in the current text. */
  mapOffset({ file, start }: OffsetSpan): number {
    return (this.editBatches.get(file) ?? []).reduce(shiftOffset, start);
  }

  /** Returns the current version of an original node, or undefined if it was removed. */
  findCurrentNode<Node extends SyntaxNode>(node: Node): Node | undefined {
    const steps = this.editBatches.get(node.file);
    if (!steps) return node;
    let { start, end } = node;
    for (const batch of steps) {
      if (batch.some((edit) => edit.start <= start && end <= edit.end)) return undefined;
      [start, end] = [shiftOffset(start, batch), shiftOffset(end - 1, batch) + 1];
    }
    const candidates = findNodesAtOffset(this.getModule(node.file), start).filter(
      (other): other is Node => other.kind === node.kind && other.start === start,
    );
    return candidates.find((other) => other.end === end) ?? candidates[0];
  }

  /** Applies `edits` to the current version of an original node. */
  editNode<Node extends SyntaxNode>(
    node: Node,
    edits: (module: Module, node: Node) => readonly TextEdit[],
  ): void {
    const currentNode = this.findCurrentNode(node);
    if (!currentNode) throw new EditRejectedError('Two parts of this edit would change the same code.', node);
    this.applyEdits(node.file, edits(this.getModule(node.file), currentNode));
  }
}
