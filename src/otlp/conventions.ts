/** Span attribute names: OpenTelemetry's GenAI conventions, the SDK's additions, and Agent Tree's. */
import * as z from 'zod';
import { jsonSchema, type StepKind, stepKindSchema, toolOriginSchema } from '../trace/events';

export const ATTRIBUTE = {
  operation: 'gen_ai.operation.name',
  provider: 'gen_ai.provider.name',
  conversation: 'gen_ai.conversation.id',
  agentName: 'gen_ai.agent.name',
  requestModel: 'gen_ai.request.model',
  responseModel: 'gen_ai.response.model',
  finishReasons: 'gen_ai.response.finish_reasons',
  firstChunk: 'gen_ai.response.time_to_first_chunk',
  inputTokens: 'gen_ai.usage.input_tokens',
  outputTokens: 'gen_ai.usage.output_tokens',
  cachedTokens: 'gen_ai.usage.cache_read.input_tokens',
  instructions: 'gen_ai.system_instructions',
  input: 'gen_ai.input.messages',
  output: 'gen_ai.output.messages',
  tools: 'gen_ai.tool.definitions',
  toolName: 'gen_ai.tool.name',
  toolType: 'gen_ai.tool.type',
  callId: 'gen_ai.tool.call.id',
  arguments: 'gen_ai.tool.call.arguments',
  result: 'gen_ai.tool.call.result',
  errorType: 'error.type',
  exceptionMessage: 'exception.message',
  stacktrace: 'exception.stacktrace',

  parentConversation: 'mistral.conversation.parent.id',
  connector: 'mistral.connector.id',
  hookPoint: 'mistral.hook.point',
  purpose: 'mistral.model.purpose',

  instance: 'agent_tree.instance',
  step: 'agent_tree.step',
  /** `open` or `cancelled`, for which OpenTelemetry has no status. */
  ending: 'agent_tree.ending',
  runStatus: 'agent_tree.run.status',
} as const;

/** The runtime's tool names for the step kinds that are not `tool`. */
export const RUNTIME_TOOLS: Partial<Record<StepKind, string>> = {
  program: 'run_typescript',
  spawn: 'agents.spawn',
  message: 'agents.send_message',
  wait: 'self.wait',
};

/** Instance and step data without a conventional attribute is exported as JSON in one attribute. */
export const exportedInstanceSchema = z.object({
  path: z.string(),
  node: z.string().nullable(),
  config: z.string().optional(),
  context: z.enum(['fresh', 'forked']).optional(),
  settings: z.record(z.string(), jsonSchema),
});
export type ExportedInstance = z.infer<typeof exportedInstanceSchema>;

export const exportedStepSchema = z.object({
  kind: stepKindSchema,
  name: z.string(),
  origin: toolOriginSchema.optional(),
  readOnly: z.boolean().optional(),
});
export type ExportedStep = z.infer<typeof exportedStepSchema>;
