import { basename, dirname } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { RUN_FILE_SUFFIX } from '../../trace/store/file-format';
import { escapeIcons } from '../escape-icons';
import { logError } from '../log';
import { parseRunPathArgument } from '../replay/choose-run';
import type { ReplayServices } from '../replay/services';
import { runTests, type TestProfile } from './run-tests';

const RUN_FILE_GLOB = `**/*${RUN_FILE_SUFFIX}`;
/** The argument that VS Code passes to a command on a test failure message. */
const failureArgumentSchema = z.object({ test: z.unknown() });

/** Excludes the same directories as `agent-tree replay --check`. */
function isInProject(uri: vscode.Uri) {
  const directories = vscode.workspace.asRelativePath(uri, false).split('/').slice(0, -1);
  return (
    uri.scheme === 'file' && !directories.some((name) => name.startsWith('.') || name === 'node_modules')
  );
}

/** Lists the workspace's run files in the Testing view. The controller is created only if there is one. */
export class SavedTests implements vscode.Disposable {
  private controller: vscode.TestController | undefined;
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly services: ReplayServices) {
    const watcher = vscode.workspace.createFileSystemWatcher(RUN_FILE_GLOB);
    // Moving or deleting a directory fires no events for its files.
    const deletionWatcher = vscode.workspace.createFileSystemWatcher('**', true, true, false);
    const refreshTests = () => this.discoverTests().catch(logError);
    this.subscriptions = vscode.Disposable.from(
      watcher,
      deletionWatcher,
      watcher.onDidCreate((uri) => this.addTest(uri)),
      watcher.onDidChange((uri) => this.addTest(uri)),
      deletionWatcher.onDidDelete(
        ({ path }) => this.items.some(({ uri }) => uri?.path.startsWith(path)) && refreshTests(),
      ),
      vscode.workspace.onDidChangeWorkspaceFolders(refreshTests),
    );
    void refreshTests();
  }

  /** Adds the test at `uri`, or invalidates its last result if it exists. */
  addTest(uri: vscode.Uri) {
    if (!isInProject(uri)) return undefined;
    this.controller ??= this.createController();
    const existingItem = this.controller.items.get(uri.toString());
    if (existingItem) {
      this.controller.invalidateTestResults(existingItem);
      return existingItem;
    }
    const item = this.controller.createTestItem(
      uri.toString(),
      escapeIcons(basename(uri.fsPath, RUN_FILE_SUFFIX)),
      uri,
    );
    item.description = dirname(vscode.workspace.asRelativePath(uri));
    this.controller.items.add(item);
    return item;
  }

  /** Returns the run file path of the test that `argument` refers to, or prompts for one. */
  async chooseTest(argument: unknown) {
    const argumentPath = parseRunPathArgument(
      failureArgumentSchema.safeParse(argument).data?.test ?? argument,
    );
    if (argumentPath) return argumentPath;
    if (this.items.length === 0)
      throw new Error('This workspace has no saved run. Use Save as Test on a run.');
    const choices = this.items.map(({ label, description, uri }) => ({ label, description, uri }));
    return (await vscode.window.showQuickPick(choices, { placeHolder: 'Which test?' }))?.uri?.fsPath;
  }

  dispose() {
    this.subscriptions.dispose();
    this.controller?.dispose();
  }

  private get items() {
    return Array.from(this.controller?.items ?? [], ([, item]) => item);
  }

  private async discoverTests() {
    const uris = await vscode.workspace.findFiles(RUN_FILE_GLOB, '**/{node_modules,.*}/*/**');
    const ids = new Set(uris.map(String));
    for (const { id } of this.items) if (!ids.has(id)) this.controller?.items.delete(id);
    for (const uri of uris) if (!this.controller?.items.get(uri.toString())) this.addTest(uri);
  }

  private createController() {
    const controller = vscode.tests.createTestController('agentTree', 'Agent Tree');
    const getRequestedItems = ({ include, exclude }: vscode.TestRunRequest) =>
      (include ?? this.items).filter((item) => !exclude?.includes(item));
    const createRunHandler = (profile: TestProfile) => (request: vscode.TestRunRequest) =>
      runTests(this.services, controller.createTestRun(request), getRequestedItems(request), profile);
    const { Run, Debug } = vscode.TestRunProfileKind;
    controller.createRunProfile('Replay', Run, createRunHandler('replay'), true);
    controller.createRunProfile('Replay with Real Tools', Run, createRunHandler('realTools'), false);
    controller.createRunProfile('Debug the Replay', Debug, createRunHandler('debug'));
    void vscode.commands.executeCommand('setContext', 'agentTree.hasTests', true);
    controller.refreshHandler = () => this.discoverTests();
    return controller;
  }
}
