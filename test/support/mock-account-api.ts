/**
 * Mock of Mistral's account and trace endpoints, on loopback. Each response is validated with the official
 * client's schema.
 */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { GetSpans$inboundSchema } from '@mistralai/mistralai/models/components/getspans.js';
import { GetTraces$inboundSchema } from '@mistralai/mistralai/models/components/gettraces.js';
import { ListSkillsResponse$inboundSchema } from '@mistralai/mistralai/models/components/listskillsresponse.js';
import { ModelList$inboundSchema } from '@mistralai/mistralai/models/components/modellist.js';
import { PaginatedConnectors$inboundSchema } from '@mistralai/mistralai/models/components/paginatedconnectors.js';
import { getRecordedAttribute, readRecordedSpans } from './spans';

export const VALID_API_KEY = 'stand-in-key-0123456789';
export const SKILL_ID = '0b0e5a52-6f0c-4d6e-9a57-3c1f6f1d2a10';
/** Smaller than any requested page size, so that every list is paginated. */
const PAGE_SIZE = 10;

const createModel = (id: string, fields = {}) => ({
  id,
  type: 'base',
  max_context_length: 262144,
  capabilities: { completion_chat: true, function_calling: true },
  ...fields,
});
const MODELS = [
  createModel('mistral-large-4', { aliases: ['mistral-large-latest'] }),
  createModel('mistral-5-flash', { max_context_length: 128000 }),
  createModel('mistral-small-2409', {
    deprecation: '2026-11-30T12:00:00Z',
    deprecation_replacement_model: 'mistral-5-flash',
  }),
  createModel('plain-talker', { capabilities: { completion_chat: true, function_calling: false } }),
  createModel('mistral-embed', { capabilities: { completion_chat: false } }),
];
const CONNECTORS = Array.from({ length: 12 }, (_, index) => ({
  protocol: 'mcp',
  id: `connector-${index}`,
  name: index === 11 ? 'tide_tables' : `connector_${index}`,
  description: index === 11 ? 'High and low water' : '',
  created_at: '2026-01-01T00:00:00Z',
  modified_at: '2026-01-01T00:00:00Z',
  owner_type: 'user',
  visibility: 'private',
  private_tool_execution: false,
}));
const SKILLS = [
  ...Array.from({ length: PAGE_SIZE }, () => ({ id: '"); import os #', name: 'not a UUID' })),
  { id: SKILL_ID, name: 'knots', version: 3, definition: { description: 'Ties knots' } },
];

const fillFields = (names: string, value: unknown) =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, value]));
const OWNER = fillFields(
  'customer_id organization_id workspace_id user_id service_name workflow_name agent_id',
  '',
);

/** Converts `span` to a Studio span row, whose attributes are all strings. */
function createSpanRow(span, traceId: string, startedAt: number, origin: bigint) {
  const getGenAiAttribute = (name: string) => getRecordedAttribute(span, `gen_ai.${name}`) ?? '';
  const toIsoTime = (nanos: string) =>
    new Date(startedAt + Number(BigInt(nanos) - origin) / 1e6).toISOString();
  return {
    ...OWNER,
    ...fillFields(
      `trace_state span_kind status_message provider_name response_model response_id output_type data_source_id
       agent_version agent_description prompt_name system_instructions scope_name scope_version`,
      '',
    ),
    ...fillFields(
      'request_choice_count request_max_tokens request_seed usage_cache_read_input_tokens usage_cache_creation_input_tokens',
      0,
    ),
    ...fillFields(
      'request_temperature request_top_p request_top_k request_presence_penalty request_frequency_penalty',
      null,
    ),
    ...fillFields('request_stop_sequences request_encoding_formats response_finish_reasons', []),
    ...Object.fromEntries(
      `operation.name request.model conversation.id agent.name tool.name tool.type tool.call.id input.messages
       output.messages tool.definitions tool.call.arguments tool.call.result`
        .split(/\s+/)
        .map((name) => [name.replaceAll('.', '_'), getGenAiAttribute(name)]),
    ),
    trace_id: traceId,
    span_id: span.spanId,
    parent_span_id: span.parentSpanId ?? '',
    span_name: span.name,
    start_time: toIsoTime(span.startTimeUnixNano),
    end_time: toIsoTime(span.endTimeUnixNano),
    duration_ns: Number(BigInt(span.endTimeUnixNano) - BigInt(span.startTimeUnixNano)),
    status_code: span.status?.code === 2 ? 'Error' : 'Unset',
    error_type: getRecordedAttribute(span, 'error.type') ?? '',
    usage_input_tokens: Number(getGenAiAttribute('usage.input_tokens')),
    usage_output_tokens: Number(getGenAiAttribute('usage.output_tokens')),
    resource_attributes: {},
    span_attributes: Object.fromEntries(
      span.attributes
        .filter(({ key }) => !key.startsWith('gen_ai.'))
        .map(({ key }) => [key, String(getRecordedAttribute(span, key))]),
    ),
  };
}

/**
 * Creates trace `index`, one hour older than the previous one. Every fifth failed; every third belongs to
 * another agent.
 */
