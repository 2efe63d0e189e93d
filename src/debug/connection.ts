import type { DebugProtocol } from '@vscode/debugprotocol';
import * as z from 'zod';
import { getErrorMessage } from '../common/error-message';
import {
  DAP_REQUEST_SCHEMAS,
  type DapRequestHandlers,
  type DapRequestName,
  dapRequestSchema,
} from './requests';

/** Assigns sequence numbers, validates requests, and converts handler results and errors to responses. */
export class DapConnection {
  private seq = 0;
  private deferredActions: (() => void)[] = [];

  constructor(
    private readonly handlers: DapRequestHandlers,
    private readonly write: (message: DebugProtocol.ProtocolMessage) => void,
  ) {}

  readonly sendEvent = (event: string, body?: object): void =>
    this.sendMessage({ type: 'event', event, body });

  /** For a handler whose events must not reach the client before its response. */
  runAfterResponse(action: () => void): void {
    this.deferredActions.push(action);
  }

  async receive(message: unknown): Promise<void> {
    const request = dapRequestSchema.safeParse(message).data;
    if (!request) return;
    const { command, seq } = request;
    const response = { type: 'response', request_seq: seq, command };
    try {
      if (!Object.hasOwn(DAP_REQUEST_SCHEMAS, command))
        throw new Error(`Agent Tree does not support the request "${command}".`);
      const name = command as DapRequestName;
      const handler = this.handlers[name] as (args: unknown) => unknown;
      const result = handler(DAP_REQUEST_SCHEMAS[name].parse(request.arguments ?? {}));
      const actions = this.deferredActions.splice(0);
      this.sendMessage({
        ...response,
        success: true,
        body: result instanceof Promise ? await result : result,
      });
      for (const action of actions) action();
    } catch (error) {
      const text = error instanceof z.ZodError ? z.prettifyError(error) : getErrorMessage(error);
      this.sendMessage({ ...response, success: false, message: text });
    }
  }

  private sendMessage(message: { type: string } & Record<string, unknown>): void {
    this.write({ ...message, seq: ++this.seq });
  }
}
