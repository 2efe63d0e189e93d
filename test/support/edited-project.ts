import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Analyser } from '../../src/analysis/analyser';
import { Workspace } from '../../src/analysis/workspace';
import { toProjectPath } from '../../src/project/paths';
import { applyEdits } from '../../src/python/edit/text-edit';
import type { FileChange } from '../../src/refactor/plan';
import { planEdit } from '../../src/refactor/plan-edit';
import type { EditIntent, EditRequest } from '../../src/tree/edit-intent';
import { loadTestParser } from './python';

export const CASES = 'test/fixtures/conformance/cases';

/** Reads the files of conformance case `name` as text, preserving any BOM. */
export function readCaseFiles(name: string): Record<string, string> {
  const directory = join(CASES, name);
  const entries = readdirSync(directory, { recursive: true, withFileTypes: true });
  const paths = entries
    .filter((entry) => entry.isFile() && entry.name !== 'expected.json')
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(
    paths.map((path) => [relative(directory, path).replaceAll('\\', '/'), readFileSync(path, 'utf8')]),
  );
}

/** A project on disk whose edits stay unsaved, as in the editor. Its tree is `agent` in main.py. */
export async function openProject(directory: string) {
  const root = toProjectPath(directory);
  const analyser = new Analyser(new Workspace([root], await loadTestParser(), 'mistralai'));
  const tree = { file: `${root}/main.py`, variable: 'agent' };
  return {
    root,
    analyser,
    tree,
    read: (name = 'main.py') => analyser.readText(`${root}/${name}`)!,
    plan: (intent: EditIntent, overrides: Partial<EditRequest> = {}) =>
      planEdit({ analyser }, { tree, intent, ...overrides }),
    apply(changes: readonly FileChange[]) {
      for (const { file, before, edits } of changes) analyser.setOverlay(file, applyEdits(before, edits));
    },
  };
}
