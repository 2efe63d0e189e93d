import { basename } from 'node:path';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { toNativePath, toProjectPath } from '../project/paths';
import { BreakpointList } from './breakpoint-list';
import { EXCEPTION_FILTERS } from './breakpoints';
import { DapConnection } from './connection';
import { Debuggee } from './debuggee';
import { buildStackFrames, type DebugFrame } from './frames';
import type { DebugHost } from './host';
import type { LaunchConfig } from './launch-config';
import { createLaunchRequest } from './launch-request';
import type { DapArguments, DapRequestHandlers } from './requests';
import type { StepAction } from './stepping';
import { formatThreadName } from './threads';

const CAPABILITIES: DebugProtocol.Capabilities = {
  supportsConfigurationDoneRequest: true,
  supportsConditionalBreakpoints: true,
  supportsHitConditionalBreakpoints: true,
  supportsLogPoints: true,
  supportsFunctionBreakpoints: true,
  supportsExceptionFilterOptions: true,
  supportsSetVariable: true,
  supportsEvaluateForHovers: true,
  supportsTerminateRequest: true,
  exceptionBreakpointFilters: Object.entries(EXCEPTION_FILTERS).map(([filter, { label, description }]) => ({
    filter,
    label,
    description,
    supportsCondition: true,
  })),
};

const SUPPORTED_LINES_MESSAGE =
  "Agent Tree stops at an agent's declaration, its instructions and a tool's definition.";

function formatUnboundReason(runsTools: boolean, hasPythonDebugger: boolean): string {
  if (!runsTools)
    return `${SUPPORTED_LINES_MESSAGE} No tool's body runs in a replay, or in a rehearsal without "realTools".`;
  if (hasPythonDebugger) return 'This line is handled by the Python debugger.';
  return `${SUPPORTED_LINES_MESSAGE} Other lines need the Python Debugger extension for VS Code, and "pythonBreakpoints" on.`;
}

/** The `agent-tree` debug adapter. Messages come in through `receive`, and go out through `write`. */
export class DebugAdapter {
  private readonly connection: DapConnection;
  private readonly breakpoints = new BreakpointList();
  private debuggee: Debuggee | undefined;
  private frames: DebugFrame[] = [];
  private indexBase = { line: 1, column: 1 };
  private phase: 'configuring' | 'configured' | 'started' | 'closed' = 'configuring';

  constructor(
    private readonly host: DebugHost,
    write: (message: DebugProtocol.ProtocolMessage) => void,
  ) {
    this.connection = new DapConnection(this.createHandlers(), write);
  }

  receive(message: unknown): void {
    void this.connection.receive(message);
  }

  /** Terminates the run and all of its processes. */
  async close(): Promise<void> {
    this.phase = 'closed';
    await this.debuggee?.end();
  }

  private createHandlers(): DapRequestHandlers {
    return {
      initialize: ({ linesStartAt1, columnsStartAt1 }) => {
        this.indexBase = { line: Number(linesStartAt1), column: Number(columnsStartAt1) };
        this.connection.runAfterResponse(() => this.connection.sendEvent('initialized'));
        return CAPABILITIES;
      },
      launch: (config) => {
        this.connection.runAfterResponse(() => this.startWhenReady());
        return this.loadLaunchConfig(config);
      },
      configurationDone: () => {
        if (this.phase === 'configuring') this.phase = 'configured';
        this.connection.runAfterResponse(() => this.startWhenReady());
      },
      setBreakpoints: ({ source, breakpoints }) => {
        const requested = breakpoints.map((breakpoint) => ({
          ...breakpoint,
          line: breakpoint.line - this.indexBase.line,
        }));
        const resolvedBreakpoints = this.breakpoints.setSourceBreakpoints(
          toProjectPath(source.path),
          requested,
        );
        return { breakpoints: resolvedBreakpoints.map((breakpoint) => this.toClientBreakpoint(breakpoint)) };
      },
      setFunctionBreakpoints: ({ breakpoints }) => ({
        breakpoints: this.breakpoints.setFunctionBreakpoints(breakpoints),
      }),
      setExceptionBreakpoints: ({ filters, filterOptions }) => ({
        breakpoints: this.breakpoints.setFilters([
          ...filters.map((filterId) => ({ filterId })),
          ...filterOptions,
        ]),
      }),
      threads: () => {
        const activeThreads = this.debuggee?.threads.all.filter((thread) => thread.isActive) ?? [];
        const threads = activeThreads.map((thread) => ({ id: thread.id, name: formatThreadName(thread) }));
        // A client offers Pause only when there is a thread.
        return { threads: threads.length > 0 ? threads : [{ id: 1, name: 'starting' }] };
      },
      stackTrace: (args) => this.getStackTrace(args),
      scopes: ({ frameId }) => ({
        scopes: this.requireStoppedDebuggee().inspection.getScopes(this.getFrame(frameId)),
      }),
      variables: ({ variablesReference }) => ({
        variables: this.requireStoppedDebuggee().inspection.getVariables(variablesReference),
      }),
      setVariable: ({ variablesReference, name, value }) => {
        const variable = this.requireStoppedDebuggee().inspection.setVariable(
          variablesReference,
          name,
          value,
        );
        this.refreshVariables();
        return variable;
      },
      evaluate: ({ expression, frameId, context = 'repl' }) => {
        const result = this.requireStoppedDebuggee().inspection.evaluate(
          this.getFrame(frameId),
          expression,
          context === 'repl',
        );
        if (result.assigned) this.refreshVariables();
        return { result: result.value, variablesReference: result.variablesReference };
      },
      continue: () => {
        this.resumeExecution();
        return { allThreadsContinued: true };
      },
      next: ({ threadId }) => this.resumeExecution('over', threadId),
      stepIn: ({ threadId }) => this.resumeExecution('into', threadId),
      stepOut: ({ threadId }) => this.resumeExecution('out', threadId),
      pause: ({ threadId }) =>
        this.connection.runAfterResponse(() => this.debuggee?.stops.pause(this.findThread(threadId))),
      terminate: () => {
        if (this.phase !== 'started')
          this.connection.runAfterResponse(() => this.connection.sendEvent('terminated'));
        return this.close();
      },
      disconnect: () => this.close(),
    };
  }

