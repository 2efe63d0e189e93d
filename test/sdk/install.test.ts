import { execFileSync } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import which from 'which';
import { createTempDirectory } from '../support/temp-directory';
import { sdkPython } from '../support/tools';

const runProgram = (program: string, args: string[], cwd: string) =>
  execFileSync(which.sync(program), args, {
    cwd,
    encoding: 'utf8',
    stdio: 'pipe',
    shell: process.platform === 'win32',
  });

/** Copies the tracked files to a new repository, so that packing does not modify this checkout's `dist`. */
function createCheckout() {
  const directory = createTempDirectory();
  const files = runProgram('git', ['ls-files', '-z', '--', ':!test'], '.').split('\0').filter(Boolean);
  for (const file of files) cpSync(file, join(directory, file));
  runProgram('git', ['init', '--quiet'], directory);
  runProgram('git', ['add', '.'], directory);
  runProgram(
    'git',
    ['-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '--quiet', '-m', 'Copy'],
    directory,
  );
  return directory;
}

function installAndRehearse(packageSpec: string) {
  const directory = createTempDirectory({ 'package.json': '{}' });
  runProgram('npm', ['install', '--no-audit', '--no-fund', '--prefer-offline', packageSpec], directory);
  const project = join(directory, 'project');
  cpSync('media/examples/trip-planner', project, { recursive: true });
  const args = [
    'run',
    'main.py',
    '-m',
    'Hello',
    '--rehearse',
    '--json',
    '--python',
    sdkPython,
    '--record',
    'out.agentrun',
  ];
  const { status, instances } = JSON.parse(
    runProgram(join(directory, 'node_modules/.bin/agent-tree'), args, project),
  );
  return [status, ...instances.map(({ node }) => node)];
}

const EXPECTED_REHEARSAL = ['completed', '', 'coordinator', 'coordinator/researcher'];

test('the command, installed from npm pack, rehearses an example', () => {
  const directory = createCheckout();
  symlinkSync(resolve('node_modules'), join(directory, 'node_modules'), 'junction');
  const archive = runProgram('npm', ['pack', '--silent'], directory).trim().split('\n').at(-1);
  expect(installAndRehearse(join(directory, archive))).toEqual(EXPECTED_REHEARSAL);
});

test('the command, installed from a git URL, rehearses an example', () => {
  expect(installAndRehearse(`git+${pathToFileURL(createCheckout())}`)).toEqual(EXPECTED_REHEARSAL);
});
