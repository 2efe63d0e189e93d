import fs, { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { writeChanges } from '../../../src/cli/edit-files';
import { toProjectPath } from '../../../src/project/paths';
import { createTempDirectory } from '../../support/temp-directory';

const FILES = { 'a.py': '\ufeffx = 1\r\n', 'b.py': 'x = 2\n' };

const createChange = (directory: string, name: string, before: string) => ({
  file: toProjectPath(join(directory, name)),
  before,
  edits: [{ start: 0, end: 1, text: 'y' }],
});
const readContents = (directory: string) =>
  Object.fromEntries(
    readdirSync(directory).map((name) => [name, readFileSync(join(directory, name), 'utf8')]),
  );

test('nothing is written when any file has changed since the edit was planned', () => {
  const directory = createTempDirectory(FILES);
  const changes = [createChange(directory, 'a.py', 'x = 1\r\n'), createChange(directory, 'b.py', 'x = 0\n')];
  expect(() => writeChanges(changes)).toThrow(/b\.py .* has just changed/);
  expect(readContents(directory)).toEqual(FILES);
});

test('a file that was written is restored when a later write fails', () => {
  const directory = createTempDirectory(FILES);
  const rename = fs.renameSync;
  let intermediateContent: string | undefined;
  const renameSpy = vi.spyOn(fs, 'renameSync').mockImplementation((oldPath, newPath) => {
    if (!String(newPath).endsWith('b.py')) return rename(oldPath, newPath);
    intermediateContent = readContents(directory)['a.py'];
    throw new Error('no space left on device');
  });
  onTestFinished(() => renameSpy.mockRestore());
  const changes = [createChange(directory, 'a.py', 'x = 1\r\n'), createChange(directory, 'b.py', 'x = 2\n')];
  expect(() => writeChanges(changes)).toThrow('no space left on device');
  expect(intermediateContent).toBe('\ufeffy = 1\r\n');
  expect(readContents(directory)).toEqual(FILES);
});
