import { randomBytes } from 'node:crypto';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { getProfileArguments, installExtension, startCodeServer, writeSettings } from './code-server.mjs';
import { findExecutable, installCodeServer, installNpmPackages, installPython } from './install.mjs';
import {
  exitWithError,
  getToolPath,
  getToolPythonPath,
  IS_WINDOWS,
  REPOSITORY_ROOT,
  runNpm,
  runProgram,
} from './tools.mjs';

const vsixPath = join(REPOSITORY_ROOT, 'agent-tree.vsix');
const profile = getToolPath('start/profile');
const projectDirectory = getToolPath('start/trip-planner');
const mainPath = join(projectDirectory, 'main.py');

function openInDesktop(codePath) {
  // On Windows `code` is a batch file, which only a shell can start.
  const quoteArgument = (text) => (IS_WINDOWS ? `"${text}"` : text);
  const runVsCode = (...args) =>
    runProgram(quoteArgument(codePath), [...getProfileArguments(profile), ...args].map(quoteArgument), {
      shell: IS_WINDOWS,
    });
  if (!runVsCode('--install-extension', vsixPath, '--force'))
    exitWithError('VS Code could not install the extension.');
  if (!runVsCode('--new-window', projectDirectory, mainPath))
    exitWithError('VS Code could not open the example.');
}

async function openInCodeServer() {
  await installCodeServer(" Or put desktop VS Code's `code` on PATH.");
  const password = randomBytes(12).toString('base64url');
  const server = { profile, env: { ...process.env, PASSWORD: password, HASHED_PASSWORD: undefined } };
  installExtension(server, vsixPath);
  const { url, stop } = await startCodeServer(server, ['--auth', 'password', '--disable-workspace-trust']);
  const payload = JSON.stringify([['openFile', `vscode-remote://${new URL(url).host}${mainPath}`]]);
  console.log(
    `\nAddress:  ${url}?folder=${encodeURIComponent(projectDirectory)}&payload=${encodeURIComponent(payload)}`,
  );
  console.log(`Password: ${password}\n\nPress Ctrl+C to stop.`);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, stop);
}

await installNpmPackages();
await installPython('newest-sdk');
if (!runNpm('run', 'package')) exitWithError('Could not build the extension.');
if (!existsSync(projectDirectory))
  cpSync(join(REPOSITORY_ROOT, 'media/examples/trip-planner'), projectDirectory, { recursive: true });
writeSettings(profile, {
  'agentTree.openGraphAtStart': true,
  'agentTree.python': getToolPythonPath('newest-sdk'),
  'security.workspace.trust.enabled': false,
});

const codePath = await findExecutable('code');
await (codePath ? openInDesktop(codePath) : openInCodeServer());
