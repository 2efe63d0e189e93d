import * as vscode from 'vscode';
import { REHEARSAL_MESSAGE, type RunTarget } from '../../run/api';
import type { Tree } from '../../tree/model';
import type { Analysis } from '../analysis/analysis';
import { executeCommand } from '../commands';
import { requireTrust } from '../environment/environment-service';
import { showNotification } from '../notifications';
import type { Selection } from '../selection';
import { createLaunchPlan, type LaunchPlan } from './launcher';
import { MessagePrompt } from './message-prompt';
import { findCandidateTrees, pickTree } from './pick-tree';
import { promptForProgramPlan } from './program-plan';

/** Creates the launch plan of a command, prompting for missing input. */
export class LaunchPlanner {
  private readonly messagePrompt: MessagePrompt;

  constructor(
    state: vscode.Memento,
    private readonly analysis: Analysis,
    private readonly selection: Selection,
  ) {
    this.messagePrompt = new MessagePrompt(state);
  }

  /** Returns the tree that `argument` refers to, if it is importable. */
  async pickRunnableTree(argument?: unknown): Promise<Tree | undefined> {
    const tree = requireTrust() ? await pickTree(this.analysis, this.selection, argument) : undefined;
    if (!tree || tree.importable) return tree;
    void showNotification(
      'info',
      `${tree.root.name} exists only inside a function, so it runs as part of its program.`,
      {
        'Trace Program': () => executeCommand('runProgram', vscode.Uri.file(tree.ref.file)),
      },
    );
    return undefined;
  }

  planRehearsal(tree: Tree): LaunchPlan {
    return createLaunchPlan(
      tree,
      'rehearsal',
      this.createTarget(tree, this.messagePrompt.getLastMessage(tree.ref) ?? REHEARSAL_MESSAGE),
    );
  }

  async planLiveRun(tree: Tree, initialMessage?: string): Promise<LaunchPlan | undefined> {
    const hint = 'Your message. This calls the real model and your real tools.';
    const message = await this.messagePrompt.promptForMessage(
      tree.ref,
      `Run ${tree.root.name}`,
      hint,
      initialMessage,
    );
    return message === undefined
      ? undefined
      : createLaunchPlan(tree, 'live', { ...this.createTarget(tree, message), keepOpen: true });
  }

  async planProgramRun(argument?: unknown): Promise<LaunchPlan | undefined> {
    if (!requireTrust()) return undefined;
    await this.analysis.waitUntilCurrent();
    const candidateTrees = findCandidateTrees(this.analysis, this.selection, argument);
    const [tree] = candidateTrees;
    const activeDocument = vscode.window.activeTextEditor?.document;
    const activeUri =
      activeDocument?.languageId === 'python' && !activeDocument.isUntitled ? activeDocument.uri : undefined;
    const uri =
      argument instanceof vscode.Uri ? argument : (activeUri ?? (tree && vscode.Uri.file(tree.ref.file)));
    if (uri) return promptForProgramPlan(uri, [...candidateTrees, ...this.analysis.trees]);
    void showNotification('info', 'Open the Python file to trace first.');
    return undefined;
  }

  createTarget(tree: Tree, message: string): Extract<RunTarget, { kind: 'agent' }> {
    return {
      kind: 'agent',
      ...tree.ref,
      message,
      sessionInputs: this.messagePrompt.getSessionInputs(tree.ref),
    };
  }
}
