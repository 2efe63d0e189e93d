import { dirname } from 'node:path';
import * as vscode from 'vscode';
import { loadRunEnvironment } from '../../environment/environment';
import { findRecordingProjectRoot, type ReplayPlan } from '../../run/replay/plan';
import { loadRecording } from '../../run/replay/recording';
import type { ReplaySource } from '../../run/replay/workflows';
import type { Tree } from '../../tree/model';
import type { LaunchPlan } from '../launch/launcher';
import { escapeLinks } from '../notifications';
import type { ReplayServices } from './services';

export interface ResolvedRecording extends ReplaySource {
  /** Absent when the program is no tree of this workspace. */
  tree: Tree | undefined;
}

/** Throws if the file is corrupt or not a run file, or if its program no longer exists. */
export async function resolveRecording(
  { analysis }: ReplayServices,
  path: string,
): Promise<ResolvedRecording> {
  const recording = await loadRecording(path);
  await analysis.waitUntilCurrent();
  const { file, variable } = recording.header.program ?? {};
  const matchingTrees = analysis.trees.filter(
    ({ ref, root, projectRoot }) =>
      root.kind === 'agent' &&
      ref.file === `${projectRoot}/${file}` &&
      (variable === undefined || ref.variable === variable),
  );
  const fallbackRoot = matchingTrees[0]?.projectRoot ?? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  const projectRoot = findRecordingProjectRoot(recording, fallbackRoot ?? dirname(path));
  const trees = matchingTrees.filter((tree) => tree.projectRoot === projectRoot);
  const tree = trees.find(({ ref }) => ref.variable === 'agent') ?? trees[0];
  return { recording, projectRoot, tree, secrets: loadRunEnvironment(projectRoot).secrets };
}

/** A run file specifies the program to execute, so one from outside the workspace requires confirmation. */
export async function confirmRecordedProgram(
  { runs }: ReplayServices,
  { recording, projectRoot, tree }: ResolvedRecording,
) {
  const { file, module, args } = recording.header.program ?? {};
  const isTrustedSource =
    runs.library.find(recording.path) ?? vscode.workspace.getWorkspaceFolder(vscode.Uri.file(recording.path));
  if (isTrustedSource || (tree && !args && module === undefined)) return true;
  const command = [module === undefined ? file : `-m ${module}`, ...(args ?? [])].join(' ');
  const detail = escapeLinks(`python ${command}\nin ${projectRoot}`);
  const prompt = 'This recording is from outside the workspace. Run the program that it names?';
  return (await vscode.window.showWarningMessage(prompt, { modal: true, detail }, 'Run It')) !== undefined;
}

export function createRecordingPlan(
  { projectRoot, tree }: ResolvedRecording,
  request: ReplayPlan,
): LaunchPlan {
  const files = 'file' in request.target ? [request.target.file] : [];
  return { projectRoot, tree: tree?.ref, files, request };
}
