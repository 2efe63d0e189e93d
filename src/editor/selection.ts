import * as vscode from 'vscode';

export interface SelectedAgent {
  tree: { file: string; variable: string };
  path: string;
}

/** The selected agent, shared by all views. `source` lets a view ignore its own changes. */
export class Selection implements vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<SelectedAgent & { source: string }>();
  readonly onDidChange = this.changeEmitter.event;
  current: SelectedAgent | undefined;

  select({ tree, path }: SelectedAgent, source: string): void {
    this.current = { tree, path };
    this.changeEmitter.fire({ tree, path, source });
  }

  dispose(): void {
    this.changeEmitter.dispose();
  }
}
