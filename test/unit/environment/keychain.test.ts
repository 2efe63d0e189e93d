import { expect, onTestFinished, test, vi } from 'vitest';
import { EnvironmentService } from '../../../src/editor/environment/environment-service';
import { createTempDirectory } from '../../support/temp-directory';

// Unit tests share modules, and another file may have loaded these with its own mock.
vi.hoisted(() => vi.resetModules());
vi.mock('vscode', () => ({
  Uri: { file: (fsPath: string) => ({ fsPath }) },
  window: { createOutputChannel: () => ({ warn() {} }) },
  workspace: { isTrusted: true, textDocuments: [] },
}));
vi.mock('../../../src/editor/environment/interpreters', () => ({ InterpreterService: class {} }));

test.each([
  ['fails', () => Promise.reject(new Error('No keyring'))],
  ['never answers', () => new Promise(() => {})],
])('a run gets the key of .env when the keychain %s', async (_, get) => {
  vi.stubEnv('MISTRAL_API_KEY', undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  const projectRoot = createTempDirectory({ '.env': 'MISTRAL_API_KEY=key-of-the-project\n' });
  const launch = await new EnvironmentService({ secrets: { get } }).prepareLaunch(
    { projectRoot, files: [] },
    { withKey: true, python: process.execPath },
  );
  expect(launch).toMatchObject({ keySource: '.env', env: { MISTRAL_API_KEY: 'key-of-the-project' } });
});
