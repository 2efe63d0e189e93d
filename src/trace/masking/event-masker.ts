import type { RunEvent, RunEventOfType } from '../events';
import { type MaskedStream, Masker } from './masker';
import type { SecretStore } from './secret-store';
import type { Secret } from './secrets';

/** Fields with enum values, which must not be masked even if a password equals the value. */
const ENUM_FIELDS = new Set(
  'type kind status mode origin source channel stream served what context stopReason reason role purpose'.split(
    ' ',
  ),
);
/** Fields with arbitrary user JSON, whose keys are masked too. */
const USER_JSON_FIELDS = new Set(['input', 'output', 'raw', 'value', 'original', 'sessionInputs']);
/** Fields with hashes by file or function, in which a mask would count as a change. */
const HASH_FIELDS = new Set(['dependencies', 'accepted']);
/** Events that quote the masks of a recording and are never replayed. */
const REPORT_EVENT_TYPES = new Set<RunEvent['type']>(['difference', 'notice', 'runEnd']);

type Chunk = RunEventOfType<'delta' | 'output'>;

/** Masks the events of a run in order, before any other consumer receives them. */
export class EventMasker {
  readonly masker: Masker;
  private readonly streams = new Map<string, { last: Chunk; text: MaskedStream }>();

  /** `ordinalSuffix` is given for a run that can be replayed. Text that only looks like a mask is then escaped. */
  constructor(
    secrets: readonly Secret[] | SecretStore,
    private readonly ordinalSuffix?: string,
  ) {
    this.masker = new Masker(secrets, { remembers: true, ordinalSuffix });
  }

  /** A chunk may be buffered. It is emitted with a later chunk, or just before the end of its step or run. */
  maskEvent(event: RunEvent): RunEvent[] {
    if (event.type === 'delta' || event.type === 'output') return this.maskChunk(event);
    const escapesLiterals = this.ordinalSuffix !== undefined && !REPORT_EVENT_TYPES.has(event.type);
    const masked = this.masker.maskCompletely(() => this.maskFields(event) as RunEvent, escapesLiterals);
    if (event.type === 'runEnd') return [...this.flushStreams([...this.streams.keys()]), masked];
    if (event.type !== 'stepEnd') return [masked];
    return [...this.flushStreams([`reasoning ${event.step}`, `text ${event.step}`]), masked];
  }

  private maskChunk(chunk: Chunk): Chunk[] {
    const key = chunk.type === 'delta' ? `${chunk.channel} ${chunk.step}` : chunk.stream;
    const stream = this.streams.get(key)?.text ?? this.masker.createStream();
    this.streams.set(key, { last: chunk, text: stream });
    const text = stream.push(chunk.text);
    return text ? [{ ...chunk, text }] : [];
  }

  private flushStreams(keys: string[]): Chunk[] {
    return keys.flatMap((key) => {
      const stream = this.streams.get(key);
      this.streams.delete(key);
      const text = stream?.text.flush();
      return stream && text ? [{ ...stream.last, text }] : [];
    });
  }

  private maskFields(value: unknown): unknown {
    if (Array.isArray(value)) return value.map((item) => this.maskFields(item));
    if (typeof value === 'string') return this.masker.maskText(value);
    // Numbers in event fields are counts and times, even if one equals a secret.
    if (typeof value !== 'object' || value === null) return value;
    const masked: Record<string, unknown> = {};
    for (const [key, item] of Object.entries(value)) {
      if ((typeof item === 'string' && ENUM_FIELDS.has(key)) || HASH_FIELDS.has(key)) masked[key] = item;
      else masked[key] = USER_JSON_FIELDS.has(key) ? this.masker.maskJson(item) : this.maskFields(item);
    }
    return masked;
  }
}
