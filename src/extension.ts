import { setImmediate } from 'node:timers/promises';
import type * as vscode from 'vscode';
import { executeCommand } from './editor/commands';
import { registerExamples } from './editor/examples';
import { log } from './editor/log';
import { registerManual } from './editor/manual';
import { Selection } from './editor/selection';
import { getSetting } from './editor/settings';

let shutDown: (() => Promise<unknown>) | undefined;

/** Yields to the event loop before `load`, so that loading modules does not block other extensions. */
const importAfterYield = <Module>(load: () => Promise<Module>) => setImmediate().then(load);

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  // Preload these shared dependencies, so that the imports below do not load them in one long task.
  await importAfterYield(() => import('./tree/model'));
  await importAfterYield(() => import('./editor/analysis/analysis'));
  const { EnvironmentService } = await importAfterYield(
    () => import('./editor/environment/environment-service'),
  );
  const { registerSourceFeatures } = await importAfterYield(
    () => import('./editor/register-source-features'),
  );
  await setImmediate();
  const selection = new Selection();
  const environment = new EnvironmentService(context);
  // Registered first, so that the worker analyzes the workspace while the other modules load.
  const { analysis, edits } = registerSourceFeatures(context, selection, environment);

  const { registerRunFeatures } = await importAfterYield(() => import('./editor/register-run-features'));
  const { registerGraph } = await importAfterYield(() => import('./editor/graph/register-graph'));
  const { NodeBreakpoints } = await import('./editor/debug/node-breakpoints');
  const { registerProduction } = await importAfterYield(() => import('./editor/register-production'));
  await setImmediate();
  const { launcher, runs, toolModes } = registerRunFeatures(context, { analysis, selection, environment });
  const graphServices = { analysis, selection, edits, runs, toolModes, breakpoints: new NodeBreakpoints() };
  registerGraph(context, graphServices);
  const stopListening = registerProduction(context, { analysis, selection, environment, runs });
  context.subscriptions.push(log, selection, environment, registerExamples(context), registerManual(context));
  shutDown = () => Promise.all([launcher.stopAll(), stopListening()]);
  if (getSetting('openGraphAtStart')) {
    void executeCommand('openGraph');
  }
}

export function deactivate(): Promise<unknown> | undefined {
  return shutDown?.();
}
