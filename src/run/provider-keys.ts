/** A rehearsal or replay gets no real key of a model provider, so not even top-level code can spend with one. */
import { KEY_VARIABLE } from '../environment/environment';
import type { Environment } from '../environment/interpreter';

const DUMMY_KEY = 'unused';
const PROVIDERS =
  'MISTRAL|MISTRALAI|CODESTRAL|OPENAI|ANTHROPIC|CLAUDE|GEMINI|GENAI|VERTEX|VERTEXAI|BEDROCK|COHERE|GROQ|XAI|DEEPSEEK|OPENROUTER|TOGETHER|TOGETHERAI|FIREWORKS|PERPLEXITY|CEREBRAS|SAMBANOVA|DEEPINFRA|REPLICATE|VOYAGE|DASHSCOPE|MOONSHOT|OLLAMA|LITELLM|LLM';

/** The tap applies it too, so it must be valid in Python. */
export const PROVIDER_KEY_PATTERN = new RegExp(
  `(?:^|_)(?:${PROVIDERS})_(?:\\w+_)?(?:(?:API)?KEY|TOKEN)(?:_\\d+)?$|^(?:GOOGLE|AZURE|AZURE_AI|CO|NVIDIA)_API_KEY$|^AWS_BEARER_TOKEN_BEDROCK$`,
  'i',
);

/** A variable that is unset or empty stays so, because code may choose its provider by that. */
export function replaceProviderKeys(env: Environment): Environment {
  const variables = Object.keys(env).filter((name) => env[name] && PROVIDER_KEY_PATTERN.test(name));
  return { ...env, ...Object.fromEntries([...variables, KEY_VARIABLE].map((name) => [name, DUMMY_KEY])) };
}
