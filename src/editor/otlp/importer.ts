import { Worker } from 'node:worker_threads';
import * as vscode from 'vscode';
import { loadRunEnvironment } from '../../environment/environment';
import { type Channel, createChannel } from '../../protocol/channel';
import type { ReceivedTree } from '../../protocol/received-tree';
import { diffTree } from '../../protocol/tree-patch';
import { findSecrets, type Secret } from '../../trace/masking/secrets';
import { RunIndex } from '../../trace/run-index';
import type { TreeRef } from '../../tree/model';
import type { Account } from '../account/account';
import { type Analysis, formatTreeKey } from '../analysis/analysis';
import { executeCommand } from '../commands';
import type { RunManager } from '../history/run-manager';
import { log, logError } from '../log';
import { importHostProtocol, importWorkerProtocol } from './import-protocol';

export interface ImportServices {
  analysis: Analysis;
  runs: RunManager;
  account: Account;
  /** The bundle of `import-worker.ts`. */
  importWorkerPath: string;
}

/** Spans may come from any project, so the secrets of every project are masked. */
export function collectWorkspaceSecrets({ analysis, account }: ImportServices): Secret[] {
  const workspaceFolderPaths = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
  const projects = new Set([
    ...workspaceFolderPaths,
    ...analysis.trees.map(({ projectRoot }) => projectRoot),
  ]);
  return [
    ...findSecrets(process.env, { MISTRAL_API_KEY: account.storedKey }),
    ...[...projects].flatMap((project) => loadRunEnvironment(project, undefined, {}).secrets),
  ];
}

export interface StoredImport {
  path: string;
  index: RunIndex;
  tree?: TreeRef;
}

export type ImportChannel = Channel<typeof importWorkerProtocol>;

export interface ImportWorker {
  channel: ImportChannel;
  terminate(): Promise<unknown>;
}

interface ImportCallbacks {
  onRunStored(run: StoredImport): unknown;
  onProblem?(message: string, losesSpans: boolean): void;
  /** The thread ended with an uncaught error. Its pending requests are rejected. */
  onCrash?(error: unknown): void;
}

/** Starts the thread that imports spans. The extension host only indexes the events that it writes. */
export function startImportWorker(
  services: ImportServices,
  { onRunStored, onProblem = (message) => log.warn(message), onCrash = logError }: ImportCallbacks,
): ImportWorker {
  const { analysis, runs } = services;
  const worker = new Worker(services.importWorkerPath, { execArgv: [] });
  let sentTrees = new Map<string, ReceivedTree>();
  let index = new RunIndex();

  function diffTrees() {
    const previousTrees = sentTrees;
    sentTrees = new Map();
    for (const { ref } of analysis.trees) {
      const tree = analysis.getReceivedTree(ref);
      if (tree) sentTrees.set(formatTreeKey(ref), tree);
    }
    return Array.from(sentTrees, ([key, tree]) => ({ key, patch: diffTree(previousTrees.get(key), tree) }));
  }

  const channel = createChannel({
    send: (message) => worker.postMessage(message),
    localProtocol: importHostProtocol,
    remoteProtocol: importWorkerProtocol,
    onError: logError,
    handlers: {
      beginRun({ path = runs.createRunPath() }) {
        index = new RunIndex(runs.prices);
        return { path, secrets: collectWorkspaceSecrets(services), trees: diffTrees() };
      },
      indexEvents(events) {
        for (const event of events) index.add(event);
      },
      endRun: ({ path, tree }) => onRunStored({ path, index, tree }),
      reportProblem: ({ message, losesSpans }) => onProblem(message, losesSpans),
    },
  });
  worker.on('message', channel.receive).on('error', onCrash).on('exit', channel.dispose);
  return { channel, terminate: () => worker.terminate() };
}

/** Opens the spans that `loadSpans` gives to the worker as a new run, in the trace and on the graph. */
export async function openSpans(
  services: ImportServices,
  source: string,
  loadSpans: (channel: ImportChannel) => PromiseLike<unknown>,
): Promise<void> {
  const { analysis, runs, account } = services;
  const { channel, terminate } = startImportWorker(services, {
    async onRunStored({ path, index, tree }) {
      if (tree) await executeCommand('openGraph', { tree });
      runs.upsertImportedRun(path, index, { tree, live: false, revealRun: true });
    },
  });
  try {
    await Promise.all([loadSpans(channel), analysis.waitUntilCurrent(), account.ready]);
    await channel.request('storeRun', { source });
  } finally {
    await terminate();
  }
}
