import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** The limit of macOS. Linux allows four more bytes. */
const MAX_SOCKET_PATH_BYTES = 103;
const PREFIX = 'agent-tree-';

/** Creates a named pipe address, or a socket path in a directory that only this user can open. */
export function createTapAddress(platform = process.platform, tempDirectory = tmpdir()) {
  if (platform === 'win32') return { address: `\\\\.\\pipe\\${PREFIX}${randomUUID()}`, release() {} };
  const isWithinLimit =
    Buffer.byteLength(join(tempDirectory, `${PREFIX}XXXXXX`, 'tap')) <= MAX_SOCKET_PATH_BYTES;
  const directory = mkdtempSync(join(isWithinLimit ? tempDirectory : '/tmp', PREFIX));
  return {
    address: join(directory, 'tap'),
    release: () => rmSync(directory, { recursive: true, force: true }),
  };
}
