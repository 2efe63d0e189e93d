import { truncateToLine } from '../../common/truncate-to-line';
import type { InstanceBehavior, Observation } from './instance-behavior';
import { type Pair, pairByKeys } from './pair-by-keys';
import type { Change } from './report';
import { GENERATED_ID_PATTERN, TextComparator } from './text-comparator';

/** A change, with the index of its event in each run that contains it. */
interface OrderedChange {
  change: Change;
  order: Pair<number>;
}

/** Compares two recordings, so either text may contain masks. */
export class SymmetricTextComparator extends TextComparator {
  /** `getRuntimeIds` returns the ids to ignore. It is called lazily, when a text first contains an id. */
  constructor(ignore: readonly string[], getRuntimeIds: () => string[]) {
    let generatedIds: Set<string> | undefined;
    const replaceIds = (text: string) =>
      text.replace(GENERATED_ID_PATTERN, (id) => {
        generatedIds ??= new Set(getRuntimeIds());
        return generatedIds.has(id) ? '[id]' : id;
      });
    super([], ignore, {
      normalizeIds: ({ recorded, now }) => ({ recorded: replaceIds(recorded), now: replaceIds(now) }),
    });
  }

  override compareNormalized(before: string, after: string) {
    return super.compareNormalized(after, before) && super.compareNormalized(before, after);
  }

  /** Returns `text` in the normalized form that is compared. */
  normalizeText(text: string) {
    return super.compareNormalized(text, '')?.recorded ?? '';
  }
}

function compareObservations(
  { before, after }: Pair<Observation>,
  comparator: SymmetricTextComparator,
): OrderedChange[] {
  const observation = before ?? after;
  if (!observation) return [];
  const { aspect, subject } = observation;
  const order = { before: before?.order, after: after?.order };
  if (!before || !after)
    return [{ change: { aspect, subject, before: before?.text, after: after?.text }, order }];
  const texts = comparator.compareNormalized(before.text, after.text);
  const results = comparator.compareNormalized(before.result?.text ?? '', after.result?.text ?? '');
  const changes: OrderedChange[] = [];
  if (texts) changes.push({ change: { aspect, subject, before: texts.recorded, after: texts.now }, order });
  if (results) {
    changes.push({
      change: {
        aspect,
        subject: `result of ${observation.toolName ?? subject}`,
        before: results.recorded,
        after: results.now,
      },
      order: { before: (before.result ?? before).order, after: (after.result ?? after).order },
    });
  }
  return changes;
}

/** Detects that both runs made the same direct calls in a different order. */
function detectReordering(pairs: readonly Pair<Observation>[]): OrderedChange[] {
  const calls = pairs.flatMap(({ before, after }) => (before?.isDirect && after ? [{ before, after }] : []));
  const reorderedCalls = [...calls].sort((a, b) => a.after.order - b.after.order);
  const firstMovedIndex = calls.findIndex((call, index) => call !== reorderedCalls[index]);
  if (firstMovedIndex < 0) return [];
  const formatCalls = (orderedCalls: typeof calls) =>
    orderedCalls.map(({ before }) => `${before.subject}: ${truncateToLine(before.text)}`).join('\n');
  return [
    {
      change: {
        aspect: 'calls',
        subject: 'order of calls',
        before: formatCalls(calls),
        after: formatCalls(reorderedCalls),
      },
      order: {
        before: calls[firstMovedIndex]?.before.order,
        after: reorderedCalls[firstMovedIndex]?.after.order,
      },
    },
  ];
}

/** If `isSameSdk` is false, a setting that exists in only one run is not a change. */
export function compareBehaviors(
  { before, after }: Pair<InstanceBehavior>,
  comparator: SymmetricTextComparator,
  isSameSdk: boolean,
): OrderedChange[] {
  if (!before || !after) {
    const getTask = (behavior?: InstanceBehavior) => behavior && (behavior.startEvent.task ?? '');
    const change: Change = {
      aspect: 'instance',
      subject: 'started',
      before: getTask(before),
      after: getTask(after),
    };
    return [{ change, order: { before: before?.order, after: after?.order } }];
  }
  const getSubjectKey = ({ aspect, subject }: Observation) => `${aspect} ${subject}`;
  const pairs = pairByKeys(before.observations, after.observations, [
    (observation) => `${getSubjectKey(observation)}\n${observation.text}\0${observation.result?.text}`,
    (observation) =>
      `${getSubjectKey(observation)}\n${comparator.normalizeText(`${observation.text}\0${observation.result?.text}`)}`,
    (observation) => `${getSubjectKey(observation)}\n${comparator.normalizeText(observation.text)}`,
    getSubjectKey,
  ]).filter(
    ({ before, after }) => isSameSdk || (before && after) || (before ?? after)?.aspect !== 'settings',
  );
  return [...pairs.flatMap((pair) => compareObservations(pair, comparator)), ...detectReordering(pairs)];
}

/** The runs share no clock, so this finds the earliest change in each run and chooses one of the two. */
export function findFirstChange<Item extends OrderedChange>(changes: readonly Item[]): Item | undefined {
  const findEarliest = (side: keyof Pair<number>) =>
    changes.reduce<Item | undefined>(
      (best, next) => ((next.order[side] ?? Infinity) < (best?.order[side] ?? Infinity) ? next : best),
      undefined,
    );
  const [earliestBefore, earliestAfter] = [findEarliest('before'), findEarliest('after')];
  // An addition in the second run precedes every change that is common to both runs.
  const isAdditionFirst =
    earliestAfter?.order.before === undefined && earliestBefore?.order.after !== undefined;
  return (isAdditionFirst ? earliestAfter : earliestBefore) ?? earliestAfter;
}
