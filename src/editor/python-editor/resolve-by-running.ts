import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { getErrorMessage } from '../../common/error-message';
import { ImportFailure, resolveByRunning } from '../../run/resolve/resolve-by-running';
import type { Tree, TreeRef } from '../../tree/model';
import { hasUnknowns } from '../../tree/values';
import type { Analysis } from '../analysis/analysis';
import type { EnvironmentService } from '../environment/environment-service';
import { escapeLinks, showNotification } from '../notifications';
import { revealSource } from '../reveal';

/** Imports the tree's file and replaces statically unknown values with their runtime values. */
export async function resolveTreeByRunning(
  ref: TreeRef,
  analysis: Analysis,
  environment: EnvironmentService,
  distDirectory: string,
): Promise<void> {
  const currentTree = analysis.findTree(ref);
  const launch = currentTree && (await environment.prepareLaunch(currentTree));
  if (!launch) return;
  // Start from the static tree: a previously resolved one has no unknowns, and the environment may have
  // changed.
  const tree = await analysis.request('getStaticTree', ref);
  if (!tree) return;
  if (tree.stale)
    return showNotification(
      'warning',
      'Cannot resolve by running: the source has a syntax error. Fix it, then try again.',
    );
  if (!hasUnknowns(tree.root))
    return showNotification('info', 'This tree has no unknown values, so nothing was run.');

  const abortController = new AbortController();
  const title = escapeLinks(`Importing ${vscode.workspace.asRelativePath(vscode.Uri.file(ref.file))}`);
  let runtimeTree: Tree;
  try {
    runtimeTree = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title, cancellable: true },
      (_progress, token) => {
        token.onCancellationRequested(() => abortController.abort());
        return resolveByRunning(tree, { ...launch, distDirectory, signal: abortController.signal });
      },
    );
  } catch (error) {
    if (abortController.signal.aborted) return;
    const source = error instanceof ImportFailure ? error.source : undefined;
    const message = getErrorMessage(error);
    const lacksSdk = !source || (error instanceof ImportFailure && error.isSdkError);
    return showNotification('error', `Resolve by Running failed. ${message}`, {
      ...(source && { 'Go to Line': () => revealSource({ file: source.file, line: source.line - 1 }) }),
      ...(lacksSdk && tree.importable && environment.getInterpreterButtons(tree.projectRoot)),
    });
  }
  if (isDeepStrictEqual(await analysis.request('getStaticTree', ref), tree))
    return analysis.applyRuntimeTree(runtimeTree);
  return showNotification(
    'warning',
    'The source changed during the import, so the result was discarded. Try again.',
  );
}
