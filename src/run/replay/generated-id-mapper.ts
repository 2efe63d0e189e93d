import { parseJson, stringifyJson } from '../../common/exact-json';
import {
  extractIds,
  GENERATED_ID_PATTERN,
  type IdNormalizer,
  type TextPair,
} from '../../trace/compare/text-comparator';
import { formatComparableText } from '../../trace/compare/value-text';
import type { RunEvent } from '../../trace/events';
import type { Responder, RunControl } from '../responder';

/** The SDK generates a new id for a background process in each run. */
const isProcessId = (id: string) => id.startsWith('process-');

/**
 * Maps each id that the current process generated to the id at the same position in the recording. Any other
 * id is data, such as a customer id, and is compared as text.
 */
export class GeneratedIdMapper implements Responder, IdNormalizer {
  readonly interceptedSteps = {};
  private readonly recordedByCurrentId = new Map<string, string>();
  private readonly currentByRecordedId = new Map<string, string>();
  /**
   * Ids in the results of live models and tools. These are data, and must not be paired with recorded ids.
   */
  private readonly liveResultIds = new Set<string>();
  private readonly openCalls = new Set<string>();
  private readonly recordedFreshIds: ReadonlySet<string> | undefined;
  private currentFreshIds: ReadonlySet<string> = new Set();

  /** An older recording does not say which of its ids were fresh, so any may have been. */
  constructor(recordedIds: readonly string[] | undefined) {
    this.recordedFreshIds = recordedIds && new Set(recordedIds);
  }

  attach({ freshIds }: Pick<RunControl, 'freshIds'>) {
    this.currentFreshIds = freshIds;
  }

  observe(event: RunEvent) {
    if (event.type === 'stepStart' && (event.kind === 'model' || event.kind === 'tool'))
      this.openCalls.add(event.step);
    if (event.type !== 'stepEnd' || !this.openCalls.delete(event.step) || event.served === 'recording')
      return;
    for (const id of extractIds(formatComparableText([event.answer, event.output])))
      this.liveResultIds.add(id);
  }

  normalizeIds({ recorded, now: current }: TextPair) {
    const recordedIds = extractIds(recorded);
    const pairs = new Map<string, string>();
    const pairedIds = new Set<string>();
    let index = 0;
    const normalized = current.replace(GENERATED_ID_PATTERN, (id) => {
      const recordedId = recordedIds[index++];
      if (recordedId === id) return id;
      if (recordedId && !pairs.has(id) && !pairedIds.has(recordedId) && this.canPair(recordedId, id)) {
        pairs.set(id, recordedId);
        pairedIds.add(recordedId);
      }
      return this.recordedByCurrentId.get(id) ?? pairs.get(id) ?? id;
    });
    const confirmMapping = () => {
      for (const [id, recordedId] of pairs) {
        this.recordedByCurrentId.set(id, recordedId);
        this.currentByRecordedId.set(recordedId, id);
      }
    };
    return { recorded, now: normalized, confirm: confirmMapping };
  }

  /** Replaces the recorded ids in `value` with the current ones, which live tools and the sandbox expect. */
  replaceRecordedIds<Value>(value: Value): Value {
    if (this.currentByRecordedId.size === 0) return value;
    return parseJson(
      stringifyJson(value).replace(GENERATED_ID_PATTERN, (id) => this.currentByRecordedId.get(id) ?? id),
    ) as Value;
  }

  private canPair(recordedId: string, current: string) {
    if (
      this.recordedByCurrentId.has(current) ||
      this.currentByRecordedId.has(recordedId) ||
      this.liveResultIds.has(current)
    )
      return false;
    if (isProcessId(current)) return isProcessId(recordedId);
    return (
      this.currentFreshIds.has(current.toLowerCase()) &&
      (this.recordedFreshIds?.has(recordedId.toLowerCase()) ?? true)
    );
  }
}
