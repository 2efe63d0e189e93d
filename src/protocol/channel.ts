import * as z from 'zod';
import { getErrorMessage } from '../common/error-message';

/** The methods that one endpoint implements. A method without `result` is a notification. */
export type Protocol = Record<string, { params: z.ZodType; result?: z.ZodType }>;

type MethodResult<Method> = Method extends { result: infer Schema extends z.ZodType }
  ? z.infer<Schema>
  : unknown;

export type Handlers<P extends Protocol> = {
  [Name in keyof P]: (
    params: z.infer<P[Name]['params']>,
  ) => MethodResult<P[Name]> | PromiseLike<MethodResult<P[Name]>>;
};

/** The local end of a connection to a webview or a worker that implements the protocol `P`. */
export interface Channel<P extends Protocol> {
  request<Name extends keyof P & string>(
    name: Name,
    params: z.input<P[Name]['params']>,
  ): Promise<MethodResult<P[Name]>>;
  notify<Name extends keyof P & string>(name: Name, params: z.input<P[Name]['params']>): void;
  /** Must be called with every message from the remote endpoint. */
  receive(message: unknown): void;
  /** Rejects all pending requests with `ChannelClosedError`. */
  dispose(): void;
}

export interface ChannelOptions<Local extends Protocol, Remote extends Protocol> {
  send(message: object): void;
  localProtocol: Local;
  remoteProtocol: Remote;
  handlers: Handlers<Local>;
  /** Called for malformed messages and failed notifications, which have no request to reject. */
  onError(error: unknown): void;
}

const envelopeSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('call'),
    id: z.number().optional(),
    name: z.string(),
    params: z.unknown().optional(),
  }),
  z.object({ kind: z.literal('reply'), id: z.number(), result: z.unknown().optional() }),
  z.object({ kind: z.literal('error'), id: z.number(), message: z.string() }),
]);
type Envelope = z.infer<typeof envelopeSchema>;

export class ChannelClosedError extends Error {
  constructor() {
    super('The channel was closed before the reply arrived.');
  }
}

export function createChannel<Local extends Protocol, Remote extends Protocol>(
  options: ChannelOptions<Local, Remote>,
): Channel<Remote> {
  const pendingRequests = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  let lastId = 0;
  let isClosed = false;
  const sendMessage = (message: Envelope) => isClosed || options.send(message);

  async function handleCall({ id, name, params }: Extract<Envelope, { kind: 'call' }>) {
    try {
      const method = Object.hasOwn(options.localProtocol, name) ? options.localProtocol[name] : undefined;
      if (!method) throw new Error(`Unknown method ${name}.`);
      const handler = options.handlers[name] as (params: unknown) => unknown;
      const result = await handler(method.params.parse(params));
      if (id !== undefined) sendMessage({ kind: 'reply', id, result: method.result && result });
    } catch (error) {
      if (id === undefined) options.onError(error);
      else sendMessage({ kind: 'error', id, message: getErrorMessage(error) });
    }
  }

  return {
    async request(name, params) {
      if (isClosed) throw new ChannelClosedError();
      const id = ++lastId;
      const result = await new Promise((resolve, reject) => {
        pendingRequests.set(id, { resolve, reject });
        sendMessage({ kind: 'call', id, name, params });
      });
      return options.remoteProtocol[name]?.result?.parse(result) as MethodResult<Remote[typeof name]>;
    },
    notify(name, params) {
      sendMessage({ kind: 'call', name, params });
    },
    receive(rawMessage) {
      const { data: message, error } = envelopeSchema.safeParse(rawMessage);
      if (!message) return options.onError(error);
      if (message.kind === 'call') return void handleCall(message);
      const request = pendingRequests.get(message.id);
      pendingRequests.delete(message.id);
      if (message.kind === 'reply') request?.resolve(message.result);
      else request?.reject(new Error(message.message));
    },
    dispose() {
      isClosed = true;
      for (const request of pendingRequests.values()) request.reject(new ChannelClosedError());
      pendingRequests.clear();
    },
  };
}
