import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SupervisedProcess } from '../../../src/run/supervised-process';
import { isProcessAlive } from '../../support/processes';
import { createTempDirectory } from '../../support/temp-directory';
import { sdkPython } from '../../support/tools';

/** Starts a child, a child in another session, and an orphaned grandchild without an environment. */
const PROGRAM = `import ctypes, os, re, signal, subprocess, sys, time
sys.path.insert(0, ${JSON.stringify(resolve('tap'))})
from agent_tree_tap.process_tree import adopt_descendants, request_grace_period
adopt_descendants()
pids = [subprocess.Popen(["sleep", "300"], start_new_session=detached).pid for detached in (False, True)]
pids.append(int(subprocess.check_output(["/bin/sh", "-c", "sleep 300 >/dev/null & echo $!"], start_new_session=True,
    env={} if sys.platform == "linux" else None)))
open("pids.tmp", "w").write(" ".join(map(str, [os.getpid(), *pids])))
os.rename("pids.tmp", "pids")
exec(sys.argv[1])`;
const HOLD_GIL = 're.match(r"(a+)+$", "a" * 60 + "b")';
const POLL = { timeout: 20_000 };

async function startProgram(lastStatement: string, python = sdkPython) {
  const cwd = createTempDirectory();
  const supervised = new SupervisedProcess(python, ['-c', PROGRAM, lastStatement], {
    distDirectory: resolve('.'),
    cwd,
    env: process.env,
    stdio: ['ignore', 'ignore', 'ignore'],
  });
  const exited = once(supervised.child, 'exit');
  await expect.poll(() => existsSync(join(cwd, 'pids')), POLL).toBe(true);
  const pids = readFileSync(join(cwd, 'pids'), 'utf8').split(' ').map(Number);
  const listAlive = () => pids.filter(isProcessAlive);
  onTestFinished(() => {
    for (const pid of listAlive()) process.kill(pid, 'SIGKILL');
  });
  return { supervised, exited, listAlive };
}

test.each([
  ['ctypes.string_at(0)', [null, 'SIGSEGV']],
  ['os.kill(os.getpid(), signal.SIGKILL)', [null, 'SIGKILL']],
  ['os._exit(0)', [0, null]],
  ['raise ValueError()', [1, null]],
  ['sys.exit(3)', [3, null]],
])('no descendant outlives %s, whose exit status is passed on', async (statement, expectedStatus) => {
  const { exited, listAlive } = await startProgram(statement);
  expect(await exited).toEqual(expectedStatus);
  expect(listAlive()).toEqual([]);
});

test('a program that succeeds may leave processes running', async () => {
  const { exited, listAlive } = await startProgram('pass');
  expect(await exited).toEqual([0, null]);
  expect(listAlive()).toHaveLength(3);
});

test('kill ends a program that holds the GIL, also behind a wrapper of the interpreter', async () => {
  const wrapper = join(createTempDirectory(), 'python');
  writeFileSync(wrapper, `#!/bin/sh\n"${sdkPython}" -O "$@" 3>&-\nexit $?\n`, { mode: 0o755 });
  const { supervised, listAlive } = await startProgram(`assert False; ${HOLD_GIL}`, wrapper);
  expect(listAlive()).toHaveLength(4);
  supervised.kill();
  await expect.poll(listAlive, POLL).toEqual([]);
});

test('a program that requests a grace period gets it after a disconnect', async () => {
  const { supervised, exited, listAlive } = await startProgram(
    'request_grace_period(); time.sleep(2); sys.exit(7)',
  );
  supervised.child.stdio[3]?.destroy();
  expect(await exited).toEqual([7, null]);
  expect(listAlive()).toEqual([]);
});
