/** A long computation that yields wherever the event loop may run. */
export type IncrementalTask<Result = void> = Generator<void, Result>;

/** Runs `task` to completion synchronously. */
export function runToCompletion<Result>(task: IncrementalTask<Result>): Result {
  let step = task.next();
  while (!step.done) step = task.next();
  return step.value;
}
