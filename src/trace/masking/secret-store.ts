import { listBase64Variants, listVariants } from './encodings';
import { WORD_SUFFIX } from './mask-format';
import { findVariableSecrets, type Secret } from './secrets';
import { getMatchRule } from './short-values';
import { ValueIndex } from './value-index';

/**
 * Where the running process got a value: its environment, a dotenv file that it parsed, a field of its settings,
 * or a `SecretStr`, which is a secret under any name.
 */
export const SECRET_SOURCES = ['environment', 'dotenv', 'settings', 'secretType'] as const;
export type SecretSource = (typeof SECRET_SOURCES)[number];

export const getSecretRule = ({ value, isPublic }: Secret) => (isPublic ? 'afterLabel' : getMatchRule(value));

/** The secrets of a run. A name stands for one value only, so that its mask is never refilled with another. */
export class SecretStore {
  /** Masks of a recording that this run was given without their values. */
  readonly unresolvedMasks = new Set<string>();
  /**
   * While false, a variable's new value replaces the old one under its name. Once true, events may use that
   * name, so a new value is numbered.
   */
  hasAgentStarted = false;
  private readonly byName = new Map<string, Secret>();
  /** Values that another value of the same variable overrides. They are masked, and never refilled. */
  private readonly overridden = new Map<string, Secret>();
  private readonly lastOrdinals = new Map<string, number>();
  private readonly variablesByValue = new Map<string, string>();
  private readonly values = new Set<string>();
  /** By label. Null once two different values were seen. */
  private readonly observedValues = new Map<string, string | null>();
  private cachedIndex: ValueIndex | undefined;

  /** Of several `secrets` with one name, the first has precedence. */
  constructor(secrets: readonly Secret[] = []) {
    for (const secret of secrets) this.addSecret(secret, 'overridden');
  }

  static from(secrets: readonly Secret[] | SecretStore) {
    return secrets instanceof SecretStore ? secrets : new SecretStore(secrets);
  }

  get index() {
    if (!this.cachedIndex) {
      this.cachedIndex = new ValueIndex();
      this.indexSecrets([...this.byName.values(), ...this.overridden.values()]);
    }
    return this.cachedIndex;
  }

  get(name: string) {
    return this.byName.get(name);
  }

  getObservedValue(label: string) {
    return this.observedValues.get(label) ?? undefined;
  }

  /** The running process has produced `value` where the recording has the mask with `label`. */
  addObservedValue(label: string, value: string) {
    const isConsistent = !this.observedValues.has(label) || this.observedValues.get(label) === value;
    this.observedValues.set(label, isConsistent ? value : null);
  }

  /** Adds variables that the running process has reported. */
  addVariables(source: SecretSource, variables: Record<string, string>) {
    for (const [reportedName, value] of Object.entries(variables)) {
      if (source === 'environment' || source === 'dotenv') this.variablesByValue.set(value, reportedName);
      const isField = source === 'secretType' || source === 'settings';
      const name = (source === 'secretType' && this.variablesByValue.get(value)) || reportedName;
      const onConflict =
        source === 'dotenv' ? 'overridden' : isField || this.hasAgentStarted ? 'numbered' : 'overrides';
      for (const secret of findVariableSecrets(name, value, source === 'secretType'))
        if (!isField || !this.values.has(secret.value)) this.addSecret(secret, onConflict);
    }
  }

  /** `onConflict` determines how `secret` is stored if its name already has another value. */
  private addSecret(secret: Secret, onConflict: 'overrides' | 'overridden' | 'numbered') {
    const { name, value } = secret;
    const existing = this.byName.get(name);
    if (existing?.value === value) return;
    const isNew = !this.values.has(value);
    this.values.add(value);
    if (existing && onConflict === 'overridden') {
      if (isNew) this.indexSecrets([this.overrideSecret(secret)]);
    } else if (existing && onConflict === 'overrides') {
      this.overrideSecret(existing);
      this.byName.set(name, secret);
      this.cachedIndex = undefined;
    } else if (!existing || isNew || this.overridden.has(value)) {
      const ordinal = existing ? (this.lastOrdinals.get(name) ?? 1) + 1 : 1;
      this.lastOrdinals.set(name, ordinal);
      const named = { ...secret, name: existing ? `${name}#${ordinal}` : name };
      this.byName.set(named.name, named);
      if (this.overridden.delete(value)) this.cachedIndex = undefined;
      this.indexSecrets([named]);
    }
  }

  private overrideSecret(secret: Secret) {
    const renamed = { ...secret, name: `overridden ${secret.name}` };
    this.overridden.set(secret.value, renamed);
    return renamed;
  }

  /** Unencoded values are indexed first, since one secret may be an encoding of another. */
  private indexSecrets(secrets: readonly Secret[]) {
    const index = this.cachedIndex;
    if (!index) return;
    const addVariant = (secret: Secret, text: string, encodings: string) => {
      const rule = getSecretRule(secret);
      const isWord = rule === 'afterLabel';
      const label = secret.name + encodings + (isWord ? WORD_SUFFIX : '');
      index.add(text, { label, rule: isWord ? rule : getMatchRule(text) });
    };
    for (const secret of secrets) addVariant(secret, secret.value, '');
    for (const secret of secrets) {
      for (const [text, encodings] of listVariants(secret.value)) addVariant(secret, text, encodings);
      for (const text of listBase64Variants(secret.value, getSecretRule(secret) !== 'anywhere'))
        index.add(text, { label: `${secret.name} in Base64`, rule: 'anywhere' });
    }
  }
}
