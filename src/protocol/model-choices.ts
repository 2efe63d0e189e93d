import { DEFAULT_PRICES } from '../trace/cost';
import type { ResolvedTree } from '../tree/inherit';
import { getScalar } from '../tree/values';
import type { AccountChoiceViewModel } from './graph';

/**
 * Maps model names to descriptions: first the models that the tree uses, then `accountChoices`, or the
 * well-known models if that is empty.
 */
export function listModelChoices(
  { nodes }: ResolvedTree,
  accountChoices: readonly AccountChoiceViewModel[],
): Map<string, string | undefined> {
  const usedModels = nodes
    .map(({ fields }) => getScalar(fields.model.value))
    .filter((model) => typeof model === 'string');
  const initialModels =
    accountChoices.length > 0 ? usedModels : [...usedModels, ...Object.keys(DEFAULT_PRICES)];
  const models = new Map<string, string | undefined>(initialModels.map((model) => [model, undefined]));
  for (const { value, detail } of accountChoices) models.set(value, detail);
  return models;
}
