import { fetchEvent } from '../event-store';
import { formatDuration } from '../format';
import { formatInstanceLabel, type Instance, type TraceSpan } from '../span';
import { formatSpanTitle, KIND_NAMES, MODE_NAMES, STATUS_NAMES } from '../span-text';
import type { DetailsViewModel, ExpansionState } from '../view/trace-details';
import type { RunRecord } from './conversation';
import { describeAgent } from './describe-agent';
import { describeRunDetails } from './describe-run';
import { describeStep } from './describe-step';
import {
  createSection,
  createTextBlock,
  createValueBlock,
  type DetailsBlock,
  type SpanDescription,
  toSectionViewModel,
} from './section';

function describeByKind(record: RunRecord, span: TraceSpan | undefined): SpanDescription {
  if (!span) return describeRunDetails(record);
  if (span.kind === 'agent') return describeAgent(record, span);
  if (span.kind !== 'turn') return describeStep(record, span);
  const text = fetchEvent(record.store, 'turn', span.startOrdinal)?.text;
  return { facts: [], sections: [createSection('Message', text && createTextBlock(text))] };
}

function createDifferenceSection({ index, store }: RunRecord, span: TraceSpan | undefined) {
  const blocks = index.differences.flatMap((difference): DetailsBlock[] => {
    const event = difference.span === span ? fetchEvent(store, 'difference', difference.ordinal) : undefined;
    if (!event) return [];
    return [
      { format: 'text', text: event.text },
      { label: 'Recorded', format: 'text', text: event.recorded },
      { label: 'Now', format: 'text', text: event.now },
    ];
  });
  return createSection('Differs from the recording', ...blocks);
}

/** After recording has stopped, the arguments of a call exist only in its input request. */
function createUnrecordedRequestsSection(
  { index, store, questions = [] }: RunRecord,
  span: TraceSpan | undefined,
) {
  const requests = fetchEvent(store, 'stepStart', span?.startOrdinal)
    ? []
    : questions.filter(({ step }) => index.steps.get(step) === span);
  return createSection(
    'Waits for your answer',
    ...requests.map(({ tool, input }) => createValueBlock(input, tool)),
  );
}

/** Describes the run itself if `span` is undefined. */
function describeSpan(record: RunRecord, span: TraceSpan | undefined): SpanDescription {
  const { facts, sections } = describeByKind(record, span);
  return {
    facts,
    sections: [
      createUnrecordedRequestsSection(record, span),
      createDifferenceSection(record, span),
      ...sections,
    ],
  };
}

function getLineage(instance: Instance | undefined): DetailsViewModel['lineage'] {
  return instance
    ? [...getLineage(instance.parent), { span: instance.span, label: formatInstanceLabel(instance) }]
    : [];
}

function createHeading({ index }: RunRecord, span: TraceSpan | undefined) {
  if (!span) return { title: MODE_NAMES[index.header?.mode ?? 'live'], subtitle: '', lineage: [] };
  const durationSuffix =
    span.endTime !== undefined && span.kind !== 'turn'
      ? ` · ${formatDuration(span.endTime - span.startTime)}`
      : '';
  const isAgent = span.kind === 'agent';
  return {
    span: span.id,
    kind: span.kind,
    title: isAgent ? formatInstanceLabel(span.instance) : formatSpanTitle(span),
    subtitle: `${KIND_NAMES[span.kind]} · ${STATUS_NAMES[span.status]}${durationSuffix}`,
    lineage: getLineage(isAgent ? span.instance.parent : span.instance),
  };
}

export function buildTraceDetails(
  record: RunRecord,
  span: TraceSpan | undefined,
  expansionState: ExpansionState,
): Omit<DetailsViewModel, 'source' | 'inGraph'> {
  const { facts, sections } = describeSpan(record, span);
  return {
    ...createHeading(record, span),
    facts: facts.flatMap(([label, value]) => (value ? [{ label, value }] : [])),
    sections: sections.flatMap((section) => (section ? [toSectionViewModel(section, expansionState)] : [])),
  };
}

/** Returns a block without truncating it. */
export function getFullBlock(
  record: RunRecord,
  span: TraceSpan | undefined,
  title: string,
  blockIndex: number,
) {
  return describeSpan(record, span)
    .sections.find((section) => section?.title === title)
    ?.getBlocks()[blockIndex];
}
