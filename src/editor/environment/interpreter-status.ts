import { basename, dirname } from 'node:path';
import * as vscode from 'vscode';
import { getCommandId } from '../commands';
import type { InterpreterService } from './interpreters';

/** Returns the directory name of a virtual environment (`.venv`), or else the executable's name. */
function formatInterpreterName(python: string): string {
  const directoryName = basename(dirname(dirname(python)));
  return /^(?:bin|Scripts)$/.test(basename(dirname(python))) &&
    !/^(?:usr|local|homebrew|)$/.test(directoryName)
    ? directoryName
    : basename(python);
}

/** Shows the current project's interpreter in the status bar. */
export function registerInterpreterStatus(
  interpreters: InterpreterService,
  getCurrentProject: () => string | undefined,
  projectEvents: vscode.Event<unknown>[],
): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('interpreter', vscode.StatusBarAlignment.Right, 99);
  item.name = 'Agent Tree Interpreter';
  item.command = getCommandId('selectInterpreter');
  let displayedProject: string | undefined;

  async function updateStatus() {
    const project = getCurrentProject();
    displayedProject = project;
    if (!project || !vscode.workspace.isTrusted) return item.hide();
    const interpreter = await interpreters.getInterpreter(project);
    if (displayedProject !== project) return;
    item.text = `$(type-hierarchy-sub) ${interpreter ? formatInterpreterName(interpreter.python) : 'No Python'}`;
    item.tooltip = interpreter
      ? `Agents run in ${interpreter.python}, from ${interpreter.source}`
      : 'Select a Python to run agents in';
    item.show();
  }

  void updateStatus();
  return vscode.Disposable.from(
    item,
    interpreters.onDidChange(updateStatus),
    ...projectEvents.map((event) => event(() => getCurrentProject() !== displayedProject && updateStatus())),
  );
}
