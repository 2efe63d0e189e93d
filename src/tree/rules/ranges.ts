/** Values outside what the field table allows. */
import { FIELD, type FieldId, type FieldType } from '../fields';
import type { ResolvedNode } from '../inherit';
import { getScalar } from '../values';
import type { RuleFinding } from './finding';
import { createFinding, createRemovalFix, createSetFix, quoteText } from './report';
import type { RuleId } from './table';
import { findTypoCorrection } from './typo-correction';

const FIELD_RULE_IDS: Partial<Record<FieldId, RuleId>> = {
  temperature: 'temperature-out-of-range',
  max_iterations: 'max-iterations-not-positive',
  sandbox_access: 'invalid-sandbox-access',
};

/** Describes the allowed range if `value` is outside it. */
function findViolatedRange(
  { min = -Infinity, above, max }: Extract<FieldType, { kind: 'number' }>,
  value: number,
): string | undefined {
  if (above !== undefined) return value > above ? undefined : `more than ${above}`;
  if (max !== undefined) return value >= min && value <= max ? undefined : `from ${min} to ${max}`;
  if (value >= min) return undefined;
  return `at least ${min.toLocaleString('en')}`;
}

export function* checkRanges(agent: ResolvedNode): Iterable<RuleFinding> {
  const { declaredFields } = agent.node;
  for (const id of Object.keys(declaredFields) as FieldId[]) {
    const { type } = FIELD[id];
    const value = getScalar(declaredFields[id]?.value);
    // Its range depends on the release and the model: see compaction.ts.
    if (id === 'auto_compact_threshold') continue;
    if (type.kind === 'number' && (typeof value === 'number' || typeof value === 'boolean'))
      yield* checkNumber(agent, id, Number(value), id);
    if (type.kind === 'choice' && typeof value === 'string' && !type.choices.includes(value)) {
      yield createInvalidChoiceFinding(agent, id, value, type.choices);
    }
  }
  const config = declaredFields.completion?.value;
  // Only the SDK's own configs, which have a known `type`, are certain to validate the temperature.
  const temperature = config?.kind === 'object' && config.fields.type && getScalar(config.fields.temperature);
  if (typeof temperature === 'number') yield* checkNumber(agent, 'temperature', temperature, 'completion');
}

function* checkNumber(
  agent: ResolvedNode,
  id: FieldId,
  value: number,
  reportedField: FieldId,
): Iterable<RuleFinding> {
  const { type } = FIELD[id];
  const expectedRange = type.kind === 'number' && findViolatedRange(type, value);
  if (!expectedRange) return;
  const fixes = id === 'max_iterations' ? [createRemovalFix(agent, id)] : undefined;
  yield createFinding(
    FIELD_RULE_IDS[id] ?? 'invalid-value',
    agent,
    [reportedField],
    `${id} must be ${expectedRange}, not ${value}.`,
    {
      fixes,
    },
  );
}

function createInvalidChoiceFinding(
  agent: ResolvedNode,
  id: FieldId,
  value: string,
  choices: readonly string[],
): RuleFinding {
  const suggestion = findTypoCorrection(value, choices);
  const fixes = suggestion
    ? [createSetFix(agent.path, id, suggestion, `Change to "${suggestion}"`)]
    : undefined;
  const choiceList = choices.join(', ');
  if (id === 'reasoning_effort' && agent.node.kind === 'subagent') {
    const message = `${quoteText(value)} is not a standard reasoning_effort, and the SDK does not validate it on a subagent. The standard values are ${choiceList}.`;
    return createFinding('unknown-reasoning-effort', agent, [id], message, { fixes });
  }
  const message = `${id} must be one of ${choiceList}, not ${quoteText(value)}.`;
  return createFinding(FIELD_RULE_IDS[id] ?? 'invalid-value', agent, [id], message, { fixes });
}
