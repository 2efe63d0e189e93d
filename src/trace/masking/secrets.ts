/** Finds the secrets among variables, and inside their values. */
import { tryParseJson } from '../../common/json-or-text';
import { scanKeyFormats } from './key-formats';
import { scanLabelledValues } from './labelled-values';
import { classifyLabel, isSecretValue } from './labels';
import { normalizeSecretName } from './mask-format';
import { isLikelyGenerated, isSlug } from './ordinary-words';
import { isShort, MIN_SECRET_LENGTH } from './short-values';

/** A value to mask. `name` is its variable, followed by its part if it is one: `DATABASE_URL.password`. */
export interface Secret {
  name: string;
  value: string;
  /** The value is also something public, such as the name of the database whose password it is. */
  isPublic?: boolean;
}

const SECRET_NAME =
  /(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|PASSCODE|CREDENTIAL)S?(?:_|\d|$)|(?:^|_|\.)(?:(?:DB|PG|SMTP|MAIL|USER|ADMIN|ROOT)?PASS|PW|SK|SALT|PAT|AUTH|AUTHORIZATION|BEARER|CREDS?|JWT|COOKIE|DSN|(?:WEB)?HOOK)(?:_|$)|CONN(?:ECTION)?_?STR(?:ING)?$|_PWD$|_HEADERS$/i;
/** Names such as `SSH_AUTH_SOCK` and `MAX_TOKENS` describe a secret or a count, and contain neither. */
const SECRET_METADATA_NAME =
  /_(?:ENV_?VARS?|VARIABLE|FILE|PATH|DIR|SOCK|NAME|TYPE|MODE|METHOD|ENABLED|LIMIT|BUDGET|TTL|USER|USERNAME|HOST|DOMAIN|ENDPOINT)$|(?:AUTH|TOKEN)_UR[LI]$|(?:^|_|\.)(?:MAX|MIN|NUM)_\w*TOKENS$|^GIT_CONFIG_KEY_/i;
/** Under such a name any short value or slug is a secret. That of `SORT_KEY` or `AUTH` is a setting. */
const DEFINITE_SECRET_NAME =
  /(?:PASS(?:WORD|WD|PHRASE|CODE)?|PWD?|SECRET|(?:API|SECRET|ACCESS|AUTH)_?(?:KEY|TOKEN))_?\d*$/i;
const SETTING_NAME =
  /(?:SORT|ORDER|GROUP|PRIMARY|FOREIGN|PARTITION|CACHE|ROUTING|PROJECT|OBJECT|INDEX|ID|S3|BLOB|FILE|QUEUE)_?KEYS?$|_(?:PREFIX|PROVIDER|HEADER|FIELD|COLUMN|SCOPES?|BACKEND|MODEL|STRATEGY|REALM)$|(?:^|_)(?:AUTH|HOOK|COOKIE)$/i;
