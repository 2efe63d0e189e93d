/** Decides whether a label, such as a JSON key or a query parameter, makes its value a secret. */
import { MASK_PREFIX } from './mask-format';
import { isLikelyGenerated, isOrdinaryWord, isWordOrIdentifier } from './ordinary-words';
import { MIN_SECRET_LENGTH } from './short-values';

/** Under `password` and `credential` almost any value is a secret. Under `ambiguous` only a generated one is. */
export type LabelKind = 'password' | 'credential' | 'ambiguous';
/** `literal` is certainly data: it is quoted, or in a URL. `assigned` follows `=`, and `prose` a colon, `is` or a spaced `=`. */
export type ValueSyntax = 'literal' | 'assigned' | 'prose';

/** The suffix of every secret label. */
export const LABEL_ENDING =
  '(?:pass(?:word|wd|phrase|code)?|pwd?|secret|token|key|auth(?:orization)?|cred(?:ential)?|sig(?:nature)?|cookie|bearer)s?';
const ENDS_LIKE_LABEL = new RegExp(`${LABEL_ENDING}$`, 'i');
const LABEL_PATTERNS: [LabelKind | undefined, RegExp][] = [
  [
    undefined,
    /(?:page|next|progress|continuation|cursor|sync|resume|idempotency|request|change|pagination)_?tokens?$/,
  ],
  ['password', /pass(?:word|wd|phrase|code)s?$|(?:db|user|admin|smtp|login)_?(?:pass|pw)$/],
  [
    'credential',
    /(?:api|access|secret|private|account|subscription|signing|encryption|license|auth|master)_?keys?$/,
  ],
  ['credential', /(?:access|refresh|id|auth|api|session|bearer|security|private|bot)_?tokens?$|._secrets?$/],
  [
    'ambiguous',
    /(?:tokens?|secrets?|cookies?|bearer|(?:^|_)(?:auth|authorization|creds?|credentials?|pass|pw))$/,
  ],
];
/** Labels that denote a secret only in a URL query. Elsewhere they usually denote an id or a checksum. */
const QUERY_LABEL = /^(?:key|sig)$|signature$/;
const PLACEHOLDER =
  /^(?:[$%{<[(*.•…-].*[}>\])%*.•…-]|\$[A-Z_]+|%s|x+|true|false|yes|none|null|nil|undefined|unknown|n\/a|str|string|text|bytes|bool|boolean|any|secret_?str|required|optional|missing|empty|unset|invalid|incorrect|wrong|correct|valid|expired|changed|reset|hidden|masked|redacted|value|password)$/is;
/** Such as `Must have 8 characters` and `YOUR_API_KEY`, which describe a value. */
const DESCRIPTION =
  /(?:^|[ _-])(?:your|enter|here|required|must|should|cannot|invalid)(?:[ _.-]|$)|(?:^| )(?:the|is|not|too|for|of|to) | (?:password|key|token)\b/i;

export function classifyLabel(label: string, inQuery = false) {
  if (!ENDS_LIKE_LABEL.test(label)) return undefined;
  const words = label.replace(/(?<=[a-z])(?=[A-Z])|[-. ]/g, '_').toLowerCase();
  if (inQuery && QUERY_LABEL.test(words)) return 'ambiguous';
  // `PWD` is also the working directory. `isSecretValue` distinguishes the two.
  if (words.endsWith('pwd')) return 'password';
  return LABEL_PATTERNS.find(([, pattern]) => pattern.test(words))?.[0];
}

export function isSecretValue(kind: LabelKind, value: string, syntax: ValueSyntax) {
  if (value.length < MIN_SECRET_LENGTH || value.startsWith(MASK_PREFIX)) return false;
  if (PLACEHOLDER.test(value) || (DESCRIPTION.test(value) && !/[a-z]\d|\d[a-z]/i.test(value))) return false;
  // A path or URL is the location of a secret, not the secret.
  if (/^(?:~?\/[a-z][\w.-]*(?:\/[\w.-]{1,24})*\/?$|[A-Z]:\\|\w{2,20}:\/\/)/.test(value)) return false;
  if (syntax !== 'literal' && isCode(kind, value)) return false;
  if (kind === 'ambiguous') return isLikelyGenerated(value);
  if (syntax === 'prose' && isWordOrIdentifier(value)) return false;
  return kind === 'password' || (value.length >= 8 && !/\s/.test(value) && !isOrdinaryWord(value));
}

/** A call, a subscript, an attribute, or a variable such as `db_password`. A password may have a bracket after a digit. */
function isCode(kind: LabelKind, value: string) {
  const call = kind === 'password' ? /^[a-z_.]*[([]/i : /^[\w.]*[([]/;
  return (
    call.test(value) ||
    /^(?:[a-z_]+\.)+[a-z_]+$/i.test(value) ||
    (isWordOrIdentifier(value) && ENDS_LIKE_LABEL.test(value))
  );
}
