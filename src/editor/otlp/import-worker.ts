/** Entry point of the worker thread that receives, decodes, masks and stores spans, one run at a time. */
import { parentPort } from 'node:worker_threads';
import { getErrorMessage } from '../../common/error-message';
import { importRun } from '../../otlp/import-run';
import { readOtlpFile } from '../../otlp/otlp-file';
import { type Receiver, startReceiver } from '../../otlp/receiver';
import { SpanSet } from '../../otlp/span-set';
import { storeImport } from '../../otlp/store-import';
import { createChannel } from '../../protocol/channel';
import { applyTreePatch, type ReceivedTree } from '../../protocol/received-tree';
import { importHostProtocol, importWorkerProtocol } from './import-protocol';
import { LiveTraces } from './live-traces';

const runPaths = new WeakMap<SpanSet, string>();
let treesByKey = new Map<string, ReceivedTree>();
let pendingSpans = new SpanSet();
let receiver: Receiver | undefined;

/** Matches `spans` to the workspace's trees, masks them and writes them as a run file. */
async function storeRun(spans: SpanSet, source: string): Promise<void> {
  const { path, secrets, trees: patches } = await host.request('beginRun', { path: runPaths.get(spans) });
  treesByKey = new Map(patches.map(({ key, patch }) => [key, applyTreePatch(treesByKey.get(key), patch)]));
  const trees = Array.from(treesByKey.values(), ({ tree }) => tree);
  const { events, tree } = importRun(spans, { source, trees });
  // The host indexes one chunk while the next is masked. Waiting for it keeps messages from accumulating there.
  let indexing: Promise<unknown> | undefined;
  await storeImport(path, events, secrets, async (chunkEvents) => {
    await indexing;
    indexing = host.request('indexEvents', chunkEvents);
    // The rejection is handled by the next `await indexing`.
    indexing.catch(() => {});
  });
  await indexing;
  runPaths.set(spans, path);
  await host.request('endRun', { path, tree: tree?.ref });
}

function reportProblem(message: string, losesSpans: boolean): void {
  host.notify('reportProblem', { message, losesSpans });
}

const liveTraces = new LiveTraces((spans) =>
  storeRun(spans, 'a live OTLP stream').catch((error: unknown) =>
    reportProblem(`A trace cannot be shown. ${getErrorMessage(error)}`, true),
  ),
);

function listenOnPort(port: number): Promise<Receiver> {
  return startReceiver({
    port,
    onSpans: (spans) => liveTraces.add(spans),
    onRejected: (status, reason) =>
      reportProblem(`Spans were rejected. ${reason}`, status === 400 || status === 413),
  });
}

const host = createChannel({
  send: (message) => parentPort?.postMessage(message),
  localProtocol: importWorkerProtocol,
  remoteProtocol: importHostProtocol,
  onError: (error) => reportProblem(getErrorMessage(error), false),
  handlers: {
    async readFile({ path }) {
      pendingSpans = await readOtlpFile(path);
    },
    addSpans(spans) {
      pendingSpans.add(spans);
      return pendingSpans.operations.size;
    },
    storeRun: ({ source }): Promise<void> => storeRun(pendingSpans, source),
    async startReceiver({ port }): Promise<string> {
      // Another window or a collector may be using the port.
      receiver = await listenOnPort(port).catch(() => listenOnPort(0));
      return receiver.url;
    },
    stopReceiver(): Promise<void> {
      receiver?.close();
      return liveTraces.flush();
    },
  },
});
parentPort?.on('message', host.receive);
