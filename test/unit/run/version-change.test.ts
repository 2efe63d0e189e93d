import { expect, test } from 'vitest';
import { explainVersionChange } from '../../../src/run/replay/version-change';

test('a difference names the package versions that changed since the recording', () => {
  const failure = { kind: 'differs', message: 'Differs.', diff: 'diff' };
  const recorded = { python: '3.12.0', sdk: '1.2.1', runtime: '0.1.53' };
  const upgraded = { ...recorded, runtime: '0.1.56' };
  expect(explainVersionChange(failure, recorded, upgraded)).toEqual({
    ...failure,
    message:
      'Differs. It was recorded with runtime 0.1.53, and this Python has runtime 0.1.56, which alone can cause a difference.',
  });
  expect(explainVersionChange(failure, recorded, { ...recorded, python: '3.14.0' })).toBe(failure);
  expect(explainVersionChange(failure, {}, upgraded)).toBe(failure);
  const timeout = { kind: 'timeout', message: 'Timed out.' };
  expect(explainVersionChange(timeout, recorded, upgraded)).toBe(timeout);
});
