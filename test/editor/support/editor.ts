import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { inject } from 'vitest';
import { findChromium } from '../../../scripts/chromium.mjs';
import { startCodeServer, writeSettings } from '../../../scripts/code-server.mjs';
import { writeFiles } from '../../support/temp-directory';
import { sdkPython } from '../../support/tools';
import { Workbench } from './workbench';

interface EditorOptions {
  files?: Record<string, string | Uint8Array>;
  /** A directory that is copied into the workspace, such as an example. */
  copy?: string;
  /** Opens this `.code-workspace` file of `files` instead of the directory. */
  workspaceFile?: string;
  directoryName?: string;
  settings?: Record<string, unknown>;
  /** The extension host's environment, beyond PATH and HOME. */
  env?: Record<string, string>;
  /** Directories of additional extensions to load. */
  extensions?: string[];
  /** With `false`, the workspace opens in Restricted Mode. */
  trusted?: boolean;
  viewport?: { width: number; height: number };
}

const OFFLINE_BROWSER_ARGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1 , EXCLUDE localhost',
];

export const launchBrowser = () =>
  chromium.launch({ executablePath: findChromium(), args: OFFLINE_BROWSER_ARGS });

/** Starts VS Code in a new profile, with the packaged extension and a temporary workspace. */
export async function openEditor(options: EditorOptions = {}) {
  const profile = realpathSync(mkdtempSync(join(tmpdir(), 'agent-tree-editor-')));
  const directory = join(profile, options.directoryName ?? 'project');
  mkdirSync(directory);
  if (options.copy) cpSync(options.copy, directory, { recursive: true });
  writeFiles(directory, options.files ?? {});

  const trusted = options.trusted ?? true;
  writeSettings(profile, {
    'agentTree.python': sdkPython,
    // No test may reach Mistral's servers.
    'agentTree.apiUrl': '',
    'security.workspace.trust.enabled': !trusted,
    'security.workspace.trust.startupPrompt': 'never',
    // Typed text must be inserted unchanged.
    'editor.quickSuggestions': { other: 'off' },
    'editor.autoClosingBrackets': 'never',
    'editor.autoClosingQuotes': 'never',
    'editor.autoIndent': 'none',
    ...options.settings,
  });
  const env = {
    PATH: process.env.PATH,
    HOME: profile,
    AGENTS_SDK_TELEMETRY_ENABLED: 'false',
    ...options.env,
  };
  const [server, browser] = await Promise.all([
    startCodeServer({ profile, extensions: inject('extensions'), env }, [
      ...['--auth', 'none', ...(trusted ? ['--disable-workspace-trust'] : [])],
    ]),
    launchBrowser(),
  ]);
  const context = await browser.newContext({
    viewport: options.viewport ?? { width: 1600, height: 950 },
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  context.setDefaultTimeout(45_000);

  const address = new URL(server.url);
  if (options.workspaceFile) address.searchParams.set('workspace', join(directory, options.workspaceFile));
  else address.searchParams.set('folder', directory);
  if (options.extensions) {
    const toPayloadEntry = (path: string) => [
      'extensionDevelopmentPath',
      `vscode-remote://${address.host}${path}`,
    ];
    address.searchParams.set('payload', JSON.stringify(options.extensions.map(toPayloadEntry)));
  }

  const page = await context.newPage();
  const editor = new Workbench(page, directory, profile, async () => {
    await browser.close();
    await server.stop();
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  });
  // VS Code reads the query with decodeURIComponent, which leaves a `+` as it is.
  await page.goto(address.href.replaceAll('+', '%20'));
  await editor.waitUntilReady();
  return editor;
}
