/** Registers and executes the extension's commands by typed name. */
import * as vscode from 'vscode';
import type { CommandName } from './command-names';
import { showNotification } from './notifications';

export const getCommandId = (name: CommandName) => `agentTree.${name}`;

export function executeCommand(name: CommandName, ...args: unknown[]) {
  return vscode.commands.executeCommand(getCommandId(name), ...args);
}

export function registerCommand<Args extends unknown[]>(
  name: CommandName,
  handler: (...args: Args) => unknown,
) {
  return vscode.commands.registerCommand(getCommandId(name), handler);
}

/**
 * Registers a command that a view offers on its rows. VS Code passes the row and the selected rows, but passes
 * `undefined` for a row that is being redrawn. The command must not then fall back to the selection.
 */
export function registerRowCommand<Args extends unknown[]>(
  name: CommandName,
  handler: (...args: Args) => unknown,
) {
  return registerCommand(name, (...args: Args) =>
    args.length === 2 && args[0] === undefined
      ? void showNotification('info', 'That row has just changed, so nothing was done. Try once more.')
      : handler(...args),
  );
}
