import { parseUnsafeInteger, stringifyJson } from '../../common/exact-json';
import { applyEncodings, escapeJson } from './encodings';
import {
  ESCAPED_PREFIX,
  MASK_PATTERN,
  MASK_PREFIX,
  NUMBER_MASK,
  parseLabel,
  WORD_SUFFIX,
} from './mask-format';
import { getSecretRule, SecretStore } from './secret-store';
import type { Secret } from './secrets';
import { followsLabel, isLabel } from './short-values';

/** These fields contain JSON text, so inserted values must be escaped. */
const JSON_TEXT_FIELDS = new Set(['arguments', 'arguments_json']);
const MASK_OR_ESCAPE = new RegExp(String.raw`\[masked::|${MASK_PATTERN.source}`, 'g');

/**
 * Replaces the masks of a recording with the running process's values. A mask without a value is unchanged.
 */
export class Unmasker {
  private readonly store: SecretStore;

  constructor(secrets: readonly Secret[] | SecretStore) {
    this.store = SecretStore.from(secrets);
  }

  /**
   * Unmasks a `value` for use in the run. Adds unresolved masks to `store.unresolvedMasks`, to keep them out
   * of live steps.
   */
  unmask<Value>(value: Value): Value {
    return this.unmaskValue(value, '', this.store.unresolvedMasks);
  }

  /** Unmasks `text` for comparison, without recording unresolved masks. */
  unmaskText(text: string) {
    return this.unmaskString(text, '', new Set());
  }

  /** Returns the names of the secrets that `unmask` would leave masked. */
  findUnresolved(value: unknown) {
    const masks = new Set<string>();
    this.unmaskValue(value, '', masks);
    return [...new Set(listMaskedNames([...masks]))];
  }

  private unmaskValue<Value>(value: Value, key: string, unresolved: Set<string>): Value {
    if (typeof value === 'string') {
      const digits = this.store.get(NUMBER_MASK.exec(value)?.[1] ?? '')?.value ?? '';
      if (/^-?\d+(?:\.\d+)?$/.test(digits)) return (parseUnsafeInteger(digits) ?? Number(digits)) as Value;
      return this.unmaskString(value, key, unresolved) as Value;
    }
    if (Array.isArray(value)) return value.map((item) => this.unmaskValue(item, '', unresolved)) as Value;
    if (typeof value !== 'object' || value === null) return value;
    const entries = Object.entries(value).map(([name, item]) => [
      this.unmaskString(name, '', unresolved),
      this.unmaskValue(item, name, unresolved),
    ]);
    return Object.fromEntries(entries) as Value;
  }

  private unmaskString(text: string, key: string, unresolved: Set<string>) {
    if (!text.includes(MASK_PREFIX)) return text;
    return text.replace(MASK_OR_ESCAPE, (mask, label: string, index: number) => {
      if (mask === ESCAPED_PREFIX) return MASK_PREFIX;
      const isLabelled = () => followsLabel(text, index) || (mask === text && isLabel(key));
      const value = this.resolveLabel(label, isLabelled, JSON_TEXT_FIELDS.has(key));
      if (value === undefined) unresolved.add(mask);
      return value ?? mask;
    });
  }

  private resolveLabel(label: string, isLabelled: () => boolean, isInJson: boolean) {
    const { name, encodings, suffix } = parseLabel(label);
    // Version 0.1.1 masked a URL's password under the variable's name, also where it was only the same word.
    const secret = this.store.get(name) ?? (isLabelled() ? this.store.get(`${name}.password`) : undefined);
    if (!secret) return this.store.getObservedValue(label);
    // The recorded word may have been the variable's value by coincidence, so a real password never replaces it.
    if (suffix === WORD_SUFFIX && getSecretRule(secret) !== 'afterLabel') return undefined;
    if (suffix !== '' && suffix !== WORD_SUFFIX) return undefined;
    const value = applyEncodings(secret.value, encodings);
    const isQuoted = encodings.some((encoding) => encoding.includes('JSON'));
    return value && isInJson && !isQuoted ? escapeJson(value) : value;
  }
}

/** Throws if `value` contains a mask, which a live step would send instead of the secret. */
export function assertNoMasks(subject: string, value: unknown) {
  const [name] = listMaskedNames(value);
  if (name)
    throw new Error(`${subject} has a masked secret (${name}). Set it in the environment or in .env.`);
}

export const listMasks = (value: unknown): string[] => (stringifyJson(value) ?? '').match(MASK_PATTERN) ?? [];

/** The names of the secrets that are masked in `value`. */
export function listMaskedNames(value: unknown): string[] {
  return listMasks(value).map((mask) => parseLabel(mask.slice(MASK_PREFIX.length, -1)).name);
}
