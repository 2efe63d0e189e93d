import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { sdkPython } from '../../support/tools';

export interface LoadedAgent {
  path: string;
  description: string | null;
  instructions: string | null;
  fields: Record<string, { value: unknown; state: string }>;
}

/** Starts a Python process that imports the real SDK once, and forks for each `load` call. */
export function startSdkLoader() {
  const python = spawn(sdkPython, [join(import.meta.dirname, 'load_with_sdk.py')], {
    env: { ...process.env, AGENTS_SDK_TELEMETRY_ENABLED: 'false' },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const responses = createInterface(python.stdout)[Symbol.asyncIterator]();
  return {
    async load(directory: string): Promise<LoadedAgent[]> {
      python.stdin.write(`${directory}\n`);
      const { agents, error } = JSON.parse((await responses.next()).value);
      if (error) throw new Error(`The SDK failed to load the project:\n${error}`);
      return agents;
    },
    stop: () => void python.stdin.end(),
  };
}
