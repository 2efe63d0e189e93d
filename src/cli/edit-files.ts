import { readFileSync } from 'node:fs';
import { writeFilesAtomically } from '../common/atomic-write';
import { toNativePath } from '../project/paths';
import { applyEdits } from '../python/edit/text-edit';
import type { FileChange } from '../refactor/plan';

/** Writes all `changes` atomically: if one file fails, none is changed. */
export function writeChanges(changes: readonly FileChange[]): void {
  const files = changes.map(({ file, before, edits }) => {
    const path = toNativePath(file);
    const bytes = readFileSync(path);
    const byteOrderMark = bytes.toString('utf8', 0, 3) === '\ufeff' ? '\ufeff' : '';
    if (!bytes.equals(Buffer.from(byteOrderMark + before))) {
      throw new Error(`${path} is not UTF-8, or has just changed. Nothing was written.`);
    }
    return { path, content: byteOrderMark + applyEdits(before, edits) };
  });
  writeFilesAtomically(files);
}
