import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getToolPath } from './tools.mjs';

/** Disables the welcome page, the chat pane, telemetry and update checks. */
const DEFAULT_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.enableExperiments': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.colorTheme': 'Dark Modern',
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoUpdate': false,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'chat.disableAIFeatures': true,
  'git.enabled': false,
  'files.autoSave': 'off',
  'editor.minimap.enabled': false,
  'remote.autoForwardPorts': false,
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
};

export function writeSettings(profileDirectory, settings = {}) {
  mkdirSync(join(profileDirectory, 'user/User'), { recursive: true });
  writeFileSync(
    join(profileDirectory, 'user/User/settings.json'),
    JSON.stringify({ ...DEFAULT_SETTINGS, ...settings }, null, 2),
  );
}

export const getProfileArguments = (profileDirectory, extensions = join(profileDirectory, 'extensions')) => [
  ...['--user-data-dir', join(profileDirectory, 'user'), '--extensions-dir', extensions],
];

// Starts the entry script directly: the `code-server` wrapper uses the first Node on PATH and splits
// arguments at spaces.
function buildSpawnArguments({ profile: profileDirectory, extensions, env }, args) {
  const entry = getToolPath('code-server/share/code-server/out/node/entry.js');
  const xdgDirectories = {
    XDG_CONFIG_HOME: join(profileDirectory, 'config'),
    XDG_DATA_HOME: join(profileDirectory, 'data'),
  };
  return [
    getToolPath('code-server/bin/node'),
    [
      entry,
      ...getProfileArguments(profileDirectory, extensions),
      '--disable-telemetry',
      '--disable-update-check',
      ...args,
    ],
    { env: { ...env, ...xdgDirectories, EXTENSIONS_GALLERY: '{}' } },
  ];
}

export function installExtension(server, vsix) {
  execFileSync(...buildSpawnArguments(server, ['--install-extension', vsix, '--force']));
}

/** Starts code-server on a free loopback port. */
export function startCodeServer(server, args) {
  const [nodePath, nodeArgs, options] = buildSpawnArguments(server, [
    ...['--bind-addr', '127.0.0.1:0', '--disable-getting-started-override', '--disable-proxy', ...args],
  ]);
  const child = spawn(nodePath, nodeArgs, { ...options, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = new Promise((resolve) => child.once('exit', resolve));
  const killProcessGroup = () =>
    child.exitCode === null && child.signalCode === null && process.kill(-child.pid);
  process.once('exit', killProcessGroup);
  const stopServer = () => {
    process.off('exit', killProcessGroup);
    killProcessGroup();
    return exited;
  };
  return new Promise((resolve, reject) => {
    let output = '';
    const onOutput = (chunk) => {
      output = (output + chunk).slice(-10_000);
      const url = /HTTP server listening on (http:\S+)/.exec(output)?.[1];
      if (url) resolve({ url, stop: stopServer, pid: child.pid });
    };
    child.stdout.on('data', onOutput);
    child.stderr.on('data', onOutput);
    child.once('error', reject);
    exited.then(() => reject(new Error(`code-server exited before it started listening:\n${output}`)));
  });
}
