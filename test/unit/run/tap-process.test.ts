import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createTapAddress } from '../../../src/run/tap-address';
import { TapProcess } from '../../../src/run/tap-process';
import { createTempDirectory } from '../../support/temp-directory';

test('a socket file fits the limit of macOS, however deep the temporary directory is', () => {
  const { address, release } = createTapAddress('darwin', join(createTempDirectory(), 'é'.repeat(40)));
  expect(Buffer.byteLength(address)).toBeLessThanOrEqual(103);
  release();
  expect(existsSync(dirname(address))).toBe(false);
});

test('on Windows each run has a pipe of its own', () => {
  const [firstAddress, secondAddress] = [createTapAddress('win32'), createTapAddress('win32')];
  expect(firstAddress.address).toMatch(/^\\\\\.\\pipe\\[\w-]+$/);
  expect(firstAddress.address).not.toBe(secondAddress.address);
});

test.each(['missing', 'file/python'])(
  'the Python %s ends with its error, whether Node throws or reports that',
  async (name) => {
    const projectRoot = createTempDirectory({ file: '' });
    const options = { python: join(projectRoot, name), env: {}, projectRoot, distDirectory: projectRoot };
    const tap = new TapProcess(options, { onLine() {}, onOutput() {} });
    expect((await tap.exited).error?.message).toMatch(/ENOENT|ENOTDIR/);
  },
);
