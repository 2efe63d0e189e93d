/** A scripted chat API on loopback, so that `doctor` exercises live runs without a key. */
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import * as z from 'zod';
import { CHILD_INSTRUCTIONS, CHILD_NAME, MARKER_PATTERN, MARKERS } from './sample-tree';

export const MOCK_USAGE = { input: 100, output: 10 };

const chatRequest = z.object({
  model: z.string(),
  messages: z.array(z.object({ role: z.string(), content: z.unknown().optional() })),
});
type Messages = z.infer<typeof chatRequest>['messages'];
type Reply = { text: string } | { tool: string; input: object };

export interface MockModelOptions {
  /** The tools that the subagent calls, in order. */
  toolPaths: string[];
  waitTimeoutMs: number;
}

const createProgram = (body: string): Reply => ({
  tool: 'run_typescript',
  input: { code: `async function main() { ${body} }` },
});

function createReply(messages: Messages, { toolPaths, waitTimeoutMs }: MockModelOptions): Reply {
  const text = JSON.stringify(messages);
  const markers = [...new Set(text.match(MARKER_PATTERN))].sort();
  const isFirstCall = !messages.some(({ role }) => role === 'assistant');
  if (text.includes(CHILD_INSTRUCTIONS)) {
    if (!isFirstCall) return { text: [MARKERS.childAnswer, ...markers].join(' ') };
    const calls = toolPaths.map(
      (path) => `try { results.push(await tools.${path}({ item: "tea" })); } catch { results.push(null); }`,
    );
    return createProgram(`const results = []; ${calls.join(' ')} return results;`);
  }
  if (isFirstCall) {
    const spawn = { name: CHILD_NAME, config_name: CHILD_NAME, message: 'Order tea.' };
    return createProgram(`await tools.agents.spawn(${JSON.stringify(spawn)});`);
  }
  if (markers.includes(MARKERS.childAnswer)) return { text: markers.join(' ') };
  return { tool: 'wait', input: { timeout_ms: waitTimeoutMs } };
}

function streamReply(response: ServerResponse, model: string, reply: Reply, callNumber: number) {
  const sendChunk = (delta: object, finish_reason: string | null = null, usage?: object) => {
    const chunk = { id: 'doctor', model, choices: [{ index: 0, delta, finish_reason }], usage };
    response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  };
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  if ('text' in reply) sendChunk({ role: 'assistant', content: reply.text });
  else {
    const call = { name: reply.tool, arguments: JSON.stringify(reply.input) };
    sendChunk({ tool_calls: [{ id: String(callNumber).padStart(9, 'c'), index: 0, function: call }] });
  }
  const { input, output } = MOCK_USAGE;
  const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
  sendChunk({ content: '' }, 'text' in reply ? 'stop' : 'tool_calls', usage);
  response.end('data: [DONE]\n\n');
}

export async function startMockModel(options: MockModelOptions) {
  let callCount = 0;
  const server = createServer(async (request, response) => {
    if (request.url !== '/v1/chat/completions') return void response.writeHead(404).end();
    const { data } = chatRequest.safeParse(await json(request).catch(() => undefined));
    if (!data) return void response.writeHead(400).end();
    streamReply(response, data.model, createReply(data.messages, options), ++callCount);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = z.object({ port: z.number() }).parse(server.address());
  return {
    url: `http://127.0.0.1:${port}`,
    getCallCount: () => callCount,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
