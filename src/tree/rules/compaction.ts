/** The range of `auto_compact_threshold`, which depends on the release and on the model's context window. */
import type { ResolvedNode } from '../inherit';
import { getScalar } from '../values';
import type { RuleFinding } from './finding';
import { createFinding, createRemovalFix } from './report';
import type { SdkTarget } from './sdk-target';

const FIELD_ID = 'auto_compact_threshold';
const formatCount = (tokenCount: number) => tokenCount.toLocaleString('en');

/** The runtime's bounds for a model with `contextWindow` tokens. */
function getThresholdBounds(contextWindow: number, lowerLimit: number) {
  return {
    min: Math.max(lowerLimit, Math.min(50_000, Math.floor(contextWindow / 2))),
    max: contextWindow - Math.min(24_000, Math.ceil(contextWindow / 4)),
  };
}

export function* checkCompaction(agent: ResolvedNode, target: SdkTarget): Iterable<RuleFinding> {
  const value = getScalar(agent.node.declaredFields[FIELD_ID]?.value);
  if (typeof value !== 'number' && typeof value !== 'boolean') return;
  const threshold = Number(value);
  const { canDisableCompaction, minCompactionThreshold } = target.getRelease();
  if (threshold === 0 && canDisableCompaction) return;
  const createRangeFinding = (message: string) =>
    createFinding('invalid-value', agent, [FIELD_ID], `${FIELD_ID} must be ${message}`, {
      fixes: [createRemovalFix(agent, FIELD_ID)],
    });
  if (threshold < minCompactionThreshold) {
    const advice = threshold === 0 ? ' Compaction cannot be disabled.' : '';
    const minimum = `${canDisableCompaction ? '0 or ' : ''}at least ${formatCount(minCompactionThreshold)}`;
    yield createRangeFinding(`${minimum}, not ${threshold}.${advice}`);
    return;
  }
  const completion = agent.fields.completion.value;
  const contextWindow = completion.kind === 'object' && getScalar(completion.fields.context_window);
  if (typeof contextWindow !== 'number') return;
  const { min, max } = getThresholdBounds(contextWindow, minCompactionThreshold);
  if (min > max || (threshold >= min && threshold <= max)) return;
  yield createRangeFinding(
    `from ${formatCount(min)} to ${formatCount(max)} for context_window=${contextWindow}, not ${threshold}.`,
  );
}
