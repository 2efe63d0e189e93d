/**
 * Arbitraries that apply small mutations to real data, which covers more of a parser than random input does.
 */
import fc from 'fast-check';

type PropertyRef = [owner: Record<string, unknown>, key: string];

function listProperties(value: unknown): PropertyRef[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => [
    [value, key] as PropertyRef,
    ...listProperties(item),
  ]);
}

const EDGE_VALUES = [undefined, null, '', '__proto__', 'constructor', '/', 0, -1, 0.5, 1e308, true, [], {}];

/**
 * Generates copies of `original` in which up to `maxMutations` values are deleted, set to an edge value, or
 * copied from another property with the same key.
 */
export function arbitraryMutation<Value>(original: Value, maxMutations = 6): fc.Arbitrary<Value> {
  const arbitraryIndex = fc.noBias(fc.nat());
  const edit = fc.tuple(arbitraryIndex, fc.oneof(arbitraryIndex, fc.tuple(fc.constantFrom(...EDGE_VALUES))));
  const applyMutations = (edits: [number, number | [unknown]][]) => {
    const copy = JSON.parse(JSON.stringify(original));
    const properties = listProperties(copy);
    for (const [propertyIndex, replacement] of edits) {
      const [owner, key] = properties[propertyIndex % properties.length]!;
      const sameKeyValues = properties.filter(([, other]) => other === key).map(([other]) => other[key]);
      owner[key] = structuredClone(
        Array.isArray(replacement) ? replacement[0] : sameKeyValues[replacement % sameKeyValues.length],
      );
    }
    return JSON.parse(JSON.stringify(copy));
  };
  return fc.array(edit, { minLength: 1, maxLength: maxMutations }).map(applyMutations);
}
