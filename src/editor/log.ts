import * as vscode from 'vscode';

export const log = vscode.window.createOutputChannel('Agent Tree', { log: true });

export function logError(error: unknown): void {
  log.error(error instanceof Error ? error : String(error));
}
