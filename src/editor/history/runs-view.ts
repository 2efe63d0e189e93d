import * as vscode from 'vscode';
import { formatDuration } from '../../trace/format';
import { RUN_STATUS_DISPLAY } from '../../trace/span-text';
import type { RunLibraryEntry } from '../../trace/store/run-library';
import type { RunStatus } from '../../trace/view/trace-frame';
import { getCommandId } from '../commands';
import type { RunManager } from './run-manager';

const STATUS_COLORS: Partial<Record<RunStatus, string>> = {
  running: 'charts.blue',
  paused: 'charts.yellow',
  completed: 'testing.iconPassed',
  failed: 'testing.iconFailed',
};

function formatStartTime(startedAt: number) {
  const date = new Date(startedAt);
  const isCurrentDay = date.toDateString() === new Date().toDateString();
  return isCurrentDay
    ? date.toLocaleTimeString(undefined, { timeStyle: 'short' })
    : date.toLocaleDateString(undefined, { month: 'short', day: 'numeric' });
}

export class RunsTreeDataProvider implements vscode.TreeDataProvider<RunLibraryEntry> {
  readonly onDidChangeTreeData: vscode.Event<void>;

  constructor(private readonly runs: RunManager) {
    this.onDidChangeTreeData = runs.onDidChange;
  }

  getChildren(parent?: RunLibraryEntry) {
    return parent ? [] : this.runs.library.list();
  }

  getTreeItem(run: RunLibraryEntry): vscode.TreeItem {
    const activeRun = this.runs.activeRuns.get(run.path);
    const status = activeRun?.status ?? run.status;
    const needsInput = Boolean(activeRun?.process?.inputRequests.length);
    const {
      icon,
      spins,
      label: statusLabel,
    } = needsInput ? { icon: 'bell-dot', spins: false, label: 'Needs you' } : RUN_STATUS_DISPLAY[status];
    const color = STATUS_COLORS[needsInput ? 'paused' : status];
    const label = run.name ?? run.title;
    const outcome = status === 'completed' ? formatDuration(run.duration ?? 0) : statusLabel;
    const totals = activeRun ? activeRun.label.totals : run.totals;
    return {
      id: run.path,
      // `$(name)` would be drawn as an icon.
      label: { label: label.replaceAll('$(', '$\u200b(') },
      description: [run.badge, outcome, formatStartTime(run.startedAt)].filter(Boolean).join(' · '),
      tooltip: [run.name, run.title, totals, new Date(run.startedAt).toLocaleString()]
        .filter(Boolean)
        .join('\n'),
      iconPath: new vscode.ThemeIcon(
        spins ? `${icon}~spin` : icon,
        color ? new vscode.ThemeColor(color) : undefined,
      ),
      accessibilityInformation: { label: [label, run.badge, statusLabel].filter(Boolean).join(', ') },
      contextValue: activeRun?.process ? 'run.ongoing' : 'run.stored',
      command: { command: getCommandId('showRun'), title: 'Show Run', arguments: [run] },
    };
  }
}
