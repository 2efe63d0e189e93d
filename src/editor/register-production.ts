import * as vscode from 'vscode';
import { Account } from './account/account';
import { setActiveAccount } from './account/account-choices';
import { registerModelCompletion } from './account/model-completion';
import type { Analysis } from './analysis/analysis';
import { registerCommand, registerRowCommand } from './commands';
import { registerWorkerTasks } from './deploy/worker-tasks';
import type { EnvironmentService } from './environment/environment-service';
import type { RunManager } from './history/run-manager';
import type { TraceListener } from './otlp/listener';
import type { Selection } from './selection';

interface ProductionServices {
  analysis: Analysis;
  selection: Selection;
  environment: EnvironmentService;
  runs: RunManager;
}

/**
 * Registers the account, deployed runs, OTLP, Serve and Deploy. The Mistral client and protobuf load lazily.
 * Returns a shutdown function to await on deactivation.
 */
export function registerProduction(
  context: vscode.ExtensionContext,
  { analysis, selection, environment, runs }: ProductionServices,
): () => unknown {
  const account = new Account(context.globalState, environment.apiKey, analysis);
  const services = { analysis, runs, account, importWorkerPath: context.asAbsolutePath('dist/otlp.js') };
  setActiveAccount(account);

  let listener: TraceListener | undefined;
  /** Detects a Stop Listening command that runs while the listener module is loading. */
  let stopCount = 0;
  const setListener = (next: TraceListener | undefined) => {
    if (!next) stopCount++;
    const stopPromise = listener?.stop();
    listener = next;
    void vscode.commands.executeCommand('setContext', 'agentTree.listening', next !== undefined);
    return stopPromise;
  };
  async function startListening() {
    const stopCountAtStart = stopCount;
    const { TraceListener } = await import('./otlp/listener');
    if (stopCount !== stopCountAtStart) return;
    if (listener) return listener.url && listener.showListeningNotification();
    const newListener = new TraceListener(services);
    setListener(newListener);
    await newListener.start().catch((error: unknown) => {
      if (listener === newListener) setListener(undefined);
      throw error;
    });
  }

  context.subscriptions.push(
    account,
    registerModelCompletion(analysis),
    registerWorkerTasks({ analysis, selection, environment, getReceiverUrl: () => listener?.url }),
    registerCommand('refreshAccount', () => account.refresh()),
    registerCommand('listenForTraces', startListening),
    registerCommand('stopListening', () => setListener(undefined)),
    registerCommand('openDeployedRun', async () =>
      (await import('./otlp/deployed-runs')).openDeployedRun(services),
    ),
    registerCommand('openOtlpFile', async (uri) =>
      (await import('./otlp/otlp-commands')).openOtlpFile(services, uri),
    ),
    registerRowCommand('exportOtlp', async (run?: unknown) =>
      (await import('./otlp/otlp-commands')).exportOtlp(services, run),
    ),
  );
  return () => listener?.stop();
}
