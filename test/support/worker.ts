import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { otlpFixtures } from './spans';
import { sdkPython } from './tools';

/** Runs worker.py, which exports real SDK spans to the endpoint configured in `settings`. */
export function runWorker(settings: Record<string, string>, ...args: string[]) {
  const env = { PATH: process.env.PATH, PYTHONDONTWRITEBYTECODE: '1', ...settings };
  return promisify(execFile)(sdkPython, ['worker.py', ...args], { cwd: otlpFixtures, env });
}
