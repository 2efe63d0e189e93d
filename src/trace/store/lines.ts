import { createReadStream } from 'node:fs';
import { checkLimit } from '../limits';

const NEWLINE = 0x0a;
/** Each chunk is processed in one event-loop iteration. */
const CHUNK_BYTES = 1 << 18;

/** A line is `bytes[start..end]`, and begins at `offset` in its file. Decoding it is left to the visitor. */
type LineVisitor = (bytes: Buffer, start: number, end: number, offset: number, isTerminated: boolean) => void;

/**
 * Visits the lines of `path` from `offset`. `readline` is unsuitable: it decodes every line and reports no
 * offsets.
 */
export async function visitLines(path: string, offset: number, visit: LineVisitor, signal?: AbortSignal) {
  let pendingChunks: Buffer[] = [];
  /** The file offsets of the incomplete line and of the next chunk. */
  let [lineOffset, chunkOffset] = [offset, offset];
  const chunks: AsyncIterable<Buffer> = createReadStream(path, {
    start: offset,
    highWaterMark: CHUNK_BYTES,
    signal,
  });
  for await (const chunk of chunks) {
    pendingChunks.push(chunk);
    const firstNewline = chunk.indexOf(NEWLINE);
    checkLimit('eventBytes', chunkOffset + (firstNewline === -1 ? chunk.length : firstNewline) - lineOffset);
    chunkOffset += chunk.length;
    if (firstNewline === -1) continue;
    const bytes = Buffer.concat(pendingChunks);
    let start = 0;
    for (let end = bytes.indexOf(NEWLINE); end !== -1; end = bytes.indexOf(NEWLINE, start)) {
      visit(bytes, start, end, lineOffset + start, true);
      start = end + 1;
    }
    lineOffset += start;
    pendingChunks = [bytes.subarray(start)];
  }
  const rest = Buffer.concat(pendingChunks);
  if (rest.length > 0) visit(rest, 0, rest.length, lineOffset, false);
}
