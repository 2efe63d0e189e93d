import type { DebugProtocol } from '@vscode/debugprotocol';
import { toProjectPath } from '../project/paths';
import { readFromDisk } from '../project/project-files';
import type { Run, RunRequest } from '../run/api';
import type { RunEvent } from '../trace/events';
import { resolveTree } from '../tree/inherit';
import type { Tree } from '../tree/model';
import type { BreakpointList } from './breakpoint-list';
import { BreakpointLocations } from './breakpoint-locations';
import type { DebugHost } from './host';
import type { InterceptedStep } from './intercepted-step';
import type { LaunchConfig } from './launch-config';
import type { LaunchRequest } from './launch-request';
import { startPythonProxy } from './python-proxy';
import { createRealToolsResponder } from './real-tools';
import { type DebugStop, StopController } from './stop-controller';
import { ThreadRegistry } from './threads';
import { VariableInspector } from './variable-inspector';

type SendEvent = (event: string, body?: object) => void;
type PythonDebugger = Awaited<ReturnType<NonNullable<DebugHost['findPythonDebugger']>>>;

interface DebuggeeOptions {
  tree: Tree;
  config: LaunchConfig;
  request: LaunchRequest;
  host: DebugHost;
  pythonDebugger: PythonDebugger;
  breakpoints: BreakpointList;
  send: SendEvent;
}

function describeStop({ intercepted }: DebugStop): string | undefined {
  if (!intercepted) return undefined;
  if (intercepted.end?.error)
    return `Paused on a failed ${intercepted.step.kind === 'model' ? 'model call' : intercepted.step.kind}`;
  if (intercepted.isFinalAnswer) return 'Paused before answering';
  return intercepted.end ? 'Paused on a result' : undefined;
}

/** A run under the debugger, reported to the client as DAP events. */
export class Debuggee {
  readonly locations: BreakpointLocations;
  readonly threads: ThreadRegistry;
  readonly stops: StopController;
  readonly inspection: VariableInspector;
  private run: Run | undefined;
  private startPromise: Promise<Run | undefined> | undefined;

  constructor(private readonly options: DebuggeeOptions) {
    const { tree, config, request, send } = options;
    this.locations = new BreakpointLocations(tree, readFromDisk);
    this.threads = new ThreadRegistry(resolveTree(tree));
    this.stops = new StopController({
      threads: this.threads,
      scriptedLevels: request.only?.route.length ?? 0,
      stopOnEntry: config.stopOnEntry,
      findBreakpointHits: (intercepted) => this.findBreakpointHits(intercepted),
      onStop: (stop) => this.sendStoppedEvent(stop),
      onContinue: () =>
        send('continued', { threadId: this.stops.current?.thread.id, allThreadsContinued: true }),
    });
    this.inspection = new VariableInspector(this.threads, resolveTree(tree), (value) => this.mask(value));
  }

  async start(): Promise<void> {
    const { tree, config, request, host, send } = this.options;
    const callsTools = request.mode === 'rehearsal' && config.realTools;
    const { allowSideEffects } = config;
    this.startPromise = host.startRun(
      tree,
      config,
      { ...request, allowSideEffects },
      {
        responders: [
          ...(config.noDebug ? [] : [this.stops]),
          ...(callsTools ? [createRealToolsResponder(host.getGuardedTools?.(tree) ?? [])] : []),
        ],
        notices: callsTools ? ['This rehearsal calls your real Python tools, with made-up arguments.'] : [],
        pythonDebugger: this.createPythonDebuggerOptions(),
      },
    );
    this.run = await this.startPromise;
    this.run?.onEvents((events) => {
      for (const event of events) this.forwardEvent(event);
    });
    const end = await this.run?.ended;
    if (end?.failure) this.print(end.failure.traceback ?? end.failure.message, 'stderr');
    else if (end?.text) this.print(end.text);
    send('exited', { exitCode: end?.status === 'completed' ? 0 : 1 });
  }

  async end(): Promise<void> {
    const run = await this.startPromise?.catch(() => undefined);
    run?.stop();
    await run?.ended;
  }

  print(text: string, category = 'console'): void {
    this.options.send('output', { category, output: `${text}\n` });
  }

  mask<Value>(value: Value): Value {
    return this.stops.control ? this.stops.control.mask(value) : value;
  }

  private forwardEvent(event: RunEvent): void {
    const { send } = this.options;
    if (event.type === 'output') send('output', { category: event.stream, output: event.text });
    if (event.type === 'notice') this.print(event.text);
    if (event.type !== 'turn' && event.type !== 'instanceEnd') return;
    const threadId = this.threads.getByInstance(event.instance)?.id;
    if (threadId) send('thread', { threadId, reason: event.type === 'turn' ? 'started' : 'exited' });
  }

  private findBreakpointHits(intercepted: InterceptedStep) {
    const getVariables = () => this.inspection.getFrameVariables({ thread: intercepted.thread, intercepted });
    const hitBreakpoints = [...this.options.breakpoints].filter(([breakpoint]) =>
      breakpoint.shouldStopAt(intercepted, getVariables, (text) => this.print(text)),
    );
    const [[, kind] = []] = hitBreakpoints;
    // A filter hit is reported as an exception only if the step failed.
    const reason = kind === 'exception' && !intercepted.end?.error ? 'breakpoint' : kind;
    return reason && { reason, breakpoints: hitBreakpoints.map(([{ id }]) => id) };
  }

  private sendStoppedEvent(stop: DebugStop): void {
    const { tree, host, send } = this.options;
    const { thread, intercepted, reason, breakpoints } = stop;
    const error = intercepted?.end?.error;
    this.inspection.clearReferences();
    send('stopped', {
      reason,
      threadId: thread.id,
      allThreadsStopped: true,
      hitBreakpointIds: breakpoints,
      description: describeStop(stop),
      text: error && this.mask([error.code, error.message].filter(Boolean).join(': ')),
    } satisfies DebugProtocol.StoppedEvent['body']);
    const node = (intercepted?.child ?? thread.agent)?.path;
    if (this.run) host.onStop?.(tree, { node, step: intercepted?.step.step, run: this.run });
  }

  private createPythonDebuggerOptions(): RunRequest['pythonDebugger'] {
    const { pythonDebugger } = this.options;
    if (!pythonDebugger) return undefined;
    let releasePause: (() => void) | undefined;
    const attachDebugpy = async (debugpyPort: number) => {
      const proxy = await startPythonProxy(debugpyPort, {
        isAgentBreakpoint: (path, line) =>
          this.locations.findAtLine(toProjectPath(path), line - 1) !== undefined,
        onStopped: (stopped) => {
          if (stopped) releasePause ??= this.stops.control?.pause('debugger');
          else releasePause = void releasePause?.();
        },
      });
      void this.run?.ended.then(proxy.close);
      if (!(await pythonDebugger.attach(proxy.port))) throw new Error('Its debug session did not start.');
    };
    const onAttachError = ({ message }: Error) =>
      this.stops.control?.stop({
        kind: 'crashed',
        message: `The Python debugger could not attach. ${message} Set "pythonBreakpoints": false to debug without it.`,
      });
    return {
      path: pythonDebugger.path,
      onListening: (port) => void attachDebugpy(port).catch(onAttachError),
    };
  }
}
