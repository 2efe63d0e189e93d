import { setImmediate } from 'node:timers/promises';
import type { IncrementalTask } from '../../common/incremental-task';

const TIME_SLICE_MS = 3;

/** Runs `steps` to completion, yielding to the event loop every `TIME_SLICE_MS`. */
export async function runInTimeSlices<Result>(steps: IncrementalTask<Result>): Promise<Result> {
  let sliceStart = performance.now();
  for (;;) {
    const step = steps.next();
    if (performance.now() - sliceStart > TIME_SLICE_MS) {
      await setImmediate();
      sliceStart = performance.now();
    }
    if (step.done) return step.value;
  }
}
