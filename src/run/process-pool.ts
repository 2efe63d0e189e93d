/** A pool of Python processes that have already imported the SDK, to reduce a run's startup time. */
import { toNativePath } from '../project/paths';
import { parseTapLine, type TapCommand } from './protocol';
import { type ProcessExit, type Tap, type TapListener, type TapOptions, TapProcess } from './tap-process';

const IDLE_TIMEOUT_MS = 10 * 60_000;
/** One for rehearsals and one for live runs, whose environments differ. Each takes about 170 MB. */
const MAX_WARM_PROCESSES = 2;

const getPoolKey = ({ python, env, projectRoot, distDirectory }: TapOptions) =>
  JSON.stringify([python, Object.entries(env).sort(), projectRoot, distDirectory]);

class WarmProcess {
  readonly process: TapProcess;
  private readonly bufferedOutput: Parameters<TapListener['onOutput']>[] = [];
  private readonly bufferedLines: string[] = [];
  private readonly idleTimer = setTimeout(() => this.dispose(), IDLE_TIMEOUT_MS).unref();
  private listener: TapListener = {
    onLine() {},
    onOutput: (...output) => void this.bufferedOutput.push(output),
  };

  constructor(options: TapOptions) {
    const relay: TapListener = {
      onLine: (line) => this.listener.onLine(line),
      onOutput: (stream, text) => this.listener.onOutput(stream, text),
    };
    this.process = new TapProcess({ ...options, isWarm: true }, relay);
  }

  /**
   * A process that is still importing replies when it is done, which is still sooner than a new process would
   * start.
   */
  offerRun(file: string, root: string) {
    const reply = new Promise<{ fits: boolean; stale: boolean }>((resolve) => {
      this.listener.onLine = (line) => {
        const report = parseTapLine(line);
        if (report.type !== 'fit') return;
        resolve(report);
        // A compatible process continues immediately, and its next line belongs to the run.
        if (report.fits) this.listener.onLine = (next) => void this.bufferedLines.push(next);
      };
    });
    this.process.send({ type: 'offer', file: toNativePath(file), root: toNativePath(root) });
    return Promise.race([reply, this.process.exited.then(() => ({ fits: false, stale: true }))]);
  }

  transferTo(listener: TapListener) {
    clearTimeout(this.idleTimer);
    this.listener = listener;
    for (const output of this.bufferedOutput) listener.onOutput(...output);
    for (const line of this.bufferedLines) listener.onLine(line);
    return this.process;
  }

  dispose() {
    clearTimeout(this.idleTimer);
    this.process.stop(0);
  }
}

/** A tap whose process is not selected yet. Commands are queued until it is. */
class PendingTap implements Tap {
  readonly exited: Promise<ProcessExit>;

  constructor(
    private readonly selectedProcess: Promise<TapProcess>,
    private readonly cancelOffer: () => void,
  ) {
    this.exited = selectedProcess.then((process) => process.exited);
  }

  send(command: TapCommand) {
    void this.selectedProcess.then((process) => process.send(command));
  }

  stop(timeoutMs: number) {
    this.cancelOffer();
    void this.selectedProcess.then((process) => process.stop(timeoutMs));
  }
}

/** Each warm process executes one run, and only one that would behave the same in a new process. */
export class ProcessPool {
  private readonly warmProcesses = new Map<string, WarmProcess>();
  private isDisposed = false;

  /** Starts a warm process for the next run with the same `options`. */
  prepare(options: TapOptions) {
    const key = getPoolKey(options);
    if (!this.isDisposed && !this.warmProcesses.has(key)) this.addProcess(key, new WarmProcess(options));
  }

  start(options: TapOptions, file: string, listener: TapListener): Tap {
    const key = getPoolKey(options);
    const warmProcess = this.warmProcesses.get(key);
    if (!warmProcess) return new TapProcess(options, listener);
    this.warmProcesses.delete(key);
    let isOfferPending = true;
    const selectedProcess = warmProcess.offerRun(file, options.projectRoot).then(({ fits, stale }) => {
      isOfferPending = false;
      if (fits) return warmProcess.transferTo(listener);
      if (stale || this.isDisposed || this.warmProcesses.has(key)) warmProcess.dispose();
      else this.addProcess(key, warmProcess);
      return new TapProcess(options, listener);
    });
    return new PendingTap(selectedProcess, () => isOfferPending && warmProcess.dispose());
  }

  dispose() {
    this.isDisposed = true;
    void this.release();
  }

  /**
   * Terminates the idle processes. On Windows, a package cannot be replaced while a process has it loaded.
   */
  async release() {
    const idleProcesses = [...this.warmProcesses.values()];
    this.warmProcesses.clear();
    for (const warmProcess of idleProcesses) warmProcess.dispose();
    await Promise.all(idleProcesses.map(({ process }) => process.exited));
  }

  private addProcess(key: string, warmProcess: WarmProcess) {
    this.warmProcesses.set(key, warmProcess);
    void warmProcess.process.exited.then(
      () => this.warmProcesses.get(key) === warmProcess && this.warmProcesses.delete(key),
    );
    for (const [oldKey, oldProcess] of [...this.warmProcesses].slice(0, -MAX_WARM_PROCESSES)) {
      this.warmProcesses.delete(oldKey);
      oldProcess.dispose();
    }
  }
}
