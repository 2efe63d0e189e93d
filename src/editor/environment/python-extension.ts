import * as vscode from 'vscode';

/** The part of the Python extension's published API that we use. */
interface PythonEnvironments {
  getActiveEnvironmentPath(resource: vscode.Uri): { path: string };
  resolveEnvironment(path: { path: string }): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
  onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
}

/** Returns undefined if the optional Python extension is not installed. */
export async function getPythonEnvironments(): Promise<PythonEnvironments | undefined> {
  const extension = vscode.extensions.getExtension<{ environments?: PythonEnvironments }>('ms-python.python');
  return (await extension?.activate())?.environments;
}

export async function getActivePythonPath(resource: vscode.Uri): Promise<string | undefined> {
  const environments = await getPythonEnvironments();
  const activeEnvironment = await environments?.resolveEnvironment(
    environments.getActiveEnvironmentPath(resource),
  );
  return activeEnvironment?.executable.uri?.fsPath;
}
