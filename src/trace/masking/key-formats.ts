/** Keys that can be recognized by their format alone. */
import type { MaskSpan, ScanResult } from './mask-format';
import { isSlug } from './ordinary-words';
import { findVendorKeys } from './vendor-keys';

/** A key starts a word, or follows a line break that JSON or Python has escaped. */
const WORD_START = String.raw`(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))`;
const MAX_KEY_LENGTH = 16_384;
const JWT_LABEL = 'JSON web token';

/**
 * By label. secretlint lacks these formats, or accepts only some lengths of them. Add no others here.
 * `x{20}x*` is written for `x{20,}`, with which V8 overflows its stack on a word of many megabytes.
 */
const TOKEN_FORMATS = Object.entries({
  'API key': String.raw`sk-[\w-]{20}[\w-]*`,
  'Stripe key': String.raw`(?:sk_live|sk_test|rk_live|whsec)_\w{16}\w*`,
  'GitHub token': String.raw`(?:gh[pousr]|github_pat)_\w{30}\w*`,
  'GitLab token': String.raw`glpat-[\w-]{20}[\w-]*`,
  'Slack token': String.raw`(?:xox[bpa]|xapp)-[\w-]{20}[\w-]*`,
  'AWS key': '(?:AKIA|ASIA)[A-Z0-9]{16}[A-Z0-9]*',
  'Google key': String.raw`AIza[\w-]{35}[\w-]*`,
  'Hugging Face token': 'hf_[A-Za-z0-9]{30}[A-Za-z0-9]*',
  'npm token': 'npm_[A-Za-z0-9]{36}[A-Za-z0-9]*',
  'PyPI token': String.raw`pypi-AgE[\w-]{40}[\w-]*`,
  // The optional part lets a word that is no token be consumed, and not scanned again from each `eyJ`.
  [JWT_LABEL]: String.raw`eyJ[\w-]{8}[\w-]*(?:\.eyJ[\w-]{8}[\w-]*\.[\w-]{8}[\w-]*)?`,
});
const TOKEN = new RegExp(
  `${WORD_START}(?:${TOKEN_FORMATS.map(([, format]) => `(${format})`).join('|')})`,
  'g',
);
/** A prefilter without the lookbehind and the groups, which is much faster on ordinary text. */
const TOKEN_HINT = new RegExp(TOKEN_FORMATS.map(([, format]) => format).join('|'));
/** The letters with which `TOKEN_FORMATS` begin. */
const TOKEN_PREFIXES =
  'sk rk whsec ghp gho ghu ghs ghr github glpat xoxb xoxp xoxa xapp AKIA hf npm pypi eyJ'.split(' ');
const TOKEN_CHARACTER = /[\w.+/=~-]/;

const PEM_START = '-----BEGIN ';
const PEM_LABEL = '[A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----';
const PEM_HEADERS = String.raw`(?:[\s\\nr]{1,8}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}){0,3}`;
const PEM = new RegExp(
  String.raw`${PEM_START}${PEM_LABEL}${PEM_HEADERS}[\w+/=\\\s]{0,${MAX_KEY_LENGTH}}(-----END ${PEM_LABEL})?`,
  'g',
);
/** The longest `-----BEGIN` or `-----END` line. */
const PEM_LINE_LENGTH = 54;

/** An unsigned token, such as a page cursor, authorizes nothing. */
function isSignedJwt(token: string) {
  const [header = '', payload] = token.split('.', 2);
  const base64 = header.slice(0, Math.min(header.length - (header.length % 4 === 1 ? 1 : 0), 200));
  return (
    payload !== undefined && !/"alg" ?: ?"none"/i.test(atob(base64.replaceAll('-', '+').replaceAll('_', '/')))
  );
}

function findTokens(text: string): MaskSpan[] {
  if (!TOKEN_HINT.test(text)) return [];
  return [...text.matchAll(TOKEN)].flatMap((match) => {
    const [label = ''] = TOKEN_FORMATS.find((_, index) => match[index + 1] !== undefined) ?? [];
    const isKey = label === JWT_LABEL ? isSignedJwt(match[0]) : !isSlug(match[0]);
    return isKey ? [{ start: match.index, end: match.index + match[0].length, label }] : [];
  });
}

export function scanKeyFormats(text: string): ScanResult {
  const spans = [...findTokens(text), ...findVendorKeys(text)];
  let pendingIndex = text.length;
  if (!text.includes(PEM_START)) return { spans, pendingIndex };
  for (const { 0: block, 1: endLine, index } of text.matchAll(PEM)) {
    spans.push({ start: index, end: index + block.length, label: 'private key' });
    if (!endLine && text.length - index - block.length < PEM_LINE_LENGTH) pendingIndex = index;
  }
  return { spans, pendingIndex };
}

/** Returns the offset of a trailing word or PEM line in `text` that more characters could turn into a key. */
export function findPartialKey(text: string) {
  let start = text.length;
  while (start > 0 && text.length - start <= MAX_KEY_LENGTH && TOKEN_CHARACTER.test(text.charAt(start - 1)))
    start--;
  if (/^\\[nrt]/.test(text.slice(Math.max(0, start - 1), start + 1))) start++;
  const word = text.slice(start);
  // A plain word is shown at once. If it turns out to be a vendor's prefix, the rest of the key is still masked.
  const isOrdinary =
    /^(?:[A-Za-z][a-z]*\.?|[\d.]*)$/.test(word) && !TOKEN_PREFIXES.some((prefix) => prefix.startsWith(word));
  const isComplete = isOrdinary || word.length > MAX_KEY_LENGTH;
  const pemLine = /-----BEGIN [A-Z -]*$/.exec(text.slice(-PEM_LINE_LENGTH))?.[0] ?? '';
  return Math.min(isComplete ? text.length : start, text.length - pemLine.length);
}
