/** Distinguishes words and slugs from generated values, without a dictionary. */

/** Each group is a letter, and then the letters that follow it in English words. */
const LETTER_PAIRS = new Set(
  `abcdfgijklmnprstuvwxyz babceijlmoprstuvy cacehiklorstuy dabcdegijlmorstuvy eabcdefghijklmnopqrstuvwxy
   faefilorstuy gaeghilmnorstu haefilmnorstuy iabcdefgklmnopqrstvxz jaeosu kaeilnopstuw labcdefgiklmnopstuvy
   mabeilmnopsuy nabcdefghijklmnoprstuvyz oabcdefgijklmnoprstuvwxy padefhilmnoprstuy qu rabcdefghiklmnoprstuvwy
   sacdefhiklmnopqstuwy tacdefghilmoprstuwy uabcdefgilmnoprstz vaeiosu waehilnors xacehipt yabcefilmnopstw zaeiloyz`
    .split(/\s+/)
    .flatMap((group) => [...group.slice(1)].map((letter) => group.charAt(0) + letter)),
);
/** Default passwords that the letter pairs do not recognize. */
const DEFAULT_PASSWORDS = new Set(
  'mssql mysql postgresql rabbitmq influxdb neo4j 123456 12345678'.split(' '),
);
const WORD = /^(?:[A-Z]?[a-z]{1,13}|[A-Z]{1,13})$/;
/** Such as `230ml`, `v2` and `2024`. */
const QUANTITY = /^[a-z]{0,3}\d{1,5}[a-z]{0,4}$/i;

/** Such as `supersecret` and `testpassword`, which occur only as secrets. */
const COMPOUND_SECRET = /.(?:secret|passw|token|apikey)|(?:secret|password|token)[^s]/;

function hasWordSpelling(value: string) {
  const word = value.toLowerCase();
  if (!/^(?:[A-Z]?[a-z]+|[A-Z]+)$/.test(value) || !/[aeiouy]/.test(word)) return false;
  return [...word.slice(1)].every((letter, index) => LETTER_PAIRS.has(word.charAt(index) + letter));
}

/** Whether `value` could occur in text that has nothing to do with a secret of that value. */
export function isOrdinaryWord(value: string) {
  const word = value.toLowerCase();
  return (
    DEFAULT_PASSWORDS.has(word) || (WORD.test(value) && hasWordSpelling(value) && !COMPOUND_SECRET.test(word))
  );
}

/** Whether `value` is several words, as in `facial-essence-230ml` and `created_at`. */
export function isSlug(value: string) {
  const segments = value.split(/[-_./]+/).filter(Boolean);
  return segments.length > 1 && segments.every((segment) => WORD.test(segment) || QUANTITY.test(segment));
}

/** Whether `value` is a word, a slug or a camel-case name. */
export function isWordOrIdentifier(value: string) {
  return (
    isSlug(value) ||
    value
      .split(/(?<=[a-z])(?=[A-Z])(?:[A-Z]$)?/)
      .filter(Boolean)
      .every((word) => isOrdinaryWord(word) || (word.length <= 20 && hasWordSpelling(word)))
  );
}

/** Whether `value` has the length and the mix of characters of a generated token. */
export function isLikelyGenerated(value: string) {
  const minLength = /\d/.test(value) ? 8 : 12;
  return (
    value.length >= minLength && !/[^!-~]/.test(value) && /[a-z]/i.test(value) && !isWordOrIdentifier(value)
  );
}
