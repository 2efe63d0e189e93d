import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { EventMasker } from '../../../src/trace/masking/event-masker';
import { Masker } from '../../../src/trace/masking/masker';
import { isOrdinaryWord } from '../../../src/trace/masking/ordinary-words';
import { findSecrets } from '../../../src/trace/masking/secrets';

const KEY = 'Zq8mT3vLw0PnXc7RbY2kHd5JfGs9AeU1';
const PASSWORD = `it's "é" \\ 50%`;
const masker = new Masker(
  findSecrets({ MISTRAL_API_KEY: KEY, DB_PASSWORD: PASSWORD, OLD_KEY: `${KEY}-old` }),
);
const pem = [
  '-----BEGIN RSA PRIVATE',
  ' KEY-----\nMIIEow+/AB\nCDEF==\n-----END RSA PRIVATE',
  ' KEY-----',
].join('');
const KEYS_BY_FORMAT = {
  'API key': `sk-${'a1B'.repeat(12)}`,
  'GitHub token': `ghp_${'x9'.repeat(18)}`,
  'AWS key': `AKIA${'Q7'.repeat(8)}`,
  'JSON web token': `eyJ${'h'.repeat(12)}.eyJ${'p'.repeat(20)}.${'s'.repeat(20)}`,
  'private key': pem,
};

function expectChunkingInvariance(masker: Masker, fragment: fc.Arbitrary<string>, numRuns: number) {
  const chunkSizes = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 });
  fc.assert(
    fc.property(fc.array(fragment, { maxLength: 8 }), chunkSizes, (fragments, sizes) => {
      const text = fragments.join('');
      const stream = masker.createStream();
      let output = '';
      for (let offset = 0, chunkIndex = 0; offset < text.length; chunkIndex++) {
        const size = sizes[chunkIndex % sizes.length]!;
        output += stream.push(text.slice(offset, offset + size));
        offset += size;
      }
      expect(output + stream.flush()).toBe(masker.maskText(text));
    }),
    { seed: 11, numRuns },
  );
}

describe('finding secrets', () => {
  test('takes secret-looking names and passwords in URLs', () => {
    const detectedSecrets = findSecrets(
      { GITHUB_TOKEN: 'abcdef123', apiKey: 'abcdef456', PGPASSWORD: 'hunter2' },
      { DATABASE_URL: 'postgres://app:s3cr3t!@db/x' },
    );
    expect(detectedSecrets.map(({ value }) => value)).toEqual([
      'abcdef123',
      'abcdef456',
      'hunter2',
      's3cr3t!',
    ]);
  });

  test('ignores settings whose names only resemble secret names', () => {
    const environment = {
      MAX_TOKENS: '1000000',
      TOKENIZERS_PARALLELISM: 'whatever',
      SSH_AUTH_SOCK: '/tmp/agent.sock',
      PWD: '/home/me/project',
      KEYBOARD: 'azerty-fr',
      AUTHOR: 'somebody',
      USE_AUTH: 'enabled',
      API_KEY: 'x',
      SORT_KEY: 'name',
      AUTH: 'ldap',
      LED_PIN: '17',
      PYTHON_PIN: '3.12.1',
      ASK_PASSWORD: 'yes',
      DB_PASSWORD: 'true',
    };
    expect(findSecrets(environment)).toEqual([]);
  });
});

