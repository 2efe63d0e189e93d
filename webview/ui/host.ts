import * as z from 'zod';
import { decodeFromTransport, encodeForTransport } from '../../src/common/exact-json';
import { type Channel, type ChannelOptions, createChannel, type Protocol } from '../../src/protocol/channel';

declare function acquireVsCodeApi(): {
  postMessage(message: unknown): void;
  getState(): unknown;
  setState(state: unknown): void;
};

const vscode = acquireVsCodeApi();

// The page's security policy forbids the `eval` that zod would otherwise try.
z.config({ jitless: true });

/**
 * Connects the page to the extension host. The page must send the first message, because messages posted
 * while it loads are lost.
 */
export function connectToHost<Page extends Protocol, Host extends Protocol>(
  protocol: Pick<ChannelOptions<Page, Host>, 'localProtocol' | 'remoteProtocol' | 'handlers'>,
): Channel<Host> {
  const channel = createChannel({
    ...protocol,
    send: (message) => vscode.postMessage(encodeForTransport(message)),
    onError: reportError,
  });
  window.addEventListener('message', (event) => channel.receive(decodeFromTransport(event.data)));
  return channel;
}

/**
 * Returns the state saved before the page was hidden or reloaded, or undefined if it does not match `schema`.
 */
export function loadState<State>(schema: z.ZodType<State>): State | undefined {
  return schema.safeParse(vscode.getState()).data;
}

export function saveState(state: unknown): void {
  vscode.setState(state);
}
