import type { FieldId } from '../fields';
import type { ResolvedNode } from '../inherit';
import type { TreeValue } from '../model';
import { getTreeSizeError } from '../read/nodes';
import { findUnknown } from '../values';
import type { RuleFinding } from './finding';
import { createFinding } from './report';

function findExceededLimit(value: TreeValue): string | undefined {
  const unknownParts = value.kind === 'list' ? value.items.map((item) => item.unknown) : [findUnknown(value)];
  return unknownParts.find((unknownPart) => unknownPart?.limit)?.reason;
}

/** Reports values that are unknown because of an analysis limit. Other unknown values are not problems. */
export function* checkLimits(agent: ResolvedNode): Iterable<RuleFinding> {
  const { declaredFields, unknown } = agent.node;
  const sizeError = agent.parent ? undefined : getTreeSizeError(agent.node);
  if (sizeError)
    yield createFinding('past-limit', agent, sizeError.span, sizeError.message, { severity: 'error' });
  for (const id of Object.keys(declaredFields) as FieldId[]) {
    const value = declaredFields[id]?.value;
    const reason = value && value.kind !== 'scalar' && findExceededLimit(value);
    if (reason)
      yield createFinding('past-limit', agent, [id], `${id} is not fully analysed or checked: ${reason}.`);
  }
  if (unknown?.value.limit) {
    yield createFinding(
      'past-limit',
      agent,
      unknown.span,
      `These keywords are not analysed or checked: ${unknown.value.reason}.`,
    );
  }
}
