import { basename } from 'node:path';
import type { Json } from '../../common/exact-json';
import type { InputRequest } from '../../run/api';
import { findNearestNode } from '../../trace/compare-settings';
import { buildTraceDetails, getFullBlock } from '../../trace/details/describe';
import { fetchEvent } from '../../trace/event-store';
import { isJsonObject, previewValue } from '../../trace/previews';
import { renderTotals } from '../../trace/render-tree';
import { formatInstanceLabel, type TraceSpan } from '../../trace/span';
import { formatRunBadge } from '../../trace/span-text';
import { RowBrowser } from '../../trace/view/row-browser';
import type { DetailsViewModel, ExpansionState } from '../../trace/view/trace-details';
import type {
  InputRequestViewModel,
  TraceFilter,
  TraceFrame,
  TraceNotice,
} from '../../trace/view/trace-frame';
import { getStartableAgents } from '../../tree/inherit';
import { throttleCallback } from '../history/throttle';
import type { TrackedRun } from '../history/tracked-run';
import { logError } from '../log';
import type { RevealTarget } from '../reveal';
import { collectRunNotices } from './notices';

/** Computing notices scans every step, so an active run recomputes them at most once per interval. */
const NOTICES_INTERVAL_MS = 500;
const SEARCH_INTERVAL_MS = 20;

/** One page's view state for one run: rows, search and details. */
export class RunPresenter {
  private browser: RowBrowser;
  private lastRevision = -1;
  private lastSelectionRequest: TrackedRun['selectionRequest'];
  private noticeCache = { list: [] as TraceNotice[], revision: -1, updatedAt: 0 };
  private completedSearch: RowBrowser['search'];
  private searchController = new AbortController();

  constructor(
    readonly run: TrackedRun,
    private readonly redraw: () => void,
  ) {
    this.browser = new RowBrowser(run.index, run.file);
  }

  get rows() {
    const { index, file } = this.run;
    if (this.browser.index !== index) this.browser = this.browser.cloneForIndex(index, file);
    return this.browser;
  }

  getSpan(id: number | undefined) {
    return id === undefined ? undefined : this.run.index.spans[id];
  }

  setFilter(changes: Partial<TraceFilter>) {
    const previousSearch = this.rows.search;
    this.rows.setFilter(changes);
    if (this.rows.search === previousSearch) return;
    this.searchController.abort();
    this.searchController = new AbortController();
    this.continueSearch();
  }

  createFrame(): Omit<TraceFrame, 'title' | 'otherRuns'> {
    const { run, rows } = this;
    const { index } = run;
    this.syncWithRun();
    const inputRequests = (run.process?.inputRequests ?? []).map((request) =>
      this.createRequestViewModel(request),
    );
    const subject = rows.selected ?? this.getSpan(inputRequests[0]?.span);
    return {
      path: run.path,
      mode: index.header?.mode ?? 'live',
      badge: formatRunBadge(index.header),
      status: run.status,
      totals: index.roots.length > 0 ? renderTotals(index, run.currentTime) : '',
      tokens: index.totals.tokens,
      errors: index.totals.errors,
      duration: run.currentTime - index.startTime,
      acceptsMessages: run.isConversation && run.isActive,
      controllable: run.process !== undefined,
      canRunAgain: index.header?.program !== undefined && index.header.mode !== 'imported',
      notices: this.getNotices(),
      inputRequests,
      agents: [
        ...new Set(Array.from(index.instances.values(), (agent) => index.getInstanceSpan(agent).name)),
      ].sort(),
      kinds: [...index.kinds],
      searching: rows.search !== undefined && rows.search !== this.completedSearch,
      outputMatches: rows.search?.hasOutputMatch ?? false,
      list: rows.getRowList(),
      subject: {
        span: subject?.id,
        revision: `${run.process && subject ? subject.revision : run.revision} ${index.status}`,
      },
    };
  }

