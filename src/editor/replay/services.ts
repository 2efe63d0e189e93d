import type * as vscode from 'vscode';
import type { Analysis } from '../analysis/analysis';
import type { RunManager } from '../history/run-manager';
import type { Launcher } from '../launch/launcher';
import type { LaunchPlanner } from '../launch/planner';
import type { Selection } from '../selection';
import type { DiffDocuments } from './diff-documents';

export interface BaseReplayServices {
  analysis: Analysis;
  selection: Selection;
  runs: RunManager;
  launcher: Launcher;
  planner: LaunchPlanner;
}

export interface ReplayServices extends BaseReplayServices {
  context: vscode.ExtensionContext;
  diffs: DiffDocuments;
}
