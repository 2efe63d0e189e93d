/** Recognises the SDK among the evaluator's values, by where a name was imported from. */
import type { CallArguments, ExternalCall, PassedArgument, Value } from '../../python/values';
import { FIELD, isFieldId } from '../fields';

const SDK_MODULE = /^mistralai\.(?:agents(?:\.agents)?|vibe_agents\.sdk\.(?:agents|authoring\.\w+))\.(.+)$/;
const sdkNameCache = new Map<string, string | undefined>();

/** `Subagent`, `Builtins.none` or `tool()`, however the SDK was imported; undefined for anything else. */
export function getSdkName(dottedName: string): string | undefined {
  if (!sdkNameCache.has(dottedName)) sdkNameCache.set(dottedName, SDK_MODULE.exec(dottedName)?.[1]);
  return sdkNameCache.get(dottedName);
}

const RECORD_CLASSES = new Set(['Agent', 'Subagent', 'Harness', 'Builtins', 'SubagentPolicy']);

/** What the evaluator may assume about the SDK. */
export const SDK_ASSUMPTIONS = {
  isPure: (name: string) => name === 'mistralai' || name.startsWith('mistralai.'),
  isRecord: (name: string) => RECORD_CLASSES.has(getSdkName(name) ?? ''),
  getImplicitAttribute(call: ExternalCall, name: string): Value | 'none' | 'list' | undefined {
    const constructorName = getSdkName(call.name);
    if (constructorName === 'Agent') return name === 'subagents' ? 'list' : undefined;
    if (constructorName === 'Subagent') return isFieldId(name) && !FIELD[name].rootOnly ? 'none' : undefined;
    if (name !== 'name' || (constructorName !== 'tool' && constructorName !== 'tool()')) return undefined;
    const [options, handler] = [constructorName === 'tool' ? call : call.receiver, call.positional[0]?.value];
    if (handler?.kind !== 'function' || options?.moreKeywords) return undefined;
    return getKeywordValue(options, 'name') ?? handler.attributes.get('__name__');
  },
};

/** Whether `value` is the still empty list that accessing `agent.subagents` creates. */
const isImplicitEmptyList = (value: Value) =>
  value.kind === 'list' && value.origin.kind === 'attribute' && value.items.length === 0 && !value.escaped;

const effectiveCallCache = new WeakMap<ExternalCall, ExternalCall>();

/**
 * The constructor call of `value` with its current keywords, after subclassing, `model_copy(update=...)` and
 * attribute assignments.
 */
export function getEffectiveCall(value: Value | undefined): ExternalCall | undefined {
  const call = value?.kind === 'instance' ? value.baseCall : value;
  if (call?.kind !== 'call') return undefined;
  const original =
    call.receiver && call.name.endsWith('().model_copy') ? getEffectiveCall(call.receiver) : undefined;
  if (!original && call.attributes.size === 0) return call;
  const cached = effectiveCallCache.get(call);
  if (cached) return cached;

  const keywords = new Map((original ?? call).keywords);
  let { moreKeywords } = original ?? call;
  const update = original && call.keywords.get('update')?.value;
  if (update) {
    const changes = getKeywordArguments(update);
    const unknown = update.kind === 'unknown' ? update : changes?.moreKeywords;
    if (unknown) keywords.clear();
    moreKeywords = unknown ?? moreKeywords;
    for (const [name, argument] of changes?.keywords ?? []) keywords.set(name, argument);
  }
  for (const [name, assigned] of call.attributes) {
    if (!isImplicitEmptyList(assigned))
      keywords.set(name, { value: assigned, node: assigned.origin, assigned: true });
  }
  const result = { ...call, name: (original ?? call).name, keywords, moreKeywords, attributes: new Map() };
  effectiveCallCache.set(call, result);
  return result;
}

/** The effective call of `value`, if it calls the SDK class or function `name`. */
export function matchSdkCall(value: Value | undefined, name: string): ExternalCall | undefined {
  const call = getEffectiveCall(value);
  return call && getSdkName(call.name) === name ? call : undefined;
}

/** The keywords of an SDK object, or the entries of a dict passed instead. */
export function getKeywordArguments(value: Value): CallArguments | undefined {
  if (value.kind !== 'dict') {
    const call = getEffectiveCall(value);
    return call && SDK_ASSUMPTIONS.isPure(call.name) && isClassName(call.name) ? call : undefined;
  }
  const keywords = new Map<string, PassedArgument>();
  for (const entry of value.entries.values())
    if (entry.key.kind === 'str') keywords.set(entry.key.value, entry);
  return { positional: [], keywords, moreKeywords: value.rest ?? value.escaped };
}

export function getUnqualifiedName(dottedName: string): string {
  return dottedName.slice(dottedName.lastIndexOf('.') + 1);
}

export function isClassName(dottedName: string): boolean {
  return /^[A-Z]\w*$/.test(getUnqualifiedName(dottedName));
}

/** A keyword's value, unless it is absent or None. */
export function getKeywordValue(call: CallArguments | undefined, keyword: string): Value | undefined {
  const value = call?.keywords.get(keyword)?.value;
  return value?.kind === 'none' ? undefined : value;
}
