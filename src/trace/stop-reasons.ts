/** Why a turn ended before the agent gave a final answer. */
import type { RunEventOfType } from './events';

/** Run files use camel case for this reason, and the runtime's own name for every other. */
export const ITERATION_LIMIT = 'iterationLimit';
const RUNTIME_ITERATION_LIMIT = 'iteration_limit';
/** The agent's author configured these outcomes, so the turn counts as completed. */
const CONFIGURED_REASONS = new Set([ITERATION_LIMIT, 'skipped']);
/** Other frameworks copy a model's finish reason to the agent's span. These values mean normal completion. */
export const NORMAL_FINISH_REASONS = new Set([
  'stop',
  'end_turn',
  'stop_sequence',
  'completed',
  'tool_call',
  'tool_calls',
  'tool_use',
]);
const EXPLANATIONS = new Map([
  ['skipped', 'a hook skipped the turn'],
  ['rejected', 'a hook rejected the answer'],
  ['output_limit', 'the model reached its output token limit'],
  ['repeated_tool_failure', 'the same tool call failed repeatedly'],
]);

export const toRuntimeStopReason = (reason: string | undefined) =>
  reason === ITERATION_LIMIT ? RUNTIME_ITERATION_LIMIT : reason;

/** Such as `output_limit (the model reached its output token limit)`. An unknown reason is only named. */
export function formatStopReason(reason: string) {
  const explanation = EXPLANATIONS.get(reason);
  return explanation ? `${reason} (${explanation})` : reason;
}

/** Takes `stopReason` as the runtime names it. Any reason outside `CONFIGURED_REASONS` fails the turn. */
export function applyStopReason(end: RunEventOfType<'instanceEnd'>): RunEventOfType<'instanceEnd'> {
  const stopReason = end.stopReason === RUNTIME_ITERATION_LIMIT ? ITERATION_LIMIT : end.stopReason;
  if (stopReason === undefined) return end;
  if (end.status !== 'completed' || CONFIGURED_REASONS.has(stopReason)) return { ...end, stopReason };
  const error = { code: stopReason, message: `stop reason ${formatStopReason(stopReason)}` };
  return { ...end, status: 'failed', error };
}
