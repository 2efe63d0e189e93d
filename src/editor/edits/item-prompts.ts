/** Prompts for a tool, hook, connector, MCP server or skill to add. */
import * as vscode from 'vscode';
import { getDirname } from '../../python/files';
import type { ListItem } from '../../tree/edit-intent';
import type { FieldId, ItemKind } from '../../tree/fields';
import type { ResolvedNode } from '../../tree/inherit';
import { getDeclaredValue } from '../../tree/inherit-fields';
import type { TreeRef } from '../../tree/model';
import { getListItems } from '../../tree/values';
import { getAccountChoices } from '../account/account-choices';
import { uriToProjectPath } from '../analysis/locations';
import type { EditService } from './edit-service';
import { type PickerRow, promptForText, showPicker } from './prompts';

export async function promptForNewTool(): Promise<ListItem | undefined> {
  const name = await promptForText('New Tool', "The function's name.", { placeHolder: 'look_up_order' });
  return name === undefined ? undefined : { kind: 'newTool', name: name.trim() };
}

export async function promptForItem(
  edits: EditService,
  tree: TreeRef,
  agent: ResolvedNode,
  field: FieldId,
  kind: ItemKind,
) {
  const title = `Add to ${field} of ${agent.node.name}`;
  if (kind === 'mcp') return promptForMcpServer(title);
  const expressionRow: PickerRow<ListItem> = {
    label: '$(code) Python Expression…',
    alwaysShow: true,
    async getValue() {
      const python = await promptForText(title, 'A Python expression.');
      return python === undefined ? undefined : { kind: 'python', python };
    },
  };
  if (kind === 'tool' || kind === 'hook') {
    const existingNames = new Set(getListItems(getDeclaredValue(agent.node, field)).map(({ name }) => name));
    const availableDefinitions = (await edits.getDefinitions(tree))[`${kind}s`].filter(
      ({ name }) => !existingNames.has(name),
    );
    const rows = availableDefinitions.map(
      ({ file, variable, name, detail }): PickerRow<ListItem> => ({
        label: name,
        description: vscode.workspace.asRelativePath(file),
        detail,
        getValue: () => ({ kind: 'definition', file, variable }),
      }),
    );
    const newToolRows =
      kind === 'tool' ? [{ label: '$(add) New Tool…', alwaysShow: true, getValue: promptForNewTool }] : [];
    return showPicker(title, [...rows, ...newToolRows, expressionRow]);
  }
  const createConnectorItem = (name: string): ListItem => ({ kind: 'connector', name });
  const accountRows = (await getAccountChoices(kind === 'skill' ? 'skill' : 'connector')).map(
    ({ value, label, detail, item }): PickerRow<ListItem> => ({
      label,
      description: detail,
      getValue: () => item ?? createConnectorItem(value),
    }),
  );
  if (kind === 'skill') {
    return showPicker(title, [
      ...accountRows,
      { label: '$(folder) A Folder with a SKILL.md…', getValue: () => promptForSkillDirectory(agent) },
      expressionRow,
    ]);
  }
  return showPicker(
    title,
    [
      ...accountRows,
      { label: "All of the User's Connectors", getValue: () => createConnectorItem('*') },
      expressionRow,
    ],
    createConnectorItem,
  );
}

async function promptForMcpServer(title: string): Promise<ListItem | undefined> {
  const name = await promptForText(title, 'A name for the server.');
  const url =
    name && (await promptForText(title, "The server's address.", { placeHolder: 'https://example.com/mcp' }));
  return name && url ? { kind: 'mcp', name: name.trim(), url: url.trim() } : undefined;
}

async function promptForSkillDirectory({ node }: ResolvedNode): Promise<ListItem | undefined> {
  const defaultUri = vscode.Uri.file(getDirname(node.span.file));
  const [directory] =
    (await vscode.window.showOpenDialog({ canSelectFiles: false, canSelectFolders: true, defaultUri })) ?? [];
  return directory && { kind: 'skill', directory: uriToProjectPath(directory) };
}