describe('a short secret', () => {
  const shortMasker = new Masker(
    findSecrets({ DB_PASSWORD: 'abc12', CARD_PIN: '4821', DB_URL: 'mysql://me:root@db', API_KEY: 'dev' }),
  );
  const masked = [
    ['Log in with abc12.', 'Log in with [masked:DB_PASSWORD].'],
    ['a\\nabc12 me%3Aabc12%40', 'a\\n[masked:DB_PASSWORD] me%3A[masked:DB_PASSWORD]%40'],
    ['(4821)', '([masked:CARD_PIN])'],
    [`Basic ${btoa('bob:abc12')}`, 'Basic Ym9i[masked:DB_PASSWORD in Base64]'],
    ['root at mysql://root:root@db', 'root at mysql://root:[masked:DB_URL.password as a word]@db'],
    [
      'DB_PASSWORD=root --token dev',
      'DB_PASSWORD=[masked:DB_URL.password as a word] --token [masked:API_KEY as a word]',
    ],
    [String.raw`{\"apiKey\": \"dev\"}`, String.raw`{\"apiKey\": \"[masked:API_KEY as a word]\"}`],
  ];
  const unmaskedTexts = ['/root/c1 is a dev', 'xabc12 abc123', '148210 0.4821 4821.5', 'password: rooted'];

  test.each(masked)('is masked in %s', (text, expected) => expect(shortMasker.maskText(text)).toBe(expected));
  test.each(unmaskedTexts)('leaves %s', (text) => expect(shortMasker.maskText(text)).toBe(text));

  test('is any key or token that has a digit', () => {
    expect(findSecrets({ SHOP_TOKEN: 'ab12', STOP_TOKEN: '</s>' })).toEqual([
      { name: 'SHOP_TOKEN', value: 'ab12' },
    ]);
  });

  test('is detected by its key, also as a number', () => {
    expect(shortMasker.maskJson({ user: 'root', password: 'root', at: 4821, pin: 4821 })).toEqual({
      user: 'root',
      password: '[masked:DB_URL.password as a word]',
      at: 4821,
      pin: '[masked:CARD_PIN as a number]',
    });
  });

  test('is masked identically for any chunking of its stream', () => {
    const fragment = fc.constantFrom(
      ...masked.map(([text]) => text),
      ...unmaskedTexts,
      'root',
      '4821',
      '.',
      '5',
      ' ',
    );
    expectChunkingInvariance(shortMasker, fragment, 500);
  });
});

describe('masking', () => {
  test('names the variable, and prefers the longer of two values', () => {
    expect(masker.maskText(`401 for ${KEY}; was ${KEY}-old`)).toBe(
      '401 for [masked:MISTRAL_API_KEY]; was [masked:OLD_KEY]',
    );
  });

  test.each([
    [JSON.stringify(PASSWORD).slice(1, -1), 'JSON'],
    [String.raw`it\'s "é" \\ 50%`, 'quoted repr'],
    [String.raw`it's \"\u00e9\" \\ 50%`, 'ASCII JSON'],
  ])('finds a value written as %s', (encodedValue, encoding) =>
    expect(masker.maskText(`<${encodedValue}>`)).toBe(`<[masked:DB_PASSWORD in ${encoding}]>`),
  );

  test.each(Object.entries(KEYS_BY_FORMAT))('recognises a %s', (name, key) => {
    expect(masker.maskText(`got ${key}, sorry`)).toBe(`got [masked:${name}], sorry`);
    expect(masker.maskText(`got\\n${key}`)).toBe(`got\\n[masked:${name}]`);
  });

  test('finds a value that was quoted twice, or put in a URL by Python', () => {
    const doubleQuoted = JSON.stringify(JSON.stringify(PASSWORD).slice(1, -1)).slice(1, -1);
    expect(masker.maskText(doubleQuoted)).toBe('[masked:DB_PASSWORD in JSON in JSON]');
    const otherMasker = new Masker(
      findSecrets({ PAY_SK: 'ab/9f~8e+7*d=', DB_CONNECTION_STRING: 'Server=x;Pwd=y' }),
    );
    expect(otherMasker.maskText('ab/9f~8e%2B7%2Ad%3D ab%2F9f~8e%2B7%2Ad%3D Server=x;Pwd=y')).toBe(
      '[masked:PAY_SK in a URL path] [masked:PAY_SK in a URL] [masked:DB_CONNECTION_STRING]',
    );
  });

  test.each([
    ['quoted bytes', String.raw`it\'s "\xc3\xa9" \\ 50%`],
    ['a URI component', encodeURIComponent(PASSWORD)],
  ])('finds a value in %s', (encoding, encodedValue) =>
    expect(masker.maskText(encodedValue)).toBe(`[masked:DB_PASSWORD in ${encoding}]`),
  );

  test("finds a URL's password once it is unescaped, and with its slashes escaped for JSON", () => {
    const otherMasker = new Masker(findSecrets({ DB_URL: 'postgres://app:p%40ss%2Fword@db/x' }));
    expect(otherMasker.maskText('p@ss/word p@ss\\/word')).toBe(
      '[masked:DB_URL.password in decoded form] [masked:DB_URL.password in decoded form in JSON with escaped slashes]',
    );
  });

  test('finds a value in Base64, with any surrounding bytes', () => {
    const maskBasicHeader = (pair: string) => masker.maskText(`Basic ${btoa(pair)}`);
    expect(maskBasicHeader(`me:${KEY}`)).toBe('Basic bWU6[masked:MISTRAL_API_KEY in Base64]');
    const encoding = fc.constantFrom<BufferEncoding>('base64', 'base64url');
    const value = fc.string({ minLength: 6, unit: 'grapheme' }).filter((text) => !isOrdinaryWord(text));
    fc.assert(
      fc.property(fc.string(), value, fc.string(), encoding, (before, value, after, encoding) => {
        const encoded = Buffer.from(before + value + after).toString(encoding);
        const masked = new Masker([{ name: 'KEY', value }]).maskText(encoded);
        const [start, end] = masked.split('[masked:KEY in Base64]');
        expect(start!.length).toBeLessThanOrEqual(Math.ceil((before.length * 4) / 3));
        expect(end!.length).toBeLessThanOrEqual(Math.ceil((after.length * 4) / 3) + 3);
      }),
      { seed: 12, numRuns: 200 },
    );
  });

  test('takes a value as long as a bundle of certificates', () => {
    const value = Array.from({ length: 9000 }, (_, index) => `${index}+/`).join('\n');
    expect(new Masker([{ name: 'KEY', value }]).maskText(`<${value}>`)).toBe('<[masked:KEY]>');
  });

  test('leaves ordinary words', () => {
    const text = 'a task-with-a-very-long-hyphenated-name in ASIA, said the Bearer of news';
    expect(masker.maskText(text)).toBe(text);
  });

  test('reaches keys and nested values', () => {
    expect(masker.maskJson({ [KEY]: [1, null, { a: KEY }] })).toEqual({
      '[masked:MISTRAL_API_KEY]': [1, null, { a: '[masked:MISTRAL_API_KEY]' }],
    });
  });

  test('a stream shows ordinary text at once', () => {
    expect(masker.createStream().push('The plan costs nine euros.')).toBe('The plan costs nine euros.');
  });

  test('a stream gives the same result for any chunking', () => {
    const fragment = fc.constantFrom(
      KEY,
      KEY.slice(0, 9),
      '-old',
      btoa(`user:${KEY}`),
      encodeURIComponent(PASSWORD),
      PASSWORD,
      ...Object.values(KEYS_BY_FORMAT),
      ' ',
      'sk',
      'a',
      '\\n',
      '-',
    );
    expectChunkingInvariance(masker, fragment, 1500);
  });
});

