import type { ExternalCall, Value } from '../../python/values';
import { getEffectiveCall, getSdkName } from '../read/sdk-calls';

/** All values reachable from the arguments of `declaration`, except the arguments of its subagents. */
export function collectArgumentValues(declaration: ExternalCall): Set<Value> {
  const values = new Set<Value>([declaration]);
  for (const part of values) {
    const call = getEffectiveCall(part);
    const isChild = part !== declaration && getSdkName(call?.name ?? '') === 'Subagent';
    const callArguments = call && !isChild ? [...call.positional, ...call.keywords.values()] : [];
    const children =
      'items' in part ? part.items : part.kind === 'dict' ? part.entries.values() : callArguments;
    for (const { value } of children) values.add(value);
    for (const extraValue of isChild ? [] : [call?.moreKeywords, call?.receiver])
      if (extraValue) values.add(extraValue);
  }
  return values;
}
