import * as vscode from 'vscode';
import type { Handlers } from '../../protocol/channel';
import type { graphHostProtocol } from '../../protocol/graph';
import type { FieldId } from '../../tree/fields';
import { resolveTree } from '../../tree/inherit';
import type { Tree } from '../../tree/model';
import { getAccountChoices } from '../account/account-choices';
import { spanToRange, uriToProjectPath } from '../analysis/locations';
import { executeCommand } from '../commands';
import { revealSource } from '../reveal';
import type { GraphServices } from './services';

type Requests = Omit<Handlers<typeof graphHostProtocol>, 'ready' | 'select' | 'pickTree'>;

async function getDeclaredSource(tree: Tree | undefined, path: string, field: FieldId) {
  const declaredField = tree && !tree.stale && resolveTree(tree).byPath.get(path)?.node.declaredFields[field];
  if (!declaredField) return undefined;
  const document = await vscode.workspace.openTextDocument(vscode.Uri.file(declaredField.span.file));
  // In `builtins=Builtins.none()`, the expression is not the value of any single built-in.
  const isEnclosingKeyword =
    field.includes('.') && field.startsWith(`${document.getText(spanToRange(declaredField.keyword))}.`);
  return isEnclosingKeyword ? undefined : document.getText(spanToRange(declaredField.span));
}

/** Creates the handlers that forward the page's requests to the services. */
export function createRequestHandlers({ analysis, edits, toolModes, breakpoints }: GraphServices): Requests {
  return {
    revealLocation: (location) => revealSource(location),
    runCommand: ({ name, node }) => executeCommand(name, node),
    copyText: (text) => vscode.env.clipboard.writeText(text),
    applyEdit: (request) => edits.applyEdit(request),
    getEditOptions: (node) => edits.getOptions(node),
    getDefinitions: (tree) => edits.getDefinitions(tree),
    getAccountChoices,
    async getFieldSource({ tree, path, field }) {
      await analysis.waitUntilCurrent();
      return getDeclaredSource(analysis.findTree(tree), path, field);
    },
    async pickDirectory(tree) {
      const [directory] =
        (await vscode.window.showOpenDialog({
          title: 'Choose a folder that contains SKILL.md',
          defaultUri: vscode.Uri.joinPath(vscode.Uri.file(tree.file), '..'),
          canSelectFiles: false,
          canSelectFolders: true,
        })) ?? [];
      return directory && uriToProjectPath(directory);
    },
    async runHistoryAction({ tree, action }) {
      if (action !== 'save') return (await edits[action](tree))?.reason;
      await edits.save(tree);
      return undefined;
    },
    toggleBreakpoint({ tree, path }) {
      const resolvedTree = analysis.findTree(tree);
      if (resolvedTree) breakpoints.toggleBreakpoint(resolvedTree, path);
    },
    setToolMode: ({ tree, tool, mode }) => toolModes.set(tree, tool, mode),
  };
}
