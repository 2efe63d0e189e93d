import { closeSync, openSync, readSync, statSync } from 'node:fs';
import pLimit from 'p-limit';
import { tryParseJson } from '../../common/json-or-text';
import type { Prices } from '../cost';
import type { EventStore, ScanOptions } from '../event-store';
import { type RunEvent, runEventSchema } from '../events';
import { checkEventDepth, checkLimit, RunLimitError } from '../limits';
import { RunIndex } from '../run-index';
import type { EventOrdinal } from '../span';
import { checkHeader, FULL_EVENT_MARKER } from './file-format';
import { visitLines } from './lines';
import { RunMeter } from './run-meter';

const FULL_EVENT_BYTE = FULL_EVENT_MARKER.charCodeAt(0);
const MAX_HEADER_BYTES = 4096;

function decodeEvent(line: string): RunEvent | undefined {
  const value = tryParseJson(line);
  const event: unknown = Array.isArray(value) ? value[0] : value;
  checkEventDepth(event, line.length);
  return runEventSchema.safeParse(event).data;
}

function readRange(path: string, offset: number, length: number) {
  const descriptor = openSync(path, 'r');
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.toString('utf8', 0, readSync(descriptor, bytes, 0, length, offset));
  } finally {
    closeSync(descriptor);
  }
}

/** Throws, with the reason, unless this release can read the file. */
export function checkRunFile(path: string) {
  checkHeader(readRange(path, 0, MAX_HEADER_BYTES).split('\n', 1)[0] ?? '', path);
  checkLimit('fileBytes', statSync(path).size);
}

/** Reads a run file, which may still be growing, and indexes the offset of each event. */
export class RunFile implements EventStore {
  /** The number of lines skipped as invalid. A truncated last line is not counted. */
  damagedLines = 0;
  private readonly offsets: number[] = [];
  private readonly lengths: number[] = [];
  private readonly meter = new RunMeter();
  private position = 0;
  private pendingFullEvent: { offset: number; length: number; line?: string } | undefined;
  private readonly enqueueRead = pLimit(1);

  constructor(readonly path: string) {}

  /** Reads the events written since the last call. Large events are abridged unless `unabridged` is set. */
  readNewEvents(onEvent: (event: RunEvent) => void = () => {}, { unabridged = false } = {}): Promise<void> {
    const read = this.enqueueRead(() => this.readFromPosition(onEvent, unabridged));
    return read.catch((error: unknown) => {
      throw error instanceof RunLimitError
        ? new RunLimitError(`${this.path} cannot be opened. ${error.message}`)
        : error;
    });
  }

  /** Returns the complete event, if `readNewEvents` has read it. */
  getEvent(ordinal: EventOrdinal): RunEvent | undefined {
    const [offset, length] = [this.offsets[ordinal], this.lengths[ordinal]];
    return offset === undefined || !length ? undefined : decodeEvent(readRange(this.path, offset, length));
  }

  async scan({ from = 0, prefilter = () => true, visit, signal }: ScanOptions) {
    let ordinal = from;
    const visitLine = (bytes: Buffer, start: number, end: number, offset: number) => {
      if (offset !== this.offsets[ordinal]) return;
      const line = bytes.toString('utf8', start, end);
      const event = prefilter(line) ? decodeEvent(line) : undefined;
      if (event) visit(event);
      ordinal++;
    };
    await this.readNewEvents();
    await visitLines(this.path, this.offsets[from] ?? this.position, visitLine, signal);
    return ordinal;
  }

  private async readFromPosition(onEvent: (event: RunEvent) => void, unabridged: boolean) {
    if (this.position === 0) checkRunFile(this.path);
    await visitLines(this.path, this.position, (bytes, start, end, offset, isTerminated) => {
      if (isTerminated) this.position = offset + end - start + 1;
      if (offset === 0) return;
      if (bytes[start] === FULL_EVENT_BYTE) {
        const line = unabridged ? bytes.toString('utf8', start, end) : undefined;
        this.pendingFullEvent = { offset, length: end - start, line };
        return;
      }
      const line = this.pendingFullEvent?.line ?? bytes.toString('utf8', start, end);
      const event = decodeEvent(line);
      if (!event && !isTerminated) return;
      if (!isTerminated) this.position = offset + end - start;
      if (event) this.meter.add(event);
      if (event && event.type !== 'delta') {
        this.offsets.push(this.pendingFullEvent?.offset ?? offset);
        this.lengths.push(this.pendingFullEvent?.length ?? end - start);
      }
      this.pendingFullEvent = undefined;
      if (event) onEvent(event);
      else if (line.trim() !== '') this.damagedLines++;
    });
  }
}

/** Indexes a run file that this process is not writing. A run without `runEnd` is unfinished. */
export async function openRunFile(path: string, prices?: Prices) {
  const file = new RunFile(path);
  const index = new RunIndex(prices);
  await file.readNewEvents((event) => index.add(event));
  index.seal();
  return { file, index };
}