  async getDetails(span: TraceSpan | undefined, expansion: ExpansionState): Promise<DetailsViewModel> {
    const details = buildTraceDetails(await this.loadRecord(), span, expansion);
    const location = this.getSourceLocation(span);
    return {
      ...details,
      source: location && `${basename(location.file)}:${location.line + 1}`,
      inGraph: this.getNode(span) !== undefined,
    };
  }

  async getBlock(span: TraceSpan | undefined, section: string, blockIndex: number) {
    return getFullBlock(await this.loadRecord(), span, section, blockIndex);
  }

  /** Returns the node of the agent that owns `span`, or the root node if `span` is undefined. */
  getNode(span: TraceSpan | undefined) {
    const path = span ? findNearestNode(span.instance) : '';
    return path === undefined ? undefined : this.run.currentTree?.byPath.get(path);
  }

  /**
   * Returns the location of the tool's definition, the spawned declaration, or else the agent's declaration.
   */
  getSourceLocation(span: TraceSpan | undefined): RevealTarget | undefined {
    if (!span) return this.run.index.end?.failure?.source ?? this.getNode(span)?.node.span;
    const { source, input } = fetchEvent(this.run.file, 'stepStart', span.startOrdinal) ?? {};
    const spawnedNode = span.kind === 'spawn' ? this.findSpawnedNode(span, input) : undefined;
    return source ?? (spawnedNode ?? this.getNode(span))?.node.span;
  }

  /** A failed or unapproved spawn has no instance, so its node is found by the requested name. */
  private findSpawnedNode(spawn: TraceSpan, input: Json | undefined) {
    if (spawn.spawnedInstance) return this.getNode(this.getSpan(spawn.spawnedInstance.span));
    const parentNode = this.getNode(spawn);
    const requestedName = isJsonObject(input) ? input.config_name : undefined;
    return parentNode && getStartableAgents(parentNode).find(({ node }) => node.name === requestedName);
  }

  private syncWithRun() {
    const { revision, selectionRequest, index } = this.run;
    if (this.lastRevision !== revision) {
      this.lastRevision = revision;
      this.rows.invalidate();
      this.continueSearch();
    }
    const requestedSpan =
      selectionRequest &&
      selectionRequest !== this.lastSelectionRequest &&
      index.steps.get(selectionRequest.step);
    if (!requestedSpan) return;
    this.lastSelectionRequest = selectionRequest;
    this.rows.select(requestedSpan);
  }

  private async loadRecord() {
    const { index, file, declaredTree, process } = this.run;
    await file.readNewEvents();
    const inputRequests = process?.inputRequests.filter((request) => 'input' in request);
    return { index, store: file, declared: declaredTree, questions: inputRequests };
  }

  private readonly continueSearch = throttleCallback(SEARCH_INTERVAL_MS, async () => {
    const { search } = this.rows;
    const { signal } = this.searchController;
    if (!search) return;
    await search.scanNewEvents(signal).catch((error) => signal.aborted || logError(error));
    this.completedSearch = search;
    this.rows.invalidate();
    this.redraw();
  });

  private getNotices() {
    const { revision, status } = this.run;
    const isRefreshDue =
      status !== 'running' || performance.now() - this.noticeCache.updatedAt > NOTICES_INTERVAL_MS;
    if (isRefreshDue && revision !== this.noticeCache.revision) {
      this.noticeCache = { list: collectRunNotices(this.run), revision, updatedAt: performance.now() };
    }
    return this.noticeCache.list;
  }

  private createRequestViewModel(request: InputRequest): InputRequestViewModel {
    const { id, kind } = request;
    if (kind === 'budget') return { id, kind, agent: '', subject: '', detail: request.text, hasPage: false };
    const { instances, steps } = this.run.index;
    const instance = instances.get(request.instance);
    const baseViewModel = {
      id,
      kind,
      agent: instance ? formatInstanceLabel(instance) : request.instance,
      span: steps.get(request.step)?.id,
    };
    return kind === 'signIn'
      ? { ...baseViewModel, subject: request.connector, detail: '', hasPage: request.url !== undefined }
      : { ...baseViewModel, subject: request.tool, detail: previewValue(request.input), hasPage: false };
  }
}
