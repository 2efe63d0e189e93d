import { formatCount } from '../../common/format-count';
import { FIELD } from '../../tree/fields';
import { compareSettings } from '../compare-settings';
import { fetchEvent } from '../event-store';
import type { RunEventOfType, ToolOrigin } from '../events';
import { formatCost, formatDuration } from '../format';
import { isJsonObject } from '../previews';
import type { TraceSpan } from '../span';
import {
  createMessageBlocks,
  createPartBlocks,
  fetchContent,
  getModelResponse,
  type RunRecord,
  splitRequest,
} from './conversation';
import {
  createErrorSection,
  createSection,
  createTextBlock,
  createValueBlock,
  type DetailsBlock,
  type DetailsSection,
  type SpanDescription,
} from './section';

const RESULT_SOURCE_LABELS: Record<NonNullable<TraceSpan['served']>, string> = {
  rehearsal: 'the rehearsal; nothing ran',
  stub: 'a stub; the tool did not run',
  recording: 'the recording',
  debugger: 'the debugger',
};

const PROVIDER_LABELS: Record<ToolOrigin, string> = {
  python: 'your Python',
  client: 'the calling app',
  mcp: 'an MCP server',
  connector: 'a connector',
  sandbox: 'the sandbox',
  skill: 'a skill',
};

function createRequestSections(record: RunRecord, span: TraceSpan): (DetailsSection | undefined)[] {
  const { system, messages } = splitRequest(record, span);
  const tools = fetchContent(record, span.model?.request?.tools)?.tools ?? [];
  const settings = compareSettings(span.instance, record.declared).filter(
    ({ field }) => FIELD[field].inheritance === 'model',
  );
  const getToolBlocks = () =>
    tools.map(({ group, name, description, input }) =>
      createValueBlock({ description, input }, group ? `tools.${group}.${name}` : name),
    );
  const createCollapsedSection = (title: string, count: number, getBlocks: () => DetailsBlock[]) =>
    count > 0 ? { title, hint: String(count), open: false, getBlocks } : undefined;
  const prompt = createCollapsedSection('System prompt', system.length, () =>
    createMessageBlocks(record, system),
  );
  return [
    prompt && { ...prompt, hint: undefined },
    createCollapsedSection('Messages', messages.length, () => createMessageBlocks(record, messages)),
    createCollapsedSection('Tools', tools.length, getToolBlocks),
    settings.length > 0 ? { title: 'Settings', open: false, getBlocks: () => [], settings } : undefined,
  ];
}

function describeModelCall(
  record: RunRecord,
  span: TraceSpan,
  endEvent: RunEventOfType<'stepEnd'> | undefined,
): SpanDescription {
  const { usage, firstTokenAt, request } = span.model ?? {};
  const answer = getModelResponse(record, span);
  const reasoning = answer.flatMap((part) => (part.type === 'reasoning' ? [createTextBlock(part.text)] : []));
  const cached = usage?.cached ? `, ${usage.cached.toLocaleString('en')} cached` : '';
  return {
    facts: [
      ['Purpose', request?.purpose === 'compaction' && 'shortening the conversation'],
      ['First token', firstTokenAt !== undefined && formatDuration(firstTokenAt - span.startTime)],
      ['In', span.tokens > 0 && usage && formatCount(usage.input, 'token') + cached],
      ['Out', span.tokens > 0 && usage && formatCount(usage.output, 'token')],
      ['Cost', span.tokens > 0 && (span.unpricedCalls > 0 ? 'unknown, no price is set' : formatCost(span))],
      ['Ended on', endEvent?.finishReason],
    ],
    sections: [
      createSection('Reasoning', ...reasoning),
      createSection('Answer', ...createPartBlocks(answer.filter(({ type }) => type !== 'reasoning'))),
      ...createRequestSections(record, span),
    ],
  };
}

function createInputSection({ kind, input }: RunEventOfType<'stepStart'>) {
  if (kind === 'program' && isJsonObject(input) && typeof input.code === 'string') {
    return createSection('Program', { format: 'code', text: input.code });
  }
  return input === undefined ? undefined : createSection('Arguments', createValueBlock(input));
}

export function describeStep(record: RunRecord, span: TraceSpan): SpanDescription {
  const { store } = record;
  const startEvent = fetchEvent(store, 'stepStart', span.startOrdinal);
  const endEvent = fetchEvent(store, 'stepEnd', span.endOrdinal);
  const changes = (span.changes ?? []).flatMap((ordinal) => fetchEvent(store, 'change', ordinal) ?? []);
  const changeBlocks = changes.flatMap(({ what, original, value }) => [
    createValueBlock(original, `Original ${what}`),
    createValueBlock(value, `New ${what}`),
  ]);
  const input = changes.findLast(({ what }) => what === 'input')?.value ?? startEvent?.input;
  const description: SpanDescription =
    span.kind === 'model'
      ? describeModelCall(record, span, endEvent)
      : {
          facts: [
            ['Provided by', startEvent?.origin && PROVIDER_LABELS[startEvent.origin]],
            ['Read-only', startEvent?.readOnly ? 'Yes' : undefined],
          ],
          sections: [
            startEvent && createInputSection({ ...startEvent, input }),
            endEvent?.output === undefined
              ? undefined
              : createSection('Result', createValueBlock(endEvent.output)),
          ],
        };
  return {
    facts: [...description.facts, ['Answered by', span.served && RESULT_SOURCE_LABELS[span.served]]],
    sections: [
      createErrorSection(endEvent?.error),
      ...description.sections,
      createSection('Changes', ...changeBlocks),
    ],
  };
}
