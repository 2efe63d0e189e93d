import * as vscode from 'vscode';
import type { Run } from '../../run/api';
import type { RunEventOfType } from '../../trace/events';
import type { TreeRef } from '../../tree/model';
import type { CommandName } from '../command-names';
import { registerRowCommand } from '../commands';
import type { Launcher, LaunchPlan } from './launcher';
import type { LaunchPlanner } from './planner';

/** The argument that the trace passes to Run Again. `run` is set if this window started the run. */
interface RunAgainArgument {
  run?: Run;
  tree?: TreeRef;
  header?: RunEventOfType<'run'>;
}

export function registerLaunchCommands(planner: LaunchPlanner, launcher: Launcher): vscode.Disposable {
  async function planRehearsal(argument?: unknown) {
    const tree = await planner.pickRunnableTree(argument);
    return tree && planner.planRehearsal(tree);
  }

  async function planLiveRun(argument?: unknown, initialMessage?: string) {
    const tree = await planner.pickRunnableTree(argument);
    return tree && planner.planLiveRun(tree, initialMessage);
  }

  // A run file is untrusted, so its program or message is only a default in a prompt.
  async function planRunAgain({ run, tree, header }: RunAgainArgument = {}) {
    const plan = run ? launcher.getPlan(run) : header ? undefined : launcher.lastPlan;
    if (plan) return plan;
    if (header?.program?.args) return planner.planProgramRun({ tree });
    return header?.mode === 'live' ? planLiveRun({ tree }, header.message) : planRehearsal({ tree });
  }

  const registerLaunchCommand = <Argument>(
    name: CommandName,
    createPlan: (argument?: Argument) => Promise<LaunchPlan | undefined>,
  ) =>
    registerRowCommand(name, async (argument?: Argument) => {
      const plan = await createPlan(argument);
      if (plan) await launcher.start(plan);
    });

  return vscode.Disposable.from(
    registerLaunchCommand('rehearse', planRehearsal),
    registerLaunchCommand('run', planLiveRun),
    registerLaunchCommand('runAgain', planRunAgain),
    registerLaunchCommand('runProgram', (argument) => planner.planProgramRun(argument)),
  );
}
