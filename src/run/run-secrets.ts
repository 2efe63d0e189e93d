import { stringifyJson } from '../common/exact-json';
import type { RunFailure } from '../trace/events';
import { isWordOrIdentifier } from '../trace/masking/ordinary-words';
import { SecretStore } from '../trace/masking/secret-store';
import { listMasks, Unmasker } from '../trace/masking/unmasker';
import type { RunRequest } from './api';
import { describeMissingSecret } from './missing-secret';
import type { ReportOf } from './protocol';
import { PROVIDER_KEY_PATTERN } from './provider-keys';

/** A run's secrets as its process reports them, and the recorded messages that wait for them. */
export class RunSecrets {
  readonly store: SecretStore;
  private readonly unmasker: Unmasker;
  private readonly maskedMessages: readonly string[];

  constructor(private readonly request: RunRequest) {
    const { target, only } = request;
    this.store = new SecretStore(request.secrets);
    this.unmasker = new Unmasker(this.store);
    const isMasked = target.kind === 'agent' && target.hasMaskedMessages;
    this.maskedMessages = isMasked ? [target.message, ...(target.laterMessages ?? [])] : [];
    // A plan leaves these masks in a replay's input.
    const inputs = [target.kind === 'agent' ? undefined : target.args, only?.conversation];
    if (request.replay) for (const mask of listMasks(inputs)) this.store.unresolvedMasks.add(mask);
  }

  /** Whether the run's input has a word that the program may still turn out to load as a secret. */
  get inputMayHaveSecret() {
    const { target } = this.request;
    const input = target.kind === 'agent' ? [target.message, target.sessionInputs] : target.args;
    const words = stringifyJson(input).match(/[\w-]{6,}/g) ?? [];
    return this.hasMaskedInput || !words.every(isWordOrIdentifier);
  }

  /** Whether a message, a session input or a stub has masks of a recording. */
  get hasMaskedInput() {
    const { target, tools = {} } = this.request;
    const hasMaskedInputs = target.kind === 'agent' && !!target.hasMaskedInputs;
    return (
      this.maskedMessages.length > 0 || hasMaskedInputs || Object.values(tools).some((mode) => mode.isMasked)
    );
  }

  addVariables({ source, variables }: Pick<ReportOf<'variables'>, 'source' | 'variables'>) {
    const hasDummies = this.request.mode !== 'live' && source === 'environment';
    const entries = Object.entries(variables).filter(
      ([name]) => !(hasDummies && PROVIDER_KEY_PATTERN.test(name)),
    );
    this.store.addVariables(source, Object.fromEntries(entries));
  }

  /** A message with its masks refilled, if it comes from a recording. */
  fillMessage<Text extends string | undefined>(text: Text): Text {
    return text && this.maskedMessages.includes(text) ? this.unmasker.unmask(text) : text;
  }

  getSessionInputs() {
    const { target } = this.request;
    if (target.kind !== 'agent') return undefined;
    return target.hasMaskedInputs ? this.unmasker.unmask(target.sessionInputs) : target.sessionInputs;
  }

  /** `tools` with the masks of recorded stubs refilled. */
  fillToolModes(tools: RunRequest['tools']): RunRequest['tools'] {
    const entries = Object.entries(tools ?? {}).map(([name, { isMasked, ...mode }]) => [
      name,
      isMasked ? this.unmasker.unmask(mode) : mode,
    ]);
    return tools && Object.fromEntries(entries);
  }

  /** Why a live run cannot start. Any tool may read a session input, which the mask guard would not see. */
  checkSessionInputs(): RunFailure | undefined {
    const { mode, target } = this.request;
    if (mode !== 'live' || target.kind !== 'agent' || !target.hasMaskedInputs) return undefined;
    const [name] = this.unmasker.findUnresolved(target.sessionInputs);
    return name ? describeMissingSecret(name, 'start a new run with the session input') : undefined;
  }

  /** Why a live run cannot send `text`. In a re-run, the mask guard stops only the steps that go live with it. */
  checkMessage(text: string | undefined): RunFailure | undefined {
    const { mode, replay } = this.request;
    if (mode !== 'live' || replay || !text || !this.maskedMessages.includes(text)) return undefined;
    const [name] = this.unmasker.findUnresolved(text);
    return name ? describeMissingSecret(name, 'start a new run with the message') : undefined;
  }
}
