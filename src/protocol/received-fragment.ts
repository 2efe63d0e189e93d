import type { SourceSpan } from '../tree/model';
import type { LineTable } from './line-ids';
import { isObjectLike } from './spans';
import type { PackedSpan } from './tree-patch';

/** Greater than any column number in a source file. */
const LINE_STRIDE = 2 ** 26;

/**
 * A fragment of a tree, parsed on first access. `start` and `end` of its spans preserve the order, but are
 * not real offsets.
 */
export class ReceivedFragment {
  #value: Record<string, unknown> | undefined;

  constructor(
    readonly json: string,
    private readonly lines: LineTable,
  ) {}

  /**
   * Not validated: `TreePacker` serialized it from typed values, and a schema check would dominate the
   * latency of a keystroke.
   */
  get value(): unknown {
    this.#value ??= this.restoreSpans(JSON.parse(this.json));
    return this.#value;
  }

  private restoreSpans(container: Record<string, unknown>): Record<string, unknown> {
    for (const key in container) {
      const value = container[key];
      if (Array.isArray(value) && typeof value[0] === 'number')
        container[key] = this.unpackSpan(value as PackedSpan);
      else if (isObjectLike(value)) this.restoreSpans(value);
    }
    return container;
  }

  private unpackSpan([id, column, endId, endColumn]: PackedSpan): SourceSpan {
    const { files, locations } = this.lines;
    const file = files[locations[id * 2] as number] as string;
    const line = locations[id * 2 + 1] as number;
    const endLine = locations[endId * 2 + 1] as number;
    const [start, end] = [line * LINE_STRIDE + column, endLine * LINE_STRIDE + endColumn];
    return { file, start, end, line, column, endLine, endColumn };
  }
}
