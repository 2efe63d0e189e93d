import * as z from 'zod';
import { stringifyJson } from '../../common/exact-json';
import { tryParseJson } from '../../common/json-or-text';
import { truncateToLine } from '../../common/truncate-to-line';
import type { RunEvent } from '../events';
import { checkEventDepth, checkLimit } from '../limits';
import { computeFingerprint, previewAnswer, previewInput, previewValue } from '../previews';
import { RunMeter } from './run-meter';

export const RUN_FILE_SUFFIX = '.agentrun';
/** A run holds whole conversations, so only its owner may read it. */
export const RUN_FILE_MODE = 0o600;
const FORMAT_VERSION = 1;
export const HEADER_LINE = `${stringifyJson({ agentrun: FORMAT_VERSION })}\n`;
/** Starts the line that contains a large event in full. The index reads the abridged line that follows it. */
export const FULL_EVENT_MARKER = '[';
const MAX_UNABRIDGED_LENGTH = 2048;
/** Reserved for the header and the stop notice. */
const RESERVED_BYTES = 1024;

const headerSchema = z.object({ agentrun: z.number().int().positive() });

/** Throws, naming the file, unless its first line is a header that this release can read. */
export function checkHeader(line: string, path: string) {
  const header = headerSchema.safeParse(tryParseJson(line.trim()));
  if (!header.success) throw new Error(`${path} is not an Agent Tree run file.`);
  if (header.data.agentrun > FORMAT_VERSION) {
    throw new Error(
      `${path} is a run file of version ${header.data.agentrun}, and this Agent Tree reads up to version ${FORMAT_VERSION}. Update Agent Tree to open it.`,
    );
  }
}

/** Returns `event` with only the data that the index needs, or undefined if its type is never abridged. */
function abridgeEvent(event: RunEvent): RunEvent | undefined {
  switch (event.type) {
    case 'content':
      return { type: 'content', at: event.at, id: event.id };
    case 'listing':
      return { ...event, raw: undefined };
    case 'change':
      return { ...event, original: null, value: previewValue(event.value) };
    case 'stepStart':
      return {
        ...event,
        input: { $preview: previewInput(event), $fingerprint: computeFingerprint(event.input) },
      };
    case 'stepEnd':
      return {
        ...event,
        output: event.output === undefined ? undefined : previewValue(event.output),
        answer: event.answer && [{ type: 'text', text: previewAnswer(event.answer) }],
        error: event.error && { message: truncateToLine(event.error.message) },
        raw: undefined,
      };
    default:
      return undefined;
  }
}

/** Encodes the events of a run as lines. Throws at a limit, so that every written file can be opened. */
export class RunEncoder {
  private readonly meter = new RunMeter();
  private bytes = RESERVED_BYTES;

  constructor() {
    this.meter.add(createStopNotice(0, ''));
  }

  encode(event: RunEvent) {
    const line = stringifyJson(event);
    checkEventDepth(event, line.length);
    const abridged = line.length > MAX_UNABRIDGED_LENGTH && abridgeEvent(event);
    const lines = abridged ? `${FULL_EVENT_MARKER}${line}]\n${stringifyJson(abridged)}\n` : `${line}\n`;
    const bytes = Buffer.byteLength(lines);
    this.bytes += bytes;
    checkLimit('eventBytes', bytes);
    checkLimit('fileBytes', this.bytes);
    this.meter.add(event);
    return lines;
  }
}

/** The last event of a run that reached a limit. `RunEncoder` reserves space for it. */
export function createStopNotice(at: number, reason: string): RunEvent {
  return { type: 'notice', at, kind: 'info', text: `Recording stopped here. ${reason}`, cutShort: true };
}
