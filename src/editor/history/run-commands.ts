import { createReadStream } from 'node:fs';
import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { writeStreamAtomically } from '../../common/atomic-write';
import { withFileLock } from '../../common/file-lock';
import { formatCount } from '../../common/format-count';
import { RUN_FILE_MODE, RUN_FILE_SUFFIX } from '../../trace/store/file-format';
import type { RunLibraryEntry } from '../../trace/store/run-library';
import type { CommandName } from '../command-names';
import { registerCommand, registerRowCommand } from '../commands';
import { escapeLinks, showNotification } from '../notifications';
import { RUN_EDITOR } from './run-editor-id';
import type { RunManager } from './run-manager';

const FILE_FILTERS = { 'Agent Tree run': [RUN_FILE_SUFFIX.slice(1)] };

async function promptRenameRun(runs: RunManager, run: RunLibraryEntry) {
  const name = await vscode.window.showInputBox({
    title: 'Rename Run',
    prompt: 'A run with a name is kept until you delete it.',
    value: run.name ?? run.title,
  });
  if (name !== undefined) runs.rename(run.path, name.trim() || undefined);
}

async function saveRunAs(run: RunLibraryEntry) {
  const directory = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
  const words = (run.name ?? run.title).toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['run'];
  const defaultUri = vscode.Uri.joinPath(directory, words.join('-').slice(0, 60) + RUN_FILE_SUFFIX);
  const target = await vscode.window.showSaveDialog({
    defaultUri,
    filters: FILE_FILTERS,
    title: 'Save Run As',
  });
  if (!target) return;
  // In a remote window, `target` may be on the local machine, which only `vscode.workspace.fs` can access.
  if (target.scheme !== 'file')
    return vscode.workspace.fs.copy(vscode.Uri.file(run.path), target, { overwrite: true });
  await withFileLock(target.fsPath, () =>
    writeStreamAtomically(target.fsPath, createReadStream(run.path), { mode: RUN_FILE_MODE }),
  );
}

async function deleteRuns(runs: RunManager, selectedRuns: readonly RunLibraryEntry[]) {
  const [firstRun] = selectedRuns;
  const description =
    selectedRuns.length === 1 && firstRun
      ? `"${firstRun.name ?? firstRun.title}"`
      : formatCount(selectedRuns.length, 'run');
  const stopNotice = selectedRuns.some(({ path }) => runs.activeRuns.has(path))
    ? 'An active run is stopped first. '
    : '';
  const options = { modal: true, detail: `${stopNotice}This cannot be undone.` };
  if (!(await vscode.window.showWarningMessage(escapeLinks(`Delete ${description}?`), options, 'Delete')))
    return;
  for (const { path } of selectedRuns) await runs.delete(path);
}

async function openFile() {
  const [uri] = (await vscode.window.showOpenDialog({ filters: FILE_FILTERS, title: 'Open Run File' })) ?? [];
  if (uri) await vscode.commands.executeCommand('vscode.openWith', uri, RUN_EDITOR);
}

/** A command acts on its argument, else on the displayed run. The view's keybindings pass `useSelection`. */
export function registerRunHistoryCommands(
  runs: RunManager,
  view: vscode.TreeView<RunLibraryEntry>,
): vscode.Disposable[] {
  const findStoredRun = (path: string | undefined) => runs.library.list().find((run) => run.path === path);
  const registerRunCommand = (
    name: CommandName,
    handler: (run: RunLibraryEntry, selectedRuns: readonly RunLibraryEntry[]) => unknown,
  ) =>
    registerRowCommand(
      name,
      (item?: Partial<RunLibraryEntry> & { useSelection?: boolean }, items?: RunLibraryEntry[]) => {
        const selectedRuns = item?.useSelection ? view.selection : items;
        const run = findStoredRun(item?.path ?? selectedRuns?.[0]?.path ?? runs.displayedRun?.path);
        if (!run) return showNotification('info', 'Choose a run in the Runs view first.');
        return handler(run, selectedRuns?.length ? selectedRuns : [run]);
      },
    );
  const registerControlCommand = (action: 'pause' | 'resume' | 'stop') =>
    registerRunCommand(`${action}Run`, ({ path }) => runs.activeRuns.get(path)?.process?.[action]());
  return [
    registerRunCommand('showRun', async ({ path }) => {
      await vscode.window.withProgress({ location: { viewId: 'agentTree.runs' } }, () => runs.openRun(path));
      await vscode.commands.executeCommand('agentTree.trace.focus', { preserveFocus: true });
    }),
    registerRunCommand('openRunInEditor', ({ path }) =>
      vscode.commands.executeCommand('vscode.openWith', vscode.Uri.file(path), RUN_EDITOR),
    ),
    registerRunCommand('renameRun', (run) => promptRenameRun(runs, run)),
    registerRunCommand('saveRunAs', saveRunAs),
    registerRunCommand('deleteRun', (_, selectedRuns) => deleteRuns(runs, selectedRuns)),
    registerControlCommand('pause'),
    registerControlCommand('resume'),
    registerControlCommand('stop'),
    registerCommand('closeRun', () => runs.showRun(undefined)),
    registerCommand('openRunFile', openFile),
  ];
}
