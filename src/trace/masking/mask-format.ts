/** The syntax of a mask: `[masked:NAME]`, or `[masked:NAME in ENCODING]`. */

export const MASK_PREFIX = '[masked:';
/** Replaces `MASK_PREFIX` where the original text had it, so that such text is never refilled. */
export const ESCAPED_PREFIX = '[masked::';
/** The group is the mask's label. */
export const MASK_PATTERN = /\[masked:([^\]\n:][^\]\n]{0,199})\]/g;
/** Matches the mask of a secret that was a JSON number. The group is the secret's name. */
export const NUMBER_MASK = /^\[masked:([^\]]+) as a number\]$/;

export const NUMBER_SUFFIX = ' as a number';
/** Marks a value that is an ordinary word, and so was masked only because of its context. */
export const WORD_SUFFIX = ' as a word';
export const ENCODING_SEPARATOR = ' in ';

/** The label suffix of a secret without a variable. Within a run file, such a label identifies one value. */
export const ORDINAL_SUFFIX_PATTERN = / #\d+(?:-\w+)?$/;

export const formatPartLabel = (label: string) => `part of ${label.replace(ORDINAL_SUFFIX_PATTERN, '')}`;
export const formatMask = (label: string) => `${MASK_PREFIX}${label}]`;

/** A name without quotes, brackets or spaces, so that its mask is the same in JSON, and can be parsed. */
export const normalizeSecretName = (name: string) => name.replace(/[^\w.-]/g, '_').slice(0, 100);

export function parseLabel(label: string) {
  const suffix = [NUMBER_SUFFIX, WORD_SUFFIX].find((candidate) => label.endsWith(candidate)) ?? '';
  const [name = '', ...encodings] = label.slice(0, label.length - suffix.length).split(ENCODING_SEPARATOR);
  return { name, encodings, suffix };
}

export const unescapeMasks = (text: string) => text.replaceAll(ESCAPED_PREFIX, MASK_PREFIX);

/** A range of a text, and the label of the mask that replaces it. */
export interface MaskSpan {
  start: number;
  end: number;
  label: string;
}

/** `pendingIndex` is where the first match begins that more text could create or extend. */
export interface ScanResult<Match = MaskSpan> {
  spans: Match[];
  pendingIndex: number;
}
