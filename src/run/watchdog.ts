/** Notices a run that emits no events, and enforces its timeout. */

const STALL_THRESHOLD_MS = 10_000;
/** Importing the SDK alone can take longer than `STALL_THRESHOLD_MS` on a slow machine. */
const STARTUP_THRESHOLD_MS = 30_000;
/** A longer delay overflows `setTimeout`, which then fires at once. */
const MAX_DELAY_MS = 2 ** 31 - 1;

export interface WatchdogOptions {
  timeoutSeconds: number | undefined;
  /** What the run waits for. Undefined while it waits for the user, or for nothing that can be named. */
  formatPending(): string | undefined;
  /** Whether Python is still importing the program. */
  isStarting(): boolean;
  onChange(): void;
  onTimeout(message: string): void;
}

export class Watchdog {
  /** Says what the run waits for, after `STALL_THRESHOLD_MS` without progress. */
  stallMessage: string | undefined;
  private readonly stallTimer = setInterval(() => this.checkStall(), STALL_THRESHOLD_MS).unref();
  private readonly startedAt = Date.now();
  private readonly timeoutTimer: NodeJS.Timeout | undefined;

  constructor(private readonly options: WatchdogOptions) {
    const { timeoutSeconds } = options;
    if (timeoutSeconds === undefined) return;
    this.timeoutTimer = setTimeout(
      () => {
        const pending = options.formatPending();
        options.onTimeout(`Timed out after ${timeoutSeconds} s${pending ? `, waiting for ${pending}` : ''}.`);
      },
      Math.min(timeoutSeconds * 1000, MAX_DELAY_MS),
    ).unref();
  }

  recordProgress() {
    this.stallTimer.refresh();
    this.setStallMessage(undefined);
  }

  dispose() {
    clearInterval(this.stallTimer);
    clearTimeout(this.timeoutTimer);
    this.stallMessage = undefined;
  }

  private checkStall() {
    if (this.options.isStarting() && Date.now() - this.startedAt < STARTUP_THRESHOLD_MS) return;
    const pending = this.options.formatPending();
    this.setStallMessage(pending && `Still waiting for ${pending}.`);
  }

  private setStallMessage(message: string | undefined) {
    if (message === this.stallMessage) return;
    this.stallMessage = message;
    this.options.onChange();
  }
}
