import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { toNativePath, toProjectPath } from '../../project/paths';
import { Masker } from '../../trace/masking/masker';
import { SecretStore } from '../../trace/masking/secret-store';
import type { Secret } from '../../trace/masking/secrets';
import type { Tree } from '../../tree/model';
import { detectOutdatedSdk } from '../sdk-compatibility';
import { SupervisedProcess } from '../supervised-process';
import { mergeRuntimeValues } from './merge-runtime-values';
import { importReportSchema } from './report';

export interface ResolveOptions {
  python: string;
  env: Record<string, string | undefined>;
  /** Masked wherever they turn up in a value or an error. */
  secrets: readonly Secret[];
  /** The directory that contains the bundles and `tap/resolve/`. */
  distDirectory: string;
  signal?: AbortSignal;
}

/** The user's file could not be imported. `source.line` starts at 1. */
export class ImportFailure extends Error {
  constructor(
    message: string,
    readonly source?: { file: string; line: number },
    /** Whether the exception concerns the SDK package, so that another interpreter may fix it. */
    readonly isSdkError = false,
  ) {
    super(message);
  }
}

const STDERR_TAIL_LENGTH = 2000;

/**
 * Imports the tree's file, which runs its top-level code, and returns the tree with its unknown values
 * resolved.
 */
export async function resolveByRunning(tree: Tree, options: ResolveOptions): Promise<Tree> {
  if (!tree.importable) {
    throw new ImportFailure(
      'Importing the file does not give this agent. Assign it to a variable, or return it from a function that needs no arguments.',
    );
  }
  const secrets = new SecretStore(options.secrets);
  const masker = new Masker(secrets);
  const directory = await mkdtemp(join(tmpdir(), 'agent-tree-'));
  try {
    const reportPath = join(directory, 'report.json');
    const stderr = await runScript(tree, reportPath, options);
    if (!existsSync(reportPath))
      throw new ImportFailure(masker.maskText(`Python ended during the import. ${stderr}`.trim()));
    const { loaded, result } = importReportSchema.parse(JSON.parse(await readFile(reportPath, 'utf8')));
    for (const { source, variables } of loaded) secrets.addVariables(source, variables);
    const report = masker.maskJson(result);
    if ('agent' in report) {
      const inputs = ['.env', ...report.inputs].map((path) =>
        toProjectPath(join(toNativePath(tree.projectRoot), path)),
      );
      return { ...mergeRuntimeValues(tree, report.agent), inputs };
    }
    const { code, message, source, sdk } = report.failure;
    const errorLocation = source ? { file: source.file, line: source.line - 1 } : undefined;
    const outdatedSdkFailure = detectOutdatedSdk({ code, message, source: errorLocation }, sdk ?? undefined);
    const location = outdatedSdkFailure?.source ?? errorLocation;
    throw new ImportFailure(
      outdatedSdkFailure?.message ?? `${code}: ${message}`,
      location && { file: toProjectPath(location.file), line: location.line + 1 },
      // `message` is Python's error text, the only source of the failing module's name.
      outdatedSdkFailure !== undefined || message.includes('mistralai'),
    );
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}

/** Returns the tail of the process's stderr. */
async function runScript(
  { ref, projectRoot }: Tree,
  reportPath: string,
  options: ResolveOptions,
): Promise<string> {
  const { python, env, distDirectory, signal } = options;
  signal?.throwIfAborted();
  const script = join(distDirectory, 'tap', 'resolve', 'report_agent.py');
  const supervised = new SupervisedProcess(
    python,
    ['-B', script, toNativePath(ref.file), ref.variable, reportPath],
    {
      distDirectory: distDirectory,
      cwd: toNativePath(projectRoot),
      // A dummy key, for code that requires one at import time.
      env: { ...env, AGENTS_SDK_TELEMETRY_ENABLED: 'false', MISTRAL_API_KEY: 'not-a-key' },
      stdio: ['ignore', 'ignore', 'pipe'],
    },
  );
  const { child } = supervised;
  let stderr = '';
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-STDERR_TAIL_LENGTH);
  });
  const killProcess = () => supervised.kill();
  signal?.addEventListener('abort', killProcess);
  try {
    await once(child, 'exit');
  } finally {
    signal?.removeEventListener('abort', killProcess);
    child.stderr?.destroy();
  }
  signal?.throwIfAborted();
  return stderr;
}
