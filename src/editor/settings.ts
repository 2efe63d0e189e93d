/** The only reader and writer of the extension's settings. */
import * as vscode from 'vscode';
import { log } from './log';
import { type Settings, settingsSchema } from './settings-schema';

const SECTION = 'agentTree';

export function getSetting<Name extends keyof Settings>(name: Name, scope?: vscode.ConfigurationScope) {
  const schema = settingsSchema.shape[name];
  const { data, error } = schema.safeParse(vscode.workspace.getConfiguration(SECTION, scope).get(name));
  const [issue] = error?.issues ?? [];
  if (issue) log.warn(`Ignoring the setting ${[SECTION, name, ...issue.path].join('.')}: ${issue.message}.`);
  return (data ?? schema.parse(undefined)) as Settings[Name];
}

/** Writes to the workspace folder that contains `uri`, or else to the user's settings. */
export async function updateSetting<Name extends keyof Settings>(
  name: Name,
  value: Settings[Name] | undefined,
  uri: vscode.Uri,
) {
  const { WorkspaceFolder, Global } = vscode.ConfigurationTarget;
  const target = vscode.workspace.getWorkspaceFolder(uri) ? WorkspaceFolder : Global;
  await vscode.workspace.getConfiguration(SECTION, uri).update(name, value, target);
}

export const hasUserSetting = (name: keyof Settings, uri: vscode.Uri) =>
  Boolean(vscode.workspace.getConfiguration(SECTION, uri).inspect(name)?.globalValue);

/** Without `name`, `listener` is called for a change to any of the settings. */
export function onSettingChange(listener: () => unknown, name?: keyof Settings): vscode.Disposable {
  const section = name ? `${SECTION}.${name}` : SECTION;
  return vscode.workspace.onDidChangeConfiguration(
    (event) => event.affectsConfiguration(section) && listener(),
  );
}
