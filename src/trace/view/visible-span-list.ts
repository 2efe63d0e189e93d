import type { RunIndex } from '../run-index';
import type { TraceSpan } from '../span';

const CONTEXT = 1;
const MATCH = 2;

/** The visible spans in display order, after folding and filtering. */
export class VisibleSpanList {
  readonly spans: TraceSpan[] = [];
  readonly matchCount: number = 0;
  /** The number of spans in the run when this list was built. */
  readonly indexedSpanCount: number;
  private readonly filterStates: Uint8Array | undefined;
  private readonly lastChildren = new Map<TraceSpan, TraceSpan | undefined>();

  constructor(index: RunIndex, folded: ReadonlySet<TraceSpan>, matches?: (span: TraceSpan) => boolean) {
    this.indexedSpanCount = index.spans.length;
    if (matches) {
      const filterStates = new Uint8Array(index.spans.length);
      for (const span of index.spans) {
        if (!matches(span)) continue;
        this.matchCount++;
        filterStates[span.id] = MATCH;
        for (let ancestor = span.parent; ancestor && !filterStates[ancestor.id]; ancestor = ancestor.parent)
          filterStates[ancestor.id] = CONTEXT;
      }
      this.filterStates = filterStates;
    }
    const appendSpans = (siblings: readonly TraceSpan[]) => {
      for (const span of siblings) {
        if (!this.isIncluded(span)) continue;
        this.spans.push(span);
        if (span.children && !folded.has(span)) appendSpans(span.children);
      }
    };
    appendSpans(index.roots);
  }

  readonly isIncluded = (span: TraceSpan) => !this.filterStates || Boolean(this.filterStates[span.id]);

  isContext(span: TraceSpan) {
    return this.filterStates?.[span.id] === CONTEXT;
  }

  /** Returns the row index of `span`, or of its nearest visible ancestor. */
  findRowIndex(span: TraceSpan | undefined): number | undefined {
    if (!span) return undefined;
    const rowIndex = this.spans.lastIndexOf(span);
    return rowIndex === -1 ? this.findRowIndex(span.parent) : rowIndex;
  }

  getIndentGuides(span: TraceSpan): string {
    if (!span.parent) return '';
    return this.getIndentGuides(span.parent) + (this.getLastChild(span.parent) === span ? ' ' : '|');
  }

  getLastChild(span: TraceSpan) {
    if (!this.lastChildren.has(span)) this.lastChildren.set(span, span.children?.findLast(this.isIncluded));
    return this.lastChildren.get(span);
  }
}
