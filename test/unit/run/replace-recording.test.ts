import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findCheckFailure } from '../../../src/run/replay/check';
import { loadRecording } from '../../../src/run/replay/recording';
import { replaceRecording } from '../../../src/run/replay/replace-recording';
import { saveAsTest } from '../../../src/run/replay/save-test';
import { ScriptedRun } from '../../support/scripted-run';
import { createTempDirectory } from '../../support/temp-directory';

const writeRun = (run: ScriptedRun) => run.write(join(createTempDirectory(), 'run.agentrun'));
const startRoot = (header = {}) =>
  new ScriptedRun({ program: { root: '/project' }, ...header }).startAgent('/root', '');

/** A program fails because the tool that it calls does, and the run then completes. */
function createToolFailure(
  name: string,
  message: string,
  { served, approved, header }: Record<string, unknown> = {},
) {
  const run = startRoot(header);
  const program = run.startStep('/root', 'program', 'program');
  const tool = run.startStep('/root', 'tool', name, { parent: program });
  if (approved !== undefined)
    run.endStep(run.startStep('/root', 'approval', name, { parent: tool }), { output: { approved } });
  run
    .endStep(tool, { error: { message }, served })
    .endStep(program, { error: { message: `Uncaught ${message}` } });
  return run.endAgent('/root').end();
}

const createChildFailure = () =>
  startRoot()
    .startAgent('/root/c', 'clerk')
    .endAgent('/root/c', '', { status: 'failed', error: { message: 'No answer' } })
    .endAgent('/root')
    .end();

const OLD_ERROR = 'No order 7 in /project/orders on 2027-01-02';
const createOldRun = () =>
  createToolFailure('find', OLD_ERROR, { header: { test: { ignore: ['\\d{4}-\\d\\d-\\d\\d'] } } });

test.each([
  ['has no failure', startRoot().endAgent('/root').end()],
  ['fails as the old one did', createToolFailure('find', OLD_ERROR)],
  [
    'fails as the old one did, in another directory and with other ignored text',
    createToolFailure('find', 'No order 7 in /moved/orders on 2027-03-04', {
      header: { program: { root: '/moved' } },
    }),
  ],
  ['has a stubbed failure', createToolFailure('pay', 'Down', { served: 'stub' })],
  ['has a failure from the debugger', createToolFailure('pay', 'Down', { served: 'debugger' })],
  ['has a denied call', createToolFailure('pay', 'Rejected', { approved: false })],
])('a run that %s replaces a recording', async (_, newRun) => {
  const [path, createRunPath] = [writeRun(createOldRun()), writeRun(newRun)];
  expect(await replaceRecording(path, createRunPath)).toBeUndefined();
  expect(readFileSync(path, 'utf8')).toBe(readFileSync(createRunPath, 'utf8'));
});

test.each([
  ['did not complete', startRoot().end('failed')],
  ['did not complete', startRoot().end('stopped')],
  ['not recorded to its end', startRoot().endAgent('/root')],
  ['started no agent', new ScriptedRun().end()],
  ['the tool pay of the root agent failed', createToolFailure('pay', OLD_ERROR)],
  ['the tool find of the root agent failed: Timeout.', createToolFailure('find', 'Timeout')],
  ['the tool pay of the root agent failed: Down.', createToolFailure('pay', 'Down', { approved: true })],
  ['clerk failed: No answer.', createChildFailure()],
])('a recording is kept, with the reason "%s"', async (reason, newRun) => {
  const [path, createRunPath] = [writeRun(createOldRun()), writeRun(newRun)];
  const recorded = readFileSync(path, 'utf8');
  const rejection = await replaceRecording(path, createRunPath);
  expect(rejection).toContain(reason);
  expect(rejection).toContain(`The new run is at ${createRunPath}`);
  expect(readFileSync(path, 'utf8')).toBe(recorded);
});

test('Save as Test overwrites only when asked, and only a run file', async () => {
  const [path, createRunPath] = [writeRun(createOldRun()), writeRun(createChildFailure())];
  const recorded = readFileSync(path, 'utf8');
  await expect(saveAsTest(createRunPath, path, {})).rejects.toThrow('exists');
  expect(readFileSync(path, 'utf8')).toBe(recorded);
  const notes = join(createTempDirectory({ 'notes.agentrun': 'mine' }), 'notes.agentrun');
  await expect(saveAsTest(createRunPath, notes, {}, { overwrite: true })).rejects.toThrow(
    'not an Agent Tree run file',
  );
});

test('a check fails if the recording or the replay started no agent, even with equal endings', async () => {
  const failure = { kind: 'crashed', message: 'The program exited with code 1.' } as const;
  const end = { type: 'runEnd', at: 0, status: 'failed', failure } as const;
  const withoutAgent = new ScriptedRun({ program: { root: '/project' } }).end('failed', { failure });
  const recordingWithAgent = await loadRecording(
    writeRun(startRoot().endAgent('/root').end('failed', { failure })),
  );
  expect(findCheckFailure(await loadRecording(writeRun(withoutAgent)), end, false)?.kind).toBe('noAgent');
  expect(findCheckFailure(recordingWithAgent, end, false)).toEqual(failure);
  expect(findCheckFailure(recordingWithAgent, end, true)).toBeUndefined();
});
