/** Checks models against the model list of the user's Mistral account. */
import * as z from 'zod';
import { groupBy } from '../../common/group-by';
import type { ResolvedNode, ResolvedTree } from '../inherit';
import type { RuleFinding } from './finding';
import {
  createFinding,
  createSetFix,
  getKnownItems,
  getResolvedScalar,
  quoteAgentName,
  quoteText,
} from './report';

export const accountModelSchema = z.object({
  id: z.string(),
  aliases: z.array(z.string()),
  contextTokens: z.number(),
  chats: z.boolean(),
  callsTools: z.boolean(),
  /** The deprecation date, such as 2027-03-31. */
  deprecation: z.string().optional(),
  replacement: z.string().optional(),
});
export type AccountModel = z.infer<typeof accountModelSchema>;

/** Indexes `models` by id and by alias. */
export function indexModelsByName(models: readonly AccountModel[]): Map<string, AccountModel> {
  return new Map([
    ...models.flatMap((model) => model.aliases.map((alias) => [alias, model] as const)),
    ...models.map((model) => [model.id, model] as const),
  ]);
}

const TOOL_CALL_FIELDS = ['tools', 'subagents', 'mcps', 'connectors', 'skills'] as const;

/** A `completion` config may use any server, whose models the account does not list. */
function isUsingAccount(agent: ResolvedNode): boolean {
  return (
    getResolvedScalar(agent, 'provider') === 'mistral' && getResolvedScalar(agent, 'completion') === null
  );
}

const findToolCallField = (agent: ResolvedNode) =>
  TOOL_CALL_FIELDS.find((id) => getKnownItems(agent, id).length > 0);

/** Reports each problem once, on the agent that declares the model. */
export function* checkAccountModels(
  tree: ResolvedTree,
  models: readonly AccountModel[] = [],
): Iterable<RuleFinding> {
  if (models.length === 0) return;
  const byName = indexModelsByName(models);
  for (const [definingPath, agents] of groupBy(
    tree.nodes.filter(isUsingAccount),
    ({ fields }) => fields.model.from,
  )) {
    const definingAgent = definingPath === null ? undefined : tree.byPath.get(definingPath);
    const name = definingAgent && getResolvedScalar(definingAgent, 'model');
    const span = definingAgent?.node.declaredFields.model?.span;
    if (!definingAgent || !span || typeof name !== 'string' || name.trim() === '') continue;
    const model = byName.get(name);
    if (!model) {
      const message = `The account of your stored API key has no model ${quoteText(name)}.`;
      yield createFinding('model-not-in-account', definingAgent, span, message, { field: 'model' });
      continue;
    }
    const { deprecation, replacement } = model;
    if (deprecation) {
      const advice = replacement ? ` Its replacement is ${quoteText(replacement)}.` : '';
      yield createFinding(
        'model-deprecated',
        definingAgent,
        span,
        `${quoteText(name)} is deprecated as of ${deprecation}.${advice}`,
        {
          field: 'model',
          fixes: replacement
            ? [
                createSetFix(
                  definingAgent.path,
                  'model',
                  replacement,
                  `Change model to ${quoteText(replacement)}`,
                ),
              ]
            : [],
        },
      );
    }
    const toolCallingAgent = model.callsTools ? undefined : agents.find(findToolCallField);
    if (toolCallingAgent) {
      const message = `${quoteText(name)} cannot call tools, so ${quoteAgentName(toolCallingAgent)} cannot use its ${findToolCallField(toolCallingAgent)}.`;
      yield createFinding('model-cannot-call-tools', definingAgent, span, message, { field: 'model' });
    }
  }
}
