import type { Unmasker } from '../../trace/masking/unmasker';
import type { StaleReason } from './change-detector';
import type { RecordedStep } from './recording';

/** A recorded result counts as stale when `unmasker` cannot refill one of its masks. */
export function findMaskedResultReason(
  unmasker: Unmasker,
  { start, end }: RecordedStep,
): StaleReason | undefined {
  const [name] = unmasker.findUnresolved([end?.raw ?? end?.output, end?.answer]);
  if (name === undefined) return undefined;
  return { kind: 'unverified', text: `The recorded result of ${start.name} has a masked secret (${name})` };
}
