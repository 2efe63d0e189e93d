import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { writeChanges } from '../../../src/cli/edit-files';
import { writeFileAtomically } from '../../../src/common/atomic-write';
import { withFileLock } from '../../../src/common/file-lock';
import { storeImport } from '../../../src/otlp/store-import';
import { replaceRecording } from '../../../src/run/replay/replace-recording';
import { saveAsTest } from '../../../src/run/replay/save-test';
import { RunLibrary } from '../../../src/trace/store/run-library';
import { ScriptedRun } from '../../support/scripted-run';
import { createTempDirectory, writeFiles } from '../../support/temp-directory';

afterEach(() => vi.restoreAllMocks());

const readDirectory = (directory: string) =>
  Object.fromEntries(
    fs.readdirSync(directory).map((name) => [name, fs.readFileSync(join(directory, name), 'utf8')]),
  );

/** Each write takes at most `maxBytes`, and the call with `failingIndex` fails. Returns whether it was reached. */
function injectFailure(failingIndex: number, maxBytes: number, writesNothing: boolean) {
  let callCount = 0;
  for (const name of ['openSync', 'writeSync', 'fsyncSync', 'fsync', 'fchmodSync', 'renameSync'] as const) {
    const original = fs[name];
    vi.spyOn(fs, name).mockImplementation((...args) => {
      if (callCount++ === failingIndex) {
        if (name === 'writeSync' && writesNothing) return 0;
        throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
      }
      if (name !== 'writeSync') return original(...args);
      const [descriptor, bytes, offset] = args;
      return original(descriptor, bytes, offset, Math.min(maxBytes, bytes.length - offset));
    });
  }
  return () => {
    vi.restoreAllMocks();
    return callCount > failingIndex;
  };
}

const createRun = (answer: string) =>
  new ScriptedRun().startAgent('/root', '').endAgent('/root', answer).end();
const writeRun = (answer: string) => createRun(answer).write(join(createTempDirectory(), 'run.agentrun'));

/** Each scenario returns the initial `files` and the `write` operation. */
const WRITERS = {
  'an edit of several files': (texts: string[]) => ({
    files: Object.fromEntries(texts.map((text, index) => [`${index}.py`, `x${text}`])),
    write: (directory: string) =>
      writeChanges(
        texts.map((text, index) => ({
          file: join(directory, `${index}.py`),
          before: `x${text}`,
          edits: [{ start: 0, end: 1, text: 'new' }],
        })),
      ),
  }),
  'a saved test': ([text = '']: string[], createRunPath = writeRun(text)) => ({
    files: { 'a.agentrun': fs.readFileSync(writeRun('old')) },
    write: (directory: string) =>
      saveAsTest(createRunPath, join(directory, 'a.agentrun'), {}, { overwrite: true }),
  }),
  'a replaced recording': ([text = '']: string[], createRunPath = writeRun(text)) => ({
    files: { 'a.agentrun': fs.readFileSync(writeRun('old')) },
    async write(directory: string) {
      const rejection = await replaceRecording(join(directory, 'a.agentrun'), createRunPath);
      if (rejection) throw new Error(rejection);
    },
  }),
  'an imported run': ([text = '']: string[]) => ({
    files: { 'a.agentrun': 'old' },
    write: (directory: string) => storeImport(join(directory, 'a.agentrun'), createRun(text).events, []),
  }),
  "a run's label": ([title = '']: string[]) => ({
    files: { 'a.agentrun.json': 'old' },
    write: (directory: string) =>
      new RunLibrary(directory).save(join(directory, 'a.agentrun'), {
        title,
        startedAt: 0,
        status: 'completed',
      }),
  }),
};

test.each(Object.entries(WRITERS))(
  '%s is written completely or not at all, whichever call fails',
  async (_, prepareWrite) => {
    const texts = fc.array(fc.string({ unit: 'grapheme', maxLength: 60, size: 'max' }), {
      minLength: 1,
      maxLength: 3,
    });
    await fc.assert(
      fc.asyncProperty(
        texts,
        fc.integer({ min: 20, max: 200 }),
        fc.boolean(),
        async (contents, maxBytes, writesNothing) => {
          const { files, write } = prepareWrite(contents);
          const directory = createTempDirectory(files);
          const oldFiles = readDirectory(directory);
          await write(directory);
          const newFiles = readDirectory(directory);
          expect(newFiles).not.toEqual(oldFiles);
          writeFiles(directory, files);
          for (let failingIndex = 0; ; failingIndex++) {
            const stopInjecting = injectFailure(failingIndex, maxBytes, writesNothing);
            const [{ status }] = await Promise.allSettled([(async () => write(directory))()]);
            const hasFailed = stopInjecting();
            expect([status, readDirectory(directory)]).toEqual(
              hasFailed ? ['rejected', oldFiles] : ['fulfilled', newFiles],
            );
            if (hasFailed) continue;
            expect(failingIndex).toBeGreaterThan(3);
            return;
          }
        },
      ),
      { seed: 16, numRuns: 8 },
    );
  },
);

test('a write keeps the mode, and goes through symbolic links, also one whose target is missing', () => {
  const directory = createTempDirectory({ 'real/a.py': 'old' });
  fs.chmodSync(join(directory, 'real/a.py'), 0o777);
  for (const name of ['a.py', 'b.py']) {
    fs.symlinkSync(`real/${name}`, join(directory, name));
    writeFileAtomically(join(directory, name), 'new', { mode: 0o600 });
    expect(fs.readlinkSync(join(directory, name))).toBe(`real/${name}`);
  }
  expect(readDirectory(join(directory, 'real'))).toEqual({ 'a.py': 'new', 'b.py': 'new' });
  expect(['a.py', 'b.py'].map((name) => fs.statSync(join(directory, name)).mode & 0o777)).toEqual([
    0o777, 0o600,
  ]);
  expect(() => writeFileAtomically(join(directory, 'real'), '')).toThrow('not a regular file');
});

test('a path has one lock under any of its names, which a failure releases', async () => {
  const directory = createTempDirectory();
  const [path, link] = [join(directory, 'a'), join(directory, 'link')];
  fs.symlinkSync(path, link);
  await expect(withFileLock(path, () => withFileLock(link, async () => {}))).rejects.toThrow(
    'Another run is writing',
  );
  expect(await withFileLock(link, () => withFileLock(join(directory, 'b'), async () => 'free'))).toBe('free');
});

test('no other source file writes a file by itself', () => {
  const writers = fs
    .readdirSync('src', { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'))
    .filter((name) =>
      /\b(?:(?:writeFile|copyFile)(?:Sync)?|createWriteStream|renameSync)\(/.test(
        fs.readFileSync(join('src', name), 'utf8'),
      ),
    );
  expect(writers).toEqual([join('common', 'atomic-write.ts')]);
});
