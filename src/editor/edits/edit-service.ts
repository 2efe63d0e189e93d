import pLimit from 'p-limit';
import * as vscode from 'vscode';
import { getBasename } from '../../python/files';
import { type HistoryDirection, rebaseChange, UndoHistory } from '../../refactor/history';
import type {
  EditHistory,
  EditOptions,
  EditOutcome,
  EditPlan,
  EditRejection,
  FileChange,
  ItemDefinitions,
} from '../../refactor/plan';
import { formatTreeKey } from '../../server/tree-key';
import type { EditRequest, NodeRef } from '../../tree/edit-intent';
import type { TreeRef } from '../../tree/model';
import type { Analysis } from '../analysis/analysis';
import { revealSource } from '../reveal';
import {
  applyChanges,
  createRejection,
  findOpenDocument,
  isChangeApplicable,
  loadDocuments,
} from './documents';

/** Edits trees through VS Code documents, and keeps an undo history for each tree. */
export class EditService implements vscode.Disposable {
  private readonly historyEmitter = new vscode.EventEmitter<void>();
  readonly onDidChangeHistory = this.historyEmitter.event;
  private readonly editEmitter = new vscode.EventEmitter<EditRequest>();
  readonly onDidEdit = this.editEmitter.event;

  private readonly histories = new Map<string, UndoHistory>();
  /** Serializes edits, so that each is planned on the text that the previous one left. */
  private readonly enqueue = pLimit(1);
  private readonly subscriptions = vscode.Disposable.from(
    this.historyEmitter,
    this.editEmitter,
    vscode.workspace.onDidChangeTextDocument(({ reason }) => {
      if (reason) this.syncHistories(reason === vscode.TextDocumentChangeReason.Undo ? 'undo' : 'redo');
    }),
  );

  constructor(private readonly analysis: Analysis) {}

  /** Plans the edit and applies it as one undo step, unless it is rejected or needs confirmation. */
  applyEdit(request: EditRequest): Promise<EditOutcome> {
    return this.enqueue(async () => {
      const plan = await this.planOnDocuments(request);
      if (plan.kind !== 'ready') return plan;
      const { changes, ...summary } = plan;
      if (changes.length > 0) {
        const rejection = await applyChanges(changes);
        if (rejection) return rejection;
        this.getHistory(request.tree).recordEdit(plan.label, changes);
        this.historyEmitter.fire();
        this.editEmitter.fire(request);
        await this.analysis.waitUntilCurrent();
      }
      if (plan.reveal) await revealSource(plan.reveal);
      return { ...summary, kind: 'applied' };
    });
  }

  /** Plans the edit without applying it. */
  private planEdit(request: EditRequest): Promise<EditPlan> {
    return this.analysis.request('planEdit', request);
  }

  getOptions(node: NodeRef): Promise<EditOptions> {
    return this.analysis.request('editOptions', node);
  }

  getDefinitions(tree: TreeRef): Promise<ItemDefinitions> {
    return this.analysis.request('definitions', tree);
  }

  undo(tree: TreeRef): Promise<EditRejection | undefined> {
    return this.enqueue(() => this.applyHistoryStep(this.getHistory(tree), 'undo'));
  }

  redo(tree: TreeRef): Promise<EditRejection | undefined> {
    return this.enqueue(() => this.applyHistoryStep(this.getHistory(tree), 'redo'));
  }

  /** Saves the tree's files, including those that an edit has removed from the tree. */
  save(tree: TreeRef): Promise<void> {
    return this.enqueue(async () => {
      const files = new Set([...this.getHistory(tree).files, ...(this.analysis.findTree(tree)?.files ?? [])]);
      const dirtyDocuments = [...files].map(findOpenDocument).filter((document) => document?.isDirty);
      await Promise.all(dirtyDocuments.map((document) => document?.save()));
    });
  }

  getHistoryLabels(tree: TreeRef): EditHistory {
    const history = this.getHistory(tree);
    return { undo: history.peekStep('undo')?.label, redo: history.peekStep('redo')?.label };
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private getHistory(tree: TreeRef): UndoHistory {
    const history = this.histories.get(formatTreeKey(tree)) ?? new UndoHistory();
    this.histories.set(formatTreeKey(tree), history);
    return history;
  }

  private async planOnDocuments(request: EditRequest): Promise<EditPlan> {
    const plan = await this.planEdit(request);
    const closedFileChanges =
      plan.kind === 'ready' ? plan.changes.filter(({ file }) => !findOpenDocument(file)) : [];
    await loadDocuments(closedFileChanges);
    // A document may differ from its file on disk, for example because VS Code normalizes mixed line endings.
    return closedFileChanges.every(isChangeApplicable) ? plan : this.planEdit(request);
  }

  private async applyHistoryStep(
    history: UndoHistory,
    direction: HistoryDirection,
  ): Promise<EditRejection | undefined> {
    const step = history.peekStep(direction);
    if (!step) return undefined;
    await loadDocuments(step.changes);
    const changes: FileChange[] = [];
    for (const change of step.changes) {
      const text = findOpenDocument(change.file)?.getText();
      const rebased = text === undefined ? undefined : rebaseChange(change, text);
      if (!rebased) {
        history.clearStack(direction);
        this.historyEmitter.fire();
        return createRejection(
          `Cannot ${direction} "${step.label}": that code in ${getBasename(change.file)} has changed since.`,
        );
      }
      changes.push(rebased);
    }
    const rejection = await applyChanges(changes);
    if (rejection) return rejection;
    history.markApplied(direction, changes);
    this.historyEmitter.fire();
    await this.analysis.waitUntilCurrent();
    return undefined;
  }

  private syncHistories(direction: HistoryDirection): void {
    for (const history of this.histories.values()) {
      if (history.syncWithEditor(direction, (file) => findOpenDocument(file)?.getText()))
        this.historyEmitter.fire();
    }
  }
}
