/** Reads the traces of deployed trees from Studio. */
import { betaObservabilityTracesGetTraceSpans } from '@mistralai/mistralai/funcs/betaObservabilityTracesGetTraceSpans.js';
import { betaObservabilityTracesSearch } from '@mistralai/mistralai/funcs/betaObservabilityTracesSearch.js';
import type { GetSpan } from '@mistralai/mistralai/models/components/getspan.js';
import type { GetTrace } from '@mistralai/mistralai/models/components/gettrace.js';
import { ATTRIBUTE } from '../otlp/conventions';
import { joinMessageText, parseListAttribute, readMessage } from '../otlp/messages';
import type { Attributes, OtlpSpan } from '../otlp/otlp-span';
import type { AccountConnection } from './connection';
import { iteratePages, type Page, sendApiRequest } from './request';

export interface TraceQuery {
  /** The root agent's name. */
  agent?: string;
  status?: 'failed' | 'succeeded';
  from: Date;
  /** Fixed for all pages of one search, so that new traces do not shift them. */
  to: Date;
}

export interface DeployedTrace {
  id: string;
  agent: string;
  /** The user's message, if it was recorded. */
  message: string | undefined;
  startedAt: Date;
  durationMs: number;
  failed: boolean;
  errors: number;
  spans: number;
  tokens: number;
}

const TRACES_PER_PAGE = 50;
const SPANS_PER_PAGE = 100;
/** Allows for clock skew between workers. */
const CLOCK_SKEW_MARGIN_MS = 60 * 60_000;

function buildSearchExpression({ agent, status }: TraceQuery): string | undefined {
  const conditions = [
    agent && `agent_name = '${agent.replace(/[\\']/g, '\\$&')}'`,
    status && `status_code ${status === 'failed' ? '=' : '!='} 'Error'`,
  ];
  return conditions.filter(Boolean).join(' AND ') || undefined;
}

function toDeployedTrace(trace: GetTrace): DeployedTrace {
  const userMessage = parseListAttribute(trace.firstTurnLastInputMessage).at(-1);
  return {
    id: trace.traceId,
    agent: trace.agentName || trace.workflowName || trace.rootSpanName,
    message: userMessage ? joinMessageText(readMessage(userMessage, 'user').parts) : undefined,
    startedAt: trace.startTime,
    durationMs: trace.durationNs / 1e6,
    failed: trace.statusCode === 'Error',
    errors: trace.errorCount,
    spans: trace.spanCount,
    tokens: trace.inputTokens + trace.outputTokens,
  };
}

export async function searchTraces(
  connection: AccountConnection,
  query: TraceQuery,
  cursor?: string,
): Promise<Page<DeployedTrace>> {
  const { from, to } = query;
  const tracesRequest = { searchExpression: buildSearchExpression(query) };
  const { traces } = await sendApiRequest(connection, (client) =>
    betaObservabilityTracesSearch(client, { from, to, cursor, pageSize: TRACES_PER_PAGE, tracesRequest }),
  );
  const items = (traces.results ?? []).map(toDeployedTrace);
  return { items, cursor: (items.length > 0 && traces.cursor) || undefined };
}

/** Studio moves common attributes into columns, where an empty value means that the attribute is absent. */
function toOtlpSpan(span: GetSpan): OtlpSpan {
  const columns: Attributes = {
    [ATTRIBUTE.operation]: span.operationName,
    [ATTRIBUTE.conversation]: span.conversationId,
    [ATTRIBUTE.agentName]: span.agentName,
    [ATTRIBUTE.requestModel]: span.requestModel,
    [ATTRIBUTE.responseModel]: span.responseModel,
    [ATTRIBUTE.finishReasons]: span.responseFinishReasons.length > 0 && span.responseFinishReasons,
    [ATTRIBUTE.inputTokens]: span.usageInputTokens,
    [ATTRIBUTE.outputTokens]: span.usageOutputTokens,
    [ATTRIBUTE.cachedTokens]: span.usageCacheReadInputTokens,
    [ATTRIBUTE.instructions]: span.systemInstructions,
    [ATTRIBUTE.input]: span.inputMessages,
    [ATTRIBUTE.output]: span.outputMessages,
    [ATTRIBUTE.tools]: span.toolDefinitions,
    [ATTRIBUTE.toolName]: span.toolName,
    [ATTRIBUTE.toolType]: span.toolType,
    [ATTRIBUTE.callId]: span.toolCallId,
    [ATTRIBUTE.arguments]: span.toolCallArguments,
    [ATTRIBUTE.result]: span.toolCallResult,
    [ATTRIBUTE.errorType]: span.errorType,
  };
  const start = span.startTime.getTime();
  return {
    traceId: span.traceId,
    spanId: span.spanId,
    parentId: span.parentSpanId || undefined,
    name: span.spanName,
    start,
    end: start + Math.max(0, span.durationNs / 1e6),
    failure: span.statusCode === 'Error' ? span.statusMessage : undefined,
    attributes: {
      ...span.spanAttributes,
      ...Object.fromEntries(Object.entries(columns).filter(([, value]) => value)),
    },
  };
}

/** Passes the trace's spans to `onPage`, and awaits it before it requests the next page. */
export async function readTrace(
  connection: AccountConnection,
  { id: traceId, startedAt }: Pick<DeployedTrace, 'id' | 'startedAt'>,
  onPage: (spans: OtlpSpan[]) => unknown,
): Promise<void> {
  const window = {
    from: new Date(startedAt.getTime() - CLOCK_SKEW_MARGIN_MS),
    to: new Date(Date.now() + CLOCK_SKEW_MARGIN_MS),
  };
  const readPage = async (cursor?: string) => {
    const { spans } = await sendApiRequest(connection, (client) =>
      betaObservabilityTracesGetTraceSpans(client, { traceId, ...window, cursor, pageSize: SPANS_PER_PAGE }),
    );
    return { items: spans.results ?? [], cursor: spans.cursor ?? undefined };
  };
  for await (const page of iteratePages(readPage)) await onPage(page.map(toOtlpSpan));
}
