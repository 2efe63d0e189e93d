/** Interprets an OTLP span as an operation of a run. */

import type { Json } from '../common/exact-json';
import { stringifyJson } from '../common/exact-json';
import type {
  Message,
  MessagePart,
  RunError,
  RunEventOfType,
  StepKind,
  ToolDefinition,
  Usage,
} from '../trace/events';
import { isJsonObject } from '../trace/previews';
import {
  ATTRIBUTE,
  type ExportedInstance,
  type ExportedStep,
  exportedInstanceSchema,
  exportedStepSchema,
  RUNTIME_TOOLS,
} from './conventions';
import {
  joinMessageText,
  parseListAttribute,
  parseStructuredValue,
  readMessage,
  readTools,
  toJsonArray,
  toNonEmptyString,
} from './messages';
import type { Attributes, OtlpSpan } from './otlp-span';

export type RequestContent =
  { message: Message; tools?: undefined } | { tools: ToolDefinition[]; message?: undefined };
/** Returns the same object for the same `key`, since every request repeats the earlier messages. */
export type ContentInterner = (key: string, createContent: () => RequestContent) => RequestContent;

interface OperationBase {
  id: string;
  parent: string | undefined;
  start: number;
  end: number;
  conversation: string | undefined;
  parentConversation: string | undefined;
  agentName: string | undefined;
  error: RunError | undefined;
  ending: string | undefined;
  finishReason: string | undefined;
}

/** One turn of an agent. */
export interface AgentOperation extends OperationBase {
  type: 'agent';
  exported: ExportedInstance | undefined;
  runStatus: string | undefined;
  task: string | undefined;
  text: string | undefined;
}

export interface StepOperation extends OperationBase, ExportedStep {
  type: 'step';
  callId?: string;
  input?: Json;
  output?: Json;
  messages?: RequestContent[];
  tools?: RequestContent;
  purpose?: NonNullable<RunEventOfType<'stepStart'>['request']>['purpose'];
  answer?: MessagePart[];
  usage?: Usage;
  firstChunkMs?: number;
}

/** A span about something else, such as an HTTP request. It only links its children to its parent. */
interface OtherOperation extends Pick<OperationBase, 'id' | 'parent'> {
  type: 'other';
}

export type Operation = AgentOperation | StepOperation | OtherOperation;

const MODEL_OPERATIONS = new Set<Json | undefined>(['chat', 'text_completion', 'generate_content']);
const STEP_KIND_BY_TOOL = new Map(
  Object.entries(RUNTIME_TOOLS).map(([kind, name]) => [name, kind as StepKind]),
);

/** Studio returns every attribute as a string. */
function parseNonNegativeNumber(value: Json | undefined): number | undefined {
  const number = typeof value === 'string' && value !== '' ? Number(value) : value;
  return typeof number === 'number' && number >= 0 && number <= Number.MAX_SAFE_INTEGER ? number : undefined;
}

function readError({ failure, attributes }: OtlpSpan): RunError | undefined {
  const code = toNonEmptyString(attributes[ATTRIBUTE.errorType]);
  if (failure === undefined && code === undefined) return undefined;
  const message = failure || toNonEmptyString(attributes[ATTRIBUTE.exceptionMessage]) || code;
  return {
    message: message ?? 'No reason was recorded.',
    code,
    traceback: toNonEmptyString(attributes[ATTRIBUTE.stacktrace]),
  };
}

function readAnswer(attributes: Attributes): MessagePart[] | undefined {
  const last = parseListAttribute(attributes[ATTRIBUTE.output]).at(-1);
  return last === undefined ? undefined : readMessage(last, 'assistant').parts;
}

function describeModelCall(attributes: Attributes, intern: ContentInterner) {
  const instructions = parseListAttribute(attributes[ATTRIBUTE.instructions]);
  const system = instructions.length > 0 ? [{ role: 'system', parts: instructions }] : [];
  const tools = attributes[ATTRIBUTE.tools];
  const [input, output, cached] = [ATTRIBUTE.inputTokens, ATTRIBUTE.outputTokens, ATTRIBUTE.cachedTokens].map(
    (name) => parseNonNegativeNumber(attributes[name]),
  );
  const firstChunk = parseNonNegativeNumber(attributes[ATTRIBUTE.firstChunk]);
  return {
    kind: 'model',
    name:
      toNonEmptyString(attributes[ATTRIBUTE.requestModel]) ??
      toNonEmptyString(attributes[ATTRIBUTE.responseModel]) ??
      'model',
    messages: [...system, ...parseListAttribute(attributes[ATTRIBUTE.input])].map((raw) =>
      intern(stringifyJson(raw), () => ({ message: readMessage(raw, 'user') })),
    ),
    tools: tools
      ? intern(`tools ${toNonEmptyString(tools) ?? stringifyJson(tools)}`, () => ({
          tools: readTools(tools),
        }))
      : undefined,
    purpose: attributes[ATTRIBUTE.purpose] === 'compaction' ? 'compaction' : undefined,
    answer: readAnswer(attributes),
    usage:
      (input ?? output) === undefined
        ? undefined
        : { input: Math.round(input ?? 0), output: Math.round(output ?? 0), cached: Math.round(cached ?? 0) },
    firstChunkMs: firstChunk && firstChunk * 1000,
  } as const;
}