function createTraceRow(index: number, nowMs: number, spanCount: number) {
  const start = nowMs - (index + 0.5) * 3_600_000;
  return {
    ...OWNER,
    ...fillFields(
      'root_span_id environment conversation_id first_turn_last_output_message last_turn_last_input_message last_turn_last_output_message',
      '',
    ),
    ...fillFields(
      'gen_ai_span_count llm_call_count tool_call_count retrieval_count evaluation_count cache_read_input_tokens cache_creation_input_tokens',
      0,
    ),
    ...fillFields('models_used tools_used', []),
    trace_id: (index + 1).toString(16).padStart(32, 'a'),
    root_span_name: 'invoke_agent',
    agent_name: index % 3 === 2 ? "pilot's mate" : 'harbour',
    first_turn_last_input_message: JSON.stringify({
      role: 'user',
      parts: [{ type: 'text', content: `Question ${index + 1}` }],
    }),
    start_time: new Date(start).toISOString(),
    end_time: new Date(start + 420).toISOString(),
    duration_ns: 420e6,
    status_code: index % 5 === 4 ? 'Error' : 'Unset',
    error_count: index % 5 === 4 ? 1 : 0,
    span_count: spanCount,
    input_tokens: 1300,
    output_tokens: 130,
  };
}

/** Evaluates a Studio search `expression`: comparisons joined by AND. */
function matchesSearch(row, expression: string | undefined) {
  return (expression?.split(' AND ') ?? []).every((condition) => {
    const [, field, operator, value] = /^(\w+) (=|!=) '((?:[^'\\]|\\.)*)'$/.exec(condition)!;
    return (row[field] === value.replace(/\\(.)/g, '$1')) === (operator === '=');
  });
}

export async function startMockAccountApi() {
  const spans = readRecordedSpans('with-content');
  const origin = BigInt(spans.find((span) => !span.parentSpanId).startTimeUnixNano);
  const traces = Array.from({ length: 30 }, (_, index) => createTraceRow(index, Date.now(), spans.length));
  const requests: { path: string; key: string | undefined }[] = [];
  /**
   * Each fault applies to the next request whose path contains `on`. Without `status`, that request gets no
   * response.
   */
  const faults: { on: string; status?: number; headers?: Record<string, string>; body?: unknown }[] = [];

  function routeRequest({ pathname, searchParams: query }: URL, body: string) {
    const offset = Number(query.get('cursor') ?? query.get('pageToken'));
    const getPage = (items: unknown[]) => items.slice(offset, offset + PAGE_SIZE);
    const getNextCursor = (items: unknown[]) =>
      offset + PAGE_SIZE < items.length ? String(offset + PAGE_SIZE) : undefined;
    const createFeed = (items: { start_time: string }[]) => {
      const rowsInRange = items.filter(
        (row) => row.start_time >= query.get('from')! && row.start_time <= query.get('to')!,
      );
      return { results: getPage(rowsInRange), cursor: getNextCursor(rowsInRange) ?? null };
    };
    if (pathname === '/v1/models') return [ModelList$inboundSchema, { object: 'list', data: MODELS }];
    if (pathname === '/v2/skills')
      return [
        ListSkillsResponse$inboundSchema,
        { data: getPage(SKILLS), nextPageToken: getNextCursor(SKILLS) },
      ];
    if (pathname === '/v1/connectors') {
      const pagination = { next_cursor: getNextCursor(CONNECTORS), page_size: PAGE_SIZE };
      return [PaginatedConnectors$inboundSchema, { items: getPage(CONNECTORS), pagination }];
    }
    if (pathname === '/v1/observability/traces/search') {
      return [
        GetTraces$inboundSchema,
        {
          traces: createFeed(traces.filter((row) => matchesSearch(row, JSON.parse(body).search_expression))),
        },
      ];
    }
    const trace = traces.find((row) => pathname === `/v1/observability/traces/${row.trace_id}/spans`);
    const rows =
      trace && spans.map((span) => createSpanRow(span, trace.trace_id, Date.parse(trace.start_time), origin));
    return rows && [GetSpans$inboundSchema, { spans: createFeed(rows) }];
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url!, 'http://127.0.0.1');
    const key = request.headers.authorization?.replace('Bearer ', '');
    const body = await text(request);
    requests.push({ path: url.pathname, key });
    const sendJson = (status: number, value: unknown, headers = {}) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify(value));
    const index = faults.findIndex(({ on }) => url.pathname.includes(on));
    const [fault] = index === -1 ? [] : faults.splice(index, 1);
    if (fault) return fault.status && sendJson(fault.status, fault.body ?? {}, fault.headers);
    if (key !== VALID_API_KEY) return sendJson(401, { detail: 'Unauthorized' });
    const [schema, value] = routeRequest(url, body) ?? [];
    if (!schema) return sendJson(404, { detail: { message: 'Not found', error_code: null } });
    schema.parse(JSON.parse(JSON.stringify(value)));
    return sendJson(200, value);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const closeServer = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, requests, faults, close: closeServer };
}
