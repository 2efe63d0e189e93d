import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { installExtension } from '../../../scripts/code-server.mjs';
import { refreshSdkDouble } from '../../../scripts/sdk-double.mjs';

/** Packages the VSIX and installs it once, for every editor that the tests open. */
export function setup(project) {
  refreshSdkDouble();
  execFileSync(process.execPath, ['scripts/package.mjs'], { stdio: ['ignore', 'ignore', 'inherit'] });
  const profile = mkdtempSync(join(tmpdir(), 'agent-tree-install-'));
  installExtension({ profile, env: { HOME: profile } }, resolve('agent-tree.vsix'));
  project.provide('extensions', join(profile, 'extensions'));
  return () => rmSync(profile, { recursive: true, force: true });
}
