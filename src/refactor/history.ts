import { diffText } from '../python/edit/text-diff';
import { applyEdits, invertEdits, shiftOffset } from '../python/edit/text-edit';
import type { FileChange } from './plan';

const MAX_STEPS = 100;

export type HistoryDirection = 'undo' | 'redo';
/** Returns the current text of a file, or undefined if it cannot be read. */
type ReadFile = (file: string) => string | undefined;

/** The changes that undo or redo one edit. */
interface HistoryStep {
  label: string;
  changes: FileChange[];
}

/** One tree's undo and redo stacks. Steps store their text, so they survive typing, saving and closing. */
export class UndoHistory {
  private readonly stacks: Record<HistoryDirection, HistoryStep[]> = { undo: [], redo: [] };
  /** Every file that an edit has touched. */
  readonly files = new Set<string>();

  peekStep(direction: HistoryDirection): HistoryStep | undefined {
    return this.stacks[direction].at(-1);
  }

  recordEdit(label: string, applied: FileChange[]): void {
    this.stacks.undo = [
      ...this.stacks.undo.slice(1 - MAX_STEPS),
      { label, changes: applied.map(invertChange) },
    ];
    this.stacks.redo = [];
    for (const { file } of applied) this.files.add(file);
  }

  /** Moves the top step to the opposite stack. `applied` is the changes that were made for it. */
  markApplied(direction: HistoryDirection, applied: FileChange[]): void {
    const step = this.stacks[direction].pop();
    if (!step) return;
    this.stacks[direction === 'undo' ? 'redo' : 'undo'].push({
      label: step.label,
      changes: applied.map(invertChange),
    });
  }

  /** Called when the top step cannot be applied: the steps below it could produce code that never existed. */
  clearStack(direction: HistoryDirection): void {
    this.stacks[direction] = [];
  }

  /** Marks the top step as applied if the text editor's own undo or redo has produced its result. */
  syncWithEditor(direction: HistoryDirection, readFile: ReadFile): boolean {
    const step = this.peekStep(direction);
    if (!step?.changes.every(({ file, before, edits }) => readFile(file) === applyEdits(before, edits)))
      return false;
    this.markApplied(direction, step.changes);
    return true;
  }
}

function invertChange({ file, before, edits }: FileChange): FileChange {
  return { file, before: applyEdits(before, edits), edits: invertEdits(before, edits) };
}

/** Rebases `change` onto `text`. Returns undefined if its range was edited in the meantime. */
export function rebaseChange(change: FileChange, text: string): FileChange | undefined {
  const laterEdits = diffText(change.before, text);
  const edits = change.edits.map((edit) => {
    const start = shiftOffset(edit.start, laterEdits);
    return { start, end: start + edit.end - edit.start, text: edit.text };
  });
  const hasConflict = change.edits.some((edit) =>
    laterEdits.some(({ start, end }) => start <= edit.end && edit.start <= end),
  );
  return hasConflict ? undefined : { file: change.file, before: text, edits };
}
