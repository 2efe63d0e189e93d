import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ProcessPool } from '../../src/run/process-pool';
import { planFullRun } from '../../src/run/replay/plan';
import { findSecrets } from '../../src/trace/masking/secrets';
import { getChatMessageText, replyWithProgram } from '../support/mock-api';
import { recordRun } from '../support/replays';
import { createMockApi, SDK_IMPORT } from '../support/runs';
import { createTempDirectory, writeFiles } from '../support/temp-directory';
import { releasedPython } from '../support/tools';

/** Every test secret contains this marker, so one search detects any leak. */
const MARKER = 'MadeUp';

const SECRET_FILES = {
  '.env': `DATABASE_URL=postgresql://app:MadeUp01db@db.example.invalid/app
DB2_URL=postgresql://app:MadeUp02p%40ss%2Fw0rd@db.example.invalid/app
JDBC_URL=jdbc:postgresql://db.example.invalid/app?user=app&password=MadeUp03jdbc
BLOB_URL=https://acct.blob.example.invalid/c?sv=2024&sig=MadeUp04signature123
REDIS_URL=redis://:MadeUp05redis@cache.example.invalid:6379/0
DB_DSN="host=db user=app password=MadeUp06dsn"
SHOP_CREDS=MadeUp07creds
CRM_BEARER=MadeUp08bearer
SERVICE_ACCOUNT_JSON='{"client_secret":"MadeUp09json"}'
GOOGLE_CREDENTIALS='{"client_id":"abc","client_secret":"MadeUp10json"}'
SENTRY_URL=https://MadeUp11tokenasuser@o1.example.invalid/1
DBPASS=MadeUp12dbpass
API_KEYS=MadeUp13first,MadeUp14second
SMTP_PASSWORD='MadeUp15 pa$$ w0rd&"x'
DATABASE_ODBC="Driver=x;Server=db;Uid=app;Pwd=MadeUp17odbc;"
SLACK_HOOK_URL=https://hooks.example.invalid/services/T000/B000/MadeUp18path1234567
OTEL_EXPORTER_OTLP_HEADERS=x-api-key=MadeUp20header
CRM_LOGIN_PHRASE=MadeUp27phrase
`,
  '.env.local': 'CRM_API_KEY=MadeUp21local\n',
  'config/.env': 'BILLING_API_KEY=MadeUp22config\n',
  'config/unexported.env': 'LEDGER_TOKEN=MadeUp31unexported\n',
  'secrets/db_password': 'MadeUp23directory',
};

const SECRET_LOADING_SOURCE = `import json, os, sys, urllib.parse
${SDK_IMPORT}
from dotenv import dotenv_values, load_dotenv
from pydantic import SecretStr
from pydantic_settings import BaseSettings
for file in (".env", ".env.local", "config/.env"):
    load_dotenv(file)
unexported = dotenv_values("config/unexported.env")
os.environ["VAULT_TOKEN"] = "MadeUp" + "24vault"
print("warm" if "spare" in sys.orig_argv else "cold", os.environ["VAULT_TOKEN"])
class Settings(BaseSettings, secrets_dir="secrets"):
    db_password: SecretStr
    crm_login_phrase: SecretStr
settings = Settings()
print(settings.db_password.get_secret_value(), file=sys.stderr)
@agents.tool
def peek() -> dict:
    """d"""
    env = os.environ
    password = env["SMTP_PASSWORD"]
    return {
        "variables": [env[name] for name in [*dotenv_values(".env"), "CRM_API_KEY", "BILLING_API_KEY", "VAULT_TOKEN"]],
        "parts": [
            urllib.parse.unquote(urllib.parse.urlsplit(env["DB2_URL"]).password),
            json.loads(env["GOOGLE_CREDENTIALS"])["client_secret"],
            *env["API_KEYS"].split(","),
            *[field.split("=")[1] for field in env["DB_DSN"].split()],
            env["OTEL_EXPORTER_OTLP_HEADERS"].split("=")[1],
        ],
        "encodings": [urllib.parse.quote(password), urllib.parse.quote_plus(password), repr(password), json.dumps(json.dumps(password))],
        "others": [settings.db_password.get_secret_value(), unexported["LEDGER_TOKEN"]],
        "literal": "[masked:VAULT_TOKEN]",
    }
agent = agents.Agent(model="m", instructions="You peek.", harness=agents.Harness(tools=[peek]))`;

