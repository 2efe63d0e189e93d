import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { loadRunEnvironment } from '../../environment/environment';
import { locatePython } from '../../environment/interpreter';
import { type LaunchEnvironment, NO_PYTHON_MESSAGE } from '../../environment/prepare';
import { ProcessPool } from '../../run/process-pool';
import { type NotificationButtons, showNotification } from '../notifications';
import { ApiKeyStore } from './api-key';
import { createVenv } from './create-venv';
import { InterpreterService } from './interpreters';
import { pickInterpreter } from './pick-interpreter';
import { saveFiles } from './save-files';

const KEYCHAIN_TIMEOUT_MS = 1000;

/** The project and source files of a run, such as a `Tree`. */
interface LaunchSubject {
  projectRoot: string;
  files: readonly string[];
}

interface PrepareOptions {
  /** Whether the stored key may be used. */
  withKey?: boolean;
  python?: string;
  retry?(): unknown;
}

export function requireTrust(): boolean {
  if (vscode.workspace.isTrusted) return true;
  void showNotification(
    'warning',
    "Nothing runs in Restricted Mode, since it would run this workspace's Python.",
    {
      'Manage Workspace Trust': () => vscode.commands.executeCommand('workbench.trust.manage'),
    },
  );
  return false;
}

/** Checks the preconditions of a run (trust, interpreter, API key) and offers actions that fix them. */
export class EnvironmentService implements vscode.Disposable {
  readonly interpreters = new InterpreterService();
  readonly processPool = new ProcessPool();
  readonly apiKey: ApiKeyStore;

  constructor(private readonly context: vscode.ExtensionContext) {
    this.apiKey = new ApiKeyStore(context.secrets);
  }

  /**
   * Checks trust, saves the files and resolves the interpreter. On failure, notifies the user and returns
   * undefined.
   */
  async prepareLaunch(subject: LaunchSubject, { withKey, python, retry }: PrepareOptions = {}) {
    const { projectRoot, files } = subject;
    if (!requireTrust() || !(await saveFiles([...files, join(projectRoot, '.env')]))) return undefined;
    const interpreter = python
      ? { python: locatePython(python, projectRoot), source: 'the launch configuration' }
      : await this.interpreters.getInterpreter(projectRoot);
    if (!interpreter) {
      void showNotification('error', NO_PYTHON_MESSAGE, this.getInterpreterButtons(projectRoot, retry));
      return undefined;
    }
    // A run that has its own key reads the stored one only to mask it, so it does not wait for a locked keychain.
    const hasOwnKey = loadRunEnvironment(projectRoot).keySource !== undefined;
    const storedKey = withKey
      ? await this.apiKey.get(hasOwnKey ? KEYCHAIN_TIMEOUT_MS : undefined)
      : undefined;
    return { ...interpreter, ...loadRunEnvironment(projectRoot, storedKey) } satisfies LaunchEnvironment;
  }

  /** Returns the notification buttons for a missing or incompatible interpreter or SDK. */
  getInterpreterButtons(projectRoot: string, retry?: () => unknown): NotificationButtons {
    const label = existsSync(join(projectRoot, '.venv')) ? 'Install Newest SDK in .venv' : 'Create .venv';
    return {
      [label]: () => this.createVenv(projectRoot, retry),
      'Select Interpreter': () => this.selectInterpreter(projectRoot),
    };
  }

  async createVenv(projectRoot: string, retry?: () => unknown): Promise<void> {
    if (!requireTrust()) return;
    await this.processPool.release();
    const version = await createVenv(projectRoot, this.interpreters, this.context.globalStorageUri);
    if (version)
      void showNotification(
        'info',
        `.venv is ready, with mistralai-agents ${version}.`,
        retry && { 'Try Again': retry },
      );
  }

  async selectInterpreter(projectRoot: string): Promise<void> {
    if (!requireTrust()) return;
    const choice = await pickInterpreter(projectRoot, await this.interpreters.getInterpreter(projectRoot));
    if (choice === 'create') await this.createVenv(projectRoot);
    else if (choice) await this.interpreters.setInterpreter(projectRoot, choice.python);
  }

  dispose(): void {
    this.interpreters.dispose();
  }
}
