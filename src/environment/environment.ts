import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parse } from 'dotenv';
import { findSecrets, type Secret } from '../trace/masking/secrets';
import type { Environment } from './interpreter';

export const KEY_VARIABLE = 'MISTRAL_API_KEY';
export const MISTRAL_URL = 'https://api.mistral.ai';

/** Matches the variables that determine where a request with the API key is sent. */
export const ADDRESS_VARIABLE_PATTERN =
  /^(?:(?:MISTRAL|AGENTS_SDK|OTEL|TEMPORAL)_\w*(?:URL|BASE|ENDPOINT|HOST)|SERVER_URL|(?:HTTPS?|ALL)_PROXY)$/i;
const MISTRAL_URL_PATTERN = /^https:\/\/api\.mistral\.ai(?:\/|$)/;

const OTHER_DOTENV_PATTERN = /^\.env\.(?!.*(?:example|sample|template|dist)$)/;

/** NUL cannot be in a variable, so it marks the characters that the parser must leave alone. */
const escapeCharacter = (character: string) => `\0${character.charCodeAt(0)};`;
const unescapeCharacters = (text: string) =>
  text.replace(/\0(\d+);/g, (_, code) => String.fromCharCode(code));

/**
 * A project's `.env` as python-dotenv reads it, since the project may load it again itself: `#` starts a
 * comment only after a space, double quotes have escapes, and `${NAME}` and `${NAME:-fallback}` are filled in.
 */
function readDotenv(file: string, processEnv: Environment, normalizeName: (name: string) => string) {
  // A virtual environment may have this name too.
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return {};
  const text = new TextDecoder().decode(readFileSync(file));
  const parsed = parse(
    text
      .replace(/(?<==[ \t]*)"(?:\\.|[^"\\])*"/g, (quoted) =>
        quoted.replace(/\\([\\"t])/g, (_, character) =>
          escapeCharacter(character === 't' ? '\t' : character),
        ),
      )
      .replace(/(?<=[^\s"'#])#+/g, (hashes) => escapeCharacter('#').repeat(hashes.length)),
  );
  const values: Record<string, string> = {};
  for (const [name, value] of Object.entries(parsed)) {
    values[normalizeName(name)] = unescapeCharacters(value).replace(
      /\$\{([^}:]+)(?::-([^}]*))?\}/g,
      (_, key, fallback = '') => processEnv[normalizeName(key)] ?? values[normalizeName(key)] ?? fallback,
    );
  }
  return values;
}

/** The program may load these itself. Their secrets are masked also where no process reports them, as in an import. */
function readOtherDotenvs(
  projectRoot: string,
  processEnv: Environment,
  normalizeName: (name: string) => string,
) {
  const files: string[] = [];
  for (let directory = resolve(projectRoot); dirname(directory) !== directory; directory = dirname(directory))
    files.push(join(dirname(directory), '.env'));
  const names = readOrSkip(() => readdirSync(projectRoot)).filter((name) => OTHER_DOTENV_PATTERN.test(name));
  return [...names.sort().map((name) => join(projectRoot, name)), ...files].flatMap((file) =>
    readOrSkip(() => [readDotenv(file, processEnv, normalizeName)]),
  );
}

/** Read errors are ignored: the user's program could not load the file either. */
function readOrSkip<Item>(read: () => Item[]) {
  try {
    return read();
  } catch {
    return [];
  }
}

export interface RunEnvironment {
  env: Environment;
  secrets: Secret[];
  keySource?: 'environment' | '.env' | 'storage';
  /** The `.env` variable that points to a host other than Mistral's. If set, the stored key is withheld. */
  redirectedBy?: string;
}

/**
 * Merges the project's `.env` with `inherited`, which takes precedence. Uses `storedKey` if neither has a
 * key.
 */
export function loadRunEnvironment(
  projectRoot: string,
  storedKey?: string,
  inherited: Environment = process.env,
  platform = process.platform,
): RunEnvironment {
  // On Windows, variable names are case-insensitive, and Python converts them to upper case.
  const normalizeName = (name: string) => (platform === 'win32' ? name.toUpperCase() : name);
  const processEnv = Object.fromEntries(
    Object.entries(inherited).map(([name, value]) => [normalizeName(name), value]),
  );
  const dotenv: Record<string, string> = readDotenv(join(projectRoot, '.env'), processEnv, normalizeName);
  const addedVariables = Object.entries(dotenv).filter(([name]) => processEnv[name] === undefined);
  const redirectedBy = addedVariables.find(
    ([name, value]) => ADDRESS_VARIABLE_PATTERN.test(name) && value && !MISTRAL_URL_PATTERN.test(value),
  )?.[0];
  const keys = [
    ['environment', processEnv[KEY_VARIABLE]],
    ['.env', dotenv[KEY_VARIABLE]],
    ['storage', redirectedBy ? undefined : storedKey],
  ] as const;
  const [keySource, key] = keys.find(([, value]) => value) ?? [];
  return {
    env: { ...Object.fromEntries(addedVariables), ...processEnv, [KEY_VARIABLE]: key },
    secrets: findSecrets(
      processEnv,
      dotenv,
      { [KEY_VARIABLE]: storedKey },
      ...readOtherDotenvs(projectRoot, processEnv, normalizeName),
    ),
    keySource,
    redirectedBy,
  };
}
