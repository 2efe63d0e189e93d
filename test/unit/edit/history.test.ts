import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffText } from '../../../src/python/edit/text-diff';
import { applyEdits, invertEdits } from '../../../src/python/edit/text-edit';
import { rebaseChange, UndoHistory } from '../../../src/refactor/history';

const createChange = (before: string, after: string) => ({
  file: 'f',
  before,
  edits: diffText(before, after),
});

function createHistory(before: string, after: string) {
  const history = new UndoHistory();
  history.recordEdit('Edit', [createChange(before, after)]);
  return history;
}

test('a diff and its inverse are exact, and never split a line end or a character', () => {
  const text = fc
    .array(fc.constantFrom('a', 'b', '\r\n', '😀', '😁', ' '), { maxLength: 30 })
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(text, text, (before, after) => {
      const edits = diffText(before, after);
      expect(applyEdits(before, edits)).toBe(after);
      expect(applyEdits(after, invertEdits(before, edits))).toBe(before);
      for (const edit of edits)
        for (const offset of [edit.start, edit.end])
          expect(before.slice(offset)).not.toMatch(/^[\n\udc00-\udfff]/);
    }),
    { seed: 5, numRuns: 1000 },
  );
});

test('undo keeps what was typed elsewhere', () => {
  const [step] = createHistory('a = 1\nb = 2\nc = 3\n', 'a = 1\nb = 5\nc = 3\n').peekStep('undo')!.changes;
  const { before, edits } = rebaseChange(step!, '# top\na = 1\nb = 5\nc = 33\n')!;
  expect(applyEdits(before, edits)).toBe('# top\na = 1\nb = 2\nc = 33\n');
});

test('undo fails on text that was overwritten', () => {
  const [step] = createHistory('b = 2\n', 'b = 5\n').peekStep('undo')!.changes;
  expect(rebaseChange(step!, 'b = 55\n')).toBeUndefined();
});

test('a step that the text editor undid becomes the one to redo', () => {
  const history = createHistory('old', 'new');
  expect(history.syncWithEditor('undo', () => 'other')).toBe(false);
  expect(history.syncWithEditor('undo', () => 'old')).toBe(true);
  expect([history.peekStep('undo'), history.peekStep('redo')?.label]).toEqual([undefined, 'Edit']);
});
