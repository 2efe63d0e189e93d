import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { SocketMessageReader, SocketMessageWriter } from 'vscode-jsonrpc/node';
import * as z from 'zod';

const setBreakpointsSchema = z.looseObject({
  command: z.literal('setBreakpoints'),
  arguments: z.looseObject({
    source: z.looseObject({ path: z.string() }),
    breakpoints: z.array(z.looseObject({ line: z.number() })),
  }),
});
const executionEventSchema = z.object({
  type: z.literal('event'),
  event: z.enum(['stopped', 'continued', 'terminated']),
});

interface ProxyOptions {
  /** Lines start at 1. */
  isAgentBreakpoint(path: string, line: number): boolean;
  onStopped(stopped: boolean): void;
}

function relayMessages(from: Socket, to: Socket, transform: (message: unknown) => unknown): void {
  const writer = new SocketMessageWriter(to.setNoDelay());
  new SocketMessageReader(from).listen((message) => {
    writer.write(transform(message) as typeof message).catch(() => to.destroy());
  });
  from.on('error', () => to.destroy()).on('close', () => to.end());
}

/**
 * Proxies one connection to debugpy. Every breakpoint is sent to both debuggers, so agent breakpoints are
 * disabled here. Otherwise debugpy would stop on each declaration during the import.
 */
export async function startPythonProxy(debugpyPort: number, { isAgentBreakpoint, onStopped }: ProxyOptions) {
  const server = createServer((client) => {
    server.close();
    const debugpy = connect(debugpyPort, '127.0.0.1').on('close', () => onStopped(false));
    relayMessages(client, debugpy, (message) => {
      const request = setBreakpointsSchema.safeParse(message).data;
      if (!request) return message;
      const { source, breakpoints } = request.arguments;
      request.arguments.breakpoints = breakpoints.map((breakpoint) =>
        isAgentBreakpoint(source.path, breakpoint.line)
          ? { line: breakpoint.line, condition: 'False' }
          : breakpoint,
      );
      return request;
    });
    relayMessages(debugpy, client, (message) => {
      const event = executionEventSchema.safeParse(message).data?.event;
      if (event) onStopped(event === 'stopped');
      return message;
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: (server.address() as AddressInfo).port, close: () => server.close() };
}
