/** The SDK identifies a tool as `NAMESPACE.NAME`. Agent Tree omits the default namespace from a tool's name. */
import type { FieldItem } from './model';

export const DEFAULT_TOOL_NAMESPACE = 'client';

/** The keywords of `ToolAnnotations`. */
export const TOOL_ANNOTATIONS = ['read_only_hint', 'destructive_hint', 'idempotent_hint', 'open_world_hint'];

/** `search` in the default namespace, `billing.search` in another. Stubs, tool modes and breakpoints use it. */
export function formatToolName(namespace: string, name: string): string {
  return namespace === DEFAULT_TOOL_NAMESPACE ? name : `${namespace}.${name}`;
}

/** The id that permission rules match: `client.search` or `billing.search`. */
export function getToolId({ name, details }: FieldItem): string {
  return details?.namespace ? name : `${DEFAULT_TOOL_NAMESPACE}.${name}`;
}

/** Accepts a tool's id as its name: `client.search` becomes `search`. */
export function normalizeToolName(nameOrId: string): string {
  const { namespace, name } = splitToolName(nameOrId);
  return formatToolName(namespace, name);
}

/** The inverse of `formatToolName`. */
export function splitToolName(toolName: string): { namespace: string; name: string } {
  const index = toolName.indexOf('.');
  if (index < 0) return { namespace: DEFAULT_TOOL_NAMESPACE, name: toolName };
  return { namespace: toolName.slice(0, index), name: toolName.slice(index + 1) };
}
