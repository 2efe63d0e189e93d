import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { vi } from 'vitest';
import { writeFileAtomically } from '../../../src/common/atomic-write';
import { writeFiles } from '../../support/temp-directory';

const EXTENSION = `
const fs = require('node:fs');
const delays = require('node:perf_hooks').monitorEventLoopDelay({ resolution: 1 });
const host = { vscode: require('vscode'), require, delays };
const children = new Set();
host.workers = () => [...children].filter(({ spawnargs }) => spawnargs.at(-1).endsWith('analysis.js'));
exports.activate = () => {
  delays.enable();
  require('node:diagnostics_channel').subscribe('child_process', ({ process: child }) => {
    child.once('spawn', () => children.add(child)).once('exit', () => children.delete(child));
  });
  const question = __dirname + '/question';
  setInterval(async () => {
    if (!fs.existsSync(question)) return;
    const work = eval('(' + fs.readFileSync(question, 'utf8') + ')');
    fs.rmSync(question);
    const answer = await (async () => ({ value: await work(host) }))().catch(({ stack }) => ({ stack }));
    fs.writeFileSync(__dirname + '/answer', JSON.stringify(answer));
  }, 100);
};`;

/**
 * Creates a probe extension that runs in the same extension host as Agent Tree. Pass `extension` to
 * `openEditor`.
 */
export function createHostProbe() {
  const extension = realpathSync(mkdtempSync(join(tmpdir(), 'agent-tree-probe-')));
  writeFiles(extension, {
    'main.js': EXTENSION,
    'package.json': JSON.stringify({
      name: 'probe',
      publisher: 'test',
      version: '1.0.0',
      engines: { vscode: '^1.110.0' },
      main: 'main.js',
      extensionKind: ['workspace'],
      activationEvents: ['*'],
      capabilities: { untrustedWorkspaces: { supported: true } },
    }),
  });
  /**
   * Runs `callback` in the extension host. It is serialized as source text, so it cannot capture variables.
   */
  async function evaluate<Result>(callback: (host) => Result): Promise<Awaited<Result>> {
    const responsePath = join(extension, 'answer');
    rmSync(responsePath, { force: true });
    writeFileAtomically(join(extension, 'question'), String(callback));
    const text = await vi.waitUntil(
      () => existsSync(responsePath) && readFileSync(responsePath, 'utf8'),
      60_000,
    );
    const { value, stack } = JSON.parse(text);
    if (stack) throw new Error(stack);
    return value;
  }
  return {
    extension,
    evaluate,
    /** Returns the maximum event-loop delay of the extension host since the last call, in ms. */
    getMaxStallMs: () =>
      evaluate(({ delays }) => {
        const maxDelayMs = delays.max / 1e6;
        delays.reset();
        return maxDelayMs;
      }),
    /** Kills the analysis processes spawned since the probe was activated, and returns their count. */
    killWorkers: () =>
      evaluate(async ({ workers, require }) => {
        const closeEvents = workers().map(
          (worker) => worker.kill() && require('node:events').once(worker, 'close'),
        );
        return (await Promise.all(closeEvents)).length;
      }),
    remove: () => rmSync(extension, { recursive: true, force: true }),
  };
}
