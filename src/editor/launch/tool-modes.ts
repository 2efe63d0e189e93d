import * as vscode from 'vscode';
import type { ToolMode } from '../../run/api';
import { isUnattached, type TreeRef } from '../../tree/model';
import { listToolNames } from '../../tree/tool-names';
import type { Analysis } from '../analysis/analysis';
import { type ToolModeMap, ToolModeStore } from './tool-mode-store';

/** The persisted tool modes of each tree, which apply to live runs. */
export class ToolModeService implements vscode.Disposable {
  private readonly store;
  private readonly changeEmitter = new vscode.EventEmitter<TreeRef>();
  private readonly subscription;
  readonly onDidChange = this.changeEmitter.event;

  constructor(state: vscode.Memento, analysis: Analysis) {
    this.store = new ToolModeStore(state, () =>
      analysis.trees.map((tree) => ({
        ref: tree.ref,
        projectRoot: tree.projectRoot,
        isRoot: !isUnattached(tree),
        listToolNames: () => listToolNames(tree),
      })),
    );
    void analysis.waitUntilCurrent().then(() => this.store.migrate());
    // An unchanged tree may inherit the modes of a removed tree.
    this.subscription = analysis.onDidChange(({ removed }) => {
      for (const ref of removed) this.changeEmitter.fire(ref);
    });
  }

  /** By tool name, for `findToolMode`. A tool without a mode is real. */
  get(tree: TreeRef): ToolModeMap {
    return this.store.get(tree);
  }

  async set(tree: TreeRef, tool: string, mode: ToolMode): Promise<void> {
    await this.store.set(tree, tool, mode);
    this.changeEmitter.fire(tree);
  }

  dispose(): void {
    this.subscription.dispose();
    this.changeEmitter.dispose();
  }
}