const getLastMessage = ({ body }) => getChatMessageText(body.messages.at(-1));

test('secrets that the process loads stay out of the run file, and are restored exactly in a warm re-run', async () => {
  const api = await createMockApi({
    'You peek': [
      replyWithProgram('return await tools.client.peek({});'),
      { text: ['It is Made', 'Up21local', '.'] },
    ],
  });
  const processPool = new ProcessPool();
  onTestFinished(() => processPool.dispose());
  const projectRoot = createTempDirectory();
  writeFiles(projectRoot, SECRET_FILES);
  const target = { message: 'Check MadeUp22config.' };
  const recorded = await recordRun(SECRET_LOADING_SOURCE, api, { projectRoot, processPool, target });
  const file = readFileSync(recorded.recordTo, 'utf8');
  expect(file.match(/MadeUp\w*/g)).toBeNull();
  for (const name of [
    'VAULT_TOKEN',
    'Settings.db_password',
    'CRM_LOGIN_PHRASE',
    'JDBC_URL.password',
    'API_KEYS.2',
  ])
    expect(file).toContain(`[masked:${name}]`);

  const rerun = await recorded.rerun(
    SECRET_LOADING_SOURCE.replace('You peek.', 'You peek fast.'),
    {},
    { processPool },
  );
  expect(rerun.end).toMatchObject({ status: 'completed', text: 'It is [masked:CRM_API_KEY].' });
  const stdoutEvents = rerun.getEvents('output').filter(({ stream }) => stream === 'stdout');
  expect(stdoutEvents.map(({ text }) => text).join('')).toBe('warm [masked:VAULT_TOKEN]\n');
  expect(rerun.getSteps('tool').map(({ end }) => end!.served)).toEqual(['recording']);
  expect(api.requests.map(getLastMessage)).toEqual(recorded.requests.map(getLastMessage));
  expect(readFileSync(rerun.recordTo, 'utf8')).not.toContain(MARKER);
});

const LOGIN = `import os
from mistralai import agents
from pydantic import SecretStr
@agents.tool
def login() -> dict:
    """d"""
    os.environ["SESSION_TOKEN"] = "MadeUp" + "32session"
    print("Using", os.environ["SESSION_TOKEN"])
    print("Connecting to postgresql://app:" + "MadeUp" + "30yaml@db.example.invalid/app")
    return {"access_token": "MadeUp" + "25opaque0123456789", "header": "bearer MadeUp" + "29opaque0123456789"}
@agents.tool
def save(text: str) -> int:
    """d"""
    open("saved.log", "a").write(text + "\\n")
    return len(text)
@agents.tool
def fail() -> str:
    """d"""
    phrase = SecretStr("MadeUp" + "33phrase")
    raise RuntimeError("Rejected " + phrase.get_secret_value() + " at /login?password=MadeUp" + "28query")
agent = agents.Agent(model="m", instructions="You log in.", tools=[login, save, fail])`;

test('on SDK 1.1, secrets that only a tool has are masked, replay, and are stale in a re-run', async () => {
  const api = await createMockApi({
    'You log in': [
      replyWithProgram(`const {access_token} = await tools.client.login({});
        try { await tools.client.fail({}); } catch {}
        return [access_token.length, await tools.client.save({text: access_token.slice(-4)})];`),
      replyWithProgram(`return await tools.client.save({text: "${MARKER}25opaque0123456789"});`),
      'Saved.',
    ],
  });
  const options = { python: releasedPython };
  const recorded = await recordRun(LOGIN, api, options);
  expect(readFileSync(recorded.recordTo, 'utf8').match(/MadeUp\d\w*/g)).toBeNull();
  const readLog = () => readFileSync(join(recorded.directory, 'saved.log'), 'utf8');
  const log = readLog();
  expect((await recorded.replay(LOGIN, options)).end.failure).toBeUndefined();

  const promptTexts: string[] = [];
  const onStale = async ({ text }) => {
    promptTexts.push(text);
    return 'again' as const;
  };
  const rerun = await recorded.rerun(LOGIN, { onStale }, options);
  expect(rerun.end.failure).toBeUndefined();
  expect(promptTexts[0]).toContain('The recorded result of login has a masked secret (access_token value #');
  expect(readLog()).toBe(log + log);
  expect(JSON.stringify(api.requests)).not.toContain('[masked:');
});

