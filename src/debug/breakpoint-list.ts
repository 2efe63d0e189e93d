import type { DebugProtocol } from '@vscode/debugprotocol';
import type { BreakpointLocations } from './breakpoint-locations';
import {
  Breakpoint,
  type BreakpointConditions,
  createLocationTrigger,
  createNameTrigger,
  EXCEPTION_FILTERS,
} from './breakpoints';

interface BreakpointEntry {
  breakpoint: Breakpoint;
  /** The serialized request. A repeated request reuses the entry, which preserves its hit count. */
  requestKey: string;
  location?: { file: string; line: number };
}

export type BreakpointKind = 'breakpoint' | 'function breakpoint' | 'exception';

/** The client's breakpoints, which it replaces a group at a time. Lines start at 0. */
export class BreakpointList {
  private readonly groups = new Map<string, { kind: BreakpointKind; entries: BreakpointEntry[] }>();
  private lastId = 0;
  private binding: { locations: BreakpointLocations; unboundReason: string } | undefined;

  /** Binds the breakpoints that were set before the tree was loaded. */
  bindLocations(locations: BreakpointLocations, unboundReason: string): DebugProtocol.Breakpoint[] {
    this.binding = { locations, unboundReason };
    const entries = [...this.groups.values()].flatMap((group) => group.entries);
    return entries.filter(({ location }) => location).map((entry) => this.toProtocolBreakpoint(entry));
  }

  setSourceBreakpoints(
    file: string,
    requested: (BreakpointConditions & { line: number })[],
  ): DebugProtocol.Breakpoint[] {
    return this.replaceGroup(`file:${file}`, 'breakpoint', requested, (entry, { line }) => {
      entry.location = { file, line };
    });
  }

  setFunctionBreakpoints(requested: (BreakpointConditions & { name: string })[]): DebugProtocol.Breakpoint[] {
    return this.replaceGroup('names', 'function breakpoint', requested, ({ breakpoint }, { name }) => {
      breakpoint.trigger = createNameTrigger(name.trim());
    });
  }

  setFilters(requested: (BreakpointConditions & { filterId: string })[]): DebugProtocol.Breakpoint[] {
    return this.replaceGroup('filters', 'exception', requested, ({ breakpoint }, { filterId }) => {
      breakpoint.trigger = EXCEPTION_FILTERS[filterId]?.trigger;
      if (!breakpoint.trigger)
        breakpoint.validationError = `The filters are: ${Object.keys(EXCEPTION_FILTERS).join(', ')}.`;
    });
  }

  *[Symbol.iterator](): Iterator<[Breakpoint, BreakpointKind]> {
    for (const { kind, entries } of this.groups.values()) {
      for (const { breakpoint } of entries) yield [breakpoint, kind];
    }
  }

  private replaceGroup<Requested extends BreakpointConditions>(
    group: string,
    kind: BreakpointKind,
    requested: Requested[],
    prepare: (entry: BreakpointEntry, requested: Requested) => void,
  ) {
    const previousEntries = new Map(
      this.groups.get(group)?.entries.map((entry) => [entry.requestKey, entry]),
    );
    const entries = requested.map((request) => {
      const requestKey = JSON.stringify(request);
      const entry = previousEntries.get(requestKey) ?? {
        requestKey,
        breakpoint: new Breakpoint(++this.lastId, request),
      };
      prepare(entry, request);
      return entry;
    });
    this.groups.set(group, { kind, entries });
    return entries.map((entry) => this.toProtocolBreakpoint(entry));
  }

  private toProtocolBreakpoint({ breakpoint, location }: BreakpointEntry): DebugProtocol.Breakpoint {
    const { id, validationError } = breakpoint;
    if (validationError || !location) return { id, verified: !validationError, message: validationError };
    if (!this.binding)
      return { id, verified: false, reason: 'pending', message: 'The tree has not been read yet.' };
    const boundLocation = this.binding.locations.findAtLine(location.file, location.line);
    breakpoint.trigger = boundLocation && createLocationTrigger(boundLocation);
    return boundLocation
      ? { id, verified: true, line: boundLocation.line }
      : { id, verified: false, message: this.binding.unboundReason };
  }
}
