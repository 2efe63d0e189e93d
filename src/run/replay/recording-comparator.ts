/** Compares the steps and settings of the current run with the recorded ones. */

import type { Json } from '../../common/exact-json';
import { roundIntegers } from '../../common/exact-json';
import type { TextComparator, TextPair } from '../../trace/compare/text-comparator';
import { formatComparableText, formatValueLines } from '../../trace/compare/value-text';
import type { MessagePart, RunEventOfType } from '../../trace/events';
import type { StartedStep } from '../responder';
import type { Difference, DifferenceCause } from './difference';
import type { MaskedPrograms } from './masked-programs';
import type { ModelRequestIndex } from './model-request-index';

/** Settings that are sent to the model with the messages and tools. */
const MODEL_SETTINGS = [
  'model',
  'provider',
  'temperature',
  'reasoning_effort',
  'model_options',
  'response_format',
];
const CHILD_LIMIT_SETTING = 'subagent_policy.concurrent_child_turn_limit';
export type SettingsGroup = 'all' | 'model' | 'limit';

/** A hook's input also includes the tool duration and the compaction id. Both differ in each run. */
function getComparedInput({ kind, input }: StartedStep) {
  if (kind !== 'hook' || typeof input !== 'object' || input === null) return input;
  return Object.fromEntries(
    Object.entries(input).filter(([key]) => key !== 'duration_ms' && key !== 'compaction_id'),
  );
}

const formatPart = (part: MessagePart) =>
  part.type === 'call'
    ? `${part.name}(${part.arguments})`
    : part.type === 'other'
      ? formatComparableText(part.value)
      : part.text;

function formatContent({ message, tools = [] }: Partial<RunEventOfType<'content'>> = {}) {
  if (message) return `[${message.role}]\n${message.parts.map(formatPart).join('\n')}`;
  return tools.flatMap(({ name, ...rest }) => formatValueLines(rest, name)).join('\n');
}

export class RecordingComparator {
  /** By the pair of their ids, since a conversation repeats its messages in every request. */
  private readonly contentCache = new Map<string, TextPair | undefined>();

  constructor(
    private readonly textComparator: TextComparator,
    private readonly recordedRequests: ModelRequestIndex,
    private readonly currentRequests: ModelRequestIndex,
    private readonly hasExactIntegers = false,
    private readonly maskedPrograms?: MaskedPrograms,
  ) {}

  compareValues(cause: DifferenceCause, recorded: unknown, current: unknown): Difference | undefined {
    const texts = this.textComparator.compareNormalized(
      formatComparableText(recorded),
      formatComparableText(this.matchPrecision(current)),
    );
    return texts && { ...cause, ...texts };
  }

  /** A setting that is present in only one of `recorded` and `current` comes from another SDK release. */
  compareSettings(recorded: Record<string, Json>, current: Record<string, Json>, group: SettingsGroup) {
    const sharedNames = Object.keys(current).filter((name) => name in recorded || name === 'response_format');
    const groups = {
      all: [...sharedNames, ...MODEL_SETTINGS],
      model: MODEL_SETTINGS,
      limit: sharedNames.filter((name) => name === CHILD_LIMIT_SETTING),
    };
    for (const name of new Set(groups[group])) {
      const difference = this.compareValues(
        name === 'instructions' ? { code: 'instructionsChanged' } : { code: 'settingChanged', name },
        recorded[name],
        current[name],
      );
      if (difference) return difference;
    }
    return undefined;
  }

  compareSteps(recorded: StartedStep, current: StartedStep): Difference | undefined {
    if (current.kind !== 'model') {
      const cause = { code: 'argumentsChanged', step: current } as const;
      const difference = this.compareValues(cause, getComparedInput(recorded), getComparedInput(current));
      return difference && this.maskedPrograms?.includesStep(recorded) ? undefined : difference;
    }
    const [recordedIds, currentIds] = [
      this.recordedRequests.getMessageIds(recorded.step),
      this.currentRequests.getMessageIds(current.step),
    ];
    const tools = this.compareContent(recorded.request?.tools, current.request?.tools);
    if (tools) return { code: 'toolsChanged', ...tools };
    for (let index = 0; index < Math.max(recordedIds.length, currentIds.length); index++) {
      const difference = this.compareContent(recordedIds[index], currentIds[index]);
      const { message } = this.recordedRequests.contents.get(recordedIds[index] ?? '') ?? {};
      if (difference && !this.maskedPrograms?.includesMessage(message))
        return { code: 'messageChanged', index, ...difference };
    }
    return undefined;
  }

  /** A recording of 0.1.1 holds only the nearest double of each integer. */
  private matchPrecision<Value>(value: Value): Value {
    return this.hasExactIntegers ? value : roundIntegers(value);
  }

  private compareContent(recorded = '', current = '') {
    const cacheKey = `${recorded} ${current}`;
    if (!this.contentCache.has(cacheKey)) {
      const texts = [
        this.recordedRequests.contents.get(recorded),
        this.matchPrecision(this.currentRequests.contents.get(current)),
      ].map(formatContent);
      this.contentCache.set(cacheKey, this.textComparator.compareNormalized(texts[0] ?? '', texts[1] ?? ''));
    }
    return this.contentCache.get(cacheKey);
  }
}
