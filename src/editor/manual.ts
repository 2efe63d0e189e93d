import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { registerCommand } from './commands';

/** Creates a quick pick item from the page's heading and first sentence. */
async function describePage(file: string) {
  const [title = '', firstParagraph = ''] = (await readFile(file, 'utf8')).split(/\r?\n\r?\n/);
  const detail = firstParagraph.replace(/\]\(.+?\)|[[*`]/g, '').split(/(?<=\.) /)[0];
  return { file, label: title.replace('# ', ''), detail };
}

async function openManual(extensionPath: string): Promise<void> {
  const manifest = JSON.parse(await readFile(join(extensionPath, 'dist/extension-manual.json'), 'utf8'));
  const names = z.array(z.string()).parse(manifest);
  const pages = await Promise.all(names.map((name) => describePage(join(extensionPath, name))));
  const page = await vscode.window.showQuickPick(pages, { title: 'Agent Tree Manual', matchOnDetail: true });
  if (page) await vscode.commands.executeCommand('markdown.showPreview', vscode.Uri.file(page.file));
}

export function registerManual(context: vscode.ExtensionContext): vscode.Disposable {
  return registerCommand('openManual', () => openManual(context.extensionPath));
}
