import { EVALUATION_LIMITS } from '../limits';
import type { DictValueEntry, SequenceItem, Unknown, Value } from '../values';
import type { ContainerContents, StateMerger } from './heap';
import { type Namespace, Scope } from './scope';
import { filterAliases, isScalar } from './value-factories';

/** Merges the states of two paths after an undecided condition. */
export class PathMerger implements StateMerger {
  lossCount = 0;
  maxAllocationId = 0;

  constructor(
    private readonly unknownCause: Unknown,
    /** The path taken if no environment variable is set. */
    private readonly defaultPath?: 'earlier' | 'later',
    /** In a loop of unknown length, the values seen are not the only ones possible. */
    private readonly isOpenEnded = false,
  ) {}

  mergeValues(earlier: Value, later: Value): Value {
    if (isEquivalentValue(earlier, later)) return earlier;
    if (earlier.kind !== 'unknown' || earlier.branches || earlier.fallback) this.lossCount++;
    const branches = deduplicateValues([earlier, later].flatMap(getAlternatives));
    const defaultPathValue = this.defaultPath && (this.defaultPath === 'earlier' ? earlier : later);
    const fallback = defaultPathValue?.kind === 'unknown' ? defaultPathValue.fallback : defaultPathValue;
    // `os.getenv(name) or default` is described better by its fallback alone.
    const isOwnBranch = branches.some(
      (branch) => branch.kind === 'unknown' && branch.cause === this.unknownCause.cause,
    );
    const keepsBranches = !this.isOpenEnded && !isOwnBranch && branches.length <= EVALUATION_LIMITS.branches;
    return {
      ...this.unknownCause,
      fallback,
      branches: keepsBranches ? branches : undefined,
      aliases: filterAliases([earlier, later]),
    };
  }

  mergeBinding(owner: Namespace, name: string, earlier: Value | undefined, later: Value | undefined) {
    if (earlier && later) return this.mergeValues(earlier, later);
    const boundValue = earlier ?? later;
    if (!boundValue) return undefined;
    if (boundValue.kind !== 'unknown' && !(owner instanceof Scope)) this.lossCount++;
    if (!(owner instanceof Scope) || owner.kind === 'class') return this.createWidenedUnknown([boundValue]);
    // Using the variable on the other path would be a NameError.
    owner.maybeUnbound = (owner.maybeUnbound ?? new Set()).add(name);
    return boundValue;
  }

  mergeContents(earlier: ContainerContents, later: ContainerContents): ContainerContents {
    const escaped = earlier.escaped ?? later.escaped;
    if (earlier.items && later.items) return { items: this.mergeItems(earlier.items, later.items), escaped };
    const entries = new Map<string, DictValueEntry>();
    if (later.rest && !earlier.rest) this.lossCount++;
    for (const [key, entry] of earlier.entries ?? [])
      entries.set(key, this.mergeEntries(entry, later.entries?.get(key)));
    for (const [key, entry] of later.entries ?? [])
      if (!entries.has(key)) entries.set(key, this.mergeEntries(entry));
    return { entries, rest: earlier.rest ?? later.rest, escaped };
  }

  /** The common prefix and suffix of the two lists remain known. */
  mergeItems(earlier: readonly SequenceItem[], later: readonly SequenceItem[]): SequenceItem[] {
    const minLength = Math.min(earlier.length, later.length);
    let prefixLength = 0;
    while (prefixLength < minLength && isSameItem(earlier[prefixLength], later[prefixLength])) prefixLength++;
    let suffixLength = 0;
    while (
      prefixLength + suffixLength < minLength &&
      isSameItem(earlier.at(-1 - suffixLength), later.at(-1 - suffixLength))
    )
      suffixLength++;
    const left = earlier.slice(prefixLength, earlier.length - suffixLength);
    const right = later.slice(prefixLength, later.length - suffixLength);
    const merged = earlier.slice(0, prefixLength);
    const [a, b] = [left[0], right[0]];
    if (left.length === 1 && right.length === 1 && a && b && !a.isUnknownSegment && !b.isUnknownSegment) {
      merged.push({ value: this.mergeValues(a.value, b.value), node: a.node });
    } else if (a || b) {
      const previous = merged.at(-1);
      const extendsSegment = previous?.isUnknownSegment && previous.value.origin === this.unknownCause.origin;
      if (!extendsSegment && !a?.isUnknownSegment) this.lossCount++;
      merged.push(
        this.createUnknownSegment([...(extendsSegment ? merged.splice(-1) : []), ...left, ...right]),
      );
    }
    return suffixLength > 0 ? merged.concat(earlier.slice(-suffixLength)) : merged;
  }

  private createUnknownSegment(items: readonly SequenceItem[]): SequenceItem {
    const [firstValues = [], ...others] = items.map(getPossibleItems);
    // Each loop iteration creates a distinct object from the same node.
    const getIdentityKey = (value: Value) => (this.isOpenEnded ? value.origin : value);
    const added = new Map(others.flat().map((value) => [getIdentityKey(value), value]));
    for (const value of firstValues) added.delete(getIdentityKey(value));
    const branches = firstValues.concat([...added.values()]);
    const value = { ...this.createWidenedUnknown(items.map((item) => item.value)), branches };
    return { isUnknownSegment: true, value, node: items[0]?.node ?? this.unknownCause.origin };
  }

  private mergeEntries(entry: DictValueEntry, other?: DictValueEntry): DictValueEntry {
    if (entry === other || (!other && entry.optional)) return entry;
    if (other && !entry.optional && !other.optional)
      return { ...entry, value: this.mergeValues(entry.value, other.value) };
    if (!entry.optional) this.lossCount++;
    return {
      ...entry,
      optional: true,
      value: this.createWidenedUnknown(other ? [entry.value, other.value] : [entry.value]),
    };
  }

  private createWidenedUnknown(aliases: readonly Value[]): Unknown {
    return { ...this.unknownCause, fallback: undefined, branches: undefined, aliases };
  }
}

export function getPossibleItems(item: SequenceItem): readonly Value[] {
  return item.isUnknownSegment ? (item.value.branches ?? []) : [item.value];
}

export function getAlternatives(value: Value): readonly Value[] {
  return (value.kind === 'unknown' && value.branches) || [value];
}

export function deduplicateValues(values: readonly Value[]): Value[] {
  return values.filter(
    (value, index) => values.findIndex((other) => isEquivalentValue(value, other)) === index,
  );
}

/** Whether `a` and `b` are interchangeable. */
export function isEquivalentValue(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind) return false;
  if (a.kind === 'external' && b.kind === 'external') return a.name === b.name && a.receiver === b.receiver;
  return (
    isScalar(a) && isScalar(b) && (a.kind === 'none' || b.kind === 'none' || Object.is(a.value, b.value))
  );
}

function isSameItem(a: SequenceItem | undefined, b: SequenceItem | undefined): boolean {
  return (
    a === b ||
    (!!a && !!b && a.isUnknownSegment === b.isUnknownSegment && isEquivalentValue(a.value, b.value))
  );
}
