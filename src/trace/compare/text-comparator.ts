import { escapeRegExp } from 'es-toolkit/string';
import { getErrorMessage } from '../../common/error-message';
import { MASK_PATTERN, ORDINAL_SUFFIX_PATTERN, unescapeMasks } from '../masking/mask-format';
import { Masker } from '../masking/masker';
import { SecretStore } from '../masking/secret-store';
import type { Secret } from '../masking/secrets';
import { Unmasker } from '../masking/unmasker';

/** A UUID, or the SDK's name for a background process. */
export const GENERATED_ID_PATTERN =
  /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|process-[0-9a-f]{12}-[0-9a-f]+/gi;
export const extractIds = (text: string): string[] => text.match(GENERATED_ID_PATTERN) ?? [];

export function compileIgnorePattern(source: string) {
  try {
    return new RegExp(source, 'g');
  } catch (error) {
    throw new Error(`The text to ignore is not a regular expression. ${getErrorMessage(error)}`);
  }
}

/**
 * Matches `current` against `recorded`, where each mask matches at most one word. Returns the label and word
 * of each mask.
 */
function matchMasks(recorded: string, current: string) {
  const [first = '', ...rest] = recorded.split(MASK_PATTERN);
  const matches: { label: string; word: string }[] = [];
  if (!current.startsWith(first)) return undefined;
  let start = first.length;
  for (let index = 0; index < rest.length; index += 2) {
    const [label = '', following = ''] = rest.slice(index, index + 2);
    const end =
      index + 2 === rest.length ? current.length - following.length : current.indexOf(following, start);
    const word = current.slice(start, end);
    // The masks of version 0.1.1 included `Bearer`.
    const hasSpace = /\s/.test(word.replace(MASK_PATTERN, '').replace(/^Bearer /, ''));
    if (end < start || !current.startsWith(following, end) || hasSpace) return undefined;
    matches.push({ label, word });
    start = end + following.length;
  }
  return start === current.length ? matches : undefined;
}

export interface TextPair {
  recorded: string;
  now: string;
}

/** Determines which ids a comparison ignores. */
export interface IdNormalizer {
  /** Returns `texts` with equivalent ids made identical. `confirm` is called if the texts then match. */
  normalizeIds(texts: TextPair): TextPair & { confirm?(): void };
}

/** Compares two texts, ignoring secrets, generated ids, moved directories and the `ignore` patterns. */
export class TextComparator {
  private readonly secrets: SecretStore;
  private readonly unmasker: Unmasker;
  private readonly ignorePatterns: RegExp[];
  private readonly directories = new Set<string>();
  private directoryPattern: RegExp | undefined;

  constructor(
    secrets: readonly Secret[] | SecretStore,
    ignore: readonly string[] = [],
    private readonly idNormalizer: IdNormalizer = { normalizeIds: (texts) => texts },
  ) {
    this.secrets = SecretStore.from(secrets);
    this.unmasker = new Unmasker(this.secrets);
    this.ignorePatterns = ignore.map(compileIgnorePattern);
  }

  /** Treats `recordedPath` and `currentPath` as the same directory. */
  addMovedDirectory(recordedPath: string | undefined, currentPath: string | undefined) {
    if (!recordedPath || !currentPath || recordedPath === currentPath) return;
    for (const directory of [recordedPath, currentPath])
      this.directories.add(directory).add(directory.replaceAll('/', '\\'));
    const longestFirst = [...this.directories].sort((a, b) => b.length - a.length);
    this.directoryPattern = new RegExp(longestFirst.map(escapeRegExp).join('|'), 'gi');
  }

  /** Returns both texts normalized and masked, or undefined if they match. */
  compareNormalized(recorded: string, current: string): TextPair | undefined {
    if (recorded === current) return undefined;
    const [unescaped, filled] = [unescapeMasks(recorded), this.unmasker.unmaskText(recorded)];
    if (this.isMatch(filled, current) || (filled !== unescaped && this.isMatch(unescaped, current)))
      return undefined;
    const masker = new Masker(this.secrets);
    const masked = { recorded: masker.maskText(unescaped), now: masker.maskText(current) };
    // A secret that contains spaces matches a mask only after masking. If `recorded` has no mask, masking
    // could hide a difference.
    if (unescaped.search(MASK_PATTERN) !== -1 && this.isMatch(masked.recorded, masked.now)) return undefined;
    return this.normalizeTexts(masked.recorded, masked.now).texts;
  }

  private isMatch(recorded: string, current: string) {
    const { texts, confirm } = this.normalizeTexts(recorded, current);
    const matches = texts.recorded === texts.now ? [] : matchMasks(texts.recorded, texts.now);
    if (!matches) return false;
    confirm?.();
    // Only a token without special characters is unaffected by quoting and normalization.
    for (const { label, word } of matches)
      if (ORDINAL_SUFFIX_PATTERN.test(label) && /^[\w.~+/=!@#$%^*-]+$/.test(word) && current.includes(word))
        this.secrets.addObservedValue(label, word);
    return true;
  }

  private normalizeTexts(recorded: string, current: string) {
    const normalized = this.idNormalizer.normalizeIds({
      recorded: this.normalizePathsAndNewlines(recorded),
      now: this.normalizePathsAndNewlines(current),
    });
    const texts = {
      recorded: this.replaceIgnored(normalized.recorded),
      now: this.replaceIgnored(normalized.now),
    };
    return { texts, confirm: normalized.confirm };
  }

  private normalizePathsAndNewlines(text: string) {
    const replaced = this.directoryPattern ? text.replace(this.directoryPattern, '[folder]') : text;
    return replaced.replaceAll('\r\n', '\n');
  }

  private replaceIgnored(text: string) {
    return this.ignorePatterns.reduce(
      (rest, pattern) => rest.replace(pattern, (match) => match && '[ignored]'),
      text,
    );
  }
}
