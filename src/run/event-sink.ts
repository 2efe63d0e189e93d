import type { RunEvent } from '../trace/events';
import { EventMasker } from '../trace/masking/event-masker';
import type { SecretStore } from '../trace/masking/secret-store';
import { RunWriter } from '../trace/store/run-writer';
import type { NewInputRequest } from './responder';

type Listener = (events: readonly RunEvent[]) => void;

function isContinuation(last: RunEvent | undefined, next: RunEvent) {
  if (last?.type === 'output' && next.type === 'output') return last.stream === next.stream;
  return (
    last?.type === 'delta' &&
    next.type === 'delta' &&
    last.step === next.step &&
    last.channel === next.channel
  );
}

/**
 * The only output path of a run's events: they are masked, written to the run file, then passed to listeners.
 */
export class EventSink {
  readonly listeners = new Set<Listener>();
  private readonly masker: EventMasker;
  private readonly writer: RunWriter;
  private batch: RunEvent[] = [];
  private started = false;

  /** `ordinalSuffix` keeps this run's numbered masks apart from those that a recording gives it. */
  constructor(
    path: string,
    secrets: SecretStore,
    ordinalSuffix: string,
    onWriteFailure: (error: Error) => void,
  ) {
    this.masker = new EventMasker(secrets, ordinalSuffix);
    this.writer = new RunWriter(path, onWriteFailure);
  }

  mask<Value>(value: Value): Value {
    const { masker } = this.masker;
    return masker.maskCompletely(() => masker.maskJson(value));
  }

  /** A sign-in page's address keeps its one-time token, without which the user could not open it. */
  maskInputRequest(request: NewInputRequest): NewInputRequest {
    const masked = this.mask(request);
    if (request.kind !== 'signIn' || masked.kind !== 'signIn' || !request.url) return masked;
    return { ...masked, url: this.masker.masker.maskKnownValues(request.url) };
  }

  get hasStarted() {
    return this.started;
  }

  /** Events are buffered until this call, because `header` needs the SDK version that the tap reports. */
  start(header: RunEvent) {
    if (this.started) return;
    this.started = true;
    this.batch.unshift(header);
    this.flush();
  }

  push(event: RunEvent) {
    const last = this.batch.at(-1);
    if (isContinuation(last, event) && last && 'text' in last && 'text' in event) {
      this.batch[this.batch.length - 1] = Object.assign({}, last, { text: `${last.text}${event.text}` });
    } else if (this.batch.push(event) === 1) setImmediate(() => this.flush());
  }

  flush() {
    if (!this.started) return;
    const events = this.batch.splice(0).flatMap((event) => this.masker.maskEvent(event));
    if (events.length === 0) return;
    this.writer.append(events);
    for (const listener of this.listeners) listener(events);
  }

  close() {
    this.flush();
    this.writer.close();
  }
}
