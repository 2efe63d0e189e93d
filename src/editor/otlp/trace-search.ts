import * as vscode from 'vscode';
import { formatCount } from '../../common/format-count';
import { truncateToLine } from '../../common/truncate-to-line';
import type { AccountConnection } from '../../mistral/connection';
import { type DeployedTrace, searchTraces, type TraceQuery } from '../../mistral/deployed-traces';
import { formatDuration, formatTokens } from '../../trace/format';
import type { Masker } from '../../trace/masking/masker';
import { escapeIcons } from '../escape-icons';

const HOURS_BY_TIME_RANGE = {
  'last hour': 1,
  'last 24 hours': 24,
  'last 7 days': 7 * 24,
  'last 30 days': 30 * 24,
};
const STATUSES = ['any', 'failed', 'succeeded'] as const;

export interface TraceFilters {
  agent: string | undefined;
  time: keyof typeof HOURS_BY_TIME_RANGE;
  status: (typeof STATUSES)[number];
}

interface SearchRow extends vscode.QuickPickItem {
  trace?: DeployedTrace;
  onAccept?(): unknown;
}

const sanitizeLabel = (text: string) => escapeIcons(truncateToLine(text, 90));
const createSeparator = (label: string): SearchRow => ({ label, kind: vscode.QuickPickItemKind.Separator });

function createTraceRow(trace: DeployedTrace, masker: Masker): SearchRow {
  const details = [
    trace.failed ? 'Failed' : 'Succeeded',
    trace.startedAt.toLocaleString(vscode.env.language, { dateStyle: 'medium', timeStyle: 'medium' }),
    formatDuration(trace.durationMs),
    `${formatTokens(trace.tokens)} tokens`,
    trace.errors > 0 && formatCount(trace.errors, 'error'),
    trace.id,
  ];
  return {
    label: `$(${trace.failed ? 'error' : 'pass'}) ${sanitizeLabel(trace.agent)}`,
    description: sanitizeLabel(masker.maskText(trace.message ?? '')),
    detail: sanitizeLabel(details.filter(Boolean).join(' · ')),
    trace,
  };
}

/** A quick pick that lists Studio's traces and edits the agent, time and status filters. */
export class TraceSearch {
  private readonly picker = vscode.window.createQuickPick<SearchRow>();
  private readonly agents: Set<string>;
  private abortController = new AbortController();
  private rejectSearch: (error: unknown) => void = () => {};
  private onValueChange: (() => void) | undefined;

  /** `filters` is mutated when the user changes a filter. */
  constructor(
    private readonly connection: AccountConnection,
    private readonly filters: TraceFilters,
    private readonly masker: Masker,
    agents: readonly string[],
  ) {
    this.agents = new Set(agents);
    // `ignoreFocusOut` keeps the filters and loaded pages while the user copies a trace id from elsewhere.
    Object.assign(this.picker, {
      title: 'Open Deployed Run',
      matchOnDescription: true,
      matchOnDetail: true,
      ignoreFocusOut: true,
    });
  }

  /** Resolves to the selected trace, or undefined on cancellation. Rejects if a search fails. */
  run(): Promise<DeployedTrace | undefined> {
    const { picker } = this;
    return new Promise<DeployedTrace | undefined>((resolve, reject) => {
      this.rejectSearch = reject;
      picker.onDidHide(() => resolve(undefined));
      picker.onDidChangeValue(() => this.onValueChange?.());
      picker.onDidAccept(() => {
        const [row] = picker.selectedItems;
        if (row?.trace) resolve(row.trace);
        else row?.onAccept?.();
      });
      this.searchTraces();
      picker.show();
    }).finally(() => {
      this.abortController.abort();
      picker.dispose();
    });
  }

