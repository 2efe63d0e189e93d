/** Converts messages and tool definitions between run events and the GenAI conventions. */

import type { Json } from '../common/exact-json';
import { stringifyJson } from '../common/exact-json';
import { tryParseJson } from '../common/json-or-text';
import { type Message, type MessagePart, messageSchema, type ToolDefinition } from '../trace/events';
import { getNestingDepth } from '../trace/limits';
import { isJsonObject } from '../trace/previews';
import { MAX_ATTRIBUTE_DEPTH } from './otlp-span';

export const toNonEmptyString = (value: Json | undefined) =>
  typeof value === 'string' && value !== '' ? value : undefined;
export const toJsonArray = (value: Json | undefined) => (Array.isArray(value) ? value : []);
const toJsonText = (value: Json | undefined) =>
  typeof value === 'string' ? value : stringifyJson(value ?? null);

/** An attribute contains either a structured value or JSON text. Truncated JSON is returned as text. */
export function parseStructuredValue(value: Json | undefined): Json | undefined {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
  const parsed = tryParseJson(value) ?? value;
  return getNestingDepth(parsed, MAX_ATTRIBUTE_DEPTH) <= MAX_ATTRIBUTE_DEPTH ? parsed : value;
}

function readPart(part: Json): MessagePart[] {
  if (typeof part === 'string') return [{ type: 'text', text: part }];
  if (!isJsonObject(part)) return [];
  const { type, content, id, name, response } = part;
  if ((type === 'text' || type === 'reasoning') && typeof content === 'string')
    return [{ type, text: content }];
  if (type === 'tool_call') {
    return [
      {
        type: 'call',
        id: toNonEmptyString(id) ?? '',
        name: toNonEmptyString(name) ?? '',
        arguments: toJsonText(part.arguments),
      },
    ];
  }
  if (type !== 'tool_call_response') return [{ type: 'other', value: part }];
  const isParts = Array.isArray(response) && response.every((item) => isJsonObject(item) && 'type' in item);
  return isParts ? response.flatMap(readPart) : [{ type: 'text', text: toJsonText(response) }];
}

export function readMessage(value: Json, fallbackRole: Message['role']): Message {
  if (!isJsonObject(value)) return { role: fallbackRole, parts: readPart(value) };
  const parts = Array.isArray(value.parts) ? value.parts : [value.content ?? null];
  const response = parts.find((part) => isJsonObject(part) && part.type === 'tool_call_response');
  return {
    role: messageSchema.shape.role.safeParse(value.role).data ?? fallbackRole,
    parts: parts.flatMap(readPart),
    callId: isJsonObject(response) ? toNonEmptyString(response.id) : undefined,
  };
}

/** Returns the items of a list attribute. Any other value becomes a single item. */
export function parseListAttribute(attribute: Json | undefined): Json[] {
  const value = parseStructuredValue(attribute);
  return Array.isArray(value) ? value : value ? [value] : [];
}

export function readTools(attribute: Json | undefined): ToolDefinition[] {
  return parseListAttribute(attribute)
    .filter(isJsonObject)
    .map((tool) => ({
      name: toNonEmptyString(tool.name) ?? '',
      description: toNonEmptyString(tool.description) ?? '',
      input: tool.parameters ?? null,
      group: toNonEmptyString(tool.group),
    }));
}

export function joinMessageText(parts: readonly MessagePart[] | undefined): string | undefined {
  return toNonEmptyString(parts?.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n'));
}

function writePart(part: MessagePart): Json {
  if (part.type === 'other') return part.value;
  if (part.type !== 'call') return { type: part.type, content: part.text };
  return {
    type: 'tool_call',
    id: part.id,
    name: part.name,
    arguments: parseStructuredValue(part.arguments) ?? null,
  };
}

export function writeMessage({ role, parts, callId }: Message, finishReason?: string): string {
  const getResponse = () =>
    parts.every((part) => part.type === 'text') ? (joinMessageText(parts) ?? '') : parts.map(writePart);
  return stringifyJson({
    role,
    parts:
      role === 'tool'
        ? [{ type: 'tool_call_response', id: callId, response: getResponse() }]
        : parts.map(writePart),
    finish_reason: finishReason,
  });
}

export function writeTools(tools: readonly ToolDefinition[]): string {
  return stringifyJson(
    tools.map(({ name, description, input, group }) => ({
      type: 'function',
      name,
      description,
      parameters: input,
      group,
    })),
  );
}
