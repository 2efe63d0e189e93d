import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

export function writeFiles(directory: string, files: Record<string, string | Uint8Array>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
}

/** Creates a temporary directory that contains `files` and is removed when the current test ends. */
export function createTempDirectory(files: Record<string, string | Uint8Array> = {}) {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'agent-tree-')));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true, maxRetries: 3 }));
  writeFiles(directory, files);
  return directory;
}
