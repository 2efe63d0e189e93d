import type { Run, RunRequest } from '../run/api';
import type { Tree } from '../tree/model';
import type { LaunchConfig } from './launch-config';
import type { LaunchRequest } from './launch-request';

/** The fields that the debugger adds to a run request. */
type DebuggerRunOptions = Pick<RunRequest, 'responders' | 'notices' | 'pythonDebugger'>;

/** The operations that differ between debugging in VS Code and through `agent-tree dap`. */
export interface DebugHost {
  findTree(program: string): Promise<Tree>;
  /** Resolves with undefined if the run did not start and the reason was already reported. */
  startRun(
    tree: Tree,
    config: LaunchConfig,
    request: LaunchRequest,
    debuggerOptions: DebuggerRunOptions,
  ): Promise<Run | undefined>;
  /** Tools in the mode Ask First or with a stub, which a rehearsal must not execute. */
  getGuardedTools?(tree: Tree): string[];
  /** Defined if a Python debugger can be attached. `path` is the directory that contains debugpy. */
  findPythonDebugger?(): Promise<{ path?: string; attach(port: number): PromiseLike<boolean> } | undefined>;
  onStop?(tree: Tree, stop: { node: string | undefined; step: string | undefined; run: Run }): void;
}
