import type { DictValue, DictValueEntry, SequenceItem, SequenceValue, Unknown, Value } from '../values';
import type { Namespace } from './scope';

export type MutableContainer = SequenceValue | DictValue;

export interface ContainerContents {
  readonly items?: SequenceItem[];
  readonly entries?: Map<string, DictValueEntry>;
  readonly rest?: Unknown;
  readonly escaped?: Unknown;
}

/** Merges two heap states into one. */
export interface StateMerger {
  /** The number of values that were known in the earlier state and are unknown after the merge. */
  lossCount: number;
  /** Objects with a greater `allocationId` do not count towards `lossCount`. */
  maxAllocationId: number;
  mergeBinding(
    owner: Namespace,
    name: string,
    earlier: Value | undefined,
    later: Value | undefined,
  ): Value | undefined;
  mergeContents(earlier: ContainerContents, later: ContainerContents): ContainerContents;
}

/** An earlier heap state, stored as the previous value of everything written since. */
export class HeapSnapshot {
  readonly bindings = new Map<Namespace, Map<string, Value | undefined>>();
  readonly containers = new Map<MutableContainer, ContainerContents>();
  size = 0;

  /** Objects allocated after `allocationId` did not exist, so their changes are not recorded. */
  constructor(public allocationId: number) {}

  /**
   * Ranges of allocation ids that are treated as older than this snapshot, because every branch would create
   * those objects (imports, cached calls).
   */
  adoptedRanges: (readonly [from: number, to: number])[] = [];

  isTracking({ allocationId }: Namespace | MutableContainer): boolean {
    if (allocationId <= this.allocationId) return true;
    for (const [from, to] of this.adoptedRanges) if (from <= allocationId && allocationId <= to) return true;
    return false;
  }
}

/** Merging two states of a list or a dict costs far more than evaluating an expression. */
const STEPS_PER_MERGE = 30;

/** Every write goes through here, so that both sides of an undecided condition can be run and then merged. */
export class Heap {
  readonly openSnapshots: HeapSnapshot[] = [];
  /** The `__dict__` of each object on which it has been accessed. */
  readonly instanceDicts = new Map<Namespace, { dict: DictValue; syncAttribute(name: string): void }>();
  writeCount = 0;
  private lastAllocationId = 0;
  private readonly editLogs = new Map<MutableContainer, number[]>();
  /** The open snapshots, and those that only watch for changes. */
  private readonly activeSnapshots: HeapSnapshot[] = [];

  constructor(private readonly consumeSteps: (steps: number) => void) {}

  allocateId(): number {
    return ++this.lastAllocationId;
  }

  setAttribute(owner: Namespace, name: string, value: Value | undefined): void {
    this.writeCount++;
    for (const snapshot of this.activeSnapshots) {
      if (!snapshot.isTracking(owner)) continue;
      const previous = snapshot.bindings.get(owner) ?? new Map<string, Value | undefined>();
      if (previous.has(name)) continue;
      snapshot.bindings.set(owner, previous.set(name, owner.attributes.get(name)));
      snapshot.size++;
    }
    if (value) owner.attributes.set(name, value);
    else owner.attributes.delete(name);
    this.instanceDicts.get(owner)?.syncAttribute(name);
  }

  /** Call before mutating `container`. If one item is replaced, `getReplacedIndex` returns its index. */
  recordMutation(container: MutableContainer, getReplacedIndex?: () => number): void {
    this.writeCount++;
    this.editLogs.get(container)?.push(getReplacedIndex?.() ?? Infinity);
    let previous: ContainerContents | undefined;
    for (const snapshot of this.activeSnapshots) {
      if (!snapshot.isTracking(container) || snapshot.containers.has(container)) continue;
      previous ??= this.copyContents(container);
      snapshot.containers.set(container, previous);
      snapshot.size++;
    }
  }

  /**
   * Returns a predicate for whether `container` has changed since, ignoring replacements of its first
   * `consumedCount` items.
   */
  watchContainer(container: MutableContainer): (consumedCount?: number) => boolean {
    const edits = this.editLogs.get(container) ?? [];
    this.editLogs.set(container, edits);
    let editIndex = edits.length;
    return (consumedCount = 0) => {
      while ((edits[editIndex] ?? Infinity) < consumedCount) editIndex++;
      return editIndex < edits.length;
    };
  }

  /**
   * Starts recording changes to objects allocated since `allocationId`, because they outlive the current
   * path.
   */
  adoptAllocations(allocationId: number, probeSnapshotCount: number): void {
    const probeSnapshots = this.openSnapshots.slice(0, probeSnapshotCount);
    for (const snapshot of this.activeSnapshots) {
      if (!probeSnapshots.includes(snapshot))
        snapshot.adoptedRanges = [
          ...snapshot.adoptedRanges.filter(([from]) => from < allocationId),
          [allocationId, this.lastAllocationId],
        ];
    }
  }

  takeSnapshot(): HeapSnapshot {
    const snapshot = this.watchChanges();
    this.openSnapshots.push(snapshot);
    return snapshot;
  }

  /** Creates a snapshot that records changes without opening an undecided path. */
  watchChanges(allocationId = this.lastAllocationId): HeapSnapshot {
    const snapshot = new HeapSnapshot(allocationId);
    this.activeSnapshots.push(snapshot);
    return snapshot;
  }

  releaseSnapshot(snapshot: HeapSnapshot): void {
    for (const list of [this.openSnapshots, this.activeSnapshots]) {
      const index = list.lastIndexOf(snapshot);
      if (index !== -1) list.splice(index, 1);
    }
  }

  restoreSnapshot(snapshot: HeapSnapshot): void {
    if (snapshot.size === 0) return;
    this.consumeSteps(snapshot.size);
    for (const [owner, previous] of snapshot.bindings)
      for (const [name, value] of previous) this.setAttribute(owner, name, value);
    for (const [container, previous] of snapshot.containers) {
      this.recordMutation(container);
      Object.assign(container, this.copyContents(previous));
    }
  }

  /** Widens `snapshot` to represent both its own state and the current state. */
  mergeIntoSnapshot(snapshot: HeapSnapshot, merger: StateMerger): void {
    this.consumeSteps(snapshot.size + STEPS_PER_MERGE * snapshot.containers.size);
    snapshot.allocationId = this.lastAllocationId;
    snapshot.adoptedRanges = [];
    for (const [owner, previous] of snapshot.bindings) {
      const { lossCount } = merger;
      for (const [name, value] of previous)
        previous.set(name, merger.mergeBinding(owner, name, value, owner.attributes.get(name)));
      if (owner.allocationId > merger.maxAllocationId) merger.lossCount = lossCount;
    }
    for (const [container, previous] of snapshot.containers) {
      const { lossCount } = merger;
      snapshot.containers.set(container, merger.mergeContents(previous, this.copyContents(container)));
      if (container.allocationId > merger.maxAllocationId) merger.lossCount = lossCount;
    }
  }

  private copyContents({ items, entries, rest, escaped }: ContainerContents): ContainerContents {
    const last = items?.at(-1);
    const branchCount = last?.isUnknownSegment ? (last.value.branches?.length ?? 0) : 0;
    this.consumeSteps(entries?.size ?? ((items?.length ?? 0) + branchCount) >> 6);
    return items ? { items: items.slice(), escaped } : { entries: new Map(entries), rest, escaped };
  }
}
