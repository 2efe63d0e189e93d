import { formatCount } from '../../common/format-count';
import { compareSettings } from '../compare-settings';
import { fetchEvent } from '../event-store';
import { formatCost, formatTokens } from '../format';
import { formatInstanceLabel, type Instance, type TraceSpan } from '../span';
import {
  createMessageBlocks,
  createPartBlocks,
  getModelResponse,
  type RunRecord,
  splitRequest,
} from './conversation';
import {
  createErrorSection,
  createSection,
  createTextBlock,
  type DetailsSection,
  type SpanDescription,
} from './section';

function joinSetting({ settings }: Instance, name: string) {
  const value = settings[name];
  return Array.isArray(value) ? value.join(', ') : undefined;
}

function createSettingsSection({ declared }: RunRecord, instance: Instance): DetailsSection | undefined {
  const settings = compareSettings(instance, declared);
  const differingCount = settings.filter(({ verdict }) => verdict === 'differs').length;
  const isCompared = settings.some(({ verdict }) => verdict);
  const hint =
    differingCount > 0 ? `${formatCount(differingCount, 'difference')} from the source` : 'as declared';
  if (settings.length === 0) return undefined;
  return {
    title: 'Settings',
    hint: isCompared ? hint : undefined,
    open: differingCount > 0,
    getBlocks: () => [],
    settings,
  };
}

function createDeliveriesSection(
  { index, store }: RunRecord,
  instance: Instance,
): DetailsSection | undefined {
  const getLabel = (path: string) => {
    const other = index.instances.get(path);
    return other ? formatInstanceLabel(other) : path;
  };
  const getBlocks = () =>
    instance.deliveries.flatMap((ordinal) => {
      const delivery = fetchEvent(store, 'delivery', ordinal);
      if (!delivery) return [];
      const direction =
        delivery.from === instance.path
          ? `to ${getLabel(delivery.instance)}`
          : `from ${getLabel(delivery.from)}`;
      const kind = { task: 'Task', message: 'Message', result: 'Result' }[delivery.kind];
      return [createTextBlock(delivery.text, `${kind} ${direction}`)];
    });
  const count = instance.deliveries.length;
  return count > 0 ? { title: 'With other agents', hint: String(count), open: false, getBlocks } : undefined;
}

function createConversationSections(record: RunRecord, call: TraceSpan | undefined): DetailsSection[] {
  if (!call) return [];
  const { system, messages } = splitRequest(record, call);
  const getTranscriptBlocks = () => [
    ...createMessageBlocks(record, messages),
    ...createPartBlocks(getModelResponse(record, call), 'Assistant'),
  ];
  return [
    { title: 'Transcript', open: false, getBlocks: getTranscriptBlocks },
    ...(system.length > 0
      ? [{ title: 'System prompt', open: false, getBlocks: () => createMessageBlocks(record, system) }]
      : []),
  ];
}

export function describeAgent(record: RunRecord, span: TraceSpan): SpanDescription {
  const { store } = record;
  const { instance } = span;
  const startEvent = fetchEvent(store, 'instanceStart', span.startOrdinal);
  const endEvent = fetchEvent(store, 'instanceEnd', span.endOrdinal);
  const task = startEvent?.task ?? fetchEvent(store, 'turn', instance.firstTurn)?.text;
  const streamedText = instance.lastModelCall?.model?.streamed?.text;
  const ownTokens = instance.inputTokens + instance.outputTokens;
  const initialContext = startEvent?.context === 'forked' ? "its parent's conversation" : 'this alone';
  const taskSection = createSection('Task', task && createTextBlock(task));
  return {
    facts: [
      ['Instance', instance.path],
      [
        'Calls',
        `${instance.modelCalls.toLocaleString('en')} model, ${instance.toolCalls.toLocaleString('en')} tool`,
      ],
      [
        'Tokens',
        span.tokens > 0 &&
          formatTokens(span.tokens) + (ownTokens < span.tokens ? `, ${formatTokens(ownTokens)} its own` : ''),
      ],
      ['Cost', span.tokens > 0 && formatCost(span)],
      ['Sandbox network', joinSetting(instance, 'environment.network')],
      ['Header bindings', joinSetting(instance, 'environment.header_bindings')],
    ],
    sections: [
      createErrorSection(endEvent?.error),
      taskSection && {
        ...taskSection,
        hint: instance.parent && startEvent?.context && `it began with ${initialContext}`,
      },
      endEvent
        ? createSection('Returned', endEvent.text && createTextBlock(endEvent.text))
        : createSection('Saying', streamedText && createTextBlock(streamedText)),
      createSettingsSection(record, instance),
      createDeliveriesSection(record, instance),
      ...createConversationSections(record, instance.lastModelCall),
    ],
  };
}