  private searchTraces() {
    const { agent, time, status } = this.filters;
    const to = new Date();
    const from = new Date(to.getTime() - HOURS_BY_TIME_RANGE[time] * 3_600_000);
    this.onValueChange = undefined;
    Object.assign(this.picker, { value: '', items: this.createFilterRows() });
    void this.loadPage({ agent, status: status === 'any' ? undefined : status, from, to }, []);
  }

  private async loadPage(query: TraceQuery, previousRows: readonly SearchRow[], pageCursor?: string) {
    const { picker } = this;
    const { signal } = this.resetRequest('Searching Studio…', true);
    const onWait = (seconds: number) => {
      picker.placeholder = `Mistral is busy. Trying again in ${seconds} s…`;
    };
    try {
      const { items, cursor } = await searchTraces({ ...this.connection, signal, onWait }, query, pageCursor);
      for (const { agent } of items) this.agents.add(agent);
      const traceRows = [...previousRows, ...items.map((trace) => createTraceRow(trace, this.masker))];
      const loadMoreRow: SearchRow = {
        label: '$(ellipsis) Load More',
        alwaysShow: true,
        onAccept: () => this.loadPage(query, traceRows, cursor),
      };
      const noResultsRow: SearchRow = {
        label: '$(info) No run matches',
        detail:
          'Widen the search. A worker sends traces only when AGENTS_SDK_STUDIO_TRACING_ENABLED is true.',
        onAccept: () => this.searchTraces(),
      };
      const results =
        traceRows.length === 0 ? [noResultsRow] : cursor ? [...traceRows, loadMoreRow] : traceRows;
      this.resetRequest('Pick a run, or change a filter', false);
      picker.items = [
        ...this.createFilterRows(),
        createSeparator(formatCount(traceRows.length, 'run')),
        ...results,
      ];
      picker.activeItems = traceRows.slice(previousRows.length, previousRows.length + 1);
    } catch (error) {
      if (!signal.aborted) this.rejectSearch(error);
    }
  }

  /** Aborts the pending request and returns the controller for the next one. */
  private resetRequest(placeholder: string, busy: boolean) {
    this.abortController.abort();
    this.abortController = new AbortController();
    Object.assign(this.picker, { placeholder, busy });
    return this.abortController;
  }

  private createFilterRows(): SearchRow[] {
    const { agent, time, status } = this.filters;
    const createOptionRow = (label: string, change: Partial<TraceFilters>): SearchRow => ({
      label: sanitizeLabel(label),
      onAccept: () => {
        Object.assign(this.filters, change);
        this.searchTraces();
      },
    });
    const getAgentOptions = () => {
      const typedName = this.picker.value.trim();
      const names = new Set([...this.agents, ...(typedName ? [typedName] : [])]);
      return [
        createOptionRow('any', { agent: undefined }),
        ...[...names].map((name) => createOptionRow(name, { agent: name })),
      ];
    };
    const getTimeOptions = () =>
      (Object.keys(HOURS_BY_TIME_RANGE) as TraceFilters['time'][]).map((name) =>
        createOptionRow(name, { time: name }),
      );
    const getStatusOptions = () => STATUSES.map((name) => createOptionRow(name, { status: name }));
    const createFilterRow = (
      label: string,
      placeholder: string,
      getOptions: () => SearchRow[],
    ): SearchRow => ({
      label,
      onAccept: () => {
        this.resetRequest(placeholder, false);
        this.picker.value = '';
        this.picker.items = getOptions();
        this.onValueChange =
          getOptions === getAgentOptions
            ? () => Object.assign(this.picker, { items: getAgentOptions() })
            : undefined;
      },
    });
    return [
      createSeparator('filters'),
      createFilterRow(
        `$(hubot) Agent: ${sanitizeLabel(agent ?? 'any')}`,
        "Pick or type the root agent's name",
        getAgentOptions,
      ),
      createFilterRow(`$(history) Time: ${time}`, 'Started within the…', getTimeOptions),
      createFilterRow(`$(filter) Status: ${status}`, 'How the run ended', getStatusOptions),
    ];
  }
}
