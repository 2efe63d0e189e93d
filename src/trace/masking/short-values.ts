/** A short value or a word also occurs in ordinary text, so its context decides whether it is masked. */
import { isOrdinaryWord } from './ordinary-words';

/** From this length, a value that is not a word is masked wherever it is. */
export const DISTINCT_LENGTH = 6;
export const MIN_SECRET_LENGTH = 3;

const LABEL = '(?:pass(?:word|wd|code|phrase)?|pwd?|pin|secret|token|(?:api|access)[_-]?key)';
/** Such as `password="`, `"pin": `, `--pass `, `PIN is ` and `://user:`. */
const AFTER_LABEL = new RegExp(
  String.raw`(?<=${LABEL}[\\"']{0,8}(?: ?[:=] ?| is )[\\"']{0,8}|--${LABEL} |://[^\s/:@]{0,64}:)`,
  'iy',
);
/** An escape such as `\n` or `%3A` ends a word, and a decimal point does not. */
const WORD_START = /(?<![A-Za-z0-9]|\d\.)|(?<=\\[nrt]|%[0-9A-F]{2})/y;
const WORD_END = /(?![A-Za-z0-9]|\.\d)/y;
const LABELLING_KEY = new RegExp(`${LABEL}$`, 'i');

/** Where a value counts as the secret: anywhere, as a whole word, or only after a label. */
export type MatchRule = 'anywhere' | 'wholeWord' | 'afterLabel';

export const isShort = (value: string) => value.length < DISTINCT_LENGTH;

/** Whether the object key `key` marks its value as a secret. */
export const isLabel = (key: string) => LABELLING_KEY.test(key);

export function getMatchRule(value: string): MatchRule {
  if (value.length <= MIN_SECRET_LENGTH || isOrdinaryWord(value)) return 'afterLabel';
  return isShort(value) || /^\d{1,11}$/.test(value) ? 'wholeWord' : 'anywhere';
}

function matchesAt(pattern: RegExp, text: string, index: number) {
  pattern.lastIndex = index;
  return pattern.test(text);
}

export const followsLabel = (text: string, index: number) => matchesAt(AFTER_LABEL, text, index);

export function satisfiesMatchRule(rule: MatchRule, text: string, start: number, end: number) {
  if (rule === 'anywhere') return true;
  return (
    matchesAt(WORD_END, text, end) && matchesAt(rule === 'wholeWord' ? WORD_START : AFTER_LABEL, text, start)
  );
}
