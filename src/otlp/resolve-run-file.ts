import { createReadStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { getErrorMessage } from '../common/error-message';
import { RUN_FILE_SUFFIX } from '../trace/store/file-format';
import { getOtlpEncoding } from './encoding';

const SNIFFED_BYTES = 4096;

async function isOtlpFile(path: string) {
  if (getOtlpEncoding(path) === 'protobuf') return true;
  // The caller reports a read error when it opens `path`.
  const fileStart = await text(createReadStream(path, { end: SNIFFED_BYTES })).catch(() => '');
  return /^\s*\{\s*"resourceSpans"/.test(fileStart);
}

/**
 * Converts an OTLP file to a temporary run file that is deleted at process exit. Returns any other `path`
 * unchanged.
 */
export async function resolveRunFile(path: string): Promise<string> {
  if (!(await isOtlpFile(path))) return path;
  const [{ readOtlpFile }, { importRun }, { storeImport }, { loadRunEnvironment }] = await Promise.all([
    import('./otlp-file'),
    import('./import-run'),
    import('./store-import'),
    import('../environment/environment'),
  ]);
  try {
    const { events } = importRun(await readOtlpFile(path), { source: basename(path) });
    const tempDirectory = mkdtempSync(join(tmpdir(), 'agent-tree-'));
    process.once('exit', () => rmSync(tempDirectory, { recursive: true, force: true }));
    const runFile = join(tempDirectory, `imported${RUN_FILE_SUFFIX}`);
    await storeImport(runFile, events, loadRunEnvironment(process.cwd()).secrets);
    return runFile;
  } catch (error) {
    throw new Error(`${path} cannot be opened. ${getErrorMessage(error)}`);
  }
}
