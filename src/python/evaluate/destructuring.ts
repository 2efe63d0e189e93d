/** Destructures a value for a `match` pattern. Call these functions only inside `tryOperation`. */
import { isInstance } from '../library/reflection';
import type { Pattern } from '../syntax/ast';
import type { Value } from '../values';
import { readAttribute } from './attributes';
import { findExternalBase, findInClass } from './class-hierarchy';
import { encodeKey, findEntry, requireEntries, setEntry } from './dicts';
import { evaluateExpression } from './expressions';
import type { InterpreterState } from './interpreter-state';
import type { Scope } from './scope';
import { requireItemValues } from './sequences';
import { requireConcrete } from './try-operation';
import { makeDict, makeSequenceFromValues, UndecidableError } from './value-factories';

/** Each subpattern, with the value that must match it. */
export type SubpatternPairs = [Pattern, Value][];

/** Returns undefined if `subject` does not have the shape of `pattern`. */
export function destructureSubject(
  state: InterpreterState,
  pattern: Pattern,
  subject: Value,
  scope: Scope,
): SubpatternPairs | undefined {
  if (pattern.kind === 'class-pattern') return destructureInstance(state, pattern, subject, scope);
  const value = requireConcrete(state, subject);
  if (value.kind === 'instance' && findExternalBase(value.class)) throw new UndecidableError(value);
  if (pattern.kind === 'mapping-pattern') return destructureMapping(state, pattern, value, scope);
  if (pattern.kind !== 'sequence-pattern' || (value.kind === 'tuple' && value.isView))
    throw new UndecidableError();
  if (value.kind !== 'list' && value.kind !== 'tuple') return undefined;
  const values = requireItemValues(value.items);
  const starIndex = pattern.patterns.findIndex(({ kind }) => kind === 'star-pattern');
  const starredCount = values.length - pattern.patterns.length + 1;
  if (starIndex === -1 ? starredCount !== 1 : starredCount < 0) return undefined;
  if (starIndex !== -1)
    values.splice(
      starIndex,
      starredCount,
      makeSequenceFromValues(state, 'list', values.slice(starIndex, starIndex + starredCount), pattern),
    );
  return pairSubpatterns(pattern.patterns, values);
}

function destructureMapping(
  state: InterpreterState,
  pattern: Pattern & { kind: 'mapping-pattern' },
  dict: Value,
  scope: Scope,
) {
  if (dict.kind !== 'dict') return undefined;
  const keys = pattern.keys.map((key) => evaluateExpression(state, key, scope));
  const pairs = pairSubpatterns(
    pattern.patterns,
    keys.map((key) => findEntry(state, dict, key)?.value),
  );
  if (!pairs || !pattern.target) return pairs;
  const matchedKeys = new Set(keys.map((key) => encodeKey(state, key)));
  const rest = makeDict(state, pattern);
  for (const entry of requireEntries(dict))
    if (!matchedKeys.has(encodeKey(state, entry.key))) setEntry(state, rest, entry);
  pairs.push([{ ...pattern, kind: 'star-pattern' }, rest]);
  return pairs;
}

function destructureInstance(
  state: InterpreterState,
  pattern: Pattern & { kind: 'class-pattern' },
  subject: Value,
  scope: Scope,
) {
  const { patterns, keywords } = pattern;
  const type = evaluateExpression(state, pattern.type, scope);
  if (!isInstance(state, subject, type)) return undefined;
  const positionalCount = patterns.length - keywords.length;
  // In `str(text)`, the subpattern matches the subject itself.
  if (positionalCount > 0 && type.kind === 'external' && type.name.startsWith('builtins.'))
    return pairSubpatterns(patterns, [subject]);
  const fields = type.kind === 'class' && !findInClass(type, '__match_args__') ? type.fields : undefined;
  const names = [...(fields?.keys() ?? [])].slice(0, positionalCount);
  const skipsFields =
    positionalCount > 0 && type.kind === 'class' && /kw_only/i.test(state.getSourceText(type.origin));
  if (names.length < positionalCount || skipsFields) throw new UndecidableError();
  const values = [...names, ...keywords].map((name) => readAttribute(state, subject, name, pattern));
  // An attribute that is missing fails the match.
  if (values.some(({ kind }) => kind === 'unknown')) throw new UndecidableError();
  return pairSubpatterns(patterns, values);
}

function pairSubpatterns(
  patterns: readonly Pattern[],
  values: readonly (Value | undefined)[],
): SubpatternPairs | undefined {
  const pairs = patterns.flatMap(
    (pattern, index): SubpatternPairs => (values[index] ? [[pattern, values[index]]] : []),
  );
  return pairs.length === patterns.length ? pairs : undefined;
}