const PIN_NAME = /(?:^|_|\.)PIN(?:_?CODE)?$/i;
const FLAG_VALUE = /^(?:true|false|yes|off|none|null|enabled|disabled|default|required|optional)$/i;
/** Less strict than the search in any text, since a variable that starts with a scheme is one URL. */
const URL_PASSWORD = /^[\w+:.-]{1,40}:\/\/[^\s/:@]*:(?!\d*[/?#])([^\s/]+)@/;
const MAX_JSON_DEPTH = 16;

function isSecretVariable(name: string, value: string) {
  if (PIN_NAME.test(name)) return /^\d+$/.test(value);
  if (!SECRET_NAME.test(name) || SECRET_METADATA_NAME.test(name)) return false;
  if (DEFINITE_SECRET_NAME.test(name)) return true;
  if (SETTING_NAME.test(name) && isSlug(value)) return false;
  return !isShort(value) || (/(?:KEY|TOKEN)$/i.test(name) && /\d/.test(value));
}

function findTextParts(name: string, text: string): Secret[] {
  const password = URL_PASSWORD.exec(text)?.[1];
  const labelled = scanLabelledValues(text).spans;
  const keys = scanKeyFormats(text).spans.map((span) => ({ ...span, label: 'key' }));
  const parts = [...labelled, ...keys].map(({ start, end, label }) => ({
    name: end - start === text.length ? name : `${name}.${label}`,
    value: text.slice(start, end),
  }));
  const fields = text.split(/[\s:/@?&;=]/);
  return [...(password ? [{ name: `${name}.password`, value: password }] : []), ...parts].map((part) =>
    isSlug(part.value) && fields.indexOf(part.value) !== fields.lastIndexOf(part.value)
      ? { ...part, isPublic: true }
      : part,
  );
}

/** If `isSecret` is true, the entire variable is a secret, and so is any generated value in it. */
function findJsonParts(
  name: string,
  key: string,
  value: unknown,
  isSecret: boolean,
  depth: number,
): Secret[] {
  if (typeof value === 'string') {
    const kind = classifyLabel(key);
    const isPart = kind ? isSecretValue(kind, value, 'literal') : isSecret && isGeneratedPart(key, value);
    return [...(isPart ? [{ name, value }] : []), ...findTextParts(name, value)];
  }
  if (typeof value !== 'object' || value === null || depth > MAX_JSON_DEPTH) return [];
  const isList = Array.isArray(value);
  return Object.entries(value).flatMap(([field, item], index) =>
    findJsonParts(`${name}.${isList ? index + 1 : field}`, isList ? key : field, item, isSecret, depth + 1),
  );
}

const isGeneratedPart = (key: string, value: string) =>
  !/(?:id|email|host|user|name)$/i.test(key) && !/[@:]/.test(value) && isLikelyGenerated(value);

/** The items of `first,second`, `user:password` or `a=first;b=second`, and the token in a webhook's path. */
function findListParts(name: string, text: string): Secret[] {
  const isUrl = text.includes('://');
  if (text.startsWith('-----') || (isUrl && !/HOOK/i.test(name))) return [];
  const items = isUrl ? text.split(/[/?&=]/).slice(3) : text.split(/[\s,;:|]+/);
  if (!isUrl && items.length < 2) return [];
  return items.flatMap((item, index) => {
    const [, key = '', value = item] = /^([\w-]+)=([^=].*)$/.exec(item) ?? [];
    return isGeneratedPart(key, value) ? [{ name: `${name}.${key || index + 1}`, value }] : [];
  });
}

/**
 * The secrets in one variable. `isDeclared` is true if the program treats it as a secret, regardless of its
 * name.
 */
export function findVariableSecrets(variable: string, rawValue: string, isDeclared = false): Secret[] {
  const text = rawValue.trim();
  const isSecret = isDeclared || isSecretVariable(variable, text);
  const json = /^[[{]/.test(text) ? tryParseJson(text) : undefined;
  const parts = json
    ? findJsonParts(variable, '', json, isSecret, 0)
    : [...findTextParts(variable, text), ...(isSecret ? findListParts(variable, text) : [])];
  // Version 0.1.1 gave a URL and its password the variable's name alone, so neither has it now.
  const name = URL_PASSWORD.test(text) ? `${variable}.url` : variable;
  const secrets = new Map<string, Secret>();
  const nameCounts = new Map<string, number>();
  for (const secret of [...(isSecret ? [{ name, value: text }] : []), ...parts]) {
    if (secret.value.length < MIN_SECRET_LENGTH || FLAG_VALUE.test(secret.value) || secrets.has(secret.value))
      continue;
    const partName = normalizeSecretName(secret.name);
    const count = (nameCounts.get(partName) ?? 0) + 1;
    nameCounts.set(partName, count);
    secrets.set(secret.value, { ...secret, name: count > 1 ? `${partName}.${count}` : partName });
  }
  return [...secrets.values()];
}

/** The values to mask among environments such as the process's own and a `.env` file, in order of precedence. */
export function findSecrets(...environments: Record<string, string | undefined>[]): Secret[] {
  return environments
    .flatMap((environment) => Object.entries(environment))
    .flatMap(([name, value = '']) => findVariableSecrets(name, value));
}
