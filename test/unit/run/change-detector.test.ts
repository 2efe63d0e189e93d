import { expect, test } from 'vitest';
import { FileHasher } from '../../../src/run/dependencies/file-hasher';
import { ChangeDetector } from '../../../src/run/replay/change-detector';
import { Recording } from '../../../src/run/replay/recording';
import type { Dependencies, RunEventOfType } from '../../../src/trace/events';
import { createTempDirectory, writeFiles } from '../../support/temp-directory';

const CODE = { 'main.py': 'aaaaaaaaaaaa' };

function findReason(root: string, dependencies?: Dependencies, code?: Dependencies['code']) {
  const call = { instance: '/root', kind: 'tool', name: 'price', origin: 'python' } as const;
  const start: RunEventOfType<'stepStart'> = { type: 'stepStart', at: 0, step: 's1', ...call };
  const recording = new Recording('run', { type: 'run', at: 0, id: 'r', mode: 'live', startedAt: 0 }, [
    start,
    { type: 'stepEnd', at: 1, step: 's1', status: 'ok', dependencies },
    { type: 'runEnd', at: 2, status: 'completed', writtenFiles: ['out/log.txt'] },
  ]);
  return new ChangeDetector(recording, root).findStaleReason({ ...start, code }, recording.steps.get('s1')!);
}

test('code that is unknown in the recording or in this run cannot be verified', () => {
  const root = createTempDirectory();
  expect(findReason(root, { code: CODE }, CODE)).toBeUndefined();
  expect(findReason(root, undefined, CODE)?.kind).toBe('unverified');
  expect(findReason(root, { code: CODE })?.kind).toBe('unverified');
  expect(findReason(root, { code: CODE, provisional: 'outdated' }, CODE)?.kind).toBe('provisional');
});

test.each([
  ['data/a.txt', 'data/a.txt', 'changed'],
  ['data/', 'data/new.txt', 'changed'],
  ['absent.txt', 'absent.txt', 'changed'],
  ['data/', 'data/new.tmp', undefined],
  ['data/cache.tmp', 'data/cache.tmp', undefined],
  ['.env.local', '.env.local', undefined],
  ['out/log.txt', 'out/log.txt', undefined],
  ['out/', 'out/log.txt', undefined],
  ['out', 'out/log.txt', undefined],
  ['plugins', 'plugins/a.txt', 'changed'],
  ['data/build', 'data/build/a.txt', undefined],
  ['data/build', 'data/build', 'changed'],
])('after a call read %s, a write to %s gives %s', (readPath, editedPath, expected) => {
  const root = createTempDirectory({ 'data/a.txt': '1', 'data/.gitignore': '*.tmp\nbuild/' });
  const files = { [readPath]: new FileHasher(root).hashFile(readPath) };
  writeFiles(root, { [editedPath]: '2' });
  expect(findReason(root, { code: CODE, files }, CODE)?.kind).toBe(expected);
});

test('only a directory without tracked files is empty', () => {
  const root = createTempDirectory({ '.gitignore': '*.tmp', 'data/a/b.txt': '1', 'cache/a/b.tmp': '1' });
  const hasher = new FileHasher(root);
  const paths = ['data', 'data/a/b.txt', 'cache', 'missing'];
  expect(paths.filter((path) => hasher.isEmptyDirectory(path))).toEqual(['cache']);
});
