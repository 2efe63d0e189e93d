import type { RunEvent, RunEventOfType } from './events';
import type { EventOrdinal } from './span';

export interface ScanOptions {
  from?: EventOrdinal;
  /** Filters on an event's JSON text, so that most events need not be parsed. */
  prefilter?(json: string): boolean;
  visit(event: RunEvent): void;
  signal?: AbortSignal;
}

/** Stores a run's complete events. The index contains only previews. */
export interface EventStore {
  getEvent(ordinal: EventOrdinal): RunEvent | undefined;
  /** Visits events in order, except deltas, and returns the ordinal at which the next scan resumes. */
  scan(scan: ScanOptions): Promise<EventOrdinal>;
}

export function fetchEvent<Type extends RunEvent['type']>(
  store: EventStore,
  type: Type,
  ordinal: EventOrdinal | undefined,
): RunEventOfType<Type> | undefined {
  const event = ordinal === undefined ? undefined : store.getEvent(ordinal);
  return event?.type === type ? (event as RunEventOfType<Type>) : undefined;
}
