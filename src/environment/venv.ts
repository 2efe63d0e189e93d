import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFileAtomically } from '../common/atomic-write';
import { type CommandOptions, isCommandSuccessful, runCommand } from './command';
import { findEnvironmentPython, findExecutables, findPythonsOnPath, getVenvPythonPath } from './interpreter';

export interface VenvOptions extends CommandOptions {
  /** Where micromamba installs a Python if no supported version is found. */
  pythonHome: string;
  /** The required minor version, such as `3.14`. By default, any that the SDK supports. */
  pythonVersion?: string;
  onStep(step: string): void;
}

const SUPPORTED_VERSIONS = ['3.12', '3.13', '3.14'];
const DEFAULT_VERSION = '3.12';
const VERSION_CHECK = 'import sys; sys.exit("%d.%d" % sys.version_info[:2] not in sys.argv[1:])';

/** The rules advise `BashkitSandbox()`, which needs this extra. */
const SDK_REQUIREMENT = 'mistralai-agents[bashkit]';

const getPythonPath = (environment: string) =>
  findEnvironmentPython(environment) ?? getVenvPythonPath(environment);

const describeVersion = ({ pythonVersion = '3.12 to 3.14' }: VenvOptions) => `Python ${pythonVersion}`;

function isSupported(python: string, options: VenvOptions): Promise<boolean> {
  const versions = options.pythonVersion ? [options.pythonVersion] : SUPPORTED_VERSIONS;
  return isCommandSuccessful(
    runCommand(python, ['-I', '-c', VERSION_CHECK, ...versions], { signal: options.signal }),
    options,
  );
}

async function findSupportedPython(options: VenvOptions): Promise<string | undefined> {
  for (const python of findPythonsOnPath()) {
    if (await isSupported(python, options)) return python;
  }
  return undefined;
}

async function ensureCondaPython(micromamba: string, options: VenvOptions): Promise<string> {
  const { pythonVersion = DEFAULT_VERSION } = options;
  if (!findEnvironmentPython(options.pythonHome)) {
    options.onStep(`Installing Python ${pythonVersion}`);
    const args = [
      'create',
      '--yes',
      '--prefix',
      options.pythonHome,
      '--channel',
      'conda-forge',
      `python=${pythonVersion}`,
    ];
    await runCommand(micromamba, args, options);
  }
  return getPythonPath(options.pythonHome);
}

/** The two ways to create `venv`, in order of preference: the `venv` module, and uv. micromamba only supplies a Python. */
function listCreationAttempts(venv: string, python: string | undefined, options: VenvOptions) {
  const [uv] = findExecutables(['uv']);
  const [micromamba] = findExecutables(['micromamba']);
  const runVenvModule = (basePython: string) => runCommand(basePython, ['-I', '-m', 'venv', venv], options);
  const pythonRequest = python ?? options.pythonVersion ?? DEFAULT_VERSION;
  return [
    python && (() => runVenvModule(python)),
    uv && (() => runCommand(uv, ['venv', '--no-project', '--python', pythonRequest, venv], options)),
    micromamba && (async () => runVenvModule(await ensureCondaPython(micromamba, options))),
  ].filter((attempt) => typeof attempt === 'function');
}

/** Creates a virtual environment with a supported Python. An existing one is never replaced. */
export async function ensureVenv(venv: string, options: VenvOptions): Promise<void> {
  if (existsSync(venv)) {
    if (await isSupported(getPythonPath(venv), options)) return;
    throw new Error(
      `${venv} exists, but has no working ${describeVersion(options)}. Rename or delete it first.`,
    );
  }
  options.onStep('Creating the environment');
  let failure: unknown = new Error(
    `Found no ${describeVersion(options)}, and neither uv nor micromamba to install one.`,
  );
  for (const create of listCreationAttempts(venv, await findSupportedPython(options), options)) {
    try {
      await create();
      return writeFileAtomically(join(venv, '.gitignore'), '*\n');
    } catch (error) {
      await rm(venv, { recursive: true, force: true, maxRetries: 3 });
      options.signal?.throwIfAborted();
      failure = error;
    }
  }
  throw failure;
}

/** Installs or upgrades packages, with uv when the machine has it. */
export async function installPackages(
  venv: string,
  requirements: string[],
  options: CommandOptions,
): Promise<void> {
  const python = getPythonPath(venv);
  const [uv] = findExecutables(['uv']);
  if (uv) {
    // No --prerelease=allow: it also selects development builds of dependencies, such as httpx 1.0.dev6.
    await runCommand(
      uv,
      ['pip', 'install', '--compile-bytecode', '--python', python, ...requirements],
      options,
    );
  } else {
    await runCommand(python, ['-I', '-m', 'ensurepip'], options);
    await runCommand(python, ['-I', '-m', 'pip', 'install', '--progress-bar=off', ...requirements], options);
  }
}

/** Installs the newest SDK into `venv`, verifies that it imports, and returns its version. */
export async function installNewestSdk(venv: string, options: VenvOptions): Promise<string> {
  await ensureVenv(venv, options);
  const importScript = `import os; os.environ["AGENTS_SDK_TELEMETRY_ENABLED"] = "false"
from mistralai.agents import agents
from importlib.metadata import version; print(version("mistralai-agents"))`;
  const importSdk = async () => {
    options.onStep('Checking that the SDK imports');
    return (
      (await runCommand(getPythonPath(venv), ['-I', '-c', importScript], options)).split('\n').at(-1) ?? ''
    );
  };
  options.onStep('Installing mistralai-agents');
  await installPackages(venv, ['--upgrade', SDK_REQUIREMENT], options);
  return importSdk().catch(async () => {
    // Releases before 1.2.1 install beside a newer OpenTelemetry, and then cannot import.
    options.onStep('Installing the OpenTelemetry that this release needs');
    await installPackages(venv, [SDK_REQUIREMENT, 'opentelemetry-sdk<1.45'], options);
    return importSdk();
  });
}