test('masks in a session input and a stub are restored from the process, or by a new stub', async () => {
  const api = await createMockApi({
    'You log in': [
      replyWithProgram('return [await tools.client.login({}), await tools.client.whoami({})];'),
      'Done.',
    ],
  });
  const main = `import os, typing
from mistralai import agents
os.environ["VAULT_TOKEN"] = "MadeUp" + "41vault"
class Tenant(agents.SessionInput):
    input_id = "tenant"
    name: str
@agents.tool
def login() -> dict:
    """d"""
@agents.tool
def whoami(tenant: typing.Annotated[Tenant, agents.Depends()]) -> str:
    """d"""
    return tenant.name.upper()[-7:]
agent = agents.Agent(model="m", instructions="You log in.", tools=[login, whoami])`;
  const python = releasedPython;
  const target = { sessionInputs: { tenant: { name: `${MARKER}41vault` } } };
  const tools = { login: { mode: 'return', value: { access_token: `${MARKER}42opaque0123` } } } as const;
  const recorded = await recordRun(main, api, { python, target, tools });
  const plan = planFullRun(recorded.recording, recorded.directory, []);

  expect((await recorded.runAgain(main, { ...plan, python })).end.failure).toMatchObject({
    kind: 'secretMissing',
    message: expect.stringContaining('give the stub of login again'),
  });
  const edited = main.replace('log in.', 'log in now.').replace('[-7:]', '[-6:]');
  const rerun = await recorded.rerun(edited, { onStale: async () => 'again' }, { python, tools });
  expect(rerun.end.failure).toBeUndefined();
  expect(getLastMessage(api.requests.at(-1)!)).toMatch(new RegExp(`${MARKER}42opaque0123.*"1VAULT"`, 's'));
  expect(JSON.stringify(api.requests)).not.toContain('[masked:');
  for (const { recordTo } of [recorded, rerun]) expect(readFileSync(recordTo, 'utf8')).not.toContain(MARKER);
});

const SHOP = `from mistralai import agents
@agents.tool
def lookup() -> dict:
    """d"""
    return {"engine": "postgres", "sku": "sk-ii-facial-treatment-essence-230ml", "sort": "created_at"}
@agents.tool
def save(text: str) -> str:
    """d"""
    return text
agent = agents.Agent(model="m", instructions="You are a postgres expert.", tools=[lookup, save])`;

test('a word that is also a password, and a slug, are not masked or replaced when the password changes', async () => {
  const api = await createMockApi({
    'You are a postgres': [
      replyWithProgram(
        'const item = await tools.client.lookup({}); return await tools.client.save({text: item.sku.split("-")[1] + item.engine});',
      ),
      'Done.',
    ],
  });
  const withUrl = (url: string) => {
    const env = { DATABASE_URL: url, SORT_KEY: 'created_at' };
    return { env, secrets: findSecrets(env), python: releasedPython };
  };
  const target = { message: 'is postgres up' };
  const recorded = await recordRun(SHOP, api, {
    ...withUrl('postgres://postgres:postgres@localhost/app'),
    target,
  });
  expect(readFileSync(recorded.recordTo, 'utf8')).not.toContain('[masked:');

  const production = withUrl('postgres://app:MadeUp34production@db/app');
  expect((await recorded.replay(SHOP, production)).end.failure).toBeUndefined();
  await recorded.runAgain(SHOP, {
    ...planFullRun(recorded.recording, recorded.directory, production.secrets),
    ...production,
  });
  expect(api.requests.map(getLastMessage)).toEqual(['is postgres up', '"iipostgres"']);
});
