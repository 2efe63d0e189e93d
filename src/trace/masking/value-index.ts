import type { MaskSpan, ScanResult } from './mask-format';
import { DISTINCT_LENGTH, isShort, type MatchRule, satisfiesMatchRule } from './short-values';

export interface IndexedValue {
  label: string;
  rule: MatchRule;
}

/** Each character shifts the rolling hash by 3 bits, so it covers the last `DISTINCT_LENGTH` characters. */
const HASH_MASK = 2 ** (3 * DISTINCT_LENGTH) - 1;
const rollHash = (hash: number, code: number) =>
  ((hash << 3) ^ (code & 0x7) ^ ((code >> 3) & 0x7)) & HASH_MASK;
/** The characters after a value that tell whether its word has ended, as in `.5`. */
const LOOKAHEAD_LENGTH = 2;

/** Finds many exact values in one pass over a text. Unlike a regular expression, it is not rebuilt for a new value. */
export class ValueIndex {
  private readonly values = new Map<string, IndexedValue>();
  private readonly shortValues: string[] = [];
  /** By the first `DISTINCT_LENGTH` characters of the other values, their lengths in descending order. */
  private readonly lengths = new Map<string, number[]>();
  private prefixHashes: Uint8Array | undefined;

  get size() {
    return this.values.size;
  }

  get(value: string) {
    return this.values.get(value);
  }

  /** A value keeps the first entry that it is given. */
  add(value: string, entry: IndexedValue) {
    if (!value || this.values.has(value)) return;
    this.values.set(value, entry);
    if (isShort(value)) return void this.shortValues.push(value);
    const prefix = value.slice(0, DISTINCT_LENGTH);
    const lengths = new Set(this.lengths.get(prefix)).add(value.length);
    this.lengths.set(
      prefix,
      [...lengths].sort((a, b) => b - a),
    );
    this.prefixHashes ??= new Uint8Array(HASH_MASK + 1);
    this.prefixHashes[prefix.split('').reduce((hash, unit) => rollHash(hash, unit.charCodeAt(0)), 0)] = 1;
  }

  /** The spans may overlap, and are in no order. */
  scan(text: string): ScanResult {
    const scan: ScanResult = { spans: [], pendingIndex: text.length };
    for (const value of this.shortValues) {
      for (let start = text.indexOf(value); start !== -1; start = text.indexOf(value, start + 1))
        this.matchValue(scan, text, start, value.length);
    }
    const { prefixHashes } = this;
    for (let index = 0, hash = 0; prefixHashes && index < text.length; index++) {
      hash = rollHash(hash, text.charCodeAt(index));
      if (!prefixHashes[hash]) continue;
      const start = index + 1 - DISTINCT_LENGTH;
      const lengths = this.lengths.get(text.slice(start, index + 1));
      const length = lengths?.find((candidate) => this.matchValue(scan, text, start, candidate));
      if (length) index = Math.max(index, start + length - DISTINCT_LENGTH);
      if (length) hash = this.computeWindowHash(text, index);
    }
    return scan;
  }

  /** Returns the offset at which `text` ends in a value prefix that is too short for `scan` to detect. */
  findPartialPrefix(text: string) {
    const prefixes = [...this.shortValues, ...this.lengths.keys()];
    for (let start = Math.max(0, text.length - DISTINCT_LENGTH + 1); start < text.length; start++) {
      const tail = text.slice(start);
      if (prefixes.some((prefix) => prefix.length > tail.length && prefix.startsWith(tail))) return start;
    }
    return text.length;
  }

  private computeWindowHash(text: string, lastIndex: number) {
    let hash = 0;
    for (let index = lastIndex + 1 - DISTINCT_LENGTH; index <= lastIndex; index++)
      hash = rollHash(hash, text.charCodeAt(index));
    return hash;
  }

  private matchValue(scan: ScanResult, text: string, start: number, length: number): MaskSpan | undefined {
    const end = start + length;
    const entry = end <= text.length ? this.values.get(text.slice(start, end)) : undefined;
    if (end > text.length || (entry && entry.rule !== 'anywhere' && end + LOOKAHEAD_LENGTH > text.length))
      scan.pendingIndex = Math.min(scan.pendingIndex, start);
    if (!entry || !satisfiesMatchRule(entry.rule, text, start, end)) return undefined;
    scan.spans.push({ start, end, label: entry.label });
    return scan.spans.at(-1);
  }
}
