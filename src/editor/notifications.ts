import * as vscode from 'vscode';

/**
 * VS Code renders `[text](command:...)` as a link in notifications, progress and prompts, even in untrusted
 * text.
 */
export function escapeLinks(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

const showMessageByLevel = {
  info: vscode.window.showInformationMessage,
  warning: vscode.window.showWarningMessage,
  error: vscode.window.showErrorMessage,
};

export type NotificationButtons = Record<string, () => unknown>;

/** Shows `message` as plain text, and runs the action of the button that is pressed. */
export async function showNotification(
  level: keyof typeof showMessageByLevel,
  message: string,
  buttons: NotificationButtons = {},
): Promise<void> {
  const selectedLabel = await showMessageByLevel[level](escapeLinks(message), ...Object.keys(buttons));
  if (selectedLabel) await buttons[selectedLabel]?.();
}
