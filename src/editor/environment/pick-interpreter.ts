import * as vscode from 'vscode';
import { findInterpreter, findPythonsOnPath, type Interpreter } from '../../environment/interpreter';

/** A choice without `python` selects automatic detection. */
type InterpreterChoice = { python?: string } | 'create';

export async function pickInterpreter(
  projectRoot: string,
  current?: Interpreter,
): Promise<InterpreterChoice | undefined> {
  const toRelativePath = (python: string) => vscode.workspace.asRelativePath(python, false);
  const interpreters = [
    findInterpreter(projectRoot),
    ...findPythonsOnPath().map((python) => ({ python, source: 'PATH' })),
  ]
    .filter((interpreter) => interpreter !== undefined)
    .filter(({ python }, index, all) => all.findIndex((other) => other.python === python) === index);
  const promptForPath = async () => {
    const python = await vscode.window.showInputBox({
      title: 'Select Interpreter',
      prompt: 'The path of a Python, or of a virtual environment',
      ignoreFocusOut: true,
    });
    return python?.trim() ? { python: python.trim() } : undefined;
  };

  const items: (vscode.QuickPickItem & {
    choose(): InterpreterChoice | Promise<InterpreterChoice | undefined>;
  })[] = [
    {
      label: '$(wand) Automatic',
      description: "The Python extension's choice, the project's .venv, then PATH",
      choose: () => ({}),
    },
    { label: '$(add) Create .venv', description: 'With the newest Agents SDK', choose: () => 'create' },
    { label: '$(folder-opened) Enter a Path…', choose: promptForPath },
    ...interpreters.map(({ python, source }) => ({
      label: toRelativePath(python),
      description: source,
      choose: () => ({ python: toRelativePath(python) }),
    })),
  ];
  const picked = await vscode.window.showQuickPick(items, {
    title: 'Select Interpreter',
    placeHolder: current
      ? `Now ${toRelativePath(current.python)}, from ${current.source}`
      : 'No Python was found',
  });
  return picked?.choose();
}
