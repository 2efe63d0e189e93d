/**
 * Models `vars(x)` and `x.__dict__`: a dict that is synchronized with an object's attributes in both
 * directions.
 */
import { isOutsideInstanceDict } from '../library/records';
import type { SyntaxNode } from '../syntax/ast';
import type { DictValue, DictValueEntry, ExternalCall, InstanceValue, Unknown } from '../values';
import { markEscaped } from './escape';
import type { InterpreterState } from './interpreter-state';
import { makeDict, makeString } from './value-factories';

export function getInstanceDict(
  state: InterpreterState,
  owner: InstanceValue | ExternalCall,
  location: SyntaxNode,
): DictValue {
  const dict = state.heap.instanceDicts.get(owner)?.dict ?? makeDict(state, location);
  if (!state.dictOwners.has(dict)) {
    const syncAttribute = (name: string) => {
      const value = owner.attributes.get(name);
      const optional = (owner.kind === 'instance' && isOutsideInstanceDict(owner.class, name)) || undefined;
      if (value)
        dict.entries.set(`s${name}`, {
          key: makeString(name, location),
          value: optional ? state.deriveUnknown(location, value) : value,
          node: location,
          optional,
        });
      else dict.entries.delete(`s${name}`);
    };
    state.dictOwners.set(dict, owner);
    state.heap.instanceDicts.set(owner, { dict, syncAttribute });
    for (const name of owner.attributes.keys()) syncAttribute(name);
  }
  // A library base class may have attributes that the evaluator does not know.
  const opaqueSource = owner.kind === 'call' ? owner : (owner.escaped ?? owner.baseCall);
  dict.rest ??= opaqueSource && state.deriveUnknown(location, opaqueSource);
  return dict;
}

/** Returns false if `dict` is not a `__dict__`. */
export function setAttributeViaDict(
  state: InterpreterState,
  dict: DictValue,
  { key, value, node, optional }: DictValueEntry,
): boolean {
  const owner = state.dictOwners.get(dict);
  if (!owner) return false;
  if (key.kind === 'str' && !optional) state.heap.setAttribute(owner, key.value, value);
  else
    invalidateAttributesViaDict(
      state,
      dict,
      state.deriveUnknown(node, optional ? value : key, { aliases: [value] }),
    );
  return true;
}

/** Call when any attribute may have been set or deleted. Returns false if `dict` is not a `__dict__`. */
export function invalidateAttributesViaDict(
  state: InterpreterState,
  dict: DictValue,
  unknownCause: Unknown,
): boolean {
  const owner = state.dictOwners.get(dict);
  if (!owner) return false;
  const names = [...owner.attributes.keys(), ...(owner.kind === 'call' ? owner.keywords.keys() : [])];
  const attributeValues = [...owner.attributes.values()];
  dict.rest = dict.escaped = unknownCause;
  if (owner.kind === 'instance') owner.escaped = unknownCause;
  for (const name of names)
    state.heap.setAttribute(owner, name, { ...unknownCause, fallback: undefined, branches: undefined });
  markEscaped(state, attributeValues, unknownCause);
  return true;
}
