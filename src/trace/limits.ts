/** Size limits of a run, enforced when a run file is written and when it is read. */
export const RUN_LIMITS = {
  eventBytes: 64 * 2 ** 20,
  eventDepth: 500,
  fileBytes: 2 * 2 ** 30,
  steps: 500_000,
  events: 5_000_000,
  stepDepth: 500,
};

export const RUN_LIMIT_MESSAGES: Record<keyof typeof RUN_LIMITS, string> = {
  eventBytes: `A value is larger than ${RUN_LIMITS.eventBytes / 2 ** 20} MB.`,
  eventDepth: `A value is nested more than ${RUN_LIMITS.eventDepth} deep.`,
  fileBytes: `The run is larger than ${RUN_LIMITS.fileBytes / 2 ** 30} GB.`,
  steps: `The run has more than ${RUN_LIMITS.steps / 1000},000 steps.`,
  events: `The run has more than ${RUN_LIMITS.events / 1e6} million events.`,
  stepDepth: `The run's agents and steps are nested more than ${RUN_LIMITS.stepDepth} deep.`,
};

export class RunLimitError extends Error {}

export function checkLimit(limit: keyof typeof RUN_LIMITS, amount: number) {
  if (amount > RUN_LIMITS[limit]) throw new RunLimitError(RUN_LIMIT_MESSAGES[limit]);
}

/** Returns the nesting depth of arrays and objects in `value`. Stops counting above `maxDepth`. */
export function getNestingDepth(value: unknown, maxDepth: number): number {
  if (typeof value !== 'object' || value === null) return 0;
  let childDepth = 0;
  for (const item of maxDepth > 0 ? Object.values(value) : [])
    childDepth = Math.max(childDepth, getNestingDepth(item, maxDepth - 1));
  return childDepth + 1;
}

/** Each nesting level takes two characters of JSON, so a short event is not traversed. */
export function checkEventDepth(event: unknown, jsonLength: number) {
  if (jsonLength > 2 * RUN_LIMITS.eventDepth)
    checkLimit('eventDepth', getNestingDepth(event, RUN_LIMITS.eventDepth));
}
