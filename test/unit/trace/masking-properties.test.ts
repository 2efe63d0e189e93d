import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringifyJson } from '../../../src/common/exact-json';
import { loadRunEnvironment } from '../../../src/environment/environment';
import { EventSink } from '../../../src/run/event-sink';
import { MaskGuard } from '../../../src/run/replay/mask-guard';
import { TextComparator } from '../../../src/trace/compare/text-comparator';
import { EventMasker } from '../../../src/trace/masking/event-masker';
import { Masker } from '../../../src/trace/masking/masker';
import { SecretStore } from '../../../src/trace/masking/secret-store';
import { findSecrets } from '../../../src/trace/masking/secrets';
import { Unmasker } from '../../../src/trace/masking/unmasker';
import { createTempDirectory, writeFiles } from '../../support/temp-directory';

const token = fc.stringMatching(/^[A-Za-z0-9]{8,24}$/).map((text) => `MadeUp7${text}`);
const password = fc.stringMatching(/^[a-z "'\\&%+/é@<]{1,8}$/).map((text) => `MadeUp7${text}9z`);
const quoteJson = (text: string) => JSON.stringify(text);
const encode = fc.constantFrom<(text: string) => string>(
  (text) => text,
  quoteJson,
  (text) => quoteJson(quoteJson(text)),
  encodeURIComponent,
  (text) => new URLSearchParams({ q: text }).toString(),
  (text) => Buffer.from(text).toString('hex'),
);

/** Variables that have a secret as a part. */
const COMPOUND_VALUES: Record<string, (secret: string) => string> = {
  BROKER: (secret) => `amqps://worker:${secret}@mq.example.invalid:5671/jobs`,
  MONGO: (secret) =>
    `mongodb://a.example.invalid,b.example.invalid/app?authSource=admin&password=${secret}&w=1`,
  STORAGE: (secret) =>
    `DefaultEndpointsProtocol=https;AccountName=shop;AccountKey=${secret};EndpointSuffix=x`,
  MAPS_URL: (secret) => `https://maps.example.invalid/api?key=${secret}&zoom=3`,
  DOWNLOAD: (secret) => `https://s3.example.invalid/a?X-Amz-Expires=60&X-Amz-Signature=${secret}`,
  GIT_REMOTE: (secret) => `https://${secret}@git.example.invalid/shop.git`,
  TENANTS: (secret) => JSON.stringify([{ name: 'acme', auth: { apiKey: secret } }]),
  PARTNER_TOKENS: (secret) => JSON.stringify({ acme: secret }),
  BACKUP_KEYS: (secret) => `Other1value; ${secret}`,
  PROXY_AUTH: (secret) => `bob:${secret}`,
  EXTRA_HEADERS: (secret) => `Authorization=Bearer ${secret},x-team=shop`,
  JAVA_OPTS: (secret) => `-Xmx1g -Ddb.password=${secret} -server`,
  DISCORD_WEBHOOK_URL: (secret) => `https://chat.example.invalid/api/webhooks/1234/${secret}`,
};
/** Texts in which only the context says that a value is a secret. */
const CONTEXTS: ((secret: string) => string)[] = [
  (secret) => `{"refresh_token": "${secret}", "expires_in": 60}`,
  (secret) => `{'clientSecret': '${secret}'}`,
  (secret) => quoteJson(quoteJson(JSON.stringify({ password: secret }))),
  (secret) => `Config(user='app', db_password='${secret}')`,
  (secret) => `Client error '401' for url 'https://crm.example.invalid/v1?api_key=${secret}&page=2'`,
  (secret) => `Headers([(b'x-api-key', b'${secret}')])`,
  (secret) => `Authorization: bearer ${secret}\n`,
  (secret) => `curl -H "Authorization: Token ${secret}"`,
  (secret) => `Set-Cookie: session=${secret}; Path=/`,
  (secret) => `smtp:\n  password: ${secret}\n  port: 25`,
  (secret) => `mysql --password ${secret} shop`,
  (secret) => `export AWS_SECRET_ACCESS_KEY=${secret}`,
  (secret) => `os.environ["SHOP_TOKEN"] = "${secret}"`,
  (secret) => `<Password>${secret}</Password>`,
  (secret) => `My password is ${secret}.`,
  (secret) => `/login?next=%2Fapi%3Faccess_token%3D${secret}`,
  (secret) => `redis://:${secret}@cache:6379`,
  (secret) => `Server=db;Uid=app;Pwd=${secret};`,
];
const ORDINARY_TEXTS = [
  'postgres://localhost:5432/postgres is up, and postgres is fine',
  'sk-ii-facial-treatment-essence-230ml',
  'https://shop.example.invalid/p/sk-II-Facial-Treatment-Essence-230ml?sort=created_at&key=price',
  `${btoa('{"alg":"none"}').replace(/=/g, '')}.${btoa('{"page":222}')}.c2lnbmF0dXJlMTIz`,
  '{"next_page_token": "CiAKGjBpNDd2Nmp2Zml2cXRw", "max_tokens": 4096, "token_type": "Bearer"}',
  '{"key": "PROJ-1234", "token": "the", "secret": false, "password": null}',
  '{"password": "Must have at least 8 characters", "api_key": "YOUR_API_KEY"}',
  '{"required": ["password", "username1"]}',
  'def login(password: str, api_key=None): return connect(password=password, token=self.access_token)',
  'api_key = os.environ["SHOP_API_KEY"]; password = getpass()',
  'The password is incorrect. Password: required. Reset your password: see the manual',
  'token = b64encode(userpass).decode()\nself._auth = self._build_auth(auth)\nsigning_key = private_key_pem',
  'Use bearer authentication, or basic understanding.',
  'git@github.example.invalid:shop/app.git ssh://git@host/app http://localhost:8080?to=a@b.example',
  'PWD=/home/me/project 3f2b8c1e-4d5a-4e6f-8a7b-9c0d1e2f3a4b da39a3ee5e6b4b0d3255bfef95601890afd80709',
  'postgresql://app:$DB_PASSWORD@db/app password=*** token=<token>',
  'Commande n° 123456 — 注文は倉庫にあります。 shop_dev',
];
const WEAK_SECRETS = findSecrets({
  DATABASE_URL: 'postgres://postgres:postgres@localhost/app',
  OTHER_URL: 'mysql://shop_dev:shop_dev@localhost/shop_dev',
  ADMIN_PASSWORD: '123456',
  SORT_KEY: 'created_at',
  TOKEN_URL: 'https://shop.example.invalid',
});

const chunkSize = fc.integer({ min: 1, max: 9 });
const splitText = (text: string, size: number) => text.match(new RegExp(`.{1,${size}}`, 'gs')) ?? [];

/** Writes a run in which `text` is printed, streamed, returned and raised, and returns its file. */
function writeRun(store: SecretStore, text: string, size: number) {
  const path = join(createTempDirectory(), 'run.agentrun');
  const sink = new EventSink(path, store, '', expect.fail);
  sink.start({ type: 'run', at: 0, id: 'r', mode: 'live', startedAt: 0 });
  let streamed = '';
  sink.listeners.add((events) => {
    for (const event of events) if (event.type === 'output') streamed += event.text;
  });
  for (const chunk of splitText(text, size)) {
    sink.push({ type: 'output', at: 1, stream: 'stdout', text: chunk });
    sink.flush();
  }
  const error = { message: text, traceback: text };
  sink.push({ type: 'stepEnd', at: 2, step: 's', status: 'ok', output: { [text]: [text] }, error });
  sink.push({ type: 'runEnd', at: 3, status: 'completed', text });
  sink.close();
  return streamed + readFileSync(path, 'utf8');
}

function maskResult(store: SecretStore, output) {
  const [event] = new EventMasker(store, '').maskEvent({
    type: 'stepEnd',
    at: 0,
    step: 's',
    status: 'ok',
    output,
  });
  return event.output;
}

describe('a planted secret never reaches the run file', () => {
  test.each(Object.entries(COMPOUND_VALUES))('as a part of %s', (name, composeValue) => {
    const property = fc.property(token, encode, chunkSize, (secret, encode, size) => {
      const store = new SecretStore(findSecrets({ [name]: composeValue(secret) }));
      const file = writeRun(store, `got ${encode(secret)} from ${composeValue(secret)}`, size);
      expect(file).not.toContain(secret.slice(4, 14));
      expect(file).toContain(`[masked:${name}`);
    });
    fc.assert(property, { seed: 1, numRuns: 8 });
  });

  test.each(CONTEXTS.map((composeValue) => [composeValue('SECRET'), composeValue] as const))(
    'in %j',
    (_, composeValue) => {
      const property = fc.property(token, chunkSize, (secret, size) => {
        const file = writeRun(new SecretStore(), `${composeValue(secret)} and again ${secret}`, size);
        expect(file).not.toContain(secret.slice(4, 14));
      });
      fc.assert(property, { seed: 2, numRuns: 8 });
    },
  );

  test('as the value of a key, in a list, or before its label', () => {
    const output = {
      echo: 'Use MadeUp7first1',
      access_token: 'MadeUp7first1',
      api_keys: ['MadeUp7second'],
      password: 'swordfish',
      headers: [{ name: 'X-Api-Key', value: 'MadeUp7header' }],
    };
    expect(stringifyJson(maskResult(new SecretStore(), output))).not.toMatch(/MadeUp|swordfish/);
  });

  test.each([
    ['shopify', `shpat_${'0a'.repeat(16)}`],
    ['linear', `lin_api_${'MadeUp00'.repeat(5)}`],
    ['groq', `gsk_${'MadeUp0000000'.repeat(4)}`],
    ['sendgrid', `SG.${'MadeUp00000'.repeat(2)}.${'0'.repeat(43)}`],
  ])('in the format of %s, which secretlint knows', (vendor, key) => {
    expect(new Masker([]).maskText(`a-long-word-of-0123456789abcdef, then (${key})`)).toBe(
      `a-long-word-of-0123456789abcdef, then ([masked:${vendor} key])`,
    );
    expect(writeRun(new SecretStore(), `key ${key}`, 2)).not.toContain(key.slice(-12));
  });

  test("from .env.local or a parent's .env, without a process", () => {
    const directory = createTempDirectory();
    writeFiles(directory, {
      '.env': 'A_TOKEN=MadeUp7parent',
      'app/.env.local': 'B_TOKEN=MadeUp7local',
      'app/.env.example': 'C_TOKEN=Example1',
    });
    const { secrets, env } = loadRunEnvironment(join(directory, 'app'), undefined, {});
    expect(new Masker(secrets).maskText('MadeUp7parent MadeUp7local Example1')).toBe(
      '[masked:A_TOKEN] [masked:B_TOKEN] Example1',
    );
    expect(env.B_TOKEN).toBeUndefined();
  });
});

describe('unmasking', () => {
  test('undoes masking, in any encoding and beside text that looks like a mask', () => {
    const filler = fc.constantFrom(
      ' ',
      '\n',
      ', ',
      ' [masked:DB_PASSWORD] ',
      ' [masked::x] ',
      ' [masked: ',
      ...ORDINARY_TEXTS.map((text) => ` ${text} `),
    );
    const compound = fc.constantFrom(...Object.entries(COMPOUND_VALUES));
    const items = fc.array(fc.tuple(fc.nat(2), encode, filler), { maxLength: 5 });
    const property = fc.property(
      password,
      token,
      compound,
      items,
      (fullSecret, part, [name, composeValue], items) => {
        const secrets = findSecrets({ DB_PASSWORD: fullSecret, [name]: composeValue(part) });
        const values = [fullSecret, part, composeValue(part)];
        const text = items
          .map(([index, encode, filler]) => (index === 2 ? values[2] : encode(values[index]!)) + filler)
          .join('');
        const output = { text, arguments: JSON.stringify({ text }) };
        const masked = maskResult(new SecretStore(secrets), output);
        expect(JSON.stringify(masked)).not.toContain('MadeUp');
        expect(new Unmasker(secrets).unmask(masked)).toEqual(output);
      },
    );
    fc.assert(property, { seed: 3, numRuns: 150 });
  });

  test('keeps an integer beyond 2^53 exact', () => {
    const secrets = findSecrets({ DOOR_PASSCODE: '9007199254740993123' });
    const masked = maskResult(new SecretStore(secrets), [9007199254740993123n]);
    expect(masked).toEqual(['[masked:DOOR_PASSCODE as a number]']);
    expect(new Unmasker(secrets).unmask(masked)).toEqual([9007199254740993123n]);
  });

  const productionSecrets = findSecrets({ DATABASE_URL: 'postgres://app:MadeUp7production@db/app' });

  test('never puts a real password where the recording had a word', () => {
    const masked = new Masker(WEAK_SECRETS).maskText('try postgres://bob:postgres@other');
    expect(masked).toBe('try postgres://bob:[masked:DATABASE_URL.password as a word]@other');
    expect(new Unmasker(WEAK_SECRETS).unmask(masked)).toBe('try postgres://bob:postgres@other');
    expect(new Unmasker(productionSecrets).findUnresolved(masked)).toEqual(['DATABASE_URL.password']);
  });

  test('never takes a label in a text for a variable', () => {
    const masked = new Masker([]).maskText('API_KEY=MadeUp7other');
    expect(new Unmasker(findSecrets({ API_KEY: 'MadeUp7own' })).unmask(masked)).toBe(masked);
  });

  test('tells the values of one variable apart', () => {
    const store = new SecretStore(findSecrets({ API_KEY: 'MadeUp7shell' }));
    store.addVariables('environment', { API_KEY: 'MadeUp7loaded' });
    store.hasAgentStarted = true;
    store.addVariables('environment', { API_KEY: 'MadeUp7refreshed' });
    const masked = new Masker(store).maskText('MadeUp7shell MadeUp7loaded MadeUp7refreshed');
    expect(masked).toBe('[masked:overridden API_KEY] [masked:API_KEY] [masked:API_KEY#2]');
    expect(new Unmasker(store).unmask(masked)).toBe(
      '[masked:overridden API_KEY] MadeUp7loaded MadeUp7refreshed',
    );
  });

  test('takes a value that the process produces where the recording has its mask', () => {
    const store = new SecretStore();
    const { text } = maskResult(new SecretStore(), { text: 'Use access_token=MadeUp7then now' });
    expect(
      new TextComparator(store).compareNormalized(text, 'Use access_token=MadeUp7now now'),
    ).toBeUndefined();
    expect(new Unmasker(store).unmask('[masked:access_token value #1]')).toBe('MadeUp7now');
  });

  test('reads the masks of version 0.1.1', () => {
    const unmasker = new Unmasker([...productionSecrets, { name: 'SHOP_KEY', value: 'MadeUp7shop' }]);
    expect(unmasker.unmask('[masked:SHOP_KEY] postgres://app:[masked:DATABASE_URL]@db')).toBe(
      'MadeUp7shop postgres://app:MadeUp7production@db',
    );
    expect(unmasker.findUnresolved('is [masked:DATABASE_URL] up')).toEqual(['DATABASE_URL']);
    const comparator = new TextComparator(productionSecrets);
    for (const [recorded, current] of [
      ['A [masked:DATABASE_URL] expert', 'A postgres expert'],
      ['Send [masked:bearer token].', `Send Bearer ${'MadeUp70'.repeat(4)}.`],
      ['Buy [masked:API key].', 'Buy sk-ii-facial-treatment-essence-230ml.'],
    ])
      expect(comparator.compareNormalized(recorded!, current!)).toBeUndefined();
    expect(comparator.compareNormalized('password=MadeUp7a', 'password=MadeUp7b')).toBeDefined();
  });
});

describe('the mask guard', () => {
  const MASKED = '[masked:SHOP_KEY]';
  function findFailure(isDryRun: boolean, input, decision, earlierEvents = []) {
    const store = new SecretStore();
    new Unmasker(store).unmask(MASKED);
    const guard = new MaskGuard(store, isDryRun);
    let failure;
    guard.attach({ stop: (cause) => (failure = cause) });
    const step = { type: 'stepStart', step: 'live', kind: 'tool', parent: 'program', input };
    for (const event of [...earlierEvents, step]) guard.observe(event);
    guard.checkDecision(step, decision);
    return failure?.names;
  }
  const replayedStep = { type: 'stepStart', step: 'served', kind: 'tool' };

  test('stops a live call, a real tool in a replay, a repeated call and a value computed from a mask', () => {
    expect([
      findFailure(false, MASKED, {}),
      findFailure(true, MASKED, { live: true }),
      findFailure(false, 1, { redo: ['served'] }, [{ ...replayedStep, input: MASKED }]),
      findFailure(false, btoa(MASKED), {}, [
        { ...replayedStep, parent: 'program' },
        { type: 'stepEnd', step: 'served', output: MASKED },
      ]),
    ]).toEqual(Array(4).fill(['SHOP_KEY']));
  });

  test("passes a served call, and the user's own text that looks like a mask", () => {
    expect(findFailure(false, MASKED, { result: { output: 1 } })).toBeUndefined();
    expect(findFailure(false, '[masked:OTHER]', {})).toBeUndefined();
  });
});

describe('ordinary text', () => {
  test.each(ORDINARY_TEXTS)('is unchanged: %s', (text) => {
    expect(new Masker(WEAK_SECRETS).maskText(text)).toBe(text);
    if (text.startsWith('{'))
      expect(new Masker(WEAK_SECRETS).maskJson(JSON.parse(text))).toEqual(JSON.parse(text));
  });

  test('is streamed without waiting for the end of a word', () => {
    for (const text of ['Half', 'The plan co', 'Still going', 'Name: ', '...'])
      expect(new Masker([]).createStream().push(text)).toBe(text);
  });

  test('is unchanged in any mix, also in a stream', () => {
    const item = fc.oneof(
      fc.constantFrom(...ORDINARY_TEXTS),
      fc.lorem(),
      fc.uuid(),
      fc.webUrl(),
      fc.emailAddress(),
    );
    const masker = new Masker(WEAK_SECRETS);
    const property = fc.property(fc.array(item, { maxLength: 5 }), chunkSize, (items, size) => {
      const text = items.join('\n');
      const stream = masker.createStream();
      expect(
        splitText(text, size)
          .map((chunk) => stream.push(chunk))
          .join('') + stream.flush(),
      ).toBe(text);
      expect(masker.maskText(text)).toBe(text);
    });
    fc.assert(property, { seed: 4, numRuns: 100 });
  });
});

test.each([
  'a',
  ' ',
  'password=',
  'token=',
  'token="',
  'password=\\',
  'secret: a&',
  '://',
  'a://a:',
  'bearer ',
  'bearer a',
  'sk-',
  'eyJ-',
  'eyJaaaaaaaaa.',
  '-----BEGIN PRIVATE KEY-----',
  '[masked:',
  'MadeUp7',
  'xoxb-0123456789abcdef ',
  'token=aA',
  'pwd=postgres ',
])('masking takes linear time on %j repeated', (unit) => {
  const masker = new Masker([...WEAK_SECRETS, { name: 'KEY', value: 'MadeUp7MadeUp7x' }]);
  const text = `token=${unit.repeat(Math.ceil(200_000 / unit.length))}`;
  const startUsage = process.cpuUsage();
  masker.maskCompletely(() => masker.maskText(text), true);
  // A quadratic scan of this length takes tens of seconds. CPU time does not depend on the machine's load.
  expect(process.cpuUsage(startUsage).user / 1000).toBeLessThan(2000);
});
