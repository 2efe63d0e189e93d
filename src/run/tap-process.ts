import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { stringifyJson } from '../common/exact-json';
import type { RunRequest } from './api';
import type { TapCommand } from './protocol';
import { SupervisedProcess } from './supervised-process';
import { createTapAddress } from './tap-address';

/** A program's children may keep its pipes open for ever, so they are read only this long after its end. */
const DRAIN_TIMEOUT_MS = 500;

export interface ProcessExit {
  code: number | null;
  signal: string | null;
  /** Why the process could not be started. */
  error?: Error;
}

export interface TapListener {
  onLine(line: string): void;
  onOutput(stream: 'stdout' | 'stderr', text: string): void;
}

export type TapOptions = Pick<
  RunRequest,
  'python' | 'env' | 'projectRoot' | 'distDirectory' | 'inheritStdin'
> & {
  /** Import the SDK, and wait to be offered a run. */
  isWarm?: boolean;
};

export type Tap = Pick<TapProcess, 'exited' | 'send' | 'stop'>;

/** The user's Python with the tap in it, and the private channel to the tap. */
export class TapProcess {
  /** Settles after the last line and the last output. */
  readonly exited: Promise<ProcessExit>;
  private readonly endpoint = createTapAddress();
  private readonly server = createServer((socket) => this.acceptConnection(socket));
  private process: SupervisedProcess | undefined;
  /** The tap connects twice: the first socket carries reports, the second commands. */
  private readonly sockets: Socket[] = [];
  private pendingCommands = '';
  private stopTimer: NodeJS.Timeout | undefined;

  constructor(
    options: TapOptions,
    private readonly listener: TapListener,
  ) {
    this.exited = this.spawnProcess(options)
      // `spawn` throws some failures, such as a batch file on Windows, and reports the others.
      .catch((error: Error): ProcessExit => ({ code: null, signal: null, error }))
      .then((exit) => this.cleanUp(exit));
  }

  send(command: TapCommand) {
    const line = `${stringifyJson(command)}\n`;
    if (this.sockets[1]) this.sockets[1].write(line);
    else this.pendingCommands += line;
  }

  /** Asks the tap to end the process tree, and kills it after `timeoutMs`. */
  stop(timeoutMs: number) {
    const child = this.process?.child;
    if (!child || child.exitCode !== null || child.signalCode !== null) return;
    this.send({ type: 'stop' });
    this.stopTimer ??= setTimeout(() => this.process?.kill(), this.sockets[1] ? timeoutMs : 0);
  }

  private spawnProcess({ python, env, projectRoot, distDirectory, inheritStdin, isWarm }: TapOptions) {
    const { address } = this.endpoint;
    return new Promise<ProcessExit>((resolve, reject) => {
      this.server.on('error', reject).listen(address);
      this.process = new SupervisedProcess(
        python,
        [join(distDirectory, 'tap'), address, ...(isWarm ? ['spare'] : [])],
        {
          distDirectory,
          cwd: projectRoot,
          env: { ...env, PYTHONUNBUFFERED: '1', PYTHONIOENCODING: 'utf-8:backslashreplace' },
          stdio: [inheritStdin ? 'inherit' : 'ignore', 'pipe', 'pipe'],
        },
      );
      const { child } = this.process;
      child.on('error', reject).on('exit', (code, signal) => resolve({ code, signal }));
      for (const stream of ['stdout', 'stderr'] as const) {
        child[stream]?.setEncoding('utf8').on('data', (text: string) => this.listener.onOutput(stream, text));
      }
    });
  }

  private acceptConnection(socket: Socket) {
    // A broken connection means that the process is ending, which its exit reports.
    socket.on('error', () => {});
    if (this.sockets.push(socket) === 1) {
      createInterface({ input: socket })
        .on('line', (line) => this.listener.onLine(line))
        .on('error', () => {});
      return;
    }
    socket.write(this.pendingCommands);
    this.closeServer();
  }

  private closeServer() {
    this.server.close();
    this.endpoint.release();
  }

  private async cleanUp(exit: ProcessExit) {
    clearTimeout(this.stopTimer);
    const child = this.process?.child;
    const streams = [child?.stdout, child?.stderr, this.sockets[0]].filter((stream) => !!stream);
    const drained = streams.map((stream: Readable) => finished(stream, { writable: false }));
    await Promise.race([Promise.allSettled(drained), delay(DRAIN_TIMEOUT_MS, undefined, { ref: false })]);
    for (const stream of [...streams, ...this.sockets]) stream.destroy();
    this.closeServer();
    return exit;
  }
}
