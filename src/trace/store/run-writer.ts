import { appendFileSync, closeSync, fstatSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { getErrorMessage } from '../../common/error-message';
import type { RunEvent, RunEventOfType } from '../events';
import { createStopNotice, HEADER_LINE, RUN_FILE_MODE, RunEncoder } from './file-format';

/** Streamed chunks are buffered for this long, which bounds the data that a crash can lose. */
const CHUNK_BUFFER_MS = 250;
/** A batch of large values is written in parts, since one string cannot hold them all. */
const MAX_WRITE_LENGTH = 2 ** 20;

/** Never truncates. A recording is replaced only through run/replay/replace-recording.ts. */
function openEmptyFile(path: string) {
  const descriptor = openSync(path, 'a', RUN_FILE_MODE);
  if (fstatSync(descriptor).size === 0) return descriptor;
  closeSync(descriptor);
  throw new Error(`${path} exists, so the run was not written over it.`);
}

/** Writes masked events to a run file as they happen. */
export class RunWriter {
  private descriptor: number | undefined;
  private readonly encoder = new RunEncoder();
  private readonly bufferedChunks = new Map<string, RunEventOfType<'delta'>[]>();
  private timer: NodeJS.Timeout | undefined;

  /** Throws if the file cannot be created. `onFailure` is called once if later events cannot be written. */
  constructor(
    path: string,
    private readonly onFailure: (error: Error) => void,
  ) {
    mkdirSync(dirname(path), { recursive: true });
    this.descriptor = openEmptyFile(path);
    this.writeText(HEADER_LINE);
  }

  append(events: readonly RunEvent[]) {
    this.writeEvents(events.flatMap((event) => this.getEventsToWrite(event)));
  }

  close() {
    this.writeEvents(this.takeChunks());
    this.closeFile();
  }

  /** Returns the events to write on receiving `event`. */
  private getEventsToWrite(event: RunEvent): RunEvent | RunEvent[] {
    if (event.type === 'delta') return this.bufferChunk(event);
    if (event.type === 'runEnd') return [...this.takeChunks(), event];
    if (event.type !== 'stepEnd') return event;
    const unwritten = event.answer ? [] : (this.bufferedChunks.get(event.step) ?? []);
    this.bufferedChunks.delete(event.step);
    return [...unwritten, event];
  }

  /** A step's first chunk is written at once, since it gives the time to first token. */
  private bufferChunk(chunk: RunEventOfType<'delta'>) {
    const buffered = this.bufferedChunks.get(chunk.step);
    if (!buffered) {
      this.bufferedChunks.set(chunk.step, []);
      return chunk;
    }
    const lastChunk = buffered.at(-1);
    if (lastChunk?.channel === chunk.channel) lastChunk.text += chunk.text;
    else buffered.push({ ...chunk });
    this.timer ??= setTimeout(() => this.writeEvents(this.takeChunks()), CHUNK_BUFFER_MS).unref();
    return [];
  }

  private takeChunks() {
    clearTimeout(this.timer);
    this.timer = undefined;
    return [...this.bufferedChunks.values()].flatMap((buffered) => buffered.splice(0));
  }

  private writeEvents(events: readonly RunEvent[]) {
    let text = '';
    for (const event of events) {
      if (this.descriptor === undefined) return;
      try {
        text += this.encoder.encode(event);
      } catch (error) {
        this.writeText(`${text}${JSON.stringify(createStopNotice(event.at, getErrorMessage(error)))}\n`);
        return this.handleFailure(error as Error);
      }
      if (text.length < MAX_WRITE_LENGTH) continue;
      this.writeText(text);
      text = '';
    }
    this.writeText(text);
  }

  private writeText(text: string) {
    if (this.descriptor === undefined || text === '') return;
    try {
      appendFileSync(this.descriptor, text);
    } catch (error) {
      this.handleFailure(error as Error);
    }
  }

  /** Stops writing, because a file with missing events would look like a complete run. */
  private handleFailure(error: Error) {
    if (this.descriptor !== undefined) queueMicrotask(() => this.onFailure(error));
    this.closeFile();
  }

  private closeFile() {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }
}
