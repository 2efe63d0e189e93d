import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { writeStreamAtomically } from '../common/atomic-write';
import type { RunEvent } from '../trace/events';
import { EventMasker } from '../trace/masking/event-masker';
import type { Secret } from '../trace/masking/secrets';
import { HEADER_LINE, RUN_FILE_MODE, RunEncoder } from '../trace/store/file-format';

/** Characters per write. Indexing the events of one chunk takes a few milliseconds. */
const CHUNK_LENGTH = 2 ** 17;

/** Masks an imported run and atomically replaces the file at `path`. `onEvents` is awaited for each chunk. */
export async function storeImport(
  path: string,
  events: readonly RunEvent[],
  secrets: readonly Secret[],
  onEvents: (events: RunEvent[]) => unknown = () => {},
): Promise<void> {
  async function* encodeChunks() {
    const [masker, encoder] = [new EventMasker(secrets), new RunEncoder()];
    let text = HEADER_LINE;
    const chunkEvents: RunEvent[] = [];
    for (const event of events) {
      for (const masked of masker.maskEvent(event)) {
        text += encoder.encode(masked);
        chunkEvents.push(masked);
      }
      if (text.length < CHUNK_LENGTH) continue;
      await onEvents(chunkEvents.splice(0));
      yield text;
      text = '';
    }
    await onEvents(chunkEvents.splice(0));
    yield text;
  }
  await mkdir(dirname(path), { recursive: true });
  await writeStreamAtomically(path, encodeChunks(), { mode: RUN_FILE_MODE, fsync: false });
}
