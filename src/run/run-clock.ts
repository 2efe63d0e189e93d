/** Timestamps the events that the host emits, consistently with the tap's clock. Excludes paused time. */
export class RunClock {
  readonly startedAt = Date.now();
  private pausedAt: number | undefined;
  private totalPausedMs = 0;
  private latestEventTime = 0;

  get isPaused() {
    return this.pausedAt !== undefined;
  }

  getElapsedMs() {
    return Math.max(
      this.latestEventTime,
      (this.pausedAt ?? Date.now()) - this.totalPausedMs - this.startedAt,
    );
  }

  /** Keeps timestamps monotonic: later ones are at least `at`. */
  recordEventTime(at: number) {
    this.latestEventTime = Math.max(this.latestEventTime, at);
  }

  pause() {
    this.pausedAt = Date.now();
  }

  /** Returns the duration of the pause, in milliseconds. */
  resume() {
    const pausedMs = Date.now() - (this.pausedAt ?? Date.now());
    this.pausedAt = undefined;
    this.totalPausedMs += pausedMs;
    return pausedMs;
  }
}
