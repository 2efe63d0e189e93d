/** An exclusive lock on a path. The kernel holds it, so a killed process leaves nothing to expire. */
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, constants, mkdirSync, openSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { resolveWriteTarget } from './atomic-write';

/** From macOS's `fcntl.h`. Node does not export it. */
const O_EXLOCK = 0x20;
/** Node versions pad a shorter name in Linux's abstract namespace differently. */
const ABSTRACT_ADDRESS_LENGTH = 108;

/** Returns the function that releases the lock. */
async function acquireLock(name: string): Promise<() => unknown> {
  if (process.platform === 'darwin') {
    const descriptor = openSync(join(tmpdir(), name), constants.O_CREAT | constants.O_NONBLOCK | O_EXLOCK);
    return () => closeSync(descriptor);
  }
  const address =
    process.platform === 'win32' ? `\\\\.\\pipe\\${name}` : `\0${name}`.padEnd(ABSTRACT_ADDRESS_LENGTH, '-');
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(address).unref(), 'listening');
  return () => once(server.close(), 'close');
}

/** Creates the directory of `path`. Throws, without calling `callback`, if another caller has the lock. */
export async function withFileLock<Result>(path: string, callback: () => Promise<Result>): Promise<Result> {
  mkdirSync(dirname(path), { recursive: true });
  const target = resolveWriteTarget(path);
  const key = process.platform === 'linux' ? target : target.toLowerCase();
  const name = `agent-tree-lock-${createHash('sha256').update(key).digest('hex')}`;
  const release = await acquireLock(name).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EADDRINUSE' && error.code !== 'EAGAIN') throw error;
    throw new Error(`Another run is writing ${path}. Wait for it to end, or use another path.`);
  });
  try {
    return await callback();
  } finally {
    await release();
  }
}
