import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import type { Run } from '../../../src/run/api';
import { CheckSession } from '../../../src/run/replay/check-session';
import { loadRecording } from '../../../src/run/replay/recording';
import { prepareRecordAgain, prepareRerun } from '../../../src/run/replay/workflows';
import { ScriptedRun } from '../../support/scripted-run';
import { createTempDirectory } from '../../support/temp-directory';

const writeRun = (run: ScriptedRun) => run.write(join(createTempDirectory(), 'run.agentrun'));

async function createSource(headerFields = {}) {
  const header = {
    ...headerFields,
    program: { root: '/project', file: 'main.py' },
    message: 'Go.',
    tools: { pay: { mode: 'return', value: 1 } },
    test: { ignore: ['saved'] },
  };
  const recording = await loadRecording(
    writeRun(new ScriptedRun(header).startAgent('/root', '').endAgent('/root').end()),
  );
  return { recording, projectRoot: '/project', secrets: [] };
}

test('a re-run falls back to a full run with the same stubs, only if the user chose that', async () => {
  const source = { ...(await createSource()), tools: { mail: { mode: 'return' as const } } };
  const { plan, getFallbackPlan } = prepareRerun(source, {});
  const end = { type: 'runEnd', at: 0, status: 'stopped' } as const;
  expect(Object.keys(plan.tools ?? {})).toEqual(['pay', 'mail']);
  expect(getFallbackPlan({ ...end, failure: { kind: 'staleState', message: '' } })).toBeUndefined();
  expect(getFallbackPlan({ ...end, failure: { kind: 'runInFull', message: '' } })).toEqual({
    ...plan,
    replay: undefined,
  });
});

test('record again locks the recording during the run, and keeps it if the run is incomplete', async () => {
  const source = await createSource();
  const content = readFileSync(source.recording.path, 'utf8');
  const createRunPath = writeRun(new ScriptedRun().startAgent('/root', ''));
  const { replaceAfterRun } = prepareRecordAgain(source);
  const { rejection } = await replaceAfterRun(createRunPath, () =>
    expect(replaceAfterRun(createRunPath, async () => {})).rejects.toThrow('Another run is writing'),
  );
  expect(rejection).toContain('was left as it was');
  expect(readFileSync(source.recording.path, 'utf8')).toBe(content);
});

test('a check merges the options, and starts no run after one was stopped', async () => {
  const source = await createSource();
  const stoppedRun = {
    onEvents: () => {},
    ended: Promise.resolve({ type: 'runEnd', at: 0, status: 'stopped' }),
  };
  const startRun = vi.fn(async () => stoppedRun as unknown as Run);
  const session = new CheckSession({ ignore: ['added'] }, 1);
  const [first, second] = await session.map([source, source], (item) => session.check(item, startRun));
  expect(first?.failure).toBeDefined();
  expect(second).toBeUndefined();
  expect(startRun).toHaveBeenCalledExactlyOnceWith(
    expect.objectContaining({ mode: 'replay', test: { ignore: ['saved', 'added'] } }),
  );
});

test('a replay of a rehearsal cannot be re-run, and is recorded again as a rehearsal', async () => {
  const source = await createSource({ mode: 'replay', replaysRehearsal: true });
  expect(() => prepareRerun(source, {})).toThrow("A rehearsal's answers");
  expect(prepareRecordAgain(source).plan.mode).toBe('rehearsal');
  expect(prepareRerun(await createSource({ mode: 'replay' }), {}).plan.mode).toBe('live');
});