test('finds a password in braces or after -u, and leaves templates and groups', () => {
  const secrets = [
    'Server=h;Uid=sa;Pwd={Jd;bc99 Pw};',
    'curl -u bob:Cu6abc987zyx h',
    "curl --user 'bob:Cu7abc987zyx' h",
  ];
  const ordinary = [
    'Uid={user};Pwd={db_password};',
    'Uid=a;Pwd={config.password}',
    'docker run -u 1000:1000 x',
    'curl -u me:$API_TOKEN2 h',
    'git push -u origin',
    'curl -u https://example.com/a1',
  ];
  const maskText = (text: string) => new Masker([]).maskText(text).replace(/\[masked:.*?\]/, '*');
  expect(secrets.map(maskText)).toEqual([
    'Server=h;Uid=sa;Pwd={*};',
    'curl -u bob:* h',
    "curl --user 'bob:*' h",
  ]);
  expect(ordinary.map(maskText)).toEqual(ordinary);
  expect(findSecrets({ ODBC: secrets[0] })).toEqual([{ name: 'ODBC.Pwd', value: 'Jd;bc99 Pw' }]);
  for (const text of [...secrets, ...ordinary]) {
    const stream = new Masker([]).createStream();
    expect([...text].map((character) => stream.push(character)).join('') + stream.flush()).toBe(
      new Masker([]).maskText(text),
    );
  }
});

test("a long secret is masked as a number anywhere in the user's JSON, and never in an event's numeric fields", () => {
  const masker = new EventMasker([{ name: 'DOOR_PASSCODE', value: '847362' }]);
  const mask = '[masked:DOOR_PASSCODE as a number]';
  const step = { type: 'stepEnd', step: 's', at: 847362 };
  expect(masker.maskEvent({ ...step, output: 847362 })).toEqual([{ ...step, output: mask }]);
  expect(masker.maskEvent({ ...step, output: { codes: [847362, 1] } })).toEqual([
    { ...step, output: { codes: [mask, 1] } },
  ]);
});

test('a setting that names an environment variable is not a secret', () => {
  expect(findSecrets({ 'AppSettings.gateway_api_key_env_var': 'MISTRAL_API_KEY' })).toEqual([]);
});