/** Classifies a tool call as a local run would. */
function classifyTool(tool: string, attributes: Attributes, input: Json | undefined): ExportedStep {
  const kind = STEP_KIND_BY_TOOL.get(tool);
  if (kind) {
    const target = isJsonObject(input)
      ? toNonEmptyString(kind === 'spawn' ? input.name : input.agent_path)
      : undefined;
    const targetsAgent = kind === 'spawn' || kind === 'message';
    return { kind, name: target ?? (targetsAgent ? 'an agent' : tool.replace(/^self\./, '')) };
  }
  if (/^(file_system|process)\./.test(tool)) return { kind: 'tool', name: tool, origin: 'sandbox' };
  if (tool.startsWith('client.'))
    return { kind: 'tool', name: tool.slice('client.'.length), origin: 'python' };
  if (attributes[ATTRIBUTE.toolType] === 'extension')
    return { kind: 'builtin', name: tool.replace(/^self\./, '') };
  return { kind: 'tool', name: tool, origin: attributes[ATTRIBUTE.connector] ? 'connector' : undefined };
}

/** The runtime wraps a result that has no structure in a list of parts. */
function unwrapResult(result: Json | undefined): Json | undefined {
  if (!isJsonObject(result) || Object.keys(result).length !== 1) return result;
  const parts = toJsonArray(result.content);
  const isText = (part: Json) =>
    isJsonObject(part) && part.type === 'text' && typeof part.content === 'string';
  return parts.length > 0 && parts.every(isText)
    ? joinMessageText(readMessage({ parts }, 'tool').parts)
    : result;
}

function describeCall({ name, attributes }: OtlpSpan) {
  const input = parseStructuredValue(attributes[ATTRIBUTE.arguments]);
  const step: ExportedStep =
    attributes[ATTRIBUTE.operation] === 'execute_hook'
      ? { kind: 'hook', name: toNonEmptyString(attributes[ATTRIBUTE.hookPoint]) ?? name }
      : classifyTool(toNonEmptyString(attributes[ATTRIBUTE.toolName]) ?? name, attributes, input);
  const output = unwrapResult(parseStructuredValue(attributes[ATTRIBUTE.result]));
  return { ...step, input, output, callId: toNonEmptyString(attributes[ATTRIBUTE.callId]) };
}

/** Span ids are unique only within a trace, and a run may have a trace for each turn. */
export const getQualifiedSpanId = ({ traceId }: OtlpSpan, spanId: string) => `${traceId}-${spanId}`;

export function readOperation(span: OtlpSpan, intern: ContentInterner): Operation {
  const { attributes } = span;
  const id = getQualifiedSpanId(span, span.spanId);
  const parent = span.parentId && getQualifiedSpanId(span, span.parentId);
  const operation = attributes[ATTRIBUTE.operation];
  const isModelCall = MODEL_OPERATIONS.has(operation);
  const step =
    attributes[ATTRIBUTE.step] &&
    exportedStepSchema.safeParse(parseStructuredValue(attributes[ATTRIBUTE.step])).data;
  const isStep = isModelCall || operation === 'execute_tool' || operation === 'execute_hook' || step;
  if (!isStep && operation !== 'invoke_agent') return { type: 'other', id, parent };

  const common: OperationBase = {
    id,
    parent,
    start: span.start,
    end: span.end,
    conversation: toNonEmptyString(attributes[ATTRIBUTE.conversation]),
    parentConversation: toNonEmptyString(attributes[ATTRIBUTE.parentConversation]),
    agentName: toNonEmptyString(attributes[ATTRIBUTE.agentName]),
    error: readError(span),
    ending: toNonEmptyString(attributes[ATTRIBUTE.ending]),
    finishReason: toNonEmptyString(parseListAttribute(attributes[ATTRIBUTE.finishReasons])[0]),
  };
  if (isStep) {
    const stepFields = isModelCall ? describeModelCall(attributes, intern) : describeCall(span);
    return Object.assign(common, { type: 'step' } as const, stepFields, step || undefined);
  }
  const inputMessages = parseListAttribute(attributes[ATTRIBUTE.input]).map((raw) =>
    readMessage(raw, 'user'),
  );
  const exported = parseStructuredValue(attributes[ATTRIBUTE.instance]);
  return {
    ...common,
    type: 'agent',
    exported: exported ? exportedInstanceSchema.safeParse(exported).data : undefined,
    runStatus: toNonEmptyString(attributes[ATTRIBUTE.runStatus]),
    task: joinMessageText(inputMessages.findLast(({ role }) => role === 'user')?.parts),
    text: joinMessageText(readAnswer(attributes)),
  };
}
