/** Python processes that cannot outlive this one. tap/agent_tree_tap/supervisor.py is the other end. */
import { type ChildProcess, type IOType, spawn } from 'node:child_process';
import { join } from 'node:path';
import treeKill from 'tree-kill';

/** On Windows the tap joins a job object instead of using a supervisor. */
const IS_WINDOWS = process.platform === 'win32';

interface SupervisedOptions {
  distDirectory: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdio: [IOType, IOType, IOType];
}

export class SupervisedProcess {
  /** Has the output and the exit status of the supervised process. */
  readonly child: ChildProcess;

  constructor(python: string, args: string[], { distDirectory, stdio, ...options }: SupervisedOptions) {
    // With -S, the project's `sitecustomize` and `.pth` files run only in the supervised process.
    this.child = IS_WINDOWS
      ? spawn(python, args, { ...options, stdio, windowsHide: true })
      : spawn(python, ['-S', join(distDirectory, 'tap'), 'supervise', ...args], {
          ...options,
          stdio: [...stdio, 'pipe'],
          detached: true,
        });
    // The fourth stream carries no data. The supervisor sees it close when this process dies.
    this.child.once('exit', () => this.child.stdio[3]?.destroy());
  }

  /** Kills the process and all of its descendants. */
  kill() {
    const { pid, exitCode, signalCode } = this.child;
    if (pid === undefined || exitCode !== null || signalCode !== null) return;
    if (IS_WINDOWS) return treeKill(pid, 'SIGKILL');
    try {
      // The whole group, since `python` may be a wrapper with the supervisor as its child.
      process.kill(-pid, 'SIGTERM');
    } catch {
      // The group is empty already.
    }
  }
}
