/** Whether the replay of a saved run passes as a test. */
import type { RunEventOfType, RunFailure } from '../../trace/events';
import { acceptChanges } from './accept-changes';
import type { Recording } from './recording';
import { formatUnverified } from './result-verifier';

export const NO_AGENT_RECORDED_MESSAGE =
  'The recorded run started no agent, so it tests nothing. Record it again.';

/** Why a saved run fails as a test, given how its replay ended. Undefined when it passes. */
export function findCheckFailure(
  recording: Recording,
  end: RunEventOfType<'runEnd'>,
  hasStartedAgent: boolean,
) {
  return findOutcomeFailure(recording, end, hasStartedAgent) ?? findDependencyFailure(end);
}

/**
 * For a passed check: accepts the changes if the user requested real tools, and returns the message to
 * display.
 */
export async function concludeCheck(
  recording: Recording,
  end: RunEventOfType<'runEnd'>,
  acceptsChanges: boolean,
) {
  const unverified = end.verification?.unverified ?? [];
  const acceptance = acceptsChanges && (await acceptChanges(recording, end));
  return [
    ...(unverified.length > 0 ? [formatUnverified(unverified)] : []),
    ...(acceptance ? [acceptance] : []),
  ];
}

function findDependencyFailure({ verification }: RunEventOfType<'runEnd'>): RunFailure | undefined {
  const changes = verification?.changes ?? [];
  if (changes.length === 0) return undefined;
  const advice =
    'To accept equal results, use Replay with Real Tools (--real-tools). Otherwise record it again.';
  const message = [...changes.map(({ text }) => `${text}.`), advice].join('\n');
  return { kind: 'differs', message, source: changes[0]?.source };
}

function findOutcomeFailure(
  { end: recordedEnd, instances }: Recording,
  end: RunEventOfType<'runEnd'>,
  hasStartedAgent: boolean,
): RunFailure | undefined {
  if (instances.size === 0) return { kind: 'noAgent', message: NO_AGENT_RECORDED_MESSAGE };
  if (!hasStartedAgent) return end.failure ?? { kind: 'noAgent', message: 'The program started no agent.' };
  if (end.status === 'completed' && (recordedEnd?.status !== 'failed' || end.stoppedByGuard))
    return undefined;
  // If the recorded run failed, the check passes when the replay fails with the same message.
  if (end.failure && end.failure.kind !== 'differs' && end.failure.message === recordedEnd?.failure?.message)
    return undefined;
  const message =
    end.status === 'completed'
      ? 'The recorded run failed, and this one does not.'
      : 'The replay was stopped.';
  return end.failure ?? { kind: 'differs', message };
}
