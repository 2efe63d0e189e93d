/** Rules for conflicting model settings. */
import type { ResolvedNode } from '../inherit';
import { getDeclaredValue } from '../inherit-fields';
import { getScalar } from '../values';
import type { RuleFinding } from './finding';
import {
  createFinding,
  createRemovalFix,
  createSetFix,
  getInheritedLocation,
  getResolvedScalar,
  hasDeclaredValue,
  quoteAgentName,
  quoteText,
} from './report';
import type { SdkTarget } from './sdk-target';

export function* checkModelSettings(agent: ResolvedNode, target: SdkTarget): Iterable<RuleFinding> {
  const { node } = agent;
  const completion = getDeclaredValue(node, 'completion');
  if (completion?.kind === 'object') {
    yield* checkCompletion(agent, getScalar(completion.fields.model));
    const settings = (['temperature', 'reasoning_effort'] as const).filter((id) =>
      hasDeclaredValue(agent, id),
    );
    if (settings.length > 0 && !target.getRelease().acceptsSettingsWithCompletion) {
      for (const id of settings) {
        const message = `The pre-release SDK rejects ${id} with completion. Set it in the completion config.`;
        yield createFinding('setting-with-completion', agent, [id, 'completion'], message);
      }
      return;
    }
  }
  const mayHaveModel = getDeclaredValue(node, 'model') || node.unknown;
  if (node.kind === 'subagent' && hasDeclaredValue(agent, 'provider') && !mayHaveModel && !completion) {
    const message = `${quoteAgentName(agent)} sets provider, so it needs a model too: setting provider resets the inherited model settings.`;
    yield createFinding('provider-without-model', agent, ['provider'], message);
  }
  if (hasDeclaredValue(agent, 'temperature') && getResolvedScalar(agent, 'provider') === 'anthropic') {
    const message = `The anthropic provider, which ${quoteAgentName(agent)} ${hasDeclaredValue(agent, 'provider') || completion ? 'sets' : 'inherits'}, takes no temperature.`;
    yield createFinding('temperature-with-anthropic', agent, ['temperature', 'provider'], message, {
      fixes: [createRemovalFix(agent, 'temperature')],
      related: getInheritedLocation(agent, 'provider'),
    });
  }
}

function* checkCompletion(agent: ResolvedNode, configuredModel: unknown): Iterable<RuleFinding> {
  if (hasDeclaredValue(agent, 'provider')) {
    const message = 'Give provider or completion, not both: a completion config names its own provider.';
    yield createFinding('provider-with-completion', agent, ['provider', 'completion'], message, {
      fixes: [createRemovalFix(agent, 'provider')],
    });
  }
  const model = getScalar(getDeclaredValue(agent.node, 'model'));
  if (typeof model === 'string' && typeof configuredModel === 'string' && model !== configuredModel) {
    const message = `model is ${quoteText(model)}, but the completion config's is ${quoteText(configuredModel)}. They must match.`;
    yield createFinding('completion-model-mismatch', agent, ['model', 'completion'], message, {
      fixes: [
        createSetFix(agent.path, 'model', configuredModel, `Change model to ${quoteText(configuredModel)}`),
      ],
    });
  }
}
