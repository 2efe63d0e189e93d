import { type Message, StreamMessageReader, StreamMessageWriter } from 'vscode-jsonrpc/node';
import { resolveProgram } from '../analysis/open-trees';
import { parseJson } from '../common/exact-json';
import { DebugAdapter } from '../debug/adapter';
import type { DebugHost } from '../debug/host';
import { startRun } from '../run/run';
import { createBaseRequest } from './run-defaults';

const host: DebugHost = {
  findTree: async (program) => (await resolveProgram(program)).tree,
  async startRun({ projectRoot }, { python, approve }, request, attached) {
    const run = startRun({ ...createBaseRequest(projectRoot, { python }), ...request, ...attached });
    run.onChange(() => {
      for (const { id, kind } of run.inputRequests) {
        run.answer(id, { decision: kind === 'approval' && approve === 'all' ? 'once' : 'deny' });
      }
    });
    return run;
  },
};

export function serveDebugAdapter(): void {
  // The Debug Adapter Protocol frames its messages as JSON-RPC does.
  const writer = new StreamMessageWriter(process.stdout);
  const writeMessage = (message: object) => writer.write(message as { jsonrpc: string });
  const adapter = new DebugAdapter(host, (message) => {
    const isDisconnect = 'command' in message && message.command === 'disconnect';
    writeMessage(message).then(() => isDisconnect && exitProcess(), exitProcess);
  });
  const exitProcess = () => void adapter.close().finally(() => process.exit());
  const reader = new StreamMessageReader(process.stdin, {
    // Session inputs may hold integers beyond 2^53.
    contentTypeDecoder: {
      name: 'application/json',
      decode: async (bytes) => parseJson(Buffer.from(bytes).toString()) as Message,
    },
  });
  reader.onError((error) =>
    process.stderr.write(`agent-tree: a message could not be read. ${error.message}\n`),
  );
  reader.onClose(exitProcess);
  reader.listen((message) => adapter.receive(message));
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, exitProcess);
}
