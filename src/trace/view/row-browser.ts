import type { EventStore } from '../event-store';
import type { RunIndex } from '../run-index';
import type { TraceSpan } from '../span';
import { createTraceRow } from './row';
import { RunSearch } from './search';
import type { SelectionMove } from './trace-frame';
import { NO_FILTER, type RowList, type TraceFilter } from './trace-frame';
import { VisibleSpanList } from './visible-span-list';

/** The view state of a run's rows: folding, filter, selection and scroll position. */
export class RowBrowser {
  selected: TraceSpan | undefined;
  following: boolean;
  search: RunSearch | undefined;
  private filter = NO_FILTER;
  private window = { first: 0, count: 120 };
  private spanToReveal: TraceSpan | undefined;
  /**
   * Filtered results have separate fold state, so that folded matches are visible and the unfiltered state is
   * preserved.
   */
  private readonly folds = { all: new Set<TraceSpan>(), filtered: new Set<TraceSpan>() };
  private cachedVisibleSpans: VisibleSpanList | undefined;

  constructor(
    readonly index: RunIndex,
    private readonly store: EventStore,
  ) {
    this.following = index.status === 'running';
  }

  /** Copies this view state to a new `index` of the same run. */
  cloneForIndex(index: RunIndex, store: EventStore) {
    const counterparts = new Map<TraceSpan | undefined, TraceSpan | undefined>();
    for (const [step, span] of this.index.steps) counterparts.set(span, index.steps.get(step));
    for (const [path, instance] of this.index.instances) {
      const counterpart = index.instances.get(path);
      counterparts.set(
        this.index.getInstanceSpan(instance),
        counterpart && index.getInstanceSpan(counterpart),
      );
    }
    const browser = new RowBrowser(index, store);
    browser.setFilter(this.filter);
    for (const span of this.folded) {
      const counterpart = counterparts.get(span);
      if (counterpart) browser.toggleFold(counterpart);
    }
    browser.selected = counterparts.get(this.selected);
    browser.following = this.following;
    browser.window = this.window;
    browser.spanToReveal = undefined;
    return browser;
  }

  /** Call when the run or the search results have changed. */
  invalidate() {
    this.cachedVisibleSpans = undefined;
  }

  showRows(first: number, count: number) {
    this.window = { first, count };
  }

  /** Call after the page has reloaded and lost its scroll position. */
  restoreScrollPosition() {
    if (this.following) return;
    const { first, count } = this.window;
    this.spanToReveal = this.selected ?? this.visibleSpans.spans[first === 0 ? 0 : first + (count >> 1)];
  }

  setFilter(changes: Partial<TraceFilter>) {
    const filter = { ...this.filter, ...changes };
    if (filter.text !== this.filter.text) {
      this.search = filter.text ? new RunSearch(filter.text, this.index, this.store) : undefined;
    }
    this.filter = filter;
    this.following &&= this.index.status === 'running';
    this.folds.filtered.clear();
    this.invalidate();
    const keepsSelection = this.selected && this.visibleSpans.isIncluded(this.selected);
    this.spanToReveal = keepsSelection ? this.selected : this.visibleSpans.spans[0];
  }

  /** Selects `span`, expands its ancestors, and clears the filter if it hides the span. */
  select(span: TraceSpan | undefined) {
    this.selected = this.spanToReveal = span;
    if (!span) return;
    this.following = false;
    if (span.id >= this.visibleSpans.indexedSpanCount) this.invalidate();
    if (!this.visibleSpans.isIncluded(span)) this.setFilter(NO_FILTER);
    for (let ancestor = span.parent; ancestor; ancestor = ancestor.parent) {
      if (this.folded.delete(ancestor)) this.invalidate();
    }
  }

  toggleFold(span: TraceSpan) {
    this.following = false;
    if (!this.folded.delete(span)) this.folded.add(span);
    this.invalidate();
  }

  /** Roots stay expanded, so that their steps and children remain visible. */
  foldAll(folded: boolean) {
    this.folded.clear();
    for (const span of folded ? this.index.spans : []) {
      if (span.parent && span.children) this.folded.add(span);
    }
    this.invalidate();
  }

  moveSelection(move: SelectionMove) {
    const { visibleSpans, selected } = this;
    const isExpanded = selected && visibleSpans.getLastChild(selected) && !this.folded.has(selected);
    if (selected && ((move === 'out' && isExpanded) || (move === 'in' && this.folded.has(selected)))) {
      this.toggleFold(selected);
    } else this.select(this.findMoveTarget(move) ?? selected);
  }

  getRowList(): RowList {
    const { visibleSpans, window, index } = this;
    const latest = this.following ? index.spans.findLast(visibleSpans.isIncluded) : undefined;
    const reveal = visibleSpans.findRowIndex(this.spanToReveal ?? latest);
    this.spanToReveal = undefined;
    if (reveal !== undefined && (reveal < window.first || reveal >= window.first + window.count)) {
      window.first = reveal - (window.count >> 1);
    }
    const first = Math.max(0, Math.min(window.first, visibleSpans.spans.length - window.count));
    return {
      count: visibleSpans.spans.length,
      first,
      rows: visibleSpans.spans
        .slice(first, first + window.count)
        .map((span) => createTraceRow(span, visibleSpans, this.folded.has(span), index.startTime)),
      selected: this.selected?.id,
      reveal,
      following: this.following,
      filter: this.filter,
      matches: this.isFiltering ? visibleSpans.matchCount : undefined,
    };
  }

  private findMoveTarget(move: SelectionMove): TraceSpan | undefined {
    const { visibleSpans, selected } = this;
    const { spans } = visibleSpans;
    const rowIndex = visibleSpans.findRowIndex(selected) ?? -1;
    switch (move) {
      case 'first':
        return spans[0];
      case 'last':
        return spans.at(-1);
      case 'out':
        return selected?.parent;
      case 'in':
        return selected?.children?.find(visibleSpans.isIncluded);
      case 'nextMatch':
        return [...spans.slice(rowIndex + 1), ...spans].find((span) => !visibleSpans.isContext(span));
      case 'nextError': {
        const failed = this.index.spans.filter((span) => span.status === 'failed');
        return failed.find((span) => span.id > (selected?.id ?? -1)) ?? failed[0];
      }
      default:
        return spans[Math.max(0, Math.min(spans.length - 1, rowIndex + move))];
    }
  }

  private get isFiltering() {
    const { text, agent, kind, errors } = this.filter;
    return Boolean(text || agent || kind || errors);
  }

  private get folded() {
    return this.isFiltering ? this.folds.filtered : this.folds.all;
  }

  private get visibleSpans() {
    const { agent, kind, errors } = this.filter;
    const matchesFilter = (span: TraceSpan) =>
      (!kind || span.kind === kind) &&
      (!errors || span.status === 'failed') &&
      (!agent || this.index.getInstanceSpan(span.instance).name === agent) &&
      (!this.search || this.search.matches(span));
    this.cachedVisibleSpans ??= new VisibleSpanList(
      this.index,
      this.folded,
      this.isFiltering ? matchesFilter : undefined,
    );
    return this.cachedVisibleSpans;
  }
}
