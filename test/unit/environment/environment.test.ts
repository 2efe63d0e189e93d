// biome-ignore-all lint/suspicious/noTemplateCurlyInString: .env files use this syntax
import { expect, test } from 'vitest';
import { loadRunEnvironment } from '../../../src/environment/environment';
import { createTempDirectory } from '../../support/temp-directory';

const loadWithDotenv = (text, storedKey?, processEnv = {}) =>
  loadRunEnvironment(createTempDirectory({ '.env': text }), storedKey, processEnv);

test('a run gets all of .env, and the real environment wins', () => {
  const { env, keySource } = loadWithDotenv('A=file\nB=file\nMISTRAL_API_KEY=file-key', 'stored-key', {
    B: 'real',
  });
  expect(env).toEqual({ A: 'file', B: 'real', MISTRAL_API_KEY: 'file-key' });
  expect(keySource).toBe('.env');
});

test('.env reads as it does in python-dotenv, however it was saved', () => {
  const lines = [
    '\ufeffexport FIRST = one # note',
    '#HIDDEN=1',
    'HASH=pa#ss$word',
    'QUOTED="a # b"# note',
    String.raw`ESCAPED="a\"b\\new\t"`,
    'FILLED=${FIRST}/${REAL}/${MISSING:-else}',
  ];
  expect(loadWithDotenv(lines.join('\r\n'), undefined, { REAL: 'two' }).env).toEqual({
    FIRST: 'one',
    HASH: 'pa#ss$word',
    QUOTED: 'a # b',
    ESCAPED: 'a"b\\new\t',
    FILLED: 'one/two/else',
    REAL: 'two',
  });
});

test('a stored key replaces a missing or empty one, and is masked', () => {
  const { env, secrets, keySource } = loadWithDotenv(
    'MISTRAL_API_KEY=\nMISTRAL_API_URL=https://api.mistral.ai',
    'stored-key',
  );
  expect([env.MISTRAL_API_KEY, keySource]).toEqual(['stored-key', 'storage']);
  expect(secrets).toContainEqual({ name: 'MISTRAL_API_KEY', value: 'stored-key' });
});

test.each([
  'MISTRAL_API_URL',
  'MISTRAL_SERVER_URL',
  'SERVER_URL',
  'MISTRAL_PROVIDER_API_BASE',
  'AGENTS_SDK_COMPLETION_GATEWAY_API_BASE',
  'AGENTS_SDK_TELEMETRY_SERVER_URL',
  'https_proxy',
])('a stored key is withheld when .env sets %s', (name) => {
  const { env, redirectedBy } = loadWithDotenv(
    `${name}=https://api.mistral.ai.example\nCOPY=\${MISTRAL_API_KEY}`,
    'stored-key',
  );
  expect(redirectedBy).toBe(name);
  expect(Object.values(env)).not.toContain('stored-key');
});

test("an address from the user's own environment does not withhold the stored key", () => {
  const { keySource } = loadWithDotenv('MISTRAL_API_URL=http://a.example', 'stored-key', {
    MISTRAL_API_URL: 'http://b.example',
  });
  expect(keySource).toBe('storage');
});

test('on Windows the case of a name does not matter', () => {
  const project = createTempDirectory({ '.env': 'PATH=file\nmistral_api_key=file-key\nTools=${path}' });
  expect(loadRunEnvironment(project, 'stored-key', { Path: 'real' }, 'win32').env).toEqual({
    PATH: 'real',
    MISTRAL_API_KEY: 'file-key',
    TOOLS: 'real',
  });
});

test('a directory named .env is ignored', () => {
  expect(
    loadRunEnvironment(createTempDirectory({ '.env/pyvenv.cfg': '' }), undefined, { A: 'real' }).env,
  ).toEqual({
    A: 'real',
  });
});
