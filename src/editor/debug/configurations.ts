import { resolve } from 'node:path';
import * as vscode from 'vscode';
import type { Tree } from '../../tree/model';
import type { Analysis } from '../analysis/analysis';
import type { LaunchPlanner } from '../launch/planner';

export const DEBUG_TYPE = 'agent-tree';

const LAUNCH_OPTIONS = [
  {
    label: '$(beaker) Rehearse',
    detail: 'Free, with no key. The model and your tools are stubbed.',
    rehearse: true,
  },
  {
    label: '$(tools) Rehearse with Real Tools',
    detail: 'Free, with no key. Your Python tools are really called, with generated arguments.',
    rehearse: true,
    realTools: true,
  },
  { label: '$(play) Run…', detail: 'Calls the real model and your real tools.', rehearse: false },
];

/** Resolves `program` (`FILE[:NAME]`) to the named tree, else the entry point, else the only root. */
export async function resolveProgramTree(analysis: Analysis, program: string): Promise<Tree> {
  const { ref, unlistedTree } = await analysis.request('resolveProgram', program);
  const tree = unlistedTree ?? analysis.findTree(ref);
  if (!tree) throw new Error(`${program} changed while it was being resolved. Start debugging again.`);
  return tree;
}

/** Prompts for missing launch attributes, so that F5 works without a `launch.json`. */
export class DebugConfigurationResolver implements vscode.DebugConfigurationProvider {
  constructor(
    private readonly analysis: Analysis,
    private readonly planner: LaunchPlanner,
  ) {}

  async promptForConfiguration(argument?: unknown): Promise<vscode.DebugConfiguration | undefined> {
    const tree = await this.planner.pickRunnableTree(argument);
    const option =
      tree && (await vscode.window.showQuickPick(LAUNCH_OPTIONS, { title: `Debug ${tree.root.name}` }));
    if (!option) return undefined;
    const { rehearse, realTools } = option;
    const program = `${tree.ref.file}:${tree.ref.variable}`;
    return { type: DEBUG_TYPE, request: 'launch', name: tree.root.name, program, rehearse, realTools };
  }

  async resolveDebugConfiguration(_workspaceFolder: unknown, initialConfig: vscode.DebugConfiguration) {
    return initialConfig.program
      ? initialConfig
      : this.promptForConfiguration().then(
          (promptedConfig) => promptedConfig && { ...promptedConfig, ...initialConfig, type: DEBUG_TYPE },
        );
  }

  async resolveDebugConfigurationWithSubstitutedVariables(
    workspaceFolder: vscode.WorkspaceFolder | undefined,
    initialConfig: vscode.DebugConfiguration,
  ) {
    // Do not open the Debug Console: the trace uses the panel and also shows the program's output.
    const config = {
      internalConsoleOptions: 'neverOpen',
      ...initialConfig,
      program: resolve(workspaceFolder?.uri.fsPath ?? '', `${initialConfig.program}`),
    };
    if (initialConfig.message !== undefined || initialConfig.replay) return config;
    const tree = await resolveProgramTree(this.analysis, config.program);
    const target = (
      initialConfig.rehearse ? this.planner.planRehearsal(tree) : await this.planner.planLiveRun(tree)
    )?.request.target;
    return target?.kind === 'agent'
      ? { sessionInputs: target.sessionInputs, ...config, message: target.message }
      : undefined;
  }
}
