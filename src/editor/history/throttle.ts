import { setTimeout as delay } from 'node:timers/promises';
import pLimit from 'p-limit';
import { logError } from '../log';

/**
 * Returns a function that schedules `callback`. Calls made before it starts are merged into one.
 * Unlike a timer-based throttle, `intervalMs` counts from the end of an asynchronous `callback`.
 */
export function throttleCallback(intervalMs: number, callback: () => unknown): () => void {
  const enqueue = pLimit(1);
  let isScheduled = false;
  return () => {
    if (isScheduled) return;
    isScheduled = true;
    void enqueue(async () => {
      isScheduled = false;
      await Promise.resolve().then(callback).catch(logError);
      await delay(intervalMs);
    });
  };
}
