/** A mock of Mistral's chat API, on loopback. */
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export interface ChatMessage {
  role: string;
  content?: string | { text?: string }[] | null;
}

export interface ChatRequest {
  /** The key of `agents` that occurs in the system prompt. */
  agent: string | undefined;
  body: { model: string; messages: ChatMessage[]; tools?: { function: { name: string } }[] } & Record<
    string,
    unknown
  >;
  key: string;
  /** The number of assistant messages in the conversation. */
  step: number;
  /** The text of all its messages but the system prompt. */
  text: string;
}

/** A promise chunk pauses the stream until it settles. */
type Chunks = string | (string | Promise<unknown>)[];
export type Reply =
  | string
  | {
      text?: Chunks;
      reasoning?: string;
      calls?: { name: string; arguments: unknown }[];
      usage?: { input: number; output: number };
      status?: number;
      finishReason?: string;
      /** Resets the connection after `text`. */
      reset?: boolean;
    };
/** An array is indexed by `step`, and its last reply repeats. */
export type Script = Reply[] | ((request: ChatRequest) => Reply | Promise<Reply>);

export const MOCK_API_KEY = 'stand-in-key-0123456789';
const USAGE = { input: 100, output: 10 };

export const getChatMessageText = ({ content }: ChatMessage) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('');

export const replyWithToolCall = (name: string, args: unknown = {}): Reply => ({
  calls: [{ name, arguments: args }],
});
export const replyWithProgram = (body: string) =>
  replyWithToolCall('run_typescript', { code: `async function main() { ${body} }` });
export const replyWithWait = (ms = 120_000) => replyWithToolCall('wait', { timeout_ms: ms });
/** Builds a spawn statement for `replyWithProgram`. Without `config`, the child is an ad-hoc copy. */
export const buildSpawnStatement = (name: string, config?: string, message = `Work as ${name}.`) =>
  `await tools.agents.spawn(${JSON.stringify({ name, config_name: config, message })});`;

/** Runs `body`, waits until every agent that it spawns has reported, and then gives `answer`. */
export function createDelegationScript(body: string, answer: Reply | ((request: ChatRequest) => Reply)) {
  const childCount = body.split('tools.agents.spawn(').length - 1;
  return (request: ChatRequest) => {
    if (request.step === 0) return replyWithProgram(body);
    const reports = request.body.messages
      .filter(({ role }) => role === 'user')
      .map(getChatMessageText)
      .join('\n');
    if ((reports.match(/Agent result from /g) ?? []).length < childCount) return replyWithWait();
    return typeof answer === 'function' ? answer(request) : answer;
  };
}

/** Creates a promise that `open()` resolves. As a reply chunk, it pauses the stream until then. */
export function createGate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return Object.assign(opened, { open });
}

/** `agents` is keyed by a substring of each agent's instructions. Any other agent replies "Done." */
export async function startMockApi(agents: Record<string, Script> = {}) {
  const requests: ChatRequest[] = [];
  const served = { input: 0, output: 0 };
  const paths: string[] = [];
  const pages: Record<string, object> = {};
  let calls = 0;

  async function streamReply(response: ServerResponse, model: string, reply: Exclude<Reply, string>) {
    const sendChunk = (delta: object, finish_reason: string | null = null, usage?: object) => {
      const chunk = { id: 'stand-in', model, choices: [{ index: 0, delta, finish_reason }], usage };
      response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    if (reply.reasoning)
      sendChunk({ content: [{ type: 'thinking', thinking: [{ type: 'text', text: reply.reasoning }] }] });
    for (const chunk of [reply.text ?? []].flat()) {
      if (typeof chunk === 'string') sendChunk({ role: 'assistant', content: chunk });
      else await chunk;
    }
    reply.calls?.forEach(({ name, arguments: args }, index) => {
      const id = `c${String(++calls).padStart(8, '0')}`;
      sendChunk({ tool_calls: [{ id, index, function: { name, arguments: JSON.stringify(args) } }] });
    });
    if (reply.reset) return void setTimeout(() => response.socket?.resetAndDestroy(), 200);
    if (response.destroyed) return;
    const { input, output } = reply.usage ?? USAGE;
    served.input += input;
    served.output += output;
    const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
    sendChunk({ content: '' }, reply.finishReason ?? (reply.calls ? 'tool_calls' : 'stop'), usage);
    response.end('data: [DONE]\n\n');
  }

  const server = createServer(async (incoming, response) => {
    const sendError = (status: number, message: string) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ message }));
    paths.push(incoming.url ?? '');
    const page = pages[incoming.url?.split('?')[0] ?? ''];
    if (page)
      return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(page));
    if (incoming.url !== '/v1/chat/completions') return sendError(404, 'Not found');
    const body = (await json(incoming).catch(() => undefined)) as ChatRequest['body'] | undefined;
    if (!body) return sendError(400, 'Not JSON');
    const system = body.messages
      .filter(({ role }) => role === 'system')
      .map(getChatMessageText)
      .join('\n');
    const request: ChatRequest = {
      agent: Object.keys(agents).find((substring) => system.includes(substring)),
      body,
      key: incoming.headers.authorization?.replace('Bearer ', '') ?? '',
      step: body.messages.filter(({ role }) => role === 'assistant').length,
      text: body.messages
        .filter(({ role }) => role !== 'system')
        .map(getChatMessageText)
        .join('\n'),
    };
    requests.push(request);
    if (request.key !== MOCK_API_KEY) return sendError(401, 'Unauthorized');
    const script = request.agent === undefined ? ['Done.'] : agents[request.agent]!;
    const scriptedReply = Array.isArray(script)
      ? (script[request.step] ?? script.at(-1)!)
      : await script(request);
    const reply = typeof scriptedReply === 'string' ? { text: scriptedReply } : scriptedReply;
    return reply.status
      ? sendError(reply.status, 'Refused by the script')
      : streamReply(response, body.model, reply);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url,
    /** Points the SDK at this server, which rejects any other API key. */
    env: { MISTRAL_API_URL: url, MISTRAL_API_KEY: MOCK_API_KEY, AGENTS_SDK_TELEMETRY_ENABLED: 'false' },
    /** Scripts may be replaced between runs. */
    agents,
    /** JSON responses for non-chat endpoints, by path. */
    pages,
    /** Chat requests, in the order they came. */
    requests,
    /** The path of every request of any kind. */
    paths,
    /** Total token usage of all completed responses. */
    served,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
export type MockApi = Awaited<ReturnType<typeof startMockApi>>;
