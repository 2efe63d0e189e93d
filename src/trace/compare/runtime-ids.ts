import { stringifyJson } from '../../common/exact-json';
import type { RunEvent } from '../events';
import { extractIds } from './text-comparator';

const PATH_PATTERN = /(?<!\S)\S*\/\S*/g;

/** Returns the part of `event` that the SDK generated. `startEvent` is the start of the event's step. */
function getSdkGeneratedContent(event: RunEvent, startEvent: RunEvent | undefined): unknown {
  switch (event.type) {
    case 'instanceStart':
      return event.sandbox;
    case 'listing':
      return event.source === 'files' && Object(event.raw).root;
    case 'content':
      // The SDK sends the model the paths of skills and of large results.
      return event.message?.parts.map((part) => part.type === 'text' && part.text.match(PATH_PATTERN));
    case 'stepStart':
      return event.kind === 'hook' && event.input;
    case 'stepEnd': {
      if (startEvent?.type !== 'stepStart') return undefined;
      const { kind, name, origin } = startEvent;
      const isRuntimeStep = ['spawn', 'message', 'wait', 'builtin'].includes(kind) && origin !== 'skill';
      return (isRuntimeStep || name === 'process.start') && event.output;
    }
    default:
      return undefined;
  }
}

/**
 * Returns the ids that the SDK generated: those that occur in its output before any user, model, tool or hook
 * uses them.
 */
export function collectRuntimeIds(events: readonly RunEvent[]): string[] {
  const isGeneratedById = new Map<string, boolean>();
  const startEvents = new Map<string, RunEvent>();
  for (const event of events) {
    if (event.type === 'stepStart') startEvents.set(event.step, event);
    const newIds = extractIds(stringifyJson(event)).filter((id) => !isGeneratedById.has(id));
    if (newIds.length === 0) continue;
    const startEvent = event.type === 'stepEnd' ? startEvents.get(event.step) : undefined;
    const sdkIds = new Set(extractIds(stringifyJson(getSdkGeneratedContent(event, startEvent)) ?? ''));
    for (const id of newIds) isGeneratedById.set(id, sdkIds.has(id));
  }
  return [...isGeneratedById].flatMap(([id, isGenerated]) => (isGenerated ? [id] : []));
}
