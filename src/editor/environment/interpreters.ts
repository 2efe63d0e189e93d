import * as vscode from 'vscode';
import { findInterpreter, type Interpreter, locatePython } from '../../environment/interpreter';
import { logError } from '../log';
import { getSetting, hasUserSetting, onSettingChange, updateSetting } from '../settings';
import { getActivePythonPath, getPythonEnvironments } from './python-extension';

/** Resolves each project's interpreter, without running it or prompting the user. */
export class InterpreterService implements vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changeEmitter.event;
  private readonly listeners: vscode.Disposable[];
  private isSubscribedToPythonExtension = false;

  constructor() {
    const fireChange = () => this.changeEmitter.fire();
    const venvWatcher = vscode.workspace.createFileSystemWatcher('**/.venv{,/pyvenv.cfg}', false, true);
    this.listeners = [
      this.changeEmitter,
      venvWatcher,
      venvWatcher.onDidCreate(fireChange),
      venvWatcher.onDidDelete(fireChange),
      vscode.workspace.onDidGrantWorkspaceTrust(fireChange),
      onSettingChange(fireChange, 'python'),
    ];
  }

  async getInterpreter(projectRoot: string): Promise<Interpreter | undefined> {
    const uri = vscode.Uri.file(projectRoot);
    const setting = getSetting('python', uri);
    if (setting) {
      const baseDirectory = vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath ?? projectRoot;
      return { python: locatePython(setting, baseDirectory), source: 'the setting agentTree.python' };
    }
    const python = await this.queryPythonExtension(uri).catch(logError);
    return python ? { python, source: 'the Python extension' } : findInterpreter(projectRoot);
  }

  /** Stores `python` for the project's workspace folder. `undefined` restores automatic detection. */
  async setInterpreter(projectRoot: string, python: string | undefined): Promise<void> {
    const uri = vscode.Uri.file(projectRoot);
    // An empty string overrides a value in the user settings.
    const defaultValue =
      vscode.workspace.getWorkspaceFolder(uri) && hasUserSetting('python', uri) ? '' : undefined;
    await updateSetting('python', python ?? defaultValue, uri);
  }

  /** Notifies listeners that an environment's packages changed. */
  refresh(): void {
    this.changeEmitter.fire();
  }

  private async queryPythonExtension(uri: vscode.Uri): Promise<string | undefined> {
    const environments = await getPythonEnvironments();
    if (environments && !this.isSubscribedToPythonExtension) {
      this.isSubscribedToPythonExtension = true;
      this.listeners.push(environments.onDidChangeActiveEnvironmentPath(() => this.changeEmitter.fire()));
    }
    return getActivePythonPath(uri);
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners).dispose();
  }
}
