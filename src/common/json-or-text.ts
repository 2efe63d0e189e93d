import type { Json } from './exact-json';
import { parseJson } from './exact-json';

/** Returns undefined if `text` is not valid JSON, such as the truncated last line of a file. */
export function tryParseJson(text: string): Json | undefined {
  try {
    return parseJson(text) as Json;
  } catch {
    return undefined;
  }
}

/** Parses user input as JSON, and falls back to `text` itself. */
export function parseJsonOrText(text: string): Json {
  const value = tryParseJson(text);
  return value === undefined ? text : value;
}
