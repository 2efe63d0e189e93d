import { basename } from 'node:path';
import spawn, { SubprocessError } from 'nano-spawn';
import treeKill from 'tree-kill';

export interface CommandOptions {
  signal?: AbortSignal;
  /** Called for each line of the command's output. */
  onOutput?(line: string): void;
}

const RETAINED_LINE_COUNT = 3;

/** Runs `program` and returns its last lines of output, which the error of a failed command also contains. */
export async function runCommand(program: string, args: string[], { signal, onOutput }: CommandOptions = {}) {
  signal?.throwIfAborted();
  const subprocess = spawn(program, args, { stdin: 'ignore', windowsHide: true });
  // The `signal` option of `spawn` would leave descendants, such as pip's build processes, running.
  const killProcessTree = () =>
    Promise.allSettled([subprocess.nodeChildProcess.then(({ pid }) => pid && treeKill(pid))]);
  signal?.addEventListener('abort', killProcessTree);
  let lastLines: string[] = [];
  try {
    for await (const line of subprocess) {
      if (line.trim()) lastLines = [...lastLines, line.trim()].slice(-RETAINED_LINE_COUNT);
      onOutput?.(line);
    }
    return lastLines.join('\n');
  } catch (error) {
    signal?.throwIfAborted();
    if (!(error instanceof SubprocessError)) throw error;
    throw error.cause ?? new Error(`${basename(program)} failed: ${lastLines.join(' ')}`);
  } finally {
    signal?.removeEventListener('abort', killProcessTree);
  }
}

export async function isCommandSuccessful(
  command: Promise<unknown>,
  { signal }: CommandOptions,
): Promise<boolean> {
  const succeeded = await command.then(
    () => true,
    () => false,
  );
  signal?.throwIfAborted();
  return succeeded;
}
