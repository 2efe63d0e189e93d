import type { Json } from '../common/exact-json';
import { stringifyJson } from '../common/exact-json';
import { truncateToLine } from '../common/truncate-to-line';
import type { MessagePart } from './events';
import { formatDuration } from './format';
import type { SpanKind } from './span';

const MAX_PREVIEW_ENTRIES = 12;
const MAX_PREVIEW_DEPTH = 3;

export const isJsonObject = (value: Json | undefined): value is { [key: string]: Json } =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Formats `value` up to `MAX_PREVIEW_DEPTH` levels and `MAX_PREVIEW_ENTRIES` entries per level. */
function formatAbbreviated(value: Json, depth: number): string {
  if (typeof value === 'string') return truncateToLine(value);
  if (typeof value !== 'object' || value === null) return String(value);
  if (depth > MAX_PREVIEW_DEPTH) return '…';
  const items = Array.isArray(value)
    ? value.slice(0, MAX_PREVIEW_ENTRIES + 1).map((item) => formatAbbreviated(item, depth + 1))
    : Object.keys(value)
        .slice(0, MAX_PREVIEW_ENTRIES + 1)
        .map((key) => `${key}: ${formatAbbreviated(value[key] ?? null, depth + 1)}`);
  if (items.length > MAX_PREVIEW_ENTRIES) items[MAX_PREVIEW_ENTRIES] = '…';
  const joinedItems = items.join(', ');
  if (Array.isArray(value)) return `[${joinedItems}]`;
  return depth === 0 ? joinedItems : `{${joinedItems}}`;
}

export const previewValue = (value: Json | undefined) =>
  value === undefined || value === null ? '' : truncateToLine(formatAbbreviated(value, 0));

/** Formats a step's input on one line. A run file replaces large arguments with `$preview`. */
export function previewInput({ kind, input }: { kind: SpanKind; input?: Json }) {
  if (!isJsonObject(input)) return previewValue(input);
  if (typeof input.$preview === 'string') return truncateToLine(input.$preview);
  if (kind === 'program' && typeof input.code === 'string') return previewProgram(input.code);
  if (kind === 'wait' && typeof input.timeout_ms === 'number')
    return `up to ${formatDuration(input.timeout_ms)}`;
  return previewValue(kind === 'spawn' || kind === 'message' ? (input.message ?? input) : input);
}

/** Lists the tools that `code` calls, which is more informative than its first line. */
function previewProgram(code: string) {
  const tools = new Set(Array.from(code.matchAll(/\btools\.\w+\.(\w+)/g), ([, name]) => name));
  return truncateToLine(
    tools.size > 0 ? [...tools].join(', ') : code.replace(/^\s*async function main\(\)/, ''),
  );
}

/** Formats a step's output on one line. A bare success reply from the runtime gives an empty string. */
export function previewResult(kind: SpanKind, output: Json | undefined) {
  if (kind === 'program' && output === 'null') return '';
  if (!isJsonObject(output)) return previewValue(output);
  if ((kind === 'spawn' || kind === 'message') && output.type === 'success') return '';
  if (kind === 'approval' && typeof output.approved === 'boolean')
    return output.approved ? 'allowed' : 'denied';
  if (kind === 'wait' && output.reason === 'timeout') return 'timed out';
  return kind === 'wait' && output.reason === 'input_available' ? 'a message came' : previewValue(output);
}

/** Formats the text of `answer`, or its tool calls if it has no text. */
export function previewAnswer(answer: MessagePart[]) {
  const textPart = answer.find((part) => part.type === 'text' && part.text.trim() !== '');
  if (textPart?.type === 'text') return truncateToLine(textPart.text);
  const calls = answer.flatMap((part) => (part.type === 'call' ? [part.name] : []));
  return calls.length > 0 ? truncateToLine(`calls ${calls.join(', ')}`) : '';
}

/** An FNV-1a hash, used to detect repeated calls without retaining their arguments. */
export function computeFingerprint(value: Json | undefined) {
  const text = stringifyJson(value ?? null);
  let hash = 0x811c9dc5;
  for (let offset = 0; offset < text.length; offset++)
    hash = Math.imul(hash ^ text.charCodeAt(offset), 0x01000193);
  return hash >> 1;
}
