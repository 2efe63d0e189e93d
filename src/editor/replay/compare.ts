import * as vscode from 'vscode';
import { truncateToLine } from '../../common/truncate-to-line';
import type { ChangeViewModel, RunsView } from '../../protocol/compare';
import { compareRuns, type LoadedRun, loadRun } from '../../trace/compare/compare-runs';
import { formatChangeExcerpt } from '../../trace/compare/excerpt';
import { getRunMetrics } from '../../trace/compare/metrics';
import {
  type Change,
  type ComparedInstance,
  formatChangeSubject,
  formatComparisonSummary,
} from '../../trace/compare/report';
import { chooseRun, describeRun, getRunTitle, parseRunPathArgument, pickRun } from './choose-run';
import { ComparePage } from './compare-page';
import type { ReplayServices } from './services';

function createChangeViewModel(change: Change, title = formatChangeSubject(change)): ChangeViewModel {
  return { aspect: change.aspect, title, excerpt: formatChangeExcerpt(change) };
}

function summarizeInstance({ before, after, changes }: ComparedInstance) {
  if (!before || !after) return `only in the ${before ? 'first' : 'second'} run`;
  return [...new Set(changes.map(({ aspect }) => aspect))].join(', ');
}

/** Opens a comparison of two run files, with the older run on the left. */
export async function openComparison(services: ReplayServices, path: string, otherPath: string) {
  const { runs, diffs } = services;
  const [firstRun, secondRun] = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Comparing runs' },
    () => Promise.all([loadRun(path, runs.prices), loadRun(otherPath, runs.prices)]),
  );
  const getStartTime = ({ index }: LoadedRun) => index.header?.startedAt ?? 0;
  const [before, after] =
    getStartTime(firstRun) <= getStartTime(secondRun) ? [firstRun, secondRun] : [secondRun, firstRun];
  const comparison = compareRuns(before, after);
  const { first, instances } = comparison;
  const createHeading = (run: LoadedRun) => ({
    title: getRunTitle(runs, run.path),
    detail: describeRun({
      mode: run.index.header?.mode,
      badge: runs.library.find(run.path)?.badge,
      startedAt: getStartTime(run),
      status: run.index.status,
    }),
    metrics: getRunMetrics(run.index),
  });
  const view: RunsView = {
    kind: 'runs',
    summary: formatComparisonSummary(comparison),
    before: createHeading(before),
    after: createHeading(after),
    first: first && createChangeViewModel(first.change, first.text),
    agents: instances.map((agent) => ({
      ...agent,
      summary: summarizeInstance(agent),
      changes: agent.changes.length,
    })),
  };
  new ComparePage(services, 'Compare Runs', {
    getView: () => view,
    getRunPath: (column) => (column === 0 ? comparison.before : comparison.after).path,
    getChanges: ({ agent, count }) =>
      (instances[agent]?.changes ?? []).slice(0, count).map((change) => createChangeViewModel(change)),
    async openChange({ at }) {
      const agent = at && instances[at.agent];
      const change = at ? agent?.changes[at.change] : first?.change;
      if (!change) return;
      const title = agent ? `${agent.label}: ${formatChangeSubject(change)}` : `${first?.text}`;
      await diffs.open(title, change.before ?? '', change.after ?? '');
    },
  });
}

/** `selected` is what a view or the Explorer has selected. */
export async function compareSelectedRuns(services: ReplayServices, argument: unknown, selected: unknown) {
  const { runs } = services;
  const selectedPaths =
    Array.isArray(selected) && selected.length === 2 ? selected.map(parseRunPathArgument) : [];
  const path = selectedPaths[0] ?? (await chooseRun(runs, argument, 'Compare Runs'));
  if (path === undefined) return;
  const otherPath =
    selectedPaths[1] ??
    (await pickRun(runs, `Compare “${truncateToLine(getRunTitle(runs, path), 40)}” With`, path));
  if (otherPath !== undefined) await openComparison(services, path, otherPath);
}
