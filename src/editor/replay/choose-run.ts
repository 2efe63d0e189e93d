import { basename } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { MODE_NAMES } from '../../trace/span-text';
import { RUN_FILE_SUFFIX } from '../../trace/store/file-format';
import type { RunLabel } from '../../trace/store/run-library';
import { escapeIcons } from '../escape-icons';
import type { RunManager } from '../history/run-manager';

const RUN_FILE_FILTERS = { 'Agent Tree run': [RUN_FILE_SUFFIX.slice(1)] };

/** The trace passes `run` and `span`, the Runs view passes `path`, and a test item passes `uri`. */
const runArgumentSchema = z.object({
  run: z.string().optional(),
  path: z.string().optional(),
  uri: z.custom<vscode.Uri>((value) => value instanceof vscode.Uri).optional(),
  span: z.number().optional(),
});

export function parseRunPathArgument(argument: unknown) {
  if (argument instanceof vscode.Uri) return argument.fsPath;
  const { run, path, uri } = runArgumentSchema.safeParse(argument).data ?? {};
  return run ?? path ?? uri?.fsPath;
}

export const parseSpanArgument = (argument: unknown) => runArgumentSchema.safeParse(argument).data?.span;

export function describeRun({
  mode = 'live',
  badge,
  startedAt,
  status,
}: Pick<RunLabel, 'mode' | 'badge' | 'startedAt'> & { status?: string }) {
  const startTime = new Date(startedAt).toLocaleString(undefined, {
    dateStyle: 'medium',
    timeStyle: 'medium',
  });
  return [badge || MODE_NAMES[mode], startTime, status].filter(Boolean).join(' · ');
}

export function getRunTitle(runs: RunManager, path: string) {
  const label = runs.library.find(path);
  return label?.name ?? label?.title ?? basename(path);
}

export async function pickRun(runs: RunManager, title: string, excludedPath?: string) {
  const storedItems = runs.library
    .list()
    .filter(({ path }) => path !== excludedPath)
    .map((run) => ({
      label: escapeIcons(run.name ?? run.title),
      description: describeRun(run),
      detail: run.totals,
      path: run.path,
    }));
  const openFileItem = { label: '$(folder-opened) Open a Run File…', path: undefined };
  const picked = await vscode.window.showQuickPick([...storedItems, openFileItem], {
    title: escapeIcons(title),
    placeHolder: 'Which run?',
    matchOnDescription: true,
    // A trace page that is still loading can take the focus.
    ignoreFocusOut: true,
  });
  if (picked !== openFileItem) return picked?.path;
  return (await vscode.window.showOpenDialog({ title, filters: RUN_FILE_FILTERS }))?.[0]?.fsPath;
}

/**
 * Returns a command's target run: `argument`, else the active editor's run, else the displayed run, else a
 * prompt.
 */
export async function chooseRun(runs: RunManager, argument: unknown, title: string) {
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const activeEditorPath =
    tab instanceof vscode.TabInputCustom && tab.uri.path.endsWith(RUN_FILE_SUFFIX)
      ? tab.uri.fsPath
      : undefined;
  return (
    parseRunPathArgument(argument) ?? activeEditorPath ?? runs.displayedRun?.path ?? pickRun(runs, title)
  );
}

/** Ends an idle conversation, so that its recording is complete. Throws if the run is still executing. */
export async function finishRun(runs: RunManager, path: string) {
  const activeRun = runs.activeRuns.get(path);
  if (!activeRun) return;
  if (activeRun.process?.state !== 'idle')
    throw new Error('This run is still in progress. Wait for it to end, or stop it.');
  activeRun.process.finish();
  await activeRun.process.ended;
}