  private async loadLaunchConfig(config: LaunchConfig): Promise<void> {
    const { host, breakpoints } = this;
    const tree = await host.findTree(config.program);
    const request = await createLaunchRequest(tree, config);
    const runsTools = request.mode === 'live' || (request.mode === 'rehearsal' && config.realTools);
    const pythonDebugger =
      runsTools && config.pythonBreakpoints && !config.noDebug
        ? await host.findPythonDebugger?.()
        : undefined;
    const send = this.connection.sendEvent;
    this.debuggee = new Debuggee({ tree, config, request, host, pythonDebugger, breakpoints, send });
    for (const breakpoint of breakpoints.bindLocations(
      this.debuggee.locations,
      formatUnboundReason(runsTools, !!pythonDebugger),
    )) {
      send('breakpoint', { reason: 'changed', breakpoint: this.toClientBreakpoint(breakpoint) });
    }
  }

  private startWhenReady(): void {
    const { debuggee } = this;
    if (this.phase !== 'configured' || !debuggee) return;
    this.phase = 'started';
    void debuggee
      .start()
      .catch((error: Error) => debuggee.print(error.message, 'stderr'))
      .then(() => this.connection.sendEvent('terminated'));
  }

  private resumeExecution(stepAction?: StepAction, threadId?: number): void {
    const { stops } = this.requireStoppedDebuggee();
    const thread = stepAction && (this.findThread(threadId) ?? stops.current?.thread);
    this.frames = [];
    this.connection.runAfterResponse(() => {
      // Clients assume that a step resumes only one thread.
      if (thread) this.connection.sendEvent('continued', { threadId: thread.id, allThreadsContinued: true });
      stops.resume(stepAction, thread);
    });
  }

  private getStackTrace({ threadId, startFrame, levels }: DapArguments<'stackTrace'>) {
    const { stops, locations } = this.requireStoppedDebuggee();
    const thread = this.findThread(threadId);
    const frames = thread ? buildStackFrames(thread, stops.findInterceptedStep(thread), locations) : [];
    const stackFrames = frames.slice(startFrame, levels ? startFrame + levels : undefined).map((frame) => ({
      id: this.frames.push(frame),
      name: frame.name,
      source: frame.location && {
        name: basename(frame.location.file),
        path: toNativePath(frame.location.file),
      },
      line: frame.location ? frame.location.line + this.indexBase.line : 0,
      column: frame.location ? this.indexBase.column : 0,
    }));
    return { stackFrames, totalFrames: frames.length };
  }

  private requireStoppedDebuggee(): Debuggee {
    if (!this.debuggee?.stops.current) throw new Error('The run is not stopped.');
    return this.debuggee;
  }

  private findThread(id: number | undefined) {
    return this.debuggee?.threads.all.find((thread) => thread.id === id);
  }

  /** Returns the top frame of the current stop if `id` is undefined. */
  private getFrame(id: number | undefined): DebugFrame {
    const { stops, locations } = this.requireStoppedDebuggee();
    const stop = stops.current;
    const frame =
      id === undefined
        ? stop && buildStackFrames(stop.thread, stop.intercepted, locations)[0]
        : this.frames[id - 1];
    if (!frame) throw new Error('This stack frame is no longer valid, because the run has resumed.');
    return frame;
  }

  private refreshVariables(): void {
    this.connection.runAfterResponse(() =>
      this.connection.sendEvent('invalidated', { areas: ['variables'] }),
    );
  }

  private toClientBreakpoint(breakpoint: DebugProtocol.Breakpoint): DebugProtocol.Breakpoint {
    return breakpoint.line === undefined
      ? breakpoint
      : { ...breakpoint, line: breakpoint.line + this.indexBase.line };
  }
}
