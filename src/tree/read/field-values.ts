import type { ExternalCall, Value } from '../../python/values';
import type { FieldDefinition } from '../fields';
import type { Scalar, TreeValue } from '../model';
import { createScalar } from '../values';
import type { ExtractionContext } from './extraction-context';
import { readList, toScalar } from './items';
import {
  getEffectiveCall,
  getKeywordArguments,
  getSdkName,
  getUnqualifiedName,
  isClassName,
  matchSdkCall,
} from './sdk-calls';

export function readFieldValue(
  context: ExtractionContext,
  value: Value,
  field: FieldDefinition,
  isRoot: boolean,
): TreeValue {
  if (value.kind === 'none') return createScalar(null);
  if (field.type.kind === 'list') return readList(context, value, field.type.of);
  if (field.id === 'completion') return readCompletion(context, value);
  if (field.type.kind === 'object') return readObject(context, value, 0);
  // Passing a config enables the built-in.
  if (field.type.kind === 'switch' && matchSdkCall(value, 'ProgrammaticToolCallingConfig'))
    return createScalar(true);
  if (value.kind === 'external' && /^mistralai\..*\.LLMProvider\.\w+$/.test(value.name)) {
    return createScalar(getUnqualifiedName(value.name).toLowerCase());
  }
  // Pydantic coerces an `IntEnum` member to the string of its number.
  if (
    isRoot &&
    value.kind === 'int' &&
    value.isEnumMember &&
    /^(model|description|instructions)$/.test(field.id)
  )
    return createScalar(String(value.value));
  const primitive = toScalar(value);
  if (primitive === undefined) return context.toUnknown(value);
  if (!primitive && !isRoot && field.id === 'provider')
    return context.createUnknown(value, 'the SDK chooses the provider when it is given an empty one');
  return createScalar(coerceScalar(primitive, field, isRoot));
}

/**
 * Applies Pydantic's coercion ("0.5" to a number, 0 to False) to the fields that the SDK validates with it.
 */
function coerceScalar(value: Scalar, { id, type }: FieldDefinition, isRoot: boolean): Scalar {
  if (type.kind === 'switch') return coerceBoolean(value) ?? value;
  const isCoercible =
    type.kind === 'number' &&
    (id === 'temperature' || id.startsWith('subagent_policy.') || (isRoot && id !== 'max_iterations'));
  return (isCoercible && typeof value === 'string' ? parseNumericString(value) : undefined) ?? value;
}

export function coerceBoolean(value: Scalar): boolean | undefined {
  if (/^(0|off|f|false|n|no)$/i.test(String(value))) return false;
  return /^(1|on|t|true|y|yes)$/i.test(String(value)) || undefined;
}

export function parseNumericString(text: string): number | undefined {
  return /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i.test(text) ? Number(text) : undefined;
}

const MAX_OBJECT_DEPTH = 4;

/** A call such as `Network.all()`, which its keywords describe completely. */
function getPolicyFactoryCall(value: Value): ExternalCall | undefined {
  const isFactory =
    value.kind === 'call' && /^(Network|EgressPolicy)\.\w+$/.test(getSdkName(value.name) ?? '');
  return isFactory && value.positional.length === 0 ? value : undefined;
}

function readObject(context: ExtractionContext, value: Value, depth: number): TreeValue {
  const primitive = toScalar(value);
  if (primitive !== undefined) return createScalar(primitive);
  if (value.kind === 'path') return createScalar(value.value);
  if (value.kind === 'class') return { kind: 'object', type: value.name, fields: {} };
  if (value.kind === 'external' && isClassName(value.name)) {
    return { kind: 'object', type: getUnqualifiedName(value.name), fields: {} };
  }
  if ('items' in value && !value.escaped) {
    const items = value.items.map(({ value: item }) =>
      item.kind === 'unknown'
        ? { name: item.expression, unknown: context.toUnknown(item) }
        : {
            name:
              item.kind === 'str'
                ? JSON.stringify(item.value)
                : context.evaluation.getSourceText(item.origin),
          },
    );
    return { kind: 'list', items };
  }
  const keywords = getKeywordArguments(value) ?? getPolicyFactoryCall(value);
  if (!keywords && value.kind !== 'instance') return context.toUnknown(value);
  if (depth > MAX_OBJECT_DEPTH) return context.createUnknown(value, 'it is nested too deeply to show');

  const name = getEffectiveCall(value)?.name ?? 'dict';
  const type = value.kind === 'instance' ? value.class.name : (getSdkName(name) ?? getUnqualifiedName(name));
  const fields = Object.fromEntries(
    [...(keywords?.keywords ?? [])].map(([key, argument]) => [
      key,
      readObject(context, argument.value, depth + 1),
    ]),
  );
  return {
    kind: 'object',
    type,
    fields,
    ...(keywords?.moreKeywords && { rest: context.toUnknown(keywords.moreKeywords) }),
  };
}

const DEFAULT_MODELS: Record<string, string> = {
  mistral: 'mistral-small-latest',
  openai: 'gpt-4.1',
  anthropic: 'claude-sonnet-4-5',
};

/** Adds what a built-in configuration implies: its provider, under `type`, and its default model. */
function readCompletion(context: ExtractionContext, value: Value): TreeValue {
  const config = readObject(context, value, 0);
  if (config.kind !== 'object') return config;
  const provider = /^(Mistral|OpenAI|Anthropic)CompletionConfig$/.exec(config.type)?.[1]?.toLowerCase();
  if (!provider || value.kind === 'instance') {
    return { ...config, rest: context.createUnknown(value, 'a custom provider has defaults of its own') };
  }
  const fields: Record<string, TreeValue> = { ...config.fields, type: createScalar(provider) };
  if (!config.rest) fields.model ??= createScalar(DEFAULT_MODELS[provider] ?? null);
  return { ...config, fields };
}
