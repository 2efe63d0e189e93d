import { expect, test, vi } from 'vitest';
import { applyChanges } from '../../../src/editor/edits/documents';
import { toProjectPath } from '../../../src/project/paths';

// No real editor lets a test type in the instant between a plan and its application.
const workspace = vi.hoisted(() => ({ textDocuments: [] as object[], applyEdit: vi.fn() }));
// Unit tests share modules, and another file may have loaded these with its own mock.
vi.hoisted(() => vi.resetModules());
vi.mock('vscode', () => ({
  workspace,
  Range: class {},
  WorkspaceEdit: class {
    replace() {}
  },
}));

function applyToDocuments(texts: Record<string, string>, editorAccepts = true) {
  workspace.applyEdit.mockReset().mockResolvedValue(editorAccepts);
  workspace.textDocuments = Object.entries(texts).map(([fsPath, text]) => ({
    uri: { scheme: 'file', fsPath },
    getText: () => text,
    positionAt: (offset: number) => offset,
  }));
  const edits = [{ start: 0, end: 1, text: 'y' }];
  return applyChanges(
    ['/p/a.py', '/p/b.py'].map((path) => ({ file: toProjectPath(path), before: 'x', edits })),
  );
}

test('changes to unchanged documents reach the editor as one edit', async () => {
  expect(await applyToDocuments({ '/p/a.py': 'x', '/p/b.py': 'x' })).toBeUndefined();
  expect(workspace.applyEdit).toHaveBeenCalledOnce();
});

test('no change is applied when a document has changed since they were planned', async () => {
  expect((await applyToDocuments({ '/p/a.py': 'x', '/p/b.py': ' x' }))?.reason).toContain('b.py changed');
  expect(workspace.applyEdit).not.toHaveBeenCalled();
});

test('an edit that the editor fails to apply is rejected', async () => {
  expect(await applyToDocuments({ '/p/a.py': 'x', '/p/b.py': 'x' }, false)).toMatchObject({
    kind: 'refused',
  });
});
