import type * as vscode from 'vscode';
import type { Analysis } from './analysis/analysis';
import { registerDebug } from './debug/register-debug';
import type { EnvironmentService } from './environment/environment-service';
import { InstallationCheck } from './launch/check-installation';
import { Launcher } from './launch/launcher';
import { LaunchPlanner } from './launch/planner';
import { registerLaunchCommands } from './launch/run-commands';
import { registerSetupCommands } from './launch/setup-commands';
import { ToolModeService } from './launch/tool-modes';
import { registerReplay } from './register-replay';
import type { Selection } from './selection';
import { registerTrace } from './trace/register-trace';

/** Registers the features that start or display runs. */
export function registerRunFeatures(
  context: vscode.ExtensionContext,
  {
    analysis,
    selection,
    environment,
  }: { analysis: Analysis; selection: Selection; environment: EnvironmentService },
) {
  const runs = registerTrace(context, { selection, analysis });
  const toolModes = new ToolModeService(context.workspaceState, analysis);
  const planner = new LaunchPlanner(context.workspaceState, analysis, selection);
  const launcher = new Launcher(context, { analysis, environment, runs, toolModes });
  const installationCheck = new InstallationCheck(context, environment, launcher);
  context.subscriptions.push(
    installationCheck,
    toolModes,
    registerDebug({ analysis, selection, launcher, runs, toolModes }, planner),
    registerLaunchCommands(planner, launcher),
    registerSetupCommands(environment, installationCheck, analysis, selection),
  );
  registerReplay(context, { analysis, selection, runs, launcher, planner });
  return { runs, toolModes, launcher };
}
