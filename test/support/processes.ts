import { readFileSync } from 'node:fs';

export function isProcessAlive(pid: number) {
  try {
    process.kill(pid, 0);
    // In a container without an init process, zombie processes are never reaped.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
