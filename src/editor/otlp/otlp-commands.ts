import { homedir } from 'node:os';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { writeStreamAtomically } from '../../common/atomic-write';
import { getErrorMessage } from '../../common/error-message';
import { getOtlpEncoding } from '../../otlp/encoding';
import { exportRunFile } from '../../otlp/otlp-file';
import { showNotification } from '../notifications';
import { type ImportServices, openSpans } from './importer';

const runArgumentSchema = z.object({ path: z.string() });

const runWithProgress = <Result>(title: string, task: () => Promise<Result>) =>
  vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, task);

export async function openOtlpFile(services: ImportServices, argument: unknown): Promise<void> {
  const filters = { OTLP: ['json', 'jsonl', 'binpb', 'pb'] };
  const [uri] =
    argument instanceof vscode.Uri
      ? [argument]
      : ((await vscode.window.showOpenDialog({ title: 'Open OTLP File', filters })) ?? []);
  if (!uri) return;
  const name = basename(uri.fsPath);
  try {
    await runWithProgress('Reading spans', () =>
      openSpans(services, name, (worker) => worker.request('readFile', { path: uri.fsPath })),
    );
  } catch (error) {
    void showNotification('error', `${name} cannot be opened. ${getErrorMessage(error)}`);
  }
}

/** Exports the run that `argument` refers to, or else the displayed run. */
export async function exportOtlp({ runs }: ImportServices, argument: unknown): Promise<void> {
  const path = runArgumentSchema.safeParse(argument).data?.path ?? runs.displayedRun?.path;
  if (!path) return void showNotification('info', 'Choose a run in the Runs view first.');
  const directory = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
  const target = await vscode.window.showSaveDialog({
    title: 'Export Run as OTLP',
    defaultUri: vscode.Uri.joinPath(directory, 'run.otlp.json'),
    filters: { 'OTLP JSON': ['json'], 'OTLP protobuf': ['binpb'] },
  });
  if (!target) return;
  try {
    await runWithProgress('Exporting spans', () =>
      writeStreamAtomically(target.fsPath, exportRunFile(path, getOtlpEncoding(target.fsPath))),
    );
    void showNotification('info', `The run is exported to ${basename(target.fsPath)}.`);
  } catch (error) {
    void showNotification('error', `The run could not be exported. ${getErrorMessage(error)}`);
  }
}
